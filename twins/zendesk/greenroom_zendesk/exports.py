"""Incremental exports. They leave out the latest minute, as Zendesk's do."""

from collections.abc import Iterator
from functools import partial

from greenroom_core import cursors
from greenroom_core.clock import from_iso
from greenroom_core.errors import Unsupported
from greenroom_core.records import Kind, Record
from greenroom_zendesk.kinds import DELETED, ORGANIZATIONS, TICKETS, USERS
from greenroom_zendesk.wire.context import Context
from greenroom_zendesk.wire.errors import bad_paging, missing_parameter
from greenroom_zendesk.wire.paging import Position, decode_cursor, number
from greenroom_zendesk.wire.routes import route

LARGEST_PAGE = 1000
WITHHELD_SECONDS = 60

_QUERY = ("start_time", "per_page", "include", "exclude_deleted")


def _records(ctx: Context, kind: Kind) -> Iterator[Record]:
    yield from ctx.tx.scan(kind)
    if kind is TICKETS and ctx.query.get("exclude_deleted", "").lower() != "true":
        for deleted in ctx.tx.scan(DELETED):
            at = deleted["created_at"]
            yield deleted["ticket"] | {"status": "deleted", "updated_at": at, "generated_timestamp": int(from_iso(at))}


def _position(record: Record) -> Position:
    return [record.get("generated_timestamp") or int(from_iso(record["updated_at"])), record["id"]]


def _after(ctx: Context, kind: Kind, mark: Position) -> list[Record]:
    latest = ctx.tx.now - WITHHELD_SECONDS
    return sorted((r for r in _records(ctx, kind) if mark < _position(r) and _position(r)[0] <= latest), key=_position)


def _start(ctx: Context) -> int:
    if not ctx.query.get("start_time"):
        raise missing_parameter("start_time")
    return number(ctx, "start_time", 0)


def _size(ctx: Context) -> int:
    return min(number(ctx, "per_page", 0) or LARGEST_PAGE, LARGEST_PAGE)


def _link(ctx: Context, name: str, value: object) -> str:
    return ctx.again(name, value, "start_time", "cursor")


def _shown(ctx: Context, kind: Kind, page: list[Record]) -> Record:
    """Zendesk exports deleted tickets too, but neither its spec nor a recording shows in what shape."""
    if any(record.get("status") == "deleted" for record in page):
        raise Unsupported(f"a deleted ticket in {ctx.route} (exclude_deleted=true leaves those out)")
    return ctx.several(kind, page)


def _by_time(ctx: Context, kind: Kind) -> Record:
    """A page ends with a whole second, where the next one begins: so the records of that second come twice."""
    start = _start(ctx)
    found = _after(ctx, kind, [start, 0])
    later = [_position(record)[0] for record in found if _position(record)[0] > start][: _size(ctx)]
    end = later[-1] if later else start
    page = [record for record in found if _position(record)[0] <= end]
    beside = {"count": len(page), "end_of_stream": len(page) == len(found), "end_time": end if page else None}
    return _shown(ctx, kind, page) | beside | {"next_page": _link(ctx, "start_time", end) if page else None}


def _by_cursor(ctx: Context, kind: Kind) -> Record:
    mark = decode_cursor(ctx.query["cursor"]) if ctx.query.get("cursor") else [_start(ctx), 0]
    if not all(isinstance(part, int) for part in mark):
        raise bad_paging("The cursor is not valid")
    found = _after(ctx, kind, mark)
    page = found[: _size(ctx)]
    cursor = cursors.pack(_position(page[-1]) if page else mark)
    beside = {
        "after_cursor": cursor,
        "after_url": _link(ctx, "cursor", cursor),
        "before_cursor": None,
        "before_url": None,
    }
    return _shown(ctx, kind, page) | beside | {"end_of_stream": len(page) == len(found)}


for _kind in (TICKETS, USERS, ORGANIZATIONS):
    route(f"GET /incremental/{_kind.name}s", *_QUERY, admins=True)(partial(_by_time, kind=_kind))
for _kind in (TICKETS, USERS):
    route(f"GET /incremental/{_kind.name}s/cursor", *_QUERY, "cursor", admins=True)(partial(_by_cursor, kind=_kind))
