"""The routes that write many tickets, users or organizations as a job."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from greenroom_core.records import Kind, Record
from greenroom_zendesk import jobs, tickets, user_routes
from greenroom_zendesk.account import ACCOUNT_ID
from greenroom_zendesk.kinds import DELETED, ORGANIZATIONS, TICKETS, USERS
from greenroom_zendesk.organizations import (
    OrganizationParams,
    create_organization,
    delete_organization,
    update_organization,
)
from greenroom_zendesk.ticket_params import TicketCreate, TicketUpdate
from greenroom_zendesk.ticket_writes import create_ticket, delete_ticket, update_ticket
from greenroom_zendesk.user_routes import Identified, permitted
from greenroom_zendesk.users import UserParams, create_user, update_user
from greenroom_zendesk.values import OptionalId, Tags
from greenroom_zendesk.wire.context import MOST_IDS, Context, Inert
from greenroom_zendesk.wire.errors import described, require, require_live
from greenroom_zendesk.wire.routes import route


class _TicketChange(TicketUpdate):
    id: OptionalId = None
    additional_tags: Tags | None = None
    remove_tags: Tags | None = None


Change = TypeVar("Change", _TicketChange, Identified, OrganizationParams)


def _created(record: Record) -> Record:
    return {"id": record["id"], "status": "Created"}


def _done(record: Record, action: str) -> Record:
    return {"id": record["id"], "action": action, "status": f"{action.title()}d", "success": True}


def _update_many(
    ctx: Context, kind: Kind, model: type[Change], inert: Inert, update: Callable[[Record, Change], object]
) -> Record:
    """One change for the records that the query names, or a list of changes that each name their own."""
    if ctx.query.get("ids") or ctx.query.get("external_ids"):
        change = ctx.wrapped(kind.name, model, inert)
        rows: list[tuple[Any, Change]] = [(id, change) for id in ctx.ids(kind)]
    else:
        rows = [(c.id or _by_external_id(ctx, kind, c.external_id), c) for c in ctx.wrapped_many(kind, model, inert)]

    def work(index: int, row: tuple[Any, Change]) -> Record:
        record = require_live(ctx.tx, kind, row[0])
        update(record, row[1])
        return _done(record, "update")

    return jobs.run(ctx, f"Bulk Update {kind.name.title()}", rows, work, lambda row: row[0])


def _by_external_id(ctx: Context, kind: Kind, name: str | None) -> int | None:
    found = ctx.tx.find(kind, "external_id", name.casefold()) if name and kind is not TICKETS else []
    return found[0]["id"] if found else None


def _delete_many(ctx: Context, type: str, kind: Kind, ids: list[str], delete: Callable[[Record], object]) -> Record:
    def work(index: int, id: str) -> Record:
        delete(record := require(ctx.tx, kind, id))
        return _done(record, "delete")

    return jobs.run(ctx, type, ids, work, str)


def _users(ctx: Context, model: type[UserParams]) -> list[Any]:
    users = ctx.wrapped_many(USERS, model, user_routes.INERT)
    if len(users) > MOST_IDS:
        raise described(400, "TooManyValues", f"Maximum {MOST_IDS} users may be created per call")
    return users


@route("POST /tickets/create_many")
def create_tickets(ctx: Context) -> Record:
    def work(index: int, params: TicketCreate) -> Record:
        return {"index": index, "id": create_ticket(ctx.tx, params, ctx.user).ticket["id"], "account_id": ACCOUNT_ID}

    return jobs.run(ctx, "Bulk Create Ticket", ctx.wrapped_many(TICKETS, TicketCreate, tickets.inert("new")), work)


@route("PUT /tickets/update_many", "ids")
def update_tickets(ctx: Context) -> Record:
    def update(ticket: Record, change: _TicketChange) -> None:
        if change.additional_tags or change.remove_tags:
            tags = {*(ticket["tags"] if change.tags is None else change.tags), *(change.additional_tags or ())}
            change = change.model_copy(update={"tags": sorted(tags - set(change.remove_tags or ()))})
        update_ticket(ctx.tx, ticket, change, ctx.user)

    return _update_many(ctx, TICKETS, _TicketChange, tickets.inert("new"), update)


@route("DELETE /tickets/destroy_many", "ids")
def delete_tickets(ctx: Context) -> Record:
    ids = ctx.ids(TICKETS)
    return _delete_many(ctx, "Bulk Update Ticket", TICKETS, ids, lambda ticket: delete_ticket(ctx.tx, ticket, ctx.user))


@route("DELETE /deleted_tickets/destroy_many", "ids")
@route("DELETE /deleted_tickets/{id}")
def purge_tickets(ctx: Context, id: str | None = None) -> Record:
    ids = [str(require(ctx.tx, DELETED, id)["id"])] if id else ctx.ids(DELETED)
    return _delete_many(ctx, "Bulk Delete Ticket", DELETED, ids, lambda deleted: ctx.tx.delete(DELETED, deleted["id"]))


@route("POST /users/create_many")
def create_users(ctx: Context) -> Record:
    users = _users(ctx, UserParams)
    return jobs.run(ctx, "Bulk Create User", users, lambda _, user: _created(create_user(ctx.tx, permitted(ctx, user))))


@route("POST /users/create_or_update_many")
def upsert_users(ctx: Context) -> Record:
    def work(index: int, params: Identified) -> Record:
        user, new = user_routes.upsert(ctx, params)
        return _created(user) if new else _done(user, "update")

    return jobs.run(ctx, "Bulk Create User", _users(ctx, Identified), work)


@route("PUT /users/update_many", "ids", "external_ids")
def update_users(ctx: Context) -> Record:
    def update(user: Record, change: Identified) -> None:
        update_user(ctx.tx, user, permitted(ctx, change, user))

    return _update_many(ctx, USERS, Identified, user_routes.INERT, update)


@route("DELETE /users/destroy_many", "ids", "external_ids", admins=True)
def delete_users(ctx: Context) -> Record:
    return _delete_many(
        ctx, "Bulk Update User", USERS, ctx.ids(USERS), lambda user: user_routes.remove(ctx, user["id"])
    )


@route("POST /organizations/create_many", admins=True)
def create_organizations(ctx: Context) -> Record:
    rows = ctx.wrapped_many(ORGANIZATIONS, OrganizationParams)
    return jobs.run(ctx, "Bulk Create Organization", rows, lambda _, row: _created(create_organization(ctx.tx, row)))


@route("PUT /organizations/update_many", "ids", "external_ids")
def update_organizations(ctx: Context) -> Record:
    return _update_many(ctx, ORGANIZATIONS, OrganizationParams, {}, partial(update_organization, ctx.tx))


@route("DELETE /organizations/destroy_many", "ids", "external_ids", admins=True)
def delete_organizations(ctx: Context) -> Record:
    ids = ctx.ids(ORGANIZATIONS)
    return _delete_many(ctx, "Bulk Delete Organization", ORGANIZATIONS, ids, partial(delete_organization, ctx.tx))
