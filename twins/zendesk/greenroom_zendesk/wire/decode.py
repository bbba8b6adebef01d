"""Reading a request's path, query and body."""

from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import parse_qsl

from pydantic import ValidationError

from greenroom_core.errors import Unsupported
from greenroom_core.jsonbody import decode_json, json_or_text
from greenroom_core.records import Record
from greenroom_core.wire import Call, Request
from greenroom_zendesk.values import Params
from greenroom_zendesk.wire.errors import ApiError, bad_attribute, missing_parameter

P = TypeVar("P", bound=Params)

_CREDENTIALS = ("authentication", "custom_headers", "signing_secret")


def plain_path(path: str) -> str:
    return path.rstrip("/").removesuffix(".json")


def read_query(request: Request) -> dict[str, str]:
    """The query, with the values of a repeated `name[]` joined by commas."""
    values: dict[str, list[str]] = {}
    for name, value in parse_qsl(request.query, keep_blank_values=True):
        values.setdefault(name, []).append(value)
    query = {name: ",".join(given) if name.endswith("[]") else given[-1] for name, given in values.items()}
    if query.get("include") == "None":  # how zenpy spells no sideload
        del query["include"]
    return query


def read_body(request: Request, route: str) -> Record:
    if not request.body.strip():
        return {}
    if "json" not in request.headers.get("content-type", "").lower():
        raise Unsupported(f"a body that is not sent as application/json to {route}")
    try:
        body = decode_json(request.body)
    except ValueError as cause:
        answer = {"error": "Unprocessable Entity", "message": "Server could not parse JSON"}
        raise ApiError(422, answer, f"Server could not parse JSON: {cause}") from None
    if not isinstance(body, dict):
        raise bad_attribute("body", "must be an object")
    return body


def validate(model: type[P], body: Record, on_extra: Callable[[str, Any], None]) -> P:
    """Read `body` as `model`. Each key that the model lacks is taken out, and given to `on_extra` by dotted name."""
    try:
        return model.model_validate(body)
    except ValidationError as failure:
        errors = failure.errors(include_url=False)
    for error in errors:
        if error["type"] == "extra_forbidden":
            *path, key = error["loc"]
            holder: Any = body
            for part in path:
                holder = holder[part]
            on_extra(_dotted(error["loc"]), holder.pop(key))
    for error in errors:
        if error["type"] == "missing":
            raise missing_parameter(_dotted(error["loc"]))
        if error["type"] != "extra_forbidden":
            wrong_shape = error["type"] == "model_type"
            reason = "must be an object" if wrong_shape else error["msg"].removeprefix("Value error, ")
            raise bad_attribute(_dotted(error["loc"]), reason)
    return model.model_validate(body)


def describe(request: Request) -> Call:
    query, body = read_query(request), json_or_text(request.body)
    params = query | (body if isinstance(body, dict) else {} if body is None else {"body": body})
    if isinstance(webhook := params.get("webhook"), dict):
        params["webhook"] = webhook | {name: "[hidden]" for name in _CREDENTIALS if webhook.get(name)}
    write = request.method not in ("GET", "HEAD", "OPTIONS")
    return Call(plain_path(request.path), params, write, request.headers.get("idempotency-key") or None)


def _dotted(path: tuple[str | int, ...]) -> str:
    return ".".join(part for part in path if isinstance(part, str))
