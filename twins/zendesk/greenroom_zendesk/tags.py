"""A ticket's tags. POST replaces them, PUT adds and DELETE removes."""

from collections import Counter
from collections.abc import Callable

from greenroom_core.records import Record
from greenroom_core.wire import Response
from greenroom_zendesk.kinds import TICKETS
from greenroom_zendesk.ticket_params import TicketUpdate
from greenroom_zendesk.ticket_writes import update_ticket
from greenroom_zendesk.values import Moment, Params, Tags, clean_tags
from greenroom_zendesk.wire.context import Context
from greenroom_zendesk.wire.errors import described, require
from greenroom_zendesk.wire.paging import CURSOR, PAGING, cursor_page, offset_page
from greenroom_zendesk.wire.routes import route


class _Body(Params):
    tags: Tags | None = None
    safe_update: bool | None = None
    updated_stamp: Moment | None = None


def _tags(ctx: Context, ticket: Record) -> Record:
    return {"tags": ctx.show(TICKETS, ticket)["tags"]}


def _change(ctx: Context, id: str, combine: Callable[[set[str], set[str]], set[str]]) -> Record:
    ticket, body = require(ctx.tx, TICKETS, id), ctx.body(_Body)
    if body.tags is None and "tags" not in ctx.query:
        raise described(400, "ParameterMissing", "Parameter tags is required")
    tags = combine(set(ticket["tags"]), {*(body.tags or ()), *clean_tags(ctx.listed("tags"))})
    params = TicketUpdate(tags=list(tags), safe_update=body.safe_update, updated_stamp=body.updated_stamp)
    return _tags(ctx, update_ticket(ctx.tx, ticket, params, ctx.user).ticket)


@route("GET /tickets/{id}/tags")
def show(ctx: Context, id: str) -> Record:
    return _tags(ctx, require(ctx.tx, TICKETS, id))


@route("POST /tickets/{id}/tags")
def replace(ctx: Context, id: str) -> Response:
    return Response(201, _change(ctx, id, lambda old, sent: sent))


@route("PUT /tickets/{id}/tags")
def add(ctx: Context, id: str) -> Record:
    return _change(ctx, id, set.union)


@route("DELETE /tickets/{id}/tags", "tags")
def remove(ctx: Context, id: str) -> Record:
    return _change(ctx, id, set.difference)


@route("GET /tags", *PAGING)
def index(ctx: Context) -> Record:
    """The tags in use, the most used first."""
    counts = Counter(tag for ticket in ctx.tx.scan(TICKETS) for tag in ticket["tags"])
    rows: list[Record] = [{"id": tag, "rank": -count} for tag, count in counts.items()]
    if any(name in ctx.query for name in CURSOR):
        page, beside = cursor_page(ctx, rows, lambda row: row["rank"])
    else:
        page, beside = offset_page(ctx, sorted(rows, key=lambda row: (row["rank"], row["id"])))
    return {"tags": [{"name": row["id"], "count": counts[row["id"]]} for row in page]} | beside
