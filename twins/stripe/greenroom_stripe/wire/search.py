"""Stripe's search query language."""

import operator
import re
from collections.abc import Callable, Mapping
from itertools import islice
from typing import Any, Literal

from greenroom_core.errors import Unsupported
from greenroom_core.records import Kind, Record
from greenroom_core.transaction import Transaction
from greenroom_stripe.errors import BadRequest
from greenroom_stripe.kinds import UNLISTED
from greenroom_stripe.wire.paging import Limited, Page
from greenroom_stripe.wire.params import Text

FieldType = Literal["token", "string", "number"]
Fields = Mapping[str, FieldType | tuple[FieldType, str]]
"""What a resource can be searched by. A field that is not at the path of its name gives that path too."""
Test = Callable[[Record], bool]

MAX_CLAUSES = 10

_QUOTED = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
_CLAUSE = re.compile(
    rf"(?P<negated>-)?(?:metadata\[(?P<key>{_QUOTED})\]|(?P<field>[\w.]+))\s*(?P<operator>>=|<=|[:~<>=])\s*"
    rf"(?P<value>{_QUOTED}|[\w-]+)(?:\s+(?P<joint>AND|OR)\s+(?=\S)|\s+|$)",
    re.IGNORECASE,
)
_COMPARISONS = {
    ":": operator.eq,
    "=": operator.eq,
    ">": operator.gt,
    "<": operator.lt,
    ">=": operator.ge,
    "<=": operator.le,
}


class Search(Limited):
    query: Text
    page: str | None = None


def search(tx: Transaction, kind: Kind, params: Search, url: str, fields: Fields) -> Page:
    matches = parse(params.query, fields)

    def test(record: Record) -> bool:
        # Stripe matches what its index holds, which trails the writes, and answers with the record as it is now.
        indexed = tx.as_searched(kind, record)
        return indexed is not None and matches(indexed) and not tx.get(UNLISTED, record["id"])

    if params.page is not None and not tx.ever(kind, params.page):
        raise BadRequest("Invalid page. Use the next_page of an earlier answer.", "page")
    rows = filter(test, tx.scan(kind, newest_first=True, after=params.page))
    data = list(islice(rows, params.size))
    more = next(rows, None) is not None
    body = {"object": "search_result", "data": data, "has_more": more, "next_page": data[-1]["id"] if more else None}
    return Page(kind.name, body | {"url": url}, lambda: sum(map(test, tx.scan(kind))))


def parse(query: str, fields: Fields) -> Test:
    query, place = query.strip(), 0
    tests: list[Test] = []
    joints = set()
    while place < len(query) or not tests:
        clause = _CLAUSE.match(query, place)
        if clause is None:
            raise _bad('We were unable to parse your search query. Try the format `metadata["key"]:"value"`.')
        tests.append(_test(clause, fields))
        if len(tests) > MAX_CLAUSES:
            raise _bad(f"A search query can have up to {MAX_CLAUSES} clauses.")
        place = clause.end()
        if place < len(query):
            joints.add((clause["joint"] or "AND").upper())
    if len(joints) > 1:
        raise _bad("A search query cannot combine AND with OR.")
    combine = any if joints == {"OR"} else all
    return lambda record: combine(test(record) for test in tests)


def _test(clause: re.Match[str], fields: Fields) -> Test:
    type: FieldType
    if clause["key"]:
        type, path = "token", ["metadata", _unquoted(clause["key"])]
    elif field := fields.get(clause["field"]):
        type, dotted = field if isinstance(field, tuple) else (field, clause["field"])
        path = dotted.split(".")
    elif clause["field"].startswith("last_finalization_error_"):
        raise Unsupported(f"a search by {clause['field']}")
    else:
        raise _bad(
            f"Field `{clause['field']}` is an unsupported search field. Supported: {', '.join(fields)}, metadata."
        )
    matches = _matcher(type, clause["operator"], clause["value"])
    return lambda record: matches(_dig(record, path)) != bool(clause["negated"])


def _matcher(type: FieldType, sign: str, written: str) -> Callable[[Any], bool]:
    text = _unquoted(written).casefold()
    if sign == ":" and written.lower() == "null":
        return lambda value: value in (None, "")
    if type == "number":
        if sign == "~" or not re.fullmatch(r"-?[0-9]{1,18}", text):
            raise _bad(f"A numeric field cannot be searched with {sign}{written}.")
        return lambda value: value is not None and _COMPARISONS[sign](value, int(text))
    if written[0] not in "'\"" and not (text.isdigit() or text in ("true", "false")):
        raise _bad(f"The value {written} must be in quotes.")
    if sign == "~" and type == "string":
        if len(text) < 3:
            raise _bad("A substring to search for must have at least 3 characters.")
        return lambda value: value is not None and text in value.casefold()
    if sign != ":":
        raise _bad(f"The operator {sign} is not supported for this field.")
    if type == "string":
        return lambda value: value is not None and _words(text) in _words(value.casefold())
    return lambda value: value is not None and str(value).casefold() == text


def _words(text: str) -> str:
    return f" {' '.join(text.split())} "


def _unquoted(written: str) -> str:
    return re.sub(r"\\(.)", r"\1", written[1:-1]) if written[0] in "'\"" else written


def _dig(value: Any, path: list[str]) -> Any:
    for name in path:
        value = value.get(name) if value else None
    return value


def _bad(message: str) -> BadRequest:
    return BadRequest(message, "query")
