"""The `{{ticket.id}}` of a macro, a trigger or a notification. Any other Liquid is `Unsupported`."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from greenroom_core.errors import Unsupported
from greenroom_core.records import Kind, Record
from greenroom_core.transaction import Transaction
from greenroom_zendesk.account import ACCOUNT_NAME, DOMAIN
from greenroom_zendesk.comments import Draft
from greenroom_zendesk.custom_fields import values_of
from greenroom_zendesk.kinds import COMMENTS, GROUPS, ORGANIZATIONS, USERS

_LONGEST_TITLE = 255
_PLACEHOLDER = re.compile(r"\{\{([^{}]*)\}\}")
_FIELD = re.compile(r"ticket\.ticket_field_([0-9]{1,18})")


@dataclass(frozen=True)
class Update:
    """One write to a ticket, as rules see it. `before` is None for a new ticket."""

    before: Record | None
    ticket: Record
    comment: Draft | None
    actor: Record


Value = Callable[[Transaction, Update], object]


def _own(field: str, shown: Callable[[str], str] = str) -> Value:
    return lambda tx, update: update.ticket[field] and shown(update.ticket[field])


def _of(role: str, kind: Kind, field: str) -> Value:
    def value(tx: Transaction, update: Update) -> object:
        record = update.actor if role == "current_user" else tx.get(kind, update.ticket[f"{role}_id"]) or {}
        return record.get("name", "").partition(" ")[0] if field == "first_name" else record.get(field)

    return value


def _latest(*, public: bool) -> Value:
    def value(tx: Transaction, update: Update) -> object:
        if update.comment and (update.comment.public or not public):
            return update.comment.text
        comments = reversed(tx.find(COMMENTS, "ticket", update.ticket["id"]))
        return next((comment["body"] for comment in comments if comment["public"] or not public), None)

    return value


_PERSON = ("id", "name", "first_name", "email", "external_id", "phone")
_VALUES: dict[str, Value] = {
    **{f"ticket.{name}": _own(name) for name in ("id", "description", "external_id", "encoded_id")},
    "ticket.account": lambda tx, update: ACCOUNT_NAME,
    "ticket.title": lambda tx, update: (update.ticket["subject"] or update.ticket["description"])[:_LONGEST_TITLE],
    "ticket.status": _own("status", lambda status: "On-hold" if status == "hold" else status.title()),
    "ticket.priority": _own("priority", str.title),
    "ticket.ticket_type": lambda tx, update: (update.ticket["type"] or "ticket").title(),
    "ticket.tags": lambda tx, update: " ".join(update.ticket["tags"]),
    "ticket.url": _own("id", lambda id: f"{DOMAIN}/agent/tickets/{id}"),
    "ticket.link": _own("id", lambda id: f"https://{DOMAIN}/agent/tickets/{id}"),
    "ticket.created_at_with_timestamp": _own("created_at"),
    "ticket.updated_at_with_timestamp": _own("updated_at"),
    **{f"ticket.latest_comment{form}": _latest(public=False) for form in ("", "_html")},
    **{f"ticket.latest_public_comment{form}": _latest(public=True) for form in ("", "_html")},
    **{f"ticket.{role}.{name}": _of(role, USERS, name) for role in ("requester", "assignee") for name in _PERSON},
    **{f"current_user.{name}": _of("current_user", USERS, name) for name in _PERSON},
    **{f"ticket.group.{name}": _of("group", GROUPS, name) for name in ("id", "name")},
    **{
        f"ticket.organization.{name}": _of("organization", ORGANIZATIONS, name)
        for name in ("id", "name", "external_id")
    },
}


def check(template: str) -> None:
    if "{%" in template:
        raise Unsupported("Liquid tags in a macro or a trigger")
    for name in map(str.strip, _PLACEHOLDER.findall(template)):
        if name not in _VALUES and not _FIELD.fullmatch(name):
            raise Unsupported(f"the placeholder {{{{{name}}}}}")


def fill(tx: Transaction, template: str, update: Update, escape: Callable[[str], str] = str) -> str:
    def filled(found: re.Match[str]) -> str:
        field = _FIELD.fullmatch(name := found[1].strip())
        value = values_of(update.ticket).get(int(field[1])) if field else _VALUES[name](tx, update)
        if isinstance(value, list):
            value = " ".join(value)
        return escape("" if value is None else str(int(value) if isinstance(value, bool) else value))

    return _PLACEHOLDER.sub(filled, template)
