"""Zendesk's stock triggers that mail the requester."""

import base64
from dataclasses import dataclass
from email.header import Header
from email.utils import formatdate

from greenroom_core.ids import UPPER, derive
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Mail
from greenroom_zendesk.account import ACCOUNT_NAME, DOMAIN, FIRST_RULE_ID, SUPPORT_ADDRESS, new_id
from greenroom_zendesk.comments import Draft
from greenroom_zendesk.kinds import TICKETS, USERS, is_agent
from greenroom_zendesk.wire.errors import require

_LONGEST_TITLE = 255
_INVITATION = "To add additional comments, reply to this email."


@dataclass(frozen=True)
class Trigger:
    id: int
    title: str
    subject: str
    body: str


_RECEIVED = Trigger(
    FIRST_RULE_ID,
    "Notify requester and CCs of received request",
    "[Request received]",
    "Your request ({{ticket.id}}) has been received and is being reviewed by our support staff.\n\n" + _INVITATION,
)
_PROACTIVE = Trigger(
    FIRST_RULE_ID + 1,
    "Notify requester of new proactive ticket",
    "{{ticket.title}}",
    "This ticket was created on your behalf.\n\n" + _INVITATION + "\n\n{{ticket.latest_public_comment_html}}",
)
_COMMENTED = Trigger(
    FIRST_RULE_ID + 2,
    "Notify requester and CCs of comment update",
    "[{{ticket.account}}] Re: {{ticket.title}}",
    "{{ticket.latest_comment_html}}",
)


def encoded_id(ticket_id: int) -> str:
    code = derive(f"zendesk/ticket/{ticket_id}", 10, UPPER)
    return f"{code[:6]}-{code[6:]}"


def notify(tx: Transaction, ticket: Record, comment: Draft, actor: Record, *, created: bool) -> list[Record]:
    """Send the mail that a comment calls for, if any, and return its `Notification` event."""
    requester = require(tx, USERS, ticket["requester_id"])
    trigger = _trigger(ticket, comment, actor, created=created)
    if trigger is None or not requester["email"]:
        return []
    id = new_id(tx)
    tx.send_mail(_mail(tx, id, trigger, ticket, comment, requester["email"]), about=[TICKETS.ref(ticket["id"])])
    source = {"from": {"deleted": False, "title": trigger.title, "id": trigger.id, "revision_id": 1}, "rel": "trigger"}
    event = {"id": id, "type": "Notification", "via": {"channel": "rule", "source": source}}
    return [event | {"subject": trigger.subject, "body": trigger.body, "recipients": [requester["id"]]}]


def _trigger(ticket: Record, comment: Draft, actor: Record, *, created: bool) -> Trigger | None:
    if not comment.public:
        return None
    if not created:
        return None if comment.author["id"] == ticket["requester_id"] else _COMMENTED
    if is_agent(actor):
        return _PROACTIVE
    return None if ticket["status"] == "solved" else _RECEIVED


def _mail(tx: Transaction, id: int, trigger: Trigger, ticket: Record, comment: Draft, to: str) -> Mail:
    values = {
        "id": ticket["id"],
        "account": ACCOUNT_NAME,
        "title": (ticket["subject"] or ticket["description"])[:_LONGEST_TITLE],
        "latest_comment_html": comment.text,
        "latest_public_comment_html": comment.text,
    }

    def filled(template: str) -> str:
        return template.replace("{{ticket.", "{").replace("}}", "}").format_map(values)

    code = ticket["encoded_id"]
    thread = f"<{code}@{DOMAIN}>"
    headers = {
        "Date": formatdate(tx.now, usegmt=True),
        "From": f"{ACCOUNT_NAME} <{SUPPORT_ADDRESS}>",
        "Reply-To": f"{ACCOUNT_NAME} <support+id{code}@{DOMAIN}>",
        "To": to,
        "Subject": _header_text(filled(trigger.subject)),
        "Message-ID": f"<{code}_{id}@{DOMAIN}>",
        "In-Reply-To": thread,
        "References": thread,
        "Auto-Submitted": "auto-generated",
        "MIME-Version": "1.0",
        "Content-Type": "text/plain; charset=utf-8",
        "Content-Transfer-Encoding": "base64",
    }
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    body = base64.encodebytes(f"{filled(trigger.body)}\n\n[{code}]\n".encode()).replace(b"\n", b"\r\n")
    return Mail(SUPPORT_ADDRESS, (to,), f"{head}\r\n".encode() + body)


def _header_text(text: str) -> str:
    """One line that reads back as it was written, even if it looks like an encoded word."""
    line = " ".join("".join(" " if char < " " or char == "\x7f" else char for char in text).split())
    if line.isascii() and "=?" not in line:
        return line
    return Header(line, "utf-8", header_name="Subject").encode(linesep="\r\n")
