"""Lists: filters, cursors and limits."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, Any

from pydantic import BeforeValidator

from greenroom_core.records import Kind, Record
from greenroom_core.transaction import Transaction
from greenroom_stripe.errors import BadRequest, only_one
from greenroom_stripe.kinds import KINDS
from greenroom_stripe.objects import no_such
from greenroom_stripe.wire.params import Int, Params


@dataclass(frozen=True)
class Page:
    """A list's answer. `of` is the `object` of its items, which an empty list cannot show. A search can `count`."""

    of: str
    body: Record
    count: Callable[[], int] | None = None


class Bounds(Params):
    gt: Int | None = None
    gte: Int | None = None
    lt: Int | None = None
    lte: Int | None = None


Range = Annotated[Bounds, BeforeValidator(lambda v: v if isinstance(v, dict) else {"gte": v, "lte": v})]


def within(value: int | None, bounds: Bounds | None) -> bool:
    return bounds is None or (
        value is not None
        and (bounds.gt is None or value > bounds.gt)
        and (bounds.gte is None or value >= bounds.gte)
        and (bounds.lt is None or value < bounds.lt)
        and (bounds.lte is None or value <= bounds.lte)
    )


class Limited(Params):
    limit: Int = 10

    @property
    def size(self) -> int:
        return min(max(self.limit, 1), 100)


class Paged(Limited):
    starting_after: str | None = None
    ending_before: str | None = None

    def cursor(self) -> tuple[str, str | None]:
        """The name and value of the cursor."""
        if self.starting_after and self.ending_before:
            raise only_one("starting_after", "ending_before")
        return ("ending_before", self.ending_before) if self.ending_before else ("starting_after", self.starting_after)


class Dated(Paged):
    created: Range | None = None


def page(
    tx: Transaction, kind: Kind, params: Paged, url: str, keep: Callable[[Record], bool] | None = None, /, **equal: Any
) -> Page:
    """Records, newest first. Each of `equal` is a field or an index, and one named after a kind must name a record."""
    equal = {name: value for name, value in equal.items() if value is not None}
    for name, value in equal.items():
        if name in KINDS and not tx.ever(KINDS[name], value):
            raise no_such(KINDS[name], value, name)
    name, cursor = params.cursor()
    if cursor is not None and not tx.ever(kind, cursor):
        raise no_such(kind, cursor, name)
    created = params.created if isinstance(params, Dated) else None

    def wanted(record: Record) -> bool:
        return (
            all(v in kind.indexes[n](record) if n in kind.indexes else record[n] == v for n, v in equal.items())
            and within(record.get("created", record.get("date")), created)
            and (keep is None or keep(record))
        )

    return _cut(kind.name, filter(wanted, _beyond(tx, kind, equal, cursor, name == "starting_after")), params, url)


def page_of(of: str, rows: Sequence[Record], params: Paged, url: str) -> Page:
    """A page of what a record holds, such as an invoice's lines, in their own order."""
    name, cursor = params.cursor()
    rest = _after(rows if name == "starting_after" else rows[::-1], cursor)
    if rest is None:
        raise BadRequest(f"No such {of}: '{cursor}'", name, code="resource_missing")
    return _cut(of, iter(rest), params, url)


def _beyond(tx: Transaction, kind: Kind, equal: Record, cursor: str | None, newest_first: bool) -> Iterable[Record]:
    index = next((name for name in equal if name in kind.indexes), None)
    if index is not None:
        rows = tx.find(kind, index, equal[index])
        if (rest := _after(rows[::-1] if newest_first else rows, cursor)) is not None:
            return rest
    return tx.scan(kind, newest_first=newest_first, after=cursor)


def _after(rows: Sequence[Record], cursor: str | None) -> Sequence[Record] | None:
    if cursor is None:
        return rows
    return next((rows[place + 1 :] for place, row in enumerate(rows) if row["id"] == cursor), None)


def _cut(of: str, rows: Iterator[Record], params: Paged, url: str) -> Page:
    data = list(islice(rows, params.size))
    if params.ending_before:
        data.reverse()
    return Page(of, {"object": "list", "data": data, "has_more": next(rows, None) is not None, "url": url})
