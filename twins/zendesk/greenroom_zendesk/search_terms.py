"""What each keyword of a search means for each kind of record."""

import operator
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from greenroom_core.clock import from_iso
from greenroom_core.records import Kind, Record
from greenroom_zendesk.custom_fields import values_of
from greenroom_zendesk.kinds import COMMENTS, GROUPS, ORGANIZATIONS, TICKETS, USERS
from greenroom_zendesk.search_query import Term
from greenroom_zendesk.ticket_params import PRIORITIES, STATUSES
from greenroom_zendesk.values import is_address
from greenroom_zendesk.wire.context import Context

Test = Callable[[Record], bool]
Keyword = Callable[[Context, Term], Test]

_DAY = 86400
_SPANS = {"minute": 60, "hour": 3600, "day": _DAY, "week": 7 * _DAY, "month": 30 * _DAY, "year": 365 * _DAY}
_COMPARE = {":": operator.eq, "<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge}


def _is(term: Term) -> Callable[[Any], bool]:
    """Whether a value, or any of a list, is the term's: whole, or by its start before a `*`, or absent for `none`."""
    if term.operator != ":":
        raise term.unsupported()

    def test(value: Any) -> bool:
        texts = [str(item).casefold() for item in (value if isinstance(value, list) else [value]) if item is not None]
        if term.value.endswith("*"):
            return any(text.startswith(term.value[:-1]) for text in texts)
        return not texts if term.value == "none" else term.value in texts

    return test


def _has(term: Term) -> Callable[[Iterable[str | None]], bool]:
    """Whether a word in any of some texts starts with the term."""
    if term.operator != ":":
        raise term.unsupported()
    pattern = re.compile(r"(?<!\w)" + r"\s+".join(map(re.escape, term.value.removesuffix("*").split())))
    return lambda texts: any(text and pattern.search(text.casefold()) for text in texts)


def _exact(field: str) -> Keyword:
    def keyword(ctx: Context, term: Term) -> Test:
        matches = _is(term)
        return lambda record: matches(record[field])

    return keyword


def _text(*fields: str) -> Keyword:
    def keyword(ctx: Context, term: Term) -> Test:
        found_in = _has(term)
        return lambda record: found_in(record[field] for field in fields)

    return keyword


def _ranked(field: str, order: Sequence[str]) -> Keyword:
    def keyword(ctx: Context, term: Term) -> Test:
        if (term.operator, term.value) == (":", "none"):
            return lambda record: record[field] is None
        if term.value not in order:
            raise term.unsupported()
        compare, rank = _COMPARE[term.operator], order.index(term.value)
        return lambda record: record[field] is not None and compare(order.index(record[field]), rank)

    return keyword


def _time(field: str) -> Keyword:
    def keyword(ctx: Context, term: Term) -> Test:
        """A date stands for its whole day, a time for its second, and `4hours` for that long ago."""
        ago = re.fullmatch(rf"([0-9]{{1,6}})({'|'.join(_SPANS)})s?", term.value)
        try:
            start = ctx.tx.now - int(ago[1]) * _SPANS[ago[2]] if ago and term.operator != ":" else None
            start = from_iso(term.value.upper()) if start is None else start
        except (ValueError, OverflowError):
            raise term.unsupported() from None
        span, compare = 1 if ago or "t" in term.value else _DAY, _COMPARE[term.operator]
        return lambda record: bool(compare((from_iso(record[field]) - start) // span, 0))

    return keyword


def _tags(ctx: Context, term: Term) -> Test:
    """`tags:"a b"` asks for both."""
    if "," in term.value:
        raise term.unsupported()
    wanted = [_is(Term(term.key, term.operator, word, False, term.source)) for word in term.value.split()]
    return lambda record: all(matches(record["tags"]) for matches in wanted)


def _named(kind: Kind, field: str) -> Keyword:
    def keyword(ctx: Context, term: Term) -> Test:
        """A user or a group, by id, address or name; or `me`; or `none`."""
        matches, found_in = _is(term), _has(term)

        def test(ticket: Record) -> bool:
            other = ctx.tx.get(kind, ticket[field]) if ticket[field] else None
            if other is None or term.value == "none":
                return other is None and term.value == "none"
            if term.value == "me":
                return bool(other["id"] == ctx.user["id"])
            return matches([other["id"], other.get("email")]) or found_in([other["name"]])

        return test

    return keyword


def _copied(ctx: Context, term: Term) -> Test:
    named = _named(USERS, "id")(ctx, term)
    return lambda ticket: any(named({"id": id}) for id in ticket["collaborator_ids"] or [None])


def _in_comments(*fields: str) -> Keyword:
    def keyword(ctx: Context, term: Term) -> Test:
        found_in = _has(term)

        def texts(ticket: Record) -> Iterable[str | None]:
            yield from (ticket[field] for field in fields)
            indexed = ctx.tx.find(COMMENTS, "ticket", ticket["id"])[: ticket["comment_count"]]
            yield from (comment["body"] for comment in indexed)

        return lambda ticket: found_in(texts(ticket))

    return keyword


def _ticket_words(ctx: Context, term: Term) -> Test:
    in_text, found_in = _in_comments("subject")(ctx, term), _has(term)

    def test(ticket: Record) -> bool:
        values = [value for value in values_of(ticket).values() if isinstance(value, str)]
        return term.value == str(ticket["id"]) or found_in([*ticket["tags"], *values]) or in_text(ticket)

    return test


def _user_words(ctx: Context, term: Term) -> Test:
    return (_exact("email") if is_address(term.value) else _text("name", "email", "phone", "notes"))(ctx, term)


def _custom_field(ctx: Context, term: Term) -> Test:
    matches, id = _is(term), term.key.removeprefix("custom_field_")
    return lambda ticket: matches(next((f["value"] for f in ticket["custom_fields"] if str(f["id"]) == id), None))


def _field_value(ctx: Context, term: Term) -> Test:
    matches = _is(term)
    return lambda ticket: any(matches(value) for value in values_of(ticket).values())


def _via(ctx: Context, term: Term) -> Test:
    if term.operator != ":" or term.value not in ("api", "mail"):
        raise term.unsupported()
    return lambda ticket: bool(ticket["via"]["channel"] == {"api": "api", "mail": "email"}[term.value])


_TIMES = {"created": _time("created_at"), "updated": _time("updated_at")}
_TIMES |= {f"{name}_at": keyword for name, keyword in _TIMES.items()}
_KEYWORDS: Mapping[Kind, Mapping[str, Keyword]] = {
    TICKETS: {
        "": _ticket_words,
        "status": _ranked("status", STATUSES),
        "priority": _ranked("priority", PRIORITIES),
        "ticket_type": _exact("type"),
        "subject": _text("subject"),
        "description": _in_comments(),
        "external_id": _exact("external_id"),
        "tags": _tags,
        "fieldvalue": _field_value,
        "via": _via,
        "group": _named(GROUPS, "group_id"),
        "organization": _named(ORGANIZATIONS, "organization_id"),
        "cc": _copied,
        **{role: _named(USERS, f"{role}_id") for role in ("requester", "submitter", "assignee")},
        **{name: _exact(name) for name in ("requester_id", "assignee_id", "group_id", "organization_id")},
        **_TIMES,
    },
    USERS: {
        "": _user_words,
        "organization": _named(ORGANIZATIONS, "organization_id"),
        "tags": _tags,
        **{name: _exact(name) for name in ("email", "external_id", "phone", "role")},
        **{name: _text(name) for name in ("name", "notes", "details")},
        **_TIMES,
    },
    GROUPS: {"": _text("name"), "name": _text("name"), **_TIMES},
    ORGANIZATIONS: {
        "": _text("name", "notes", "details"),
        "tags": _tags,
        "external_id": _exact("external_id"),
        **{name: _text(name) for name in ("name", "notes", "details")},
        **_TIMES,
    },
}


def keyword_of(kind: Kind, key: str) -> Keyword | None:
    if kind is TICKETS and re.fullmatch(r"custom_field_[0-9]+", key):
        return _custom_field
    return _KEYWORDS[kind].get(key)
