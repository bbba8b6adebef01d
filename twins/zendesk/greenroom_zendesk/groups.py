"""Groups of agents."""

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Response
from greenroom_zendesk.account import GROUP_ID, new_id, save, stamps
from greenroom_zendesk.kinds import GROUPS, live
from greenroom_zendesk.memberships import IN_GROUPS
from greenroom_zendesk.ticket_writes import release_tickets
from greenroom_zendesk.values import Params
from greenroom_zendesk.wire.context import Context
from greenroom_zendesk.wire.errors import blank, invalid, require, require_live
from greenroom_zendesk.wire.paging import PAGING, listing
from greenroom_zendesk.wire.routes import route


class GroupParams(Params):
    name: str | None = None
    description: str | None = None
    is_public: bool | None = None


def create_group(tx: Transaction, params: GroupParams, id: int | None = None) -> Record:
    group = {"id": id or new_id(tx, GROUPS), "name": "", "description": "", "is_public": True}
    return tx.create(GROUPS, _revised(group | {"default": id == GROUP_ID, "deleted": False} | stamps(tx), params))


def _revised(before: Record, params: GroupParams) -> Record:
    group = before | params.given(*GroupParams.model_fields)
    if not group["name"].strip():
        raise blank("name")
    return group


@route("GET /groups", *PAGING, "exclude_deleted")  # the recordings list no deleted group, with it or without
@route("GET /groups/assignable", *PAGING)
def index(ctx: Context) -> Record:
    return listing(ctx, GROUPS)


@route("GET /groups/count")
def count(ctx: Context) -> Record:
    return ctx.count(live(GROUPS, ctx.tx.scan(GROUPS)))


@route("GET /groups/{id}")
def show(ctx: Context, id: str) -> Record:
    return ctx.one(GROUPS, require(ctx.tx, GROUPS, id))


@route("POST /groups", admins=True)
def create(ctx: Context) -> Response:
    return ctx.located(GROUPS, create_group(ctx.tx, ctx.wrapped("group", GroupParams)))


@route("PUT /groups/{id}", admins=True)
def update(ctx: Context, id: str) -> Record:
    group = _revised(require_live(ctx.tx, GROUPS, id), ctx.wrapped("group", GroupParams))
    return ctx.one(GROUPS, save(ctx.tx, GROUPS, group))


@route("DELETE /groups/{id}", admins=True)
def delete(ctx: Context, id: str) -> Response:
    group = require_live(ctx.tx, GROUPS, id)
    if group["default"]:
        raise invalid("base", "The account's default group cannot be deleted", field=())
    IN_GROUPS.dissolve(ctx.tx, "of", group["id"])
    release_tickets(ctx.tx, "group", group["id"])
    save(ctx.tx, GROUPS, group | {"deleted": True})
    return Response(204)
