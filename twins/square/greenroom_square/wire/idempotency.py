"""The body field `idempotency_key`: the first answer again for the same request, and an error for another."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import orjson

from greenroom_core.transaction import Transaction
from greenroom_core.wire import Response
from greenroom_square.kinds import IDEMPOTENCY
from greenroom_square.wire.errors import SquareError, missing_parameter

FIELD = "idempotency_key"


@dataclass(frozen=True)
class Key:
    """What one operation asks of its key. `longest` is in bytes."""

    longest: int | None = None
    required: bool = True

    def read(self, data: Mapping[str, Any]) -> str | None:
        key = data.get(FIELD)
        if key is None or key == "":
            if not self.required:
                return None
            raise (
                missing_parameter(FIELD)
                if key is None
                else SquareError("VALUE_EMPTY", "Field must not be blank.", FIELD)
            )
        if not isinstance(key, str):
            raise SquareError("EXPECTED_STRING", "Expected a string value.", FIELD)
        if self.longest is not None and len(key.encode()) > self.longest:
            raise SquareError("VALUE_TOO_LONG", f"Field must not be greater than {self.longest} length.", FIELD)
        return key


def first_answer(tx: Transaction, operation: str, key: str) -> Any:
    """The body with which a key was answered, or None."""
    return (tx.get(IDEMPOTENCY, f"{operation} {key}") or {}).get("body")


def once(tx: Transaction, operation: str, key: str, request: object, answer: Callable[[], Response]) -> Response:
    """An error that `answer` raises leaves the key free. One that it returns, such as a decline, uses the key up."""
    id = f"{operation} {key}"
    digest = hashlib.sha256(orjson.dumps(request, option=orjson.OPT_SORT_KEYS)).hexdigest()
    entry = tx.get(IDEMPOTENCY, id)
    if entry is None:
        response = answer()
        stored = {"status": response.status, "body": response.body, "refused": response.refused}
        tx.put(IDEMPOTENCY, {"id": id, "digest": digest} | stored)
        return response
    if entry["digest"] != digest:
        detail = f"Different request parameters used for the same idempotency_key: {key}"
        raise SquareError("IDEMPOTENCY_KEY_REUSED", detail, FIELD)
    return Response(entry["status"], entry["body"], refused=entry["refused"], replayed=True)
