"""The conditions of triggers. One that the twin lacks is `Unsupported` when the trigger is saved."""

import operator
import re
from collections.abc import Callable

from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_zendesk.custom_fields import values_of
from greenroom_zendesk.kinds import is_agent
from greenroom_zendesk.placeholders import Update
from greenroom_zendesk.rule_actions import CHOICES, CUSTOM_FIELD, bad_value, text

Test = Callable[[Update], bool]

_IDS = ("assignee_id", "requester_id", "group_id", "organization_id")
_ORDER = {"less_than": operator.lt, "greater_than": operator.gt}
_NEGATIONS = {
    "is_not": "is",
    "not_includes": "includes",
    "not_present": "present",
    **{f"not_{name}": name for name in ("changed", "value", "value_previous")},
}
_FACTS: dict[tuple[str, str], Test] = {
    ("update_type", "Create"): lambda update: update.before is None,
    ("update_type", "Change"): lambda update: update.before is not None,
    ("comment_is_public", "true"): lambda update: update.comment is not None and update.comment.public,
    ("comment_is_public", "false"): lambda update: update.comment is not None and not update.comment.public,
    ("comment_is_public", "not_relevant"): lambda update: update.comment is not None,
    ("ticket_is_public", "public"): lambda update: update.ticket["is_public"],
    ("ticket_is_public", "private"): lambda update: not update.ticket["is_public"],
    ("role", "agent"): lambda update: is_agent(update.actor) and update.actor["role"] != "system",
    ("role", "end_user"): lambda update: not is_agent(update.actor),
}
_TEXTS: dict[str, Callable[[Update], str]] = {
    "subject_includes_word": lambda update: update.ticket["subject"] or "",
    "comment_includes_word": lambda update: update.comment.text if update.comment else "",
}


def compiled(condition: Record) -> Test:
    name: str = condition["operator"]
    field, value = condition["field"], text(condition["value"])
    test = _positive(field, _NEGATIONS.get(name, name), value)
    if test is None:
        raise Unsupported(f"the trigger condition {field} {name} {value}")
    return (lambda update: not test(update)) if name in _NEGATIONS else test


def _positive(field: str, name: str, value: str) -> Test | None:
    if field in CHOICES or field in _IDS or CUSTOM_FIELD.fullmatch(field):
        return _compared(field, name, value)
    words = set(value.casefold().split())
    if field == "current_tags" and name == "includes":
        return lambda update: not words.isdisjoint(update.ticket["tags"])
    if field in _TEXTS and name == "includes":
        return lambda update: not words.isdisjoint(re.findall(r"[\w'-]+", _TEXTS[field](update).casefold()))
    if field in _TEXTS and name == "is":
        return lambda update: value.casefold() in _TEXTS[field](update).casefold()
    return _FACTS.get((field, value)) if name == "is" else None


def _compared(field: str, name: str, value: str) -> Test | None:
    if field in CHOICES and value not in ("", *CHOICES[field]):
        raise bad_value("conditions", field)
    if field in _IDS and not re.fullmatch("[0-9]*|current_user|requester_id|assignee_id", value):
        return None
    custom = CUSTOM_FIELD.fullmatch(field)

    def held(ticket: Record | None) -> str:
        return text(ticket and (values_of(ticket).get(int(custom[1])) if custom else ticket[field]))

    def wanted(update: Update) -> str:
        if field in _IDS and value and not value.isdigit():
            return text(update.actor["id"] if value == "current_user" else update.ticket[value])
        return value

    def changed(update: Update) -> bool:
        return held(update.before) != held(update.ticket)

    if name in _ORDER and field in ("status", "priority"):
        ranks = ("", *CHOICES[field])
        return lambda update: _ORDER[name](ranks.index(held(update.ticket)), ranks.index(value))
    tests: dict[str, Test] = {
        "is": lambda update: held(update.ticket) == wanted(update),
        "present": lambda update: bool(held(update.ticket)),
        "changed": changed,
        "value": lambda update: changed(update) and held(update.ticket) == wanted(update),
        "value_previous": lambda update: changed(update) and held(update.before) == wanted(update),
    }
    return tests.get(name)
