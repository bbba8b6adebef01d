"""The routes of tickets."""

from collections.abc import Collection, Iterable, Mapping

from greenroom_core.records import Kind, Record
from greenroom_core.wire import Response
from greenroom_zendesk.account import BRAND_ID, FORM_ID
from greenroom_zendesk.audits import show_audit
from greenroom_zendesk.kinds import ORGANIZATIONS, TICKETS, USERS
from greenroom_zendesk.ticket_params import STATUSES, TicketCreate, TicketUpdate
from greenroom_zendesk.ticket_rules import STATUS_IDS
from greenroom_zendesk.ticket_writes import create_ticket, delete_ticket, update_ticket
from greenroom_zendesk.wire import idempotency
from greenroom_zendesk.wire.context import Context
from greenroom_zendesk.wire.decode import read_body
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


def inert(status: str) -> dict[str, Collection[object]]:
    fixed = {"brand_id": BRAND_ID, "ticket_form_id": FORM_ID, "custom_status_id": STATUS_IDS[status]}
    requester = {"requester.role": "end-user", "requester.locale_id": 1, "requester.locale": "en-US"}
    return {name: (value,) for name, value in (fixed | requester).items()}


def _as_asked(ctx: Context, current: str) -> Record:
    """A ticket from a macro's preview has the custom status of the status that it asks for, which adds nothing."""
    sent = read_body(ctx.request, ctx.route).get("ticket")
    status = sent.get("status") if isinstance(sent, dict) else None
    return {"custom_status_id": (STATUS_IDS[current], STATUS_IDS[status])} if status in STATUSES else {}


def _written(ctx: Context, written: Record) -> Record:
    return ctx.one(TICKETS, written["ticket"]) | {"audit": show_audit(ctx, written["audit"])}


def _created(ctx: Context, written: Record) -> Response:
    """Zendesk sets `generated_timestamp` only after it has answered."""
    answer = _written(ctx, written | {"ticket": written["ticket"] | {"generated_timestamp": 0}})
    return Response(201, answer, {"Location": ctx.url(TICKETS, written["ticket"]["id"])})


def _listing(ctx: Context, tickets: Iterable[Record] | None) -> Record:
    return listing(ctx, TICKETS, tickets, sorts=_SORTS, cursor_sorts=("id", "updated_at", "status"))


@route("POST /tickets", "include")
def create(ctx: Context) -> Response:
    return idempotency.once(
        ctx,
        lambda: create_ticket(ctx.tx, ctx.wrapped("ticket", TicketCreate, inert("new")), ctx.user)._asdict(),
        lambda made: _created(ctx, made),
    )


@route("PUT /tickets/{id}", "include")
def update(ctx: Context, id: str) -> Record:
    ticket = require(ctx.tx, TICKETS, id)
    params = ctx.wrapped("ticket", TicketUpdate, inert(ticket["status"]) | _as_asked(ctx, ticket["status"]))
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
    return ctx.unpaged(TICKETS, (ctx.tx.get(TICKETS, id) for id in ctx.many("ids")))


@route("GET /tickets", *_LISTING, "external_id")
def index(ctx: Context) -> Record:
    external_id = ctx.query.get("external_id")
    return _listing(ctx, ctx.tx.find(TICKETS, "external_id", external_id.casefold()) if external_id else None)


@route("GET /tickets/count")
def count(ctx: Context) -> Record:
    return ctx.count(ctx.tx.scan(TICKETS))


def _serve_tickets_of(path: str, kind: Kind, index: str) -> None:
    @route(f"GET /{kind.name}s/{{id}}/{path}", *_LISTING, "exclude_archived")  # no ticket is ever archived here
    def tickets(ctx: Context, id: str) -> Record:
        return _listing(ctx, ctx.tx.find(TICKETS, index, require(ctx.tx, kind, id)["id"]))


def _serve_people(path: str, field: str) -> None:
    @route(f"GET /tickets/{{id}}/{path}")
    def people(ctx: Context, id: str) -> Record:
        ticket = ctx.show(TICKETS, require(ctx.tx, TICKETS, id))
        return ctx.unpaged(USERS, (ctx.tx.get(USERS, user_id) for user_id in ticket[field]))


_serve_tickets_of("tickets/requested", USERS, "requester")
_serve_tickets_of("tickets/assigned", USERS, "assignee")
_serve_tickets_of("tickets/ccd", USERS, "cc")
_serve_tickets_of("tickets/followed", USERS, "follower")
_serve_tickets_of("tickets", ORGANIZATIONS, "organization")
_serve_people("collaborators", "collaborator_ids")
_serve_people("email_ccs", "email_cc_ids")
_serve_people("followers", "follower_ids")
