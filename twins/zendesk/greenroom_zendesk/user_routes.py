"""The routes of users, and who may change whom."""

from collections.abc import Iterable

from greenroom_core.ids import derive
from greenroom_core.records import Record
from greenroom_core.wire import Response
from greenroom_zendesk import webhooks
from greenroom_zendesk.account import ADMIN_ID, save
from greenroom_zendesk.kinds import TICKETS, USERS, is_agent, live
from greenroom_zendesk.memberships import IN_GROUPS, IN_ORGANIZATIONS
from greenroom_zendesk.ticket_writes import release_tickets
from greenroom_zendesk.users import UserParams, create_user, find_user, update_user
from greenroom_zendesk.values import OptionalId
from greenroom_zendesk.wire.context import Context
from greenroom_zendesk.wire.errors import forbidden, invalid, require, require_live
from greenroom_zendesk.wire.paging import PAGING, listing
from greenroom_zendesk.wire.routes import route

INERT = {
    "locale_id": (1,),
    "moderator": (False,),
    "only_private_comments": (False,),
    "shared_phone_number": (False,),
    "ticket_restriction": ("requested",),
}


class Identified(UserParams):
    id: OptionalId = None


def permitted(ctx: Context, params: UserParams, user: Record | None = None) -> UserParams:
    """Only an admin may make an agent, or change one other than the caller."""
    role = user["role"] if user else "end-user"
    other_agent = user is not None and is_agent(user) and user["id"] != ctx.user["id"]
    if ctx.user["role"] != "admin" and (other_agent or params.role not in (None, role)):
        raise forbidden()
    return params


def upsert(ctx: Context, params: Identified) -> tuple[Record, bool]:
    """The user that matches by id, external id or address, or else a new one; and whether it is new."""
    if params.id:
        user: Record | None = require_live(ctx.tx, USERS, params.id)
    else:
        user = find_user(ctx.tx, "external_id", params.external_id) or find_user(ctx.tx, "email", params.email)
    if user is None:
        return create_user(ctx.tx, permitted(ctx, params)), True
    return update_user(ctx.tx, user, permitted(ctx, params, user)), False


def remove(ctx: Context, id: str) -> Record:
    """A deleted user stays readable, and frees its address and its external id."""
    tx, user = ctx.tx, require_live(ctx.tx, USERS, id)
    permitted(ctx, UserParams(), user)
    if user["id"] in (ADMIN_ID, ctx.user["id"]):
        raise forbidden()
    if any(ticket["status"] != "closed" for ticket in tx.find(TICKETS, "requester", user["id"])):
        raise invalid("base", f"{user['name']} is the requester of tickets that are not closed", field=())
    release_tickets(tx, "assignee", user["id"])
    for sort in (IN_GROUPS, IN_ORGANIZATIONS):
        sort.dissolve(tx, "user", user["id"])
    webhooks.send_subscribed(tx, USERS, "deleted", user)
    return save(tx, USERS, require(tx, USERS, id) | {"active": False, "email": None, "external_id": None})


def _filtered(ctx: Context) -> Iterable[Record] | None:
    roles, external_id = ctx.listed("role") + ctx.listed("role[]"), ctx.query.get("external_id")
    if unknown := [role for role in roles if role not in ("end-user", "agent", "admin")]:
        raise ctx.unsupported("role", unknown[0])
    if not roles and not external_id:
        return None
    users = ctx.tx.find(USERS, "external_id", external_id.casefold()) if external_id else ctx.tx.scan(USERS)
    return (user for user in users if not roles or user["role"] in roles)


@route("GET /users/me", "include", end_users=True)
def me(ctx: Context) -> Record:
    token = derive(f"zendesk/authenticity/{ctx.user['id']}", 32)  # for Zendesk's own pages; it opens nothing here
    answer = ctx.one(USERS, ctx.user)
    return answer | {"user": answer["user"] | {"authenticity_token": token}}


@route("GET /users/{id}", "include")
def show(ctx: Context, id: str) -> Record:
    return ctx.one(USERS, require(ctx.tx, USERS, id))


@route("GET /users/show_many", "ids", "external_ids", "include_deleted", "include")
def show_many(ctx: Context) -> Record:
    found = [ctx.tx.get(USERS, id) for id in ctx.many("ids")]
    found += [find_user(ctx.tx, "external_id", id) for id in ctx.many("external_ids")]
    deleted_too = ctx.query.get("include_deleted", "").lower() == "true"
    return ctx.unpaged(USERS, found if deleted_too else live(USERS, filter(None, found)))


@route("GET /users", *PAGING, "role", "role[]", "external_id", "include")
def index(ctx: Context) -> Record:
    return listing(ctx, USERS, _filtered(ctx))


@route("GET /users/count", "role", "role[]")
def count(ctx: Context) -> Record:
    return ctx.count(live(USERS, _filtered(ctx) or ctx.tx.scan(USERS)))


@route("GET /users/{id}/related")
def related(ctx: Context, id: str) -> Record:
    user = ctx.show(USERS, require(ctx.tx, USERS, id))
    indexes = {"requested_tickets": "requester", "assigned_tickets": "assignee", "ccd_tickets": "cc"}
    counts = {name: len(ctx.tx.find(TICKETS, index, user["id"])) for name, index in indexes.items()}
    return {"user_related": counts | {"organization_subscriptions": 0}}


@route("POST /users")
def create(ctx: Context) -> Response:
    return ctx.located(USERS, create_user(ctx.tx, permitted(ctx, ctx.wrapped("user", UserParams, INERT))))


@route("POST /users/create_or_update")
def create_or_update(ctx: Context) -> Response:
    user, new = upsert(ctx, ctx.wrapped("user", Identified, INERT))
    return ctx.located(USERS, user, 201 if new else 200)


@route("PUT /users/{id}")
def update(ctx: Context, id: str) -> Record:
    user = require_live(ctx.tx, USERS, id)
    return ctx.one(USERS, update_user(ctx.tx, user, permitted(ctx, ctx.wrapped("user", UserParams, INERT), user)))


@route("DELETE /users/{id}")
def delete(ctx: Context, id: str) -> Record:
    return ctx.one(USERS, remove(ctx, id))
