"""The routes of tickets."""

from collections.abc import Collection, Iterable, Mapping

from greenroom_core.clock import to_iso
from greenroom_core.records import Record
from greenroom_core.wire import Response
from greenroom_zendesk.account import BRAND_ID, FORM_ID
from greenroom_zendesk.audits import show_audit
from greenroom_zendesk.kinds import TICKETS, USERS
from greenroom_zendesk.ticket_params import STATUSES, TicketCreate, TicketUpdate
from greenroom_zendesk.ticket_rules import STATUS_IDS
from greenroom_zendesk.ticket_writes import create_ticket, delete_ticket, update_ticket
from greenroom_zendesk.values import Params
from greenroom_zendesk.wire import idempotency
from greenroom_zendesk.wire.context import Context
from greenroom_zendesk.wire.errors import require
from greenroom_zendesk.wire.paging import PAGING, SORTING, Key, listing
from greenroom_zendesk.wire.routes import route

_LISTING = (*PAGING, *SORTING, "include")
_SORTS: Mapping[str, Key] = {
    "id": lambda ticket: ticket["id"],
    "created_at": lambda ticket: ticket["created_at"],
    "updated_at": lambda ticket: ticket["updated_at"],
    "status": lambda ticket: STATUSES.index(ticket["status"]),
    "subject": lambda ticket: (ticket["subject"] or "").casefold(),
}


class _CreateBody(Params):
    ticket: TicketCreate


class _UpdateBody(Params):
    ticket: TicketUpdate


def _inert(status: str) -> dict[str, Collection[object]]:
    fixed = {"brand_id": BRAND_ID, "ticket_form_id": FORM_ID, "custom_status_id": STATUS_IDS[status]}
    requester = {"requester.role": "end-user", "requester.locale_id": 1, "requester.locale": "en-US"}
    return {f"ticket.{name}": (value,) for name, value in (fixed | requester).items()}


def _written(ctx: Context, written: Record) -> Record:
    return ctx.one(TICKETS, written["ticket"]) | {"audit": show_audit(ctx, written["audit"])}


def _listing(ctx: Context, tickets: Iterable[Record] | None) -> Record:
    return listing(ctx, TICKETS, tickets, sorts=_SORTS, cursor_sorts=("id", "updated_at", "status"))


def _count(ctx: Context, value: int) -> Record:
    return {"count": {"value": value, "refreshed_at": to_iso(ctx.tx.now)}}


@route("POST /tickets", "include")
def create(ctx: Context) -> Response:
    return idempotency.once(
        ctx,
        lambda: create_ticket(ctx.tx, ctx.body(_CreateBody, _inert("new")).ticket, ctx.user)._asdict(),
        lambda made: Response(201, _written(ctx, made), {"Location": ctx.url(TICKETS, made["ticket"]["id"])}),
    )


@route("PUT /tickets/{id}", "include")
def update(ctx: Context, id: str) -> Record:
    ticket = require(ctx.tx, TICKETS, id)
    params = ctx.body(_UpdateBody, _inert(ticket["status"])).ticket
    return _written(ctx, update_ticket(ctx.tx, ticket, params, ctx.user)._asdict())


@route("DELETE /tickets/{id}")
def delete(ctx: Context, id: str) -> Response:
    delete_ticket(ctx.tx, require(ctx.tx, TICKETS, id), ctx.user)
    return Response(204)


@route("GET /tickets/{id}", "include")
def show(ctx: Context, id: str) -> Record:
    return ctx.one(TICKETS, require(ctx.tx, TICKETS, id))


@route("GET /tickets/show_many", "ids", "include")
def show_many(ctx: Context) -> Record:
    tickets = [ticket for id in ctx.many("ids") if (ticket := ctx.tx.get(TICKETS, id))]
    return ctx.several(TICKETS, tickets) | {"next_page": None, "previous_page": None, "count": len(tickets)}


@route("GET /tickets", *_LISTING, "external_id")
def index(ctx: Context) -> Record:
    external_id = ctx.query.get("external_id")
    return _listing(ctx, ctx.tx.find(TICKETS, "external_id", external_id.casefold()) if external_id else None)


@route("GET /users/{id}/tickets/requested", *_LISTING, "exclude_archived")  # no ticket is ever archived here
def requested(ctx: Context, id: str) -> Record:
    return _listing(ctx, ctx.tx.find(TICKETS, "requester", require(ctx.tx, USERS, id)["id"]))


@route("GET /users/{id}/tickets/assigned", *_LISTING)
def assigned(ctx: Context, id: str) -> Record:
    return _listing(ctx, ctx.tx.find(TICKETS, "assignee", require(ctx.tx, USERS, id)["id"]))


@route("GET /tickets/count")
def count(ctx: Context) -> Record:
    return _count(ctx, sum(1 for _ in ctx.tx.scan(TICKETS)))


@route("GET /tickets/{id}/comments/count")
def count_comments(ctx: Context, id: str) -> Record:
    return _count(ctx, require(ctx.tx, TICKETS, id)["comment_count"])
