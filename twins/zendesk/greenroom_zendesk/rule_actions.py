"""The actions of macros and triggers. One that the twin lacks is `Unsupported` when the rule is saved."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_zendesk import custom_fields, placeholders
from greenroom_zendesk.kinds import GROUPS, TICKET_FIELDS, USERS, is_agent, is_deleted
from greenroom_zendesk.ticket_params import PRIORITIES, STATUSES, TYPES, FieldValue
from greenroom_zendesk.ticket_rules import STATUS_IDS
from greenroom_zendesk.values import Params, clean_tags
from greenroom_zendesk.wire.errors import ApiError, blank, invalid

CHOICES = {"status": STATUSES, "priority": PRIORITIES, "type": TYPES}
CUSTOM_FIELD = re.compile(r"custom_fields_([1-9][0-9]{0,14})")

_TAGS = {"set_tags": lambda old, new: new, "current_tags": set.union, "remove_tags": set.difference}
_OWNERS = {"assignee_id": USERS, "group_id": GROUPS}


class ActionParams(Params):
    field: str
    value: Any = None


def text(value: Any) -> str:
    """A rule's value, which Zendesk keeps as text."""
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def read(tx: Transaction, actions: Sequence[ActionParams], own: Collection[str]) -> list[Record]:
    """The actions as they are stored. `own` are those, beside changes to a ticket, that this sort of rule takes."""
    if not actions:
        raise blank("actions")
    stored = []
    for action in actions:
        value = [text(part) for part in action.value] if isinstance(action.value, list) else text(action.value)
        if action.field in own:
            placeholders.check(value if isinstance(value, str) else "\n".join(value))
        elif not _allowed(tx, action.field, value):
            raise bad_value("actions", action.field)
        stored.append({"field": action.field, "value": value})
    return stored


def bad_value(where: str, field: str) -> ApiError:
    return invalid("base", f"Invalid value for {field} in the {where}", field=(where,))


def _allowed(tx: Transaction, field: str, value: str | list[str]) -> bool:
    if custom := CUSTOM_FIELD.fullmatch(field):
        blank_ticket: Record = {"custom_fields": []}
        custom_fields.revise(tx, blank_ticket, [FieldValue(id=int(custom[1]), value=value)], [])
        return tx.get(TICKET_FIELDS, custom[1]) is not None
    if field in CHOICES:
        return value in CHOICES[field] and value != "new"
    if field in _TAGS:
        return True
    if field not in _OWNERS or value in ("current_groups", "requester_id"):
        raise Unsupported(f"the action {field} in this sort of rule")
    return value in ("", "current_user") or _owner(tx, field, str(value)) is not None


def _owner(tx: Transaction, field: str, id: str) -> Record | None:
    record = tx.get(_OWNERS[field], id)
    fit = record and not is_deleted(_OWNERS[field], record) and (field == "group_id" or is_agent(record))
    return record if fit else None


def apply(tx: Transaction, ticket: Record, actions: Sequence[Record], actor: Record) -> Record:
    """The ticket after the actions that change it."""
    for action in actions:
        field, value = action["field"], action["value"]
        if field in CHOICES:
            ticket = ticket | {field: value}
        elif field in _OWNERS:
            owner = _owner(tx, field, str(actor["id"]) if value == "current_user" else value)
            if owner or not value:
                ticket = ticket | {field: owner and owner["id"]}
        elif field in _TAGS:
            tags = _TAGS[field](set(ticket["tags"]), set(clean_tags([value] if isinstance(value, str) else value)))
            ticket = ticket | custom_fields.revise(tx, ticket, (), list(tags))
        elif custom := CUSTOM_FIELD.fullmatch(field):
            with suppress(ApiError):  # the option is gone since the rule was saved
                ticket = ticket | custom_fields.revise(
                    tx, ticket, [FieldValue(id=int(custom[1]), value=value)], ticket["tags"]
                )
    if assignee := ticket["assignee_id"] and tx.get(USERS, ticket["assignee_id"]):
        status = "open" if ticket["status"] == "new" else ticket["status"]
        ticket = ticket | {"status": status, "group_id": ticket["group_id"] or assignee["default_group_id"]}
    return ticket | {"custom_status_id": STATUS_IDS[ticket["status"]]}
