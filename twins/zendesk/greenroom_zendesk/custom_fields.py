"""The values of a ticket's custom fields, and the tags that some of them are tied to."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Any

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_zendesk.kinds import TICKET_FIELDS
from greenroom_zendesk.ticket_params import FieldValue
from greenroom_zendesk.wire.errors import invalid

_FORMS = {"integer": r"[-+]?[0-9]+", "decimal": r"[-+]?([0-9]+([.,][0-9]+)?|[.,][0-9]+)"}


def definitions(tx: Transaction) -> list[Record]:
    return [field for field in tx.scan(TICKET_FIELDS) if field["removable"]]


def values_of(ticket: Record) -> dict[int, Any]:
    return {entry["id"]: entry["value"] for entry in ticket["custom_fields"]}


def listed(fields: list[Record], ticket: Record) -> list[Record]:
    """A ticket's values for the fields that the account has now."""
    values = values_of(ticket)
    return [{"id": field["id"], "value": values.get(field["id"], _unset(field))} for field in fields]


def _unset(field: Record) -> bool | None:
    return False if field["type"] == "checkbox" else None


def revise(tx: Transaction, ticket: Record, sent: Sequence[FieldValue], tags: list[str]) -> Record:
    """The ticket's `custom_fields` and `tags`, given values for some fields and the tags that it should have.

    A field that is tied to tags follows them, unless it was sent a new value: then they follow it. A value for a
    field that does not exist is dropped, as Zendesk drops it.
    """
    current, given = values_of(ticket), {entry.id: (number, entry.value) for number, entry in enumerate(sent)}
    kept, entries = set(tags), []
    for field in definitions(tx):
        old = value = current.get(field["id"], _unset(field))
        if field["id"] in given:
            number, raw = given[field["id"]]
            try:
                value = _read(field, raw)
            except ValueError:
                where = ("custom_fields", number, "value")
                raise invalid("base", f"{field['title']}: is invalid", field=where) from None
        if tied := _tied_tags(field):
            if value == old and not (field["id"] in given and set(_tags_for(field, value)) - kept):
                value = _from_tags(field, [tag for tag in tied if tag in kept], old)
            kept = kept - set(tied) | set(_tags_for(field, value))
        entries.append({"id": field["id"], "value": value})
    return {"custom_fields": entries, "tags": sorted(kept)}


def _read(field: Record, value: Any) -> Any:
    type = field["type"]
    if type == "checkbox":
        if value not in (True, False, None, "true", "false", "1", "0", ""):
            raise ValueError(value)
        return value in (True, "true", "1")
    if value in (None, "", []):
        return None
    if type in ("tagger", "multiselect"):
        chosen, options = value if type == "multiselect" and isinstance(value, list) else [value], _tied_tags(field)
        if any(item not in options for item in chosen):
            raise ValueError(value)
        return _from_tags(field, [tag for tag in options if tag in chosen], None)
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if isinstance(value, list | dict) or (type in _FORMS and not re.fullmatch(_FORMS[type], text)):
        raise ValueError(value)
    return date.fromisoformat(text[:10]).isoformat() if type == "date" else text


def _tied_tags(field: Record) -> list[str]:
    return [field["tag"]] if field["tag"] else [option["value"] for option in field.get("custom_field_options", ())]


def _from_tags(field: Record, present: list[str], old: Any) -> Any:
    if field["type"] == "checkbox":
        return bool(present)
    if field["type"] == "multiselect":
        return present or None
    return next((tag for tag in present if tag != old), old if present else None)


def _tags_for(field: Record, value: Any) -> list[str]:
    if not value:
        return []
    return [field["tag"]] if field["type"] == "checkbox" else value if isinstance(value, list) else [value]
