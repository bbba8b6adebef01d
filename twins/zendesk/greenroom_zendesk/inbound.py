"""Mail to the support address: a ticket, a comment on one, or a suspended ticket."""

import hashlib
import re

from greenroom_core.clock import to_iso
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.twin import Acted
from greenroom_core.wire import Mail
from greenroom_zendesk import attachments, letters, people
from greenroom_zendesk.account import BRAND_ID, DOMAIN, SUPPORT_ADDRESS, is_support_address, new_id
from greenroom_zendesk.comments import MOST_COMMENTS
from greenroom_zendesk.kinds import MESSAGES, SUSPENDED, TICKETS
from greenroom_zendesk.letters import Letter
from greenroom_zendesk.ticket_params import Copy
from greenroom_zendesk.users import find_user, user_at

_NO_TEXT = "[No content]"
_CODE = "([0-9A-Z]{6}-[0-9A-Z]{4})"
_IN_ADDRESS = re.compile(rf"support\+id{_CODE}@", re.IGNORECASE)
_IN_MESSAGE_ID = re.compile(rf"{_CODE}(?:_\d+)?@{re.escape(DOMAIN)}")
_IN_BODY = re.compile(rf"\[{_CODE}\]")


def take_mail(tx: Transaction, mail: Mail) -> Acted | None:
    ours = [address for address in mail.recipients if is_support_address(address)]
    if not ours:
        return None
    letter = letters.read(mail)
    if cause := _suspicion(tx, letter):
        return _suspend(tx, letter, cause)
    sender = user_at(tx, letter.sender, letter.name)
    if letter.id and (earlier := _ticket_of_message(tx, letter.id)):
        return people.acted(earlier, sender)  # one message, delivered twice
    ticket = _joined(tx, letter, ours)
    if ticket and ticket["comment_count"] >= MOST_COMMENTS and ticket["status"] != "closed":
        return _suspend(tx, letter, "The ticket has too many comments")
    subject, extras = letter.subject or None, _extras(tx, letter)
    if ticket is None:
        ticket = people.write_in(tx, sender, subject, letter.text or subject or _NO_TEXT, extras=extras)
    else:
        text = letters.without_quote(letter.text).replace(f"[{ticket['encoded_id']}]", "").strip()
        ticket = people.write_back(tx, sender, ticket, subject, text or _NO_TEXT, extras=extras)
    if letter.id:
        tx.put(MESSAGES, {"id": _key(letter.id), "ticket_id": ticket["id"]})
    return people.acted(ticket, sender)


def _extras(tx: Transaction, letter: Letter) -> people.Extras:
    others = {address.lower(): name for name, address in letter.addressed if not is_support_address(address)}
    return people.Extras(
        tuple(attachments.upload(tx, file.name, file.type, file.content)["id"] for file in letter.files if file.name),
        tuple(Copy(user_email=address, user_name=name) for address, name in others.items() if address != letter.sender),
    )


def _suspicion(tx: Transaction, letter: Letter) -> str | None:
    """Why a mail is held back. A notification that comes back is automatic, so no loop can start."""
    if not letter.sender:
        return "The sender has no valid address"
    if is_support_address(letter.sender):
        return "Received from support address"
    if letter.automatic:
        return "Automated response mail"
    return "User is suspended" if (find_user(tx, "email", letter.sender) or {}).get("suspended") else None


def _joined(tx: Transaction, letter: Letter, ours: list[str]) -> Record | None:
    """The ticket that the mail answers: by its thread, a code in its text, or its address. Never by its subject."""
    for id in letter.thread:
        own = _IN_MESSAGE_ID.fullmatch(id)
        if ticket := _coded(tx, own[1]) if own else _ticket_of_message(tx, id):
            return ticket
    codes = [*_IN_BODY.findall(letter.text), *(code for address in ours for code in _IN_ADDRESS.findall(address))]
    return next(filter(None, (_coded(tx, code) for code in codes)), None)


def _coded(tx: Transaction, code: str) -> Record | None:
    return next(iter(tx.find(TICKETS, "encoded_id", code.upper())), None)


def _ticket_of_message(tx: Transaction, id: str) -> Record | None:
    known = tx.get(MESSAGES, _key(id))
    return tx.get(TICKETS, known["ticket_id"]) if known else None


def _key(message_id: str) -> str:
    return hashlib.sha256(message_id.encode()).hexdigest()[:32]


def _suspend(tx: Transaction, letter: Letter, cause: str) -> Acted:
    known, now = find_user(tx, "email", letter.sender) or {}, to_iso(tx.now)
    author = {"id": known.get("id"), "name": letter.name or letter.sender, "email": letter.sender}
    held = {"id": new_id(tx), "author": author, "subject": letter.subject, "content": letter.text, "cause": cause}
    held |= {"recipient": SUPPORT_ADDRESS, "brand_id": BRAND_ID, "via": people.by_mail(author)}
    target = SUSPENDED.ref(tx.create(SUSPENDED, held | {"created_at": now, "updated_at": now})["id"])
    return Acted(person=(letter.sender,) if letter.sender else (), target=target, set_aside=cause)
