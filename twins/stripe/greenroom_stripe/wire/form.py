"""Stripe's form encoding: `a[b][0]=v`. Lists decode as maps, since only a parameter's type tells the two apart."""

import re
from typing import Any
from urllib.parse import unquote

from greenroom_core.wire import Request
from greenroom_stripe.errors import BadRequest

MAX_FIELDS = 10_000
MAX_DEPTH = 16

_NAME = re.compile(r"([^\[\]]+)((?:\[[^\[\]]*\])*)")
Form = dict[str, Any]


def plain(text: str) -> str:
    """Text from a header or a URL, less any bytes that were not UTF-8."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def decode(request: Request) -> Form:
    """The parameters of the query and of the body. It is the same form each time, so leave it unchanged."""
    if request.decoded is None:
        request.decoded = _decode(request) if request.query or request.body else {}
    form: Form = request.decoded
    return form


def _decode(request: Request) -> Form:
    media = request.headers.get("content-type", "").lower()
    if request.body and ("json" in media or "multipart" in media):
        raise BadRequest("Invalid request (check that your POST content type is application/x-www-form-urlencoded).")
    text = f"{plain(request.query)}&{request.body.decode(errors='replace')}"
    if text.count("&") > MAX_FIELDS:
        raise BadRequest(f"Invalid request: it has more than the limit of {MAX_FIELDS:,} parameters.")
    form: Form = {}
    for pair in text.replace("+", " ").split("&"):
        if pair:
            name, _, value = pair.partition("=")
            _place(form, unquote(name) if "%" in name else name, unquote(value) if "%" in value else value)
    return form


def is_list(value: object) -> bool:
    return isinstance(value, dict) and all(isinstance(key, str) and re.fullmatch(r"[0-9]{1,9}", key) for key in value)


def as_list(value: Form) -> list[Any]:
    return [value[key] for key in sorted(value, key=int)]


def readable(value: Any, name: str = "") -> Any:
    """A decoded form with its lists as lists, for the trace."""
    if not isinstance(value, dict) or name == "metadata":
        return value
    if value and next(iter(value)).isdigit() and is_list(value):
        return [readable(item) for item in as_list(value)]
    return {key: item if isinstance(item, str) else readable(item, key) for key, item in value.items()}


def _place(form: Form, name: str, value: str) -> None:
    if name.isidentifier() and name not in form:
        form[name] = value
        return
    match = _NAME.fullmatch(name)
    if match is None:
        raise BadRequest(f"Invalid parameter name: {name}. Square brackets must pair up, and a key cannot hold one.")
    path = [match[1], *match[2][1:-1].split("][")] if match[2] else [name]
    if len(path) > MAX_DEPTH:
        raise BadRequest(f"Invalid request: {path[0]} is nested deeper than the limit of {MAX_DEPTH} levels.")
    node = form
    for depth, part in enumerate(path):
        rest = path[depth + 1 :]
        key = part or _free_index(node, rest)
        if key in node and isinstance(node[key], dict) != bool(rest):
            raise BadRequest(f"Invalid request: {path[0]} was sent both as a value and as a hash.", path[0])
        if rest:
            node = node.setdefault(key, {})
        else:
            node[key] = value


def _free_index(node: Form, rest: list[str]) -> str:
    """Where `[]` points. `a[][x]=1&a[][y]=2` fills one element, and a repeated key starts the next."""
    last = node.get(str(len(node) - 1))
    for part in rest:
        if not isinstance(last, dict):
            break
        if part not in last:
            return str(len(node) - 1)
        last = last[part]
    return str(len(node))
