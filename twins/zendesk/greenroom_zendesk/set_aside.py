"""Tickets that are set aside: deleted ones, and suspended mail."""

from greenroom_core.records import Record
from greenroom_core.wire import Response
from greenroom_zendesk.kinds import DELETED, SUSPENDED
from greenroom_zendesk.ticket_writes import restore_ticket
from greenroom_zendesk.wire.context import Context
from greenroom_zendesk.wire.errors import require
from greenroom_zendesk.wire.paging import PAGING, SORTING, by_fields, listing
from greenroom_zendesk.wire.routes import route

_SORTS = {**by_fields("id"), "deleted_at": lambda deleted: deleted["created_at"]}


def _summary(deleted: Record) -> Record:
    ticket = deleted["ticket"]
    shown = {name: ticket[name] for name in ("id", "subject", "description")}
    return shown | {"actor": deleted["actor"], "deleted_at": deleted["created_at"], "previous_state": ticket["status"]}


@route("GET /deleted_tickets", *PAGING, *SORTING)
def deleted(ctx: Context) -> Record:
    return listing(ctx, DELETED, ctx.tx.scan(DELETED), sorts=_SORTS, show=_summary)


@route("PUT /deleted_tickets/{id}/restore")
def restore(ctx: Context, id: str) -> Record:
    restore_ticket(ctx.tx, id, ctx.user)
    return {}


@route("PUT /deleted_tickets/restore_many", "ids")
def restore_many(ctx: Context) -> Record:
    for id in ctx.ids(DELETED):
        restore_ticket(ctx.tx, id, ctx.user)
    return {}


@route("GET /suspended_tickets", *PAGING)
def suspended(ctx: Context) -> Record:
    return listing(ctx, SUSPENDED)


@route("GET /suspended_tickets/{id}")
def show_suspended(ctx: Context, id: str) -> Record:
    return ctx.one(SUSPENDED, require(ctx.tx, SUSPENDED, id))


@route("DELETE /suspended_tickets/{id}")
def delete_suspended(ctx: Context, id: str) -> Response:
    ctx.tx.delete(SUSPENDED, require(ctx.tx, SUSPENDED, id)["id"])
    return Response(204)
