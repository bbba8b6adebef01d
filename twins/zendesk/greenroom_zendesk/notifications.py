"""The mail that triggers send, and Zendesk's stock triggers that mail the requester and the CCs."""

import base64
from dataclasses import dataclass
from email.header import Header
from email.utils import formatdate

from greenroom_core.ids import UPPER, derive
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Mail
from greenroom_zendesk.account import ACCOUNT_NAME, DOMAIN, FIRST_RULE_ID, SUPPORT_ADDRESS, is_support_address, new_id
from greenroom_zendesk.kinds import TICKETS, USERS, is_agent
from greenroom_zendesk.placeholders import Update, fill

_INVITATION = "To add additional comments, reply to this email."


@dataclass(frozen=True)
class Trigger:
    id: int
    title: str
    subject: str
    body: str
    conditions: tuple[tuple[str, str], ...] = ()


_RECEIVED = Trigger(
    FIRST_RULE_ID,
    "Notify requester and CCs of received request",
    "[Request received]",
    "Your request ({{ticket.id}}) has been received and is being reviewed by our support staff.\n\n" + _INVITATION,
    (("update_type", "Create"), ("comment_is_public", "true"), ("role", "end_user")),
)
_PROACTIVE = Trigger(
    FIRST_RULE_ID + 1,
    "Notify requester of new proactive ticket",
    "{{ticket.title}}",
    "This ticket was created on your behalf.\n\n" + _INVITATION + "\n\n{{ticket.latest_public_comment_html}}",
    (("update_type", "Create"), ("ticket_is_public", "public"), ("role", "agent")),
)
_COMMENTED = Trigger(
    FIRST_RULE_ID + 2,
    "Notify requester and CCs of comment update",
    "[{{ticket.account}}] Re: {{ticket.title}}",
    "{{ticket.latest_comment_html}}",
    (("update_type", "Change"), ("comment_is_public", "true")),
)
STOCK = (_RECEIVED, _PROACTIVE, _COMMENTED)


def encoded_id(ticket_id: int) -> str:
    code = derive(f"zendesk/ticket/{ticket_id}", 10, UPPER)
    return f"{code[:6]}-{code[6:]}"


def notify(tx: Transaction, update: Update) -> list[Record]:
    """Send the stock mail that a write calls for, if any, and return its `Notification` event."""
    trigger = _trigger(update)
    return send(tx, trigger, update, [update.ticket["requester_id"], *update.ticket["email_cc_ids"]]) if trigger else []


def send(tx: Transaction, trigger: Trigger, update: Update, user_ids: list[int | None]) -> list[Record]:
    """One mail to the first of these people who can get it, with the rest in copy."""
    found = (tx.get(USERS, id) for id in dict.fromkeys(user_ids) if id)
    users = [user for user in found if user and user["email"] and not is_support_address(user["email"])]
    if not users:
        return []
    id = new_id(tx)
    mail = _mail(tx, id, trigger, update, [user["email"] for user in users])
    tx.send_mail(mail, about=[TICKETS.ref(update.ticket["id"])])
    event = {"id": id, "type": "Notification", "via": via_trigger(trigger.id, trigger.title)}
    return [event | {"subject": trigger.subject, "body": trigger.body, "recipients": [user["id"] for user in users]}]


def via_trigger(id: int, title: str) -> Record:
    origin = {"deleted": False, "title": title, "id": id, "revision_id": 1}
    return {"channel": "rule", "source": {"from": origin, "rel": "trigger"}}


def _trigger(update: Update) -> Trigger | None:
    ticket, comment = update.ticket, update.comment
    if comment is None or not comment.public:
        return None
    if update.before is not None:
        return None if comment.author["id"] == ticket["requester_id"] and not ticket["email_cc_ids"] else _COMMENTED
    if is_agent(update.actor):
        return _PROACTIVE
    return None if ticket["status"] == "solved" else _RECEIVED


def _mail(tx: Transaction, id: int, trigger: Trigger, update: Update, to: list[str]) -> Mail:
    code = update.ticket["encoded_id"]
    thread = f"<{code}@{DOMAIN}>"
    headers = {
        "Date": formatdate(tx.now, usegmt=True),
        "From": f"{ACCOUNT_NAME} <{SUPPORT_ADDRESS}>",
        "Reply-To": f"{ACCOUNT_NAME} <support+id{code}@{DOMAIN}>",
        "To": to[0],
        **({"Cc": ",\r\n ".join(to[1:])} if to[1:] else {}),
        "Subject": _header_text(fill(tx, trigger.subject, update)),
        "Message-ID": f"<{code}_{id}@{DOMAIN}>",
        "In-Reply-To": thread,
        "References": thread,
        "Auto-Submitted": "auto-generated",
        "MIME-Version": "1.0",
        "Content-Type": "text/plain; charset=utf-8",
        "Content-Transfer-Encoding": "base64",
    }
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    body = base64.encodebytes(f"{fill(tx, trigger.body, update)}\n\n[{code}]\n".encode()).replace(b"\n", b"\r\n")
    return Mail(SUPPORT_ADDRESS, tuple(to), f"{head}\r\n".encode() + body)


def _header_text(text: str) -> str:
    """One line that reads back as it was written, even if it looks like an encoded word."""
    line = " ".join("".join(" " if char < " " or char == "\x7f" else char for char in text).split())
    if line.isascii() and "=?" not in line:
        return line
    return Header(line, "utf-8", header_name="Subject").encode(linesep="\r\n")
