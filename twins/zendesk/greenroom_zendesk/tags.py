"""The tags of tickets, users and organizations. POST replaces them, PUT adds and DELETE removes."""

from collections import Counter
from collections.abc import Callable

from greenroom_core.records import Kind, Record
from greenroom_core.wire import Response
from greenroom_zendesk.account import save
from greenroom_zendesk.kinds import ORGANIZATIONS, TICKETS, USERS
from greenroom_zendesk.ticket_params import TicketUpdate
from greenroom_zendesk.ticket_writes import update_ticket
from greenroom_zendesk.values import Moment, Params, Tags, clean_tags
from greenroom_zendesk.wire.context import Context
from greenroom_zendesk.wire.errors import missing_parameter, require, require_live
from greenroom_zendesk.wire.paging import PAGING, any_page
from greenroom_zendesk.wire.routes import route


class _Body(Params):
    tags: Tags | None = None
    safe_update: bool | None = None
    updated_stamp: Moment | None = None


def _change(ctx: Context, kind: Kind, id: str, combine: Callable[[set[str], set[str]], set[str]]) -> Record:
    record, body = require_live(ctx.tx, kind, id), ctx.body(_Body)
    if body.tags is None and "tags" not in ctx.query:
        raise missing_parameter("tags")
    tags = sorted(combine(set(record["tags"]), {*(body.tags or ()), *clean_tags(ctx.listed("tags"))}))
    if kind is TICKETS:
        params = TicketUpdate(tags=tags, safe_update=body.safe_update, updated_stamp=body.updated_stamp)
        record = update_ticket(ctx.tx, record, params, ctx.user).ticket
    else:
        record = save(ctx.tx, kind, record | {"tags": tags})
    return {"tags": ctx.show(kind, record)["tags"]}


def _serve(kind: Kind) -> None:
    path = f"/{kind.name}s/{{id}}/tags"
    route(f"GET {path}")(lambda ctx, id: {"tags": ctx.show(kind, require(ctx.tx, kind, id))["tags"]})
    route(f"POST {path}")(lambda ctx, id: Response(201, _change(ctx, kind, id, lambda old, sent: sent)))
    route(f"PUT {path}")(lambda ctx, id: _change(ctx, kind, id, set.union))
    route(f"DELETE {path}", "tags")(lambda ctx, id: _change(ctx, kind, id, set.difference))


for _kind in (TICKETS, USERS, ORGANIZATIONS):
    _serve(_kind)


@route("GET /tags", *PAGING)
def index(ctx: Context) -> Record:
    """The tags in use, the most used first."""
    counts = Counter(tag for ticket in ctx.tx.scan(TICKETS) for tag in ticket["tags"])
    rows: list[Record] = [{"id": tag, "rank": -count} for tag, count in counts.items()]
    page, beside = any_page(ctx, rows, lambda row: row["rank"])
    return {"tags": [{"name": row["id"], "count": counts[row["id"]]} for row in page]} | beside
