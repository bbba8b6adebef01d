"""`POST /checkpoints`: the app's reports of where its cases stand."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import Annotated, Any, Literal

import orjson
from pydantic import BeforeValidator, ConfigDict, Field, StringConstraints, ValidationError

from greenroom_core.errors import did_you_mean, nearest
from greenroom_core.jsonbody import decode_json
from greenroom_core.outbox import WORLD
from greenroom_core.records import Kind
from greenroom_core.values import Model
from greenroom_core.wire import Request, Response
from greenroom_relay.naming import traceparent
from greenroom_relay.tenant import Tenant

MAX_BYTES = 1024 * 1024
MAX_BATCH = 1000

_SEEN = Kind(WORLD, "checkpoint", internal=True)


def _whole_number_as_text(value: object) -> object:
    return str(value) if isinstance(value, int) and not isinstance(value, bool) else value


def _epoch(value: object) -> object:
    if not isinstance(value, str):
        return value
    with suppress(ValueError, OverflowError):
        if (moment := datetime.fromisoformat(value)).tzinfo is not None:
            return moment.timestamp()
    raise ValueError("give seconds since the epoch, or a time with its zone, such as 2026-12-25T10:00:00.250Z")


_Name = Annotated[str, StringConstraints(min_length=1, max_length=255), BeforeValidator(_whole_number_as_text)]
_Many = Annotated[list[Any], Field(max_length=1000)]


class Decision(Model):
    """Who decided what, in the app's own word. No gate believes it."""

    model_config = ConfigDict(strict=True)

    decision: Literal["approve", "reject"]
    user: _Name | None = None
    amount: int | None = None
    target: _Name | None = None


def _in_full(value: object) -> object:
    return {"decision": value} if isinstance(value, str) else value


class Checkpoint(Model):
    model_config = ConfigDict(strict=True)

    key: _Name
    """The case."""
    name: _Name
    """The point that it reached."""
    id: _Name | None = None
    """Makes a resend harmless. The same `key`, `name` and `id` are recorded once, and get the first `seq` again."""
    state: Any = None
    """Any JSON, for a `checkpoint` check's `has`."""
    refs: Annotated[list[_Name | None], Field(max_length=1000)] | None = None
    """Ids of the case's records. They tie earlier calls to the key too."""
    workflow_version: _Name | None = None
    """The build that reported it."""
    claims: _Many | None = None
    """Effect or record checks that the app says are true by now. A built-in check holds each against the twins."""
    decision: Annotated[Decision, BeforeValidator(_in_full)] | None = None
    """`approve` or `reject`, or `{decision, user, amount, target}`. For production: no gate believes it."""
    at: Annotated[float, Field(ge=0), BeforeValidator(_epoch)] | None = None
    """When the point was reached, in seconds since the epoch or in ISO 8601 with a zone. For production, where a
    checkpoint may arrive late. A rehearsal only records it.
    """

    def to_json(self) -> dict[str, Any]:
        fields = self.model_dump(exclude={name for name in ("decision", "at") if getattr(self, name) is None})
        return fields | {"refs": [ref for ref in self.refs or () if ref], "claims": self.claims or []}


class Malformed(Exception):
    def __init__(self, field: str, message: str, status: int = 400) -> None:
        super().__init__(f"{field}: {message}" if field else message)
        self.field = field
        self.status = status


async def take_checkpoints(tenant: Tenant, request: Request, body: bytes | None) -> Response | None:
    """`body` is None if it was too large to read."""
    try:
        sent = decode_checkpoints(body)
    except Malformed as error:
        return refuse(tenant, error, claimed=body is None or b'"claim' in body)
    return await record_checkpoints(tenant, sent, traceparent(request.headers))


async def record_checkpoints(tenant: Tenant, sent: Any, notes: dict[str, str] | None = None) -> Response | None:
    """Record one checkpoint or a list, whole or not at all. There is no answer if a fault kills the app."""
    with tenant.working():
        try:
            checkpoints = read_checkpoints(sent, tenant.host.claim_problem)
        except Malformed as error:
            return refuse(tenant, error, claimed=_has_claims(sent))
        fired = next(filter(None, (tenant.faults.on_checkpoint(each.key, each.name) for each in checkpoints)), None)
        if fired is None or fired.spec.do == "kill_after":
            answers = [{"seq": _record(tenant, checkpoint, notes or {})} for checkpoint in checkpoints]
    if fired is not None:
        await tenant.crash(fired.seq)
        return None
    return Response(201, answers if isinstance(sent, list) else answers[0])


def refuse(tenant: Tenant, error: Malformed, *, claimed: bool) -> Response:
    """An app may well ignore the answer, so the trace has to say why its checkpoint is missing."""
    with tenant.working():
        tenant.world.record("app", {"event": "bad_checkpoint", "reason": str(error), "claimed": claimed})
    return Response(error.status, {"error": {"message": str(error), "field": error.field or None}})


def _has_claims(sent: Any) -> bool:
    """Under that name or a slip for it."""
    items = (item for item in (sent if isinstance(sent, list) else [sent]) if isinstance(item, dict))
    names = {name[:80] for item in items for name, value in islice(item.items(), 20) if value}
    return any(nearest(name, Checkpoint.model_fields) == "claims" for name in names)


def decode_checkpoints(body: bytes | None) -> Any:
    if body is None or len(body) > MAX_BYTES:
        raise Malformed(_bulk_of(body), f"The body is larger than the limit of {MAX_BYTES:,} bytes.", 413)
    try:
        sent = decode_json(body)
    except ValueError as error:
        raise Malformed("", f"The body is not JSON that can be taken: {error}.") from error
    if isinstance(sent, list) and len(sent) > MAX_BATCH:
        raise Malformed("", f"A list holds at most {MAX_BATCH:,} checkpoints.", 413)
    return sent


def _bulk_of(body: bytes | None) -> str:
    """The one field that makes up most of an oversized body, if there is one."""
    try:
        sent = decode_json(body or b"")
    except ValueError:
        return ""
    items = enumerate(sent[:MAX_BATCH]) if isinstance(sent, list) else [(None, sent)]
    for index, item in items:
        for name in Checkpoint.model_fields if isinstance(item, dict) else ():
            if len(orjson.dumps(item.get(name))) > MAX_BYTES // 2:
                return name if index is None else f"[{index}].{name}"
    return ""


def read_checkpoints(sent: Any, claim_problem: Callable[[Any], str | None]) -> list[Checkpoint]:
    """One checkpoint or a list. Raises `Malformed`."""
    items = enumerate(sent) if isinstance(sent, list) else [(None, sent)]
    return [_validate(claim_problem, item, "" if index is None else f"[{index}].") for index, item in items]


def _validate(claim_problem: Callable[[Any], str | None], item: Any, prefix: str) -> Checkpoint:
    if not isinstance(item, dict):
        raise Malformed(prefix.rstrip("."), "A checkpoint is a JSON object with 'key' and 'name'.")
    try:
        checkpoint = Checkpoint.model_validate(item)
    except ValidationError as error:
        # A misspelt field is also a missing one; the spelling is the news.
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"])[1:]
        unknown = first["type"] == "extra_forbidden"
        known = (Checkpoint if len(first["loc"]) == 1 else Decision).model_fields
        message = f"Unknown field.{did_you_mean(str(first['loc'][-1]), known)}" if unknown else f"{first['msg']}."
        raise Malformed(prefix + field, message) from error
    for index, claim in enumerate(checkpoint.claims or ()):
        if problem := claim_problem(claim):
            raise Malformed(f"{prefix}claims[{index}]", problem)
    return checkpoint


def _record(tenant: Tenant, checkpoint: Checkpoint, notes: dict[str, str]) -> int:
    world, data = tenant.world, checkpoint.to_json() | notes
    if checkpoint.id is None:
        return world.record("checkpoint", data).seq
    identity = repr((checkpoint.key, checkpoint.name, checkpoint.id))
    tx = world.begin(WORLD, "app")
    if (seen := tx.get(_SEEN, identity)) is not None:
        return int(seen["seq"])
    tx.put(_SEEN, {"id": identity, "seq": len(world.entries)})
    return world.commit(tx, "checkpoint", data).seq
