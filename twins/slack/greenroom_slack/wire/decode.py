"""Reading a request: a query string, and a form, multipart or JSON body."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl

from greenroom_core.authorization import bearer_token
from greenroom_core.jsonbody import decode_json, json_or_text
from greenroom_core.wire import Request
from greenroom_slack.wire.args import Args
from greenroom_slack.wire.errors import SlackError

_MAX_FIELDS = 1000
_JSON_TEXT = ("attachments", "blocks", "files", "metadata", "payload", "view")


@dataclass(frozen=True)
class Decoded:
    """Kept apart because Slack takes a token only from `form`, and reads `json` only for some methods."""

    query: dict[str, str]
    form: dict[str, str] = field(default_factory=dict)
    json: dict[str, Any] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()


def decode(request: Request) -> Decoded:
    """Raises `SlackError`."""
    query = _pairs(request.query, "utf-8")
    if not request.body:
        return Decoded(query)
    header = request.headers.get("content-type", "")
    media = header.partition(";")[0].strip().lower()
    named = re.search(r';\s*charset="?([^";\s]*)', header, re.IGNORECASE)
    charset = named[1].lower() if named else "utf-8"
    if charset not in ("utf-8", "iso-8859-1"):
        raise SlackError("invalid_charset")
    if media == "application/json":
        return Decoded(query, json=json_object(request.body, charset), warnings=() if named else ("missing_charset",))
    if media in ("application/x-www-form-urlencoded", "text/plain"):
        return Decoded(query, _pairs(request.body.decode(charset, errors="replace"), charset))
    if media == "multipart/form-data":
        return Decoded(query, _parts(header, request.body, charset))
    raise SlackError("invalid_post_type" if media else "missing_post_type")


def json_object(body: bytes, charset: str = "utf-8") -> dict[str, Any]:
    try:
        value = decode_json(body if charset == "utf-8" else body.decode(charset))
    except ValueError as cause:
        raise SlackError("invalid_json") from cause
    if not isinstance(value, dict):
        raise SlackError("json_not_object")
    return value


def hook_payload(request: Request) -> Args:
    """A message for a URL that Slack handed out: JSON under any content type, or in the form field `payload`."""
    try:
        if request.method != "POST":
            raise SlackError("invalid_payload")
        in_form = request.body.startswith(b"payload=")
        return Args(json_object(decode(request).form.get("payload", "").encode() if in_form else request.body))
    except SlackError as cause:
        raise SlackError("invalid_payload") from cause


def uploaded(request: Request) -> bytes:
    """A file's content: the whole body, whatever its content type says, or the last part of a multipart one."""
    if request.method != "POST":
        raise SlackError("invalid_payload")
    if not (header := request.headers.get("content-type", "")).lower().startswith("multipart/form-data"):
        return request.body
    return [*_parts(header, request.body, "latin-1").values()][-1].encode("latin-1")


def presented_token(request: Request) -> str | None:
    if token := bearer_token(request):
        return token
    try:
        return decode(request).form.get("token") or None
    except SlackError:
        return None


def shown_params(request: Request) -> Any:
    """What a request sent, less its token, and the same in a trace whichever encoding carried it."""
    try:
        decoded = decode(request)
    except SlackError:
        return json_or_text(request.body) if request.body else request.query
    params: dict[str, Any] = decoded.query | decoded.form | decoded.json
    params.pop("token", None)
    for name in _JSON_TEXT:
        if isinstance(params.get(name), str):
            with suppress(ValueError):
                params[name] = decode_json(params[name])
    return params


def _pairs(text: str, charset: str) -> dict[str, str]:
    try:
        return dict(parse_qsl(text, keep_blank_values=True, encoding=charset, max_num_fields=_MAX_FIELDS))
    except ValueError as cause:
        raise SlackError("invalid_form_data") from cause


def _parts(content_type: str, body: bytes, charset: str) -> dict[str, str]:
    from email.parser import BytesParser  # slow to import, and few clients send multipart

    head = f"Content-Type: {content_type}\r\n\r\n".encode(errors="replace")
    try:
        parts = list(BytesParser().parsebytes(head + body).walk())[1:]
        names = [part.get_param("name", header="content-disposition") for part in parts]
    except (RecursionError, TypeError, ValueError) as cause:  # how the parser fails on deep nesting and odd parameters
        raise SlackError("invalid_form_data") from cause
    values = [part.get_payload(decode=True) for part in parts]
    fields = {
        name: value.decode(charset, errors="replace")
        for name, value in zip(names, values, strict=True)
        if isinstance(name, str) and isinstance(value, bytes)
    }
    if not fields or len(fields) > _MAX_FIELDS:
        raise SlackError("invalid_form_data")
    return fields
