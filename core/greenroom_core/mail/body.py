"""A message's body: its text, its HTML and its attachments."""

import re
from dataclasses import dataclass, field
from email import message_from_bytes
from email.errors import MessageError
from email.message import Message
from email.policy import Compat32

from greenroom_core.mail.decoding import decode_text, decode_words, unfold
from greenroom_core.mail.html_text import html_to_text

MAX_DEPTH = 32


@dataclass(frozen=True)
class Attachment:
    name: str | None
    type: str
    content: bytes


@dataclass
class Body:
    texts: list[str] = field(default_factory=list)
    html: list[str] = field(default_factory=list)
    attachments: list[Attachment] = field(default_factory=list)


class _Lenient(Compat32):
    """The forgiving policy, except that raw UTF-8 in a header, such as a file's name, stays readable."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return unfold(value)


def read_body(content: bytes) -> Body:
    """A body whose MIME structure cannot be read is kept whole as text, so that checks still see all of it."""
    body = Body()
    try:
        body.texts = _read(message_from_bytes(content, policy=_Lenient()), body, 0)
    except (RecursionError, MessageError, LookupError, TypeError, ValueError):
        return Body([_newlines(decode_text(re.split(rb"\r?\n\r?\n", content, maxsplit=1)[-1]))])
    return body


def _read(part: Message, body: Body, depth: int) -> list[str]:
    """The texts that a reader sees of a part. Its HTML and attachments go into `body`."""
    if depth > MAX_DEPTH:
        raise RecursionError
    type, payload = part.get_content_type(), part.get_payload()
    if type.startswith("multipart/") and isinstance(payload, list):
        children = [child for child in payload if isinstance(child, Message)]
        if type == "multipart/alternative":
            children.sort(key=lambda child: child.get_content_type() != "text/plain")
            versions = [_read(child, body, depth + 1) for child in children]
            return next((texts for texts in versions if any(map(str.strip, texts))), [])
        return [text for child in children for text in _read(child, body, depth + 1)]
    data, name = _content(part), part.get_filename()
    readable = type in ("text/plain", "text/html") or type.startswith("multipart/")  # one that lost its boundary
    if not readable or name or part.get_content_disposition() == "attachment":
        shown_name = decode_words(name.encode(errors="replace").decode()) if name else None
        body.attachments.append(Attachment(shown_name, type, data))
        return []
    text = _newlines(decode_text(data, part.get_content_charset()))
    if type == "text/html":
        body.html.append(text)
        return [html_to_text(text)]
    return [text]


def _content(part: Message) -> bytes:
    data = part.get_payload(decode=True)
    if isinstance(data, bytes):
        return data
    return b"".join(enclosed.as_bytes() for enclosed in part.get_payload() if isinstance(enclosed, Message))


def _newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
