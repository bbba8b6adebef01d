"""Reading a request: its parameters, and how the trace shows it."""

import re
from typing import Any
from urllib.parse import parse_qsl, quote, unquote

from greenroom_core.jsonbody import decode_json, json_or_text
from greenroom_core.jsontree import without
from greenroom_core.wire import Call, Request
from greenroom_square.wire.errors import SquareError

_READ_BY_POST = re.compile(
    r"/(search(-catalog-items)?|(batch|bulk)-retrieve(-\w+)?|from-(gan|nonce)|calculate|token/status)$"
)


def uses_query(request: Request) -> bool:
    return request.method in ("GET", "DELETE")


def decode(request: Request) -> dict[str, Any]:
    if uses_query(request):
        return _query(request)
    try:
        body = decode_json(request.body) if request.body.strip() else {}
    except ValueError as error:
        raise SquareError("EXPECTED_JSON_BODY", f"The request body is not valid JSON: {error}.") from error
    if not isinstance(body, dict):
        raise SquareError("EXPECTED_JSON_BODY", "The request body must be a JSON object.")
    return body


def is_write(method: str, path: str) -> bool:
    return method not in ("GET", "HEAD", "OPTIONS") and not (method == "POST" and _READ_BY_POST.search(path))


def describe(request: Request) -> Call:
    # Clients differ on whether they escape the colon of a gift card's id.
    path = "/".join(quote(unquote(part), safe=":@") for part in request.path.split("/")).rstrip("/") or "/"
    write = is_write(request.method, path)
    body = json_or_text(request.body)
    if body is not None and not isinstance(body, dict):
        return Call(path, body, write)
    key = (body or {}).get("idempotency_key")
    params = without(_query(request) | (body or {}), "idempotency_key")
    return Call(path, params, write, key if isinstance(key, str) and key else None)


def _query(request: Request) -> dict[str, Any]:
    return dict(parse_qsl(request.query))
