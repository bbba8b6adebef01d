"""Stored answers to POST requests, by idempotency key."""

import hashlib

import orjson

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Response
from greenroom_stripe.errors import BadRequest
from greenroom_stripe.kinds import REPLAYS
from greenroom_stripe.periods import DAY
from greenroom_stripe.wire.form import Form

MAX_KEY = 255


def fingerprint(path: str, form: Form) -> Record:
    return {"path": path, "params": hashlib.sha256(orjson.dumps(form, option=orjson.OPT_SORT_KEYS)).hexdigest()}


def replay(tx: Transaction, key: str, request: Record) -> Response | None:
    """The stored answer, if the key has one that is under a day old."""
    if len(key) > MAX_KEY:
        raise BadRequest(f"An idempotency key can have up to {MAX_KEY} characters, but yours has {len(key)}.")
    entry = tx.get(REPLAYS, key)
    if entry is None or tx.now >= entry["at"] + DAY:
        return None
    if entry["path"] != request["path"]:
        raise _misused(
            key, f"for the same endpoint they were first used for ('{request['path']}' vs '{entry['path']}')"
        )
    if entry["params"] != request["params"]:
        raise _misused(key, "with the same parameters they were first used with")
    tx.shown.update(dict.fromkeys(entry["shown"]))
    headers = {"Idempotent-Replayed": "true", "Original-Request": entry["request"], "Stripe-Should-Retry": "false"}
    return Response(entry["status"], entry["body"], headers, entry["refused"], replayed=True)


def store(tx: Transaction, key: str, request: Record, request_id: str, response: Response) -> None:
    answer = {"status": response.status, "body": response.body, "refused": response.refused, "shown": list(tx.shown)}
    tx.put(REPLAYS, {"id": key, "at": tx.now, "request": request_id} | request | answer)


def _misused(key: str, rule: str) -> BadRequest:
    return BadRequest(
        f"Keys for idempotent requests can only be used {rule}. "
        f"Try using a key other than '{key}' if you meant to execute a different request.",
        type="idempotency_error",
    )
