"""Finding entries. Each statement walks one index in the order of the answer, so a page costs no sort."""

import heapq
import math
from dataclasses import astuple, dataclass
from typing import Any

import orjson

from greenroom.judge.results import Attribution
from greenroom.store.cursors import MAX_RUN, MAX_SEQ, entry_cursor
from greenroom.store.database import Session
from greenroom.store.protocol import Page, Query, Row
from greenroom.store.terms import is_text, split_record, term
from greenroom_core.effects import members
from greenroom_core.trace import Entry

# The first of these that a query names picks the index: as a rule it leaves the fewest entries.
_INDEXED = ("c.key_term", "e.record_term", "e.effect", "e.kind", "e.service")
# With `+ 0` the second table is looked up row by row. Without it, PostgreSQL may take a new run to be short, and read
# all of that run again for each row.
FROM_CASES = "cases c JOIN entries e ON e.run = c.run + 0 AND e.seq = c.seq + 0"
FROM_ENTRIES = "entries e LEFT JOIN cases c ON c.run = e.run + 0 AND c.seq = e.seq + 0"


@dataclass
class _Span:
    """The entries of the runs `first` to `last`, from after `start` in the first; in a single run, up to `end`."""

    first: int
    last: int
    start: int = -1
    end: int = MAX_SEQ


async def search(session: Session, query: Query, after: tuple[int, int], limit: int) -> Page:
    found: list[Any] = []
    if all(is_text(value) for value in astuple(query) if isinstance(value, str)):
        for span in await _spans(session, query, after):
            room = limit + 1 - len(found)
            parts = [await session.run(*_select(query, equal, span, room)) for equal in _alternatives(query)]
            found += heapq.merge(*parts, key=lambda columns: (columns[0], columns[1]))
            if len(found) > limit:
                break
    following = entry_cursor(*found[limit - 1][:2]) if len(found) > limit else None
    return Page([to_row(*columns[1:]) for columns in found[:limit]], following)


def _alternatives(query: Query) -> list[dict[str, str]]:
    """The query as sets of equal columns, no two of which an entry can meet."""
    key = None if query.key is None else term(query.key)
    records: list[tuple[str | None, str | None]] = [(None, None if query.record is None else term(query.record))]
    if (full := split_record(query.record))[0] is not None:
        records.append(full)  # beside the first, since a bare id may hold slashes too
    effects = [None] if query.effect is None else members(query.effect)
    columns = (*_INDEXED, "e.record_kind")
    return [
        {column: value for column, value in zip(columns, values, strict=True) if value is not None}
        for record_kind, record in records
        for effect in effects
        for values in [(key, record, effect, query.kind, query.service, record_kind)]
    ]


async def _spans(session: Session, query: Query, after: tuple[int, int]) -> list[_Span]:
    """Where the query's run and times allow entries to be, from the cursor on."""
    since, until = _times(query)
    if query.run is not None:
        runs = await session.run(
            "SELECT number, first_wall, last_wall FROM runs WHERE id = ? AND last_wall >= ? AND first_wall < ?",
            *(query.run, since, until),
        )
    elif query.since is not None or query.until is not None:
        times = {"last_wall >= ?": query.since, "first_wall < ?": query.until}
        given = {condition: value for condition, value in times.items() if value is not None}
        sql = f"SELECT number, first_wall, last_wall FROM runs WHERE {' AND '.join(given)}"
        runs = await session.run(sql, *given.values())
    else:
        return [_Span(after[0], MAX_RUN, after[1])]

    spans: list[_Span] = []
    for number, first_wall, last_wall in sorted(tuple(run) for run in runs if run[0] >= after[0]):
        start = after[1] if number == after[0] else -1
        if first_wall < since or last_wall >= until:
            sql = "SELECT min(seq + 0), max(seq + 0) FROM entries WHERE run = ? AND wall >= ? AND wall < ?"
            ((low, high),) = await session.run(sql, number, since, until)  # `+ 0` keeps it on the index of times
            if low is not None:
                spans.append(_Span(number, number, max(start, low - 1), high))
        elif spans and spans[-1].last == number - 1 and spans[-1].end == MAX_SEQ:
            spans[-1].last = number
        else:
            spans.append(_Span(number, number, start))
    return spans


def _times(query: Query) -> tuple[float, float]:
    return -math.inf if query.since is None else query.since, math.inf if query.until is None else query.until


def _select(query: Query, equal: dict[str, str], span: _Span, limit: int) -> tuple[Any, ...]:
    """A statement, then its values."""
    lead, tables = ("c", FROM_CASES) if "c.key_term" in equal else ("e", FROM_ENTRIES)
    after_seq = -1 if query.after_seq is None else min(query.after_seq, MAX_SEQ)
    conditions: dict[str, tuple[object, ...]]
    if span.first == span.last:
        conditions = {f"{lead}.run = ? AND {lead}.seq > ?": (span.first, max(span.start, after_seq))}
        if span.end != MAX_SEQ:  # a bound that leaves out nothing would mislead the planner
            conditions[f"{lead}.seq <= ?"] = (span.end,)
    else:
        place = f"({lead}.run, {lead}.seq) > (?, ?) AND {lead}.run <= ? AND {lead}.seq + 0 > ?"
        conditions = {place: (span.first, span.start, span.last, after_seq)}
    # A column inside an expression is only compared, and tempts neither database to another index.
    for order, (column, value) in enumerate(equal.items()):
        conditions[f"{column} || '' = ?" if order else f"{column} = ?"] = (value,)
    if query.since is not None or query.until is not None:
        conditions["e.wall + 0 >= ? AND e.wall + 0 < ?"] = _times(query)
    sql = f"""
        SELECT e.run, e.seq, (SELECT id FROM runs WHERE number = e.run), e.at, e.wall, e.kind, e.service, e.cause,
               coalesce(e.data, (SELECT data FROM seeds WHERE sha256 = (SELECT seed FROM runs WHERE number = e.run))),
               c.key, c.via, c.candidates
        FROM {tables}
        WHERE {" AND ".join(conditions)}
        ORDER BY {lead}.run, {lead}.seq LIMIT ?
    """
    return sql, *(value for values in conditions.values() for value in values), limit


def to_row(*columns: Any) -> Row:
    seq, run, at, wall, kind, service, cause, data, key, via, candidates = columns
    case = Attribution(key, via, tuple(orjson.loads(candidates)) if candidates else ())
    return Row(run, Entry(seq, at, wall, kind, service, cause, orjson.loads(data or b"")), case)
