"""Reading a mail, however malformed, for what Zendesk takes from it."""

import re
from dataclasses import dataclass
from email import message_from_bytes, policy
from email.header import decode_header
from email.message import Message
from email.utils import getaddresses

from greenroom_core.wire import Mail
from greenroom_zendesk.comments import text_of
from greenroom_zendesk.values import is_address

_LONGEST_HEADER = 10_000
_LONGEST_TEXT = 65_535
_MESSAGE_ID = re.compile(r"<([^<>\s]+)>")


@dataclass(frozen=True)
class File:
    name: str
    content_type: str
    content: bytes


@dataclass(frozen=True)
class Letter:
    """`sender` is empty where the mail names none. `thread` holds the ids of the messages that it answers."""

    sender: str
    name: str
    subject: str
    text: str
    id: str | None
    thread: tuple[str, ...]
    addressed: tuple[tuple[str, str], ...]
    files: tuple[File, ...]
    automatic: bool


def read(mail: Mail) -> Letter:
    try:
        message = message_from_bytes(mail.content, policy=policy.compat32)
        text, files = _content(message)
    except (RecursionError, ValueError, TypeError, LookupError):  # all that a broken MIME tree makes the parser raise
        message = message_from_bytes(re.split(rb"(?i)\ncontent-|\r?\n\r?\n", mail.content, maxsplit=1)[0])
        text, files = "", []
    senders = [*_people(message, "reply-to"), *_people(message, "from"), ("", mail.sender)]
    name, sender = next(((name, address) for name, address in senders if is_address(address)), ("", ""))
    return Letter(
        sender=sender.lower(),
        name=name,
        subject=" ".join(_words(_header(message, "subject")).split()),
        text=text.replace("\r\n", "\n").strip()[:_LONGEST_TEXT],
        id=next(iter(_MESSAGE_ID.findall(_header(message, "message-id"))), None),
        thread=tuple(_MESSAGE_ID.findall(_header(message, "in-reply-to") + _header(message, "references"))),
        addressed=tuple(person for name in ("to", "cc") for person in _people(message, name)),
        files=tuple(files),
        automatic=_header(message, "auto-submitted").lower() not in ("", "no")
        or _header(message, "precedence").lower() in ("bulk", "junk", "auto_reply"),
    )


def without_quote(text: str) -> str:
    """A reply less the earlier message that it quotes at its end."""
    lines = text.splitlines()
    while lines and (not lines[-1].strip() or lines[-1].startswith(">")):
        lines.pop()
    if lines and lines[-1].startswith("On ") and lines[-1].rstrip().endswith("wrote:"):
        lines.pop()
    return "\n".join(lines).strip() or text


def _content(message: Message) -> tuple[str, list[File]]:
    texts: dict[str, str] = {}
    files = []
    for part in message.walk():
        content, type = part.get_payload(decode=True), _clean(part.get_content_type())
        if not isinstance(content, bytes):
            continue
        if name := part.get_filename():
            files.append(File(_words(_clean(name)), type, content))
        elif type in ("text/plain", "text/html"):
            texts.setdefault(type, _decoded(content, part.get_content_charset()))
    return texts.get("text/plain", "").strip() or text_of(texts.get("text/html", "")), files


def _header(message: Message, name: str) -> str:
    values = (str(value) for key, value in message.raw_items() if key.lower() == name)
    return " ".join(_clean(", ".join(values)[:_LONGEST_HEADER]).split())


def _people(message: Message, name: str) -> list[tuple[str, str]]:
    try:
        found = getaddresses([_header(message, name)])
    except RecursionError:  # comments within comments
        return []
    return [(_words(name), address) for name, address in found if is_address(address)]


def _words(header: str) -> str:
    """A header with its encoded words decoded."""

    def decoded(run: re.Match[str]) -> str:
        try:
            parts = decode_header(run[0])
        except Exception:  # the parser has several errors of its own for a broken word
            return run[0]
        return "".join(part if isinstance(part, str) else _decoded(part, charset) for part, charset in parts)

    return re.sub(r"=\?[^?\s]+\?[bBqQ]\?[^?]*\?=(?: =\?[^?\s]+\?[bBqQ]\?[^?]*\?=)*", decoded, header)


def _decoded(content: bytes, charset: str | None) -> str:
    try:
        return content.decode(charset or "utf-8", "replace").encode(errors="replace").decode()
    except (LookupError, ValueError):
        return content.decode(errors="replace")


def _clean(text: str) -> str:
    """The parser keeps the bytes of a header that are not ASCII as surrogates."""
    return text.encode(errors="surrogateescape").decode(errors="replace")
