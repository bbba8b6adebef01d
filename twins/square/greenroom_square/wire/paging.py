"""Cursors. Each names the last item of its page, so writes between pages neither skip nor repeat an item."""

import heapq
from collections.abc import Callable, Iterable
from itertools import islice

from pydantic import Field

from greenroom_core import cursors
from greenroom_core.clock import from_iso
from greenroom_core.ids import derive
from greenroom_core.records import Kind, Record
from greenroom_core.transaction import Transaction
from greenroom_core.values import Whole
from greenroom_square.kinds import plural
from greenroom_square.wire.errors import SquareError
from greenroom_square.wire.params import Moment, Params, SortOrder

YEAR = 365 * 86400

Wanted = Callable[[Record], bool]


class Cursored(Params):
    """A list whose pages have a fixed size."""

    cursor: str | None = None


class Paged(Cursored):
    limit: Whole = Field(100, ge=1)


class Period(Paged):
    """A list over a period, by default the last year and newest first."""

    begin_time: Moment | None = None
    end_time: Moment | None = None
    sort_order: SortOrder = "DESC"

    def period(self, now: float) -> Wanted:
        if self.begin_time is not None and self.end_time is not None and self.end_time < self.begin_time:
            raise SquareError("INVALID_TIME_RANGE", "end_time must not be before begin_time.", "end_time")
        begin = now - YEAR if self.begin_time is None else self.begin_time
        return lambda record: within(record["created_at"], begin, self.end_time)


def within(time: str, begin: float | None, end: float | None) -> bool:
    moment = from_iso(time)
    return (begin is None or begin <= moment) and (end is None or moment <= end)


def page(
    tx: Transaction,
    kind: Kind,
    params: Cursored,
    wanted: Wanted,
    *,
    most: int = 100,
    descending: bool = False,
    sort_key: Callable[[Record], str] | None = None,
    among: list[Record] | None = None,
    cursor_when_full: bool = False,
    lagging: bool = False,
    under: str | None = None,
    render: Callable[[Record], Record] = dict,
) -> Record:
    """One page of the wanted records, in order of creation or of `sort_key`. An empty page is `{}`.

    `among` is what an index gave, oldest first: it holds every wanted record, and saves the scan.
    A `lagging` list shows the records as search still sees them.
    """
    limit, stamp = min(params.limit, most) if isinstance(params, Paged) else most, _stamp(kind, params)
    last = _read_cursor(params.cursor, stamp) if params.cursor else None
    if last is not None and not tx.ever(kind, last[1]):
        raise _invalid_cursor()

    def place(record: Record) -> tuple[str, str]:
        return sort_key(record) if sort_key else "", kind.id_of(record)

    def matching(records: Iterable[Record]) -> Iterable[Record]:
        return filter(wanted, as_searched(tx, kind, records) if lagging else records)

    if sort_key is None:
        found = list(islice(matching(_by_age(tx, kind, among, descending, last[1] if last else None)), limit + 1))
    else:
        records = matching(tx.scan(kind) if among is None else among)
        if last is not None:
            records = (record for record in records if (place(record) < last if descending else place(record) > last))
        found = (heapq.nlargest if descending else heapq.nsmallest)(limit + 1, records, key=place)
    body: Record = {under or plural(kind): list(map(render, found[:limit]))}
    if len(found) > limit or (cursor_when_full and len(found) == limit):
        body["cursor"] = cursors.pack([stamp, *place(found[limit - 1])])
    return body if found else {}


def as_searched(tx: Transaction, kind: Kind, records: Iterable[Record]) -> Iterable[Record]:
    return filter(None, (tx.as_searched(kind, record) for record in records)) if tx.lag.get("search") else records


def _by_age(
    tx: Transaction, kind: Kind, among: list[Record] | None, newest_first: bool, after: str | None
) -> Iterable[Record]:
    if among is not None:
        ordered = among[::-1] if newest_first else among
        ids = [None, *map(kind.id_of, ordered)]
        if after in ids:
            return ordered[ids.index(after) :]
    return tx.scan(kind, newest_first=newest_first, after=after)


def _stamp(kind: Kind, params: Cursored) -> str:
    """What ties a cursor to its query, which Square wants repeated with each page."""
    return derive(kind.name + params.model_dump_json(exclude={"cursor", "limit", "count"}), 12)


def _read_cursor(cursor: str, stamp: str) -> tuple[str, str]:
    match cursors.unpack(cursor):
        case [given, str(key), str(id)] if given == stamp:
            return key, id
    raise _invalid_cursor()


def _invalid_cursor() -> SquareError:
    return SquareError("INVALID_CURSOR", "The cursor is not valid for this query.", "cursor")
