"""What customers do in a scenario. They write by e-mail."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from greenroom_core.errors import Invalid, NotYet
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.twin import Acted
from greenroom_zendesk.account import ACCOUNT_NAME, SUPPORT_ADDRESS
from greenroom_zendesk.copies import MOST_CCS
from greenroom_zendesk.kinds import TICKETS, USERS, is_agent
from greenroom_zendesk.ticket_params import CommentParams, Copy, TicketCreate, TicketUpdate
from greenroom_zendesk.ticket_writes import create_ticket, update_ticket
from greenroom_zendesk.users import find_user, user_at
from greenroom_zendesk.values import is_address
from greenroom_zendesk.wire.errors import require

_LONGEST_SUBJECT = 150


class Extras(NamedTuple):
    """What a mail brings beside its text: the tokens of its files, and the others whom it was sent to."""

    uploads: tuple[str, ...] = ()
    copies: tuple[Copy, ...] = ()


_NOTHING = Extras()


def open_ticket(tx: Transaction, fields: Mapping[str, Any]) -> Acted:
    address = _address(fields)
    if address is None:
        raise Invalid("A ticket needs 'from', the customer's e-mail address.", field=("from",))
    subject = _text(fields, "subject")
    body = _text(fields, "body") or subject or "Please help."
    sender = _unsuspended(user_at(tx, address, _text(fields, "name")))
    return acted(write_in(tx, sender, subject, body), sender)


def reply(tx: Transaction, fields: Mapping[str, Any]) -> Acted:
    body, address = _text(fields, "body"), _address(fields)
    if body is None:
        raise Invalid("A reply needs a 'body' that is not blank.", field=("body",))
    ticket = _answered(tx, fields.get("ticket"), address)
    sender = user_at(tx, address, _text(fields, "name")) if address else require(tx, USERS, ticket["requester_id"])
    return acted(write_back(tx, _unsuspended(sender), ticket, _text(fields, "subject"), body), sender)


def write_in(
    tx: Transaction,
    sender: Record,
    subject: str | None,
    body: str,
    follows: int | None = None,
    *,
    extras: Extras = _NOTHING,
) -> Record:
    """The ticket that a mail opens."""
    params = TicketCreate(
        subject=subject or body.splitlines()[0][:_LONGEST_SUBJECT],
        comment=CommentParams(body=body, uploads=list(extras.uploads)),
        email_ccs=list(extras.copies[:MOST_CCS]),
        recipient=SUPPORT_ADDRESS,
        via_followup_source_id=follows,
    )
    return create_ticket(tx, params, sender, via=by_mail(sender)).ticket


def write_back(
    tx: Transaction, sender: Record, ticket: Record, subject: str | None, body: str, *, extras: Extras = _NOTHING
) -> Record:
    """The ticket that a mail in answer to `ticket` lands on."""
    if ticket["status"] == "closed":
        return write_in(tx, sender, subject or ticket["subject"], body, ticket["id"], extras=extras)
    stranger = sender["id"] not in (ticket["requester_id"], *ticket["email_cc_ids"]) and not is_agent(sender)
    requester = require(tx, USERS, ticket["requester_id"])
    copies = [copy for copy in extras.copies if copy.user_email != requester["email"]]
    params = TicketUpdate(
        comment=CommentParams(body=body, public=not stranger, uploads=list(extras.uploads)),
        email_ccs=copies[: MOST_CCS - len(ticket["email_cc_ids"])],
    )
    return update_ticket(tx, ticket, params, sender, via=by_mail(sender)).ticket


def _answered(tx: Transaction, id: int | None, address: str | None) -> Record:
    if id is not None:
        ticket = tx.get(TICKETS, id)
        if ticket is None:
            raise Invalid(f"There is no ticket {id} to reply to.", field=("ticket",), missing=(TICKETS, str(id)))
        return ticket
    if address is None:
        raise Invalid("A reply needs 'from', 'ticket' or both, to say which ticket it answers.")
    sender = find_user(tx, "email", address)
    tickets = tx.find(TICKETS, "requester", sender["id"]) if sender else []
    if not tickets:
        raise NotYet(f"{address} has no ticket to reply to.")
    return tickets[-1]


def _text(fields: Mapping[str, Any], name: str) -> str | None:
    value = fields.get(name)
    return None if value is None else str(value).strip() or None


def _address(fields: Mapping[str, Any]) -> str | None:
    address = _text(fields, "from")
    if address is not None and not is_address(address):
        raise Invalid(f"{address!r} is not an e-mail address. Write one such as ana@example.com.", field=("from",))
    return address


def _unsuspended(sender: Record) -> Record:
    if sender["suspended"]:
        raise Invalid(f"{sender['name']} is suspended, so their mail reaches no ticket.", field=("from",))
    return sender


def by_mail(sender: Record) -> Record:
    origin, to = (
        {"address": sender["email"], "name": sender["name"]},
        {"address": SUPPORT_ADDRESS, "name": ACCOUNT_NAME},
    )
    return {"channel": "email", "source": {"from": origin, "to": to, "rel": None}}


def acted(ticket: Record, sender: Record) -> Acted:
    names = tuple(str(name) for name in (sender["id"], sender["email"], sender["name"]) if name)
    return Acted(saved=ticket, person=names, target=TICKETS.ref(ticket["id"]))
