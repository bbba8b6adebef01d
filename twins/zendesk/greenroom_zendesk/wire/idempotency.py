"""The `Idempotency-Key` header, which Zendesk honours when a ticket is created and nowhere else."""

import hashlib
from collections.abc import Callable
from dataclasses import replace

import orjson

from greenroom_core.records import Record
from greenroom_core.wire import Response
from greenroom_zendesk.kinds import IDEMPOTENCY
from greenroom_zendesk.wire.context import Context
from greenroom_zendesk.wire.decode import read_body
from greenroom_zendesk.wire.errors import coded

KEPT_SECONDS = 2 * 3600


def once(ctx: Context, work: Callable[[], Record], render: Callable[[Record], Response]) -> Response:
    """Do `work` unless this key has done it. Its result is kept unrendered, since an answer holds the origin."""
    tx = ctx.tx
    if tx.idempotency_key is None:
        return render(work())
    id = _digest(tx.idempotency_key.encode(errors="replace"))
    sent = _digest(orjson.dumps(read_body(ctx.request, ctx.route), option=orjson.OPT_SORT_KEYS))
    entry = tx.get(IDEMPOTENCY, id)
    hit = entry is not None and tx.now < entry["expires"]
    if entry is None or not hit:
        entry = tx.put(IDEMPOTENCY, {"id": id, "sent": sent, "expires": tx.now + KEPT_SECONDS, "result": work()})
    elif entry["sent"] != sent:
        raise coded("IdempotentRequestError")
    response = render(entry["result"])
    lookup = {"x-idempotency-lookup": "hit" if hit else "miss"}
    return replace(response, headers={**response.headers, **lookup}, replayed=hit)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
