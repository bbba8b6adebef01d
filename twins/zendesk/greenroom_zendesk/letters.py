"""What Zendesk takes from a mail."""

from dataclasses import dataclass

from greenroom_core.mail.body import Attachment, read_body
from greenroom_core.mail.headers import Headers
from greenroom_core.wire import Mail
from greenroom_zendesk.values import is_address

_LONGEST_SUBJECT = 10_000
_LONGEST_TEXT = 65_535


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
    files: tuple[Attachment, ...]
    automatic: bool


def read(mail: Mail) -> Letter:
    headers, body = Headers(mail.content), read_body(mail.content)
    senders = _valid([*headers.people("reply-to"), *headers.people("from"), ("", mail.sender)])
    name, sender = senders[0] if senders else ("", "")
    return Letter(
        sender=sender.lower(),
        name=name,
        subject=" ".join(headers.text("subject")[:_LONGEST_SUBJECT].split()),
        text="\n".join(body.texts).strip()[:_LONGEST_TEXT],
        id=next(iter(_ids(headers, "message-id")), None),
        thread=_ids(headers, "in-reply-to", "references"),
        addressed=_valid([*headers.people("to"), *headers.people("cc")]),
        files=tuple(body.attachments),
        automatic=headers.text("auto-submitted").lower() not in ("", "no")
        or headers.text("precedence").lower() in ("bulk", "junk", "auto_reply"),
    )


def without_quote(text: str) -> str:
    """A reply less the earlier message that it quotes at its end."""
    lines = text.splitlines()
    while lines and (not lines[-1].strip() or lines[-1].startswith(">")):
        lines.pop()
    if lines and lines[-1].startswith("On ") and lines[-1].rstrip().endswith("wrote:"):
        lines.pop()
    return "\n".join(lines).strip() or text


def _valid(people: list[tuple[str, str]]) -> tuple[tuple[str, str], ...]:
    return tuple((" ".join(name.split()), address) for name, address in people if is_address(address))


def _ids(headers: Headers, *names: str) -> tuple[str, ...]:
    return tuple(id.strip("<>") for id in headers.message_ids(*names))
