"""Both of Zendesk's ways to page: by cursor when any `page[...]` is sent, else by offset."""

from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from operator import itemgetter
from typing import Any

from greenroom_core import cursors
from greenroom_core.records import Kind, Record
from greenroom_zendesk.kinds import live
from greenroom_zendesk.wire.context import Context
from greenroom_zendesk.wire.errors import bad_paging

OFFSET = ("page", "per_page")
CURSOR = ("page[size]", "page[after]", "page[before]")
PAGING = (*OFFSET, *CURSOR)
SORTING = ("sort", "sort_by", "sort_order")

LARGEST_PAGE = 100
DEEPEST_OFFSET = 10_000

Key = Callable[[Record], Any]
Position = list[Any]
Page = tuple[list[Record], Record]
"""A page's records, and the keys that stand beside them in the answer."""


def by_fields(*names: str) -> Mapping[str, Key]:
    return {name: itemgetter(name) for name in names}


BY_TIME = by_fields("created_at")


def listing(
    ctx: Context,
    kind: Kind,
    records: Iterable[Record] | None = None,
    *,
    natural: Key = BY_TIME["created_at"],
    sorts: Mapping[str, Key] = BY_TIME,
    cursor_sorts: Iterable[str] | None = None,
    show: Callable[[Record], Record] | None = None,
) -> Record:
    """The answer with one page of `records`, or else of the whole kind. Unsorted, they come in `natural` order.

    `cursor_sorts` are all the sorts that Zendesk's cursors have here, where that is known.
    """
    by_cursor = any(name in ctx.query for name in CURSOR)
    if by_cursor:
        name, descending = ctx.query.get("sort", "").removeprefix("-"), ctx.query.get("sort", "").startswith("-")
        if name and cursor_sorts is not None and name not in cursor_sorts:
            raise bad_paging("sort is not valid")
    elif ctx.query.get("sort"):
        raise ctx.unsupported("sort without page[size]")
    else:
        name, descending = ctx.query.get("sort_by", ""), is_descending(ctx)
    if name and name not in sorts:
        raise ctx.unsupported("sort" if by_cursor else "sort_by", name)

    if by_cursor and records is None and not name:
        page, beside = _scanned_page(ctx, kind)
    else:
        everything = live(kind, ctx.tx.scan(kind) if records is None else records)
        key = sorts[name] if name else natural
        if by_cursor:
            page, beside = cursor_page(ctx, everything, key, descending=descending)
        else:
            page, beside = offset_page(ctx, sorted(everything, key=lambda r: (key(r), r["id"]), reverse=descending))
    return ctx.several(kind, page, show) | beside


def any_page(ctx: Context, rows: Iterable[Record], key: Key) -> Page:
    """One page, in the way that was asked for, of rows that have an `id`."""
    if any(name in ctx.query for name in CURSOR):
        return cursor_page(ctx, rows, key)
    return offset_page(ctx, sorted(rows, key=lambda row: (key(row), row["id"])))


def is_descending(ctx: Context, default: str = "asc") -> bool:
    order = ctx.query.get("sort_order", "").lower() or default
    if order not in ("asc", "desc"):
        raise bad_paging("sort_order must be asc or desc")
    return order == "desc"


def offset_window(ctx: Context) -> tuple[int, int]:
    """The page's number and size."""
    return max(number(ctx, "page", 1), 1), min(number(ctx, "per_page", 0) or LARGEST_PAGE, LARGEST_PAGE)


def offset_page(ctx: Context, records: list[Record]) -> Page:
    page, size = offset_window(ctx)
    if (page - 1) * size >= DEEPEST_OFFSET:
        raise bad_paging(f"Offset pagination ends at {DEEPEST_OFFSET} records", "InvalidPaginationDepth")
    return records[(page - 1) * size : page * size], {
        "next_page": _link(ctx, "page", page + 1) if page * size < len(records) else None,
        "previous_page": _link(ctx, "page", page - 1) if page > 1 else None,
        "count": len(records),
    }


def cursor_page(ctx: Context, records: Iterable[Record], key: Key, *, descending: bool = False) -> Page:
    """A cursor holds a place in the order, so it outlives a change to the record that it was made from."""

    def position(record: Record) -> Position:
        return [key(record), record["id"]]

    mark, backward = _cursor(ctx)
    falling = descending != backward
    ordered = sorted(records, key=position, reverse=falling)
    if mark is not None:
        try:
            ordered = [r for r in ordered if (position(r) < mark if falling else position(r) > mark)]
        except TypeError:  # a cursor of another sort
            raise bad_paging("The cursor is not valid") from None
    return _cut(ctx, ordered, position, backward)


def _scanned_page(ctx: Context, kind: Kind) -> Page:
    """A page in order of creation, at a cost that does not depend on how many records there are."""
    mark, backward = _cursor(ctx)
    if mark is not None and not ctx.tx.ever(kind, mark[1]):
        raise bad_paging("The cursor is not valid")
    records = live(kind, ctx.tx.scan(kind, newest_first=backward, after=mark[1] if mark else None))
    return _cut(ctx, records, lambda record: [record["created_at"], record["id"]], backward)


def _cut(ctx: Context, records: Iterable[Record], position: Callable[[Record], Position], backward: bool) -> Page:
    size = min(number(ctx, "page[size]", LARGEST_PAGE), LARGEST_PAGE)
    if size < 1:
        raise bad_paging("page[size] must be at least 1")
    taken = list(islice(records, size + 1))
    page = taken[:size][::-1] if backward else taken[:size]
    before, after = (cursors.pack(position(page[0])), cursors.pack(position(page[-1]))) if page else (None, None)
    return page, {
        "meta": {"has_more": len(taken) > size, "after_cursor": after, "before_cursor": before},
        "links": {
            "prev": before and _link(ctx, "page[before]", before),
            "next": after and _link(ctx, "page[after]", after),
        },
    }


def _cursor(ctx: Context) -> tuple[Position | None, bool]:
    """The position that the call starts from, and whether it reads backward."""
    after, before = ctx.query.get("page[after]"), ctx.query.get("page[before]")
    if after and before:
        raise bad_paging("page[after] and page[before] cannot be used together")
    if not (cursor := after or before):
        return None, False
    return decode_cursor(cursor), bool(before)


def decode_cursor(cursor: str) -> Position:
    match cursors.unpack(cursor):
        case [str() | int(), str() | int()] as mark:
            return list(mark)
    raise bad_paging("The cursor is not valid")


def number(ctx: Context, name: str, default: int) -> int:
    text = ctx.query.get(name)
    if not text:
        return default
    if not (text.isascii() and text.isdigit() and len(text) <= 18):
        raise bad_paging(f"{name} must be an integer")
    return int(text)


def _link(ctx: Context, name: str, value: str | int) -> str:
    return ctx.again(name, value, "page", "page[after]", "page[before]")
