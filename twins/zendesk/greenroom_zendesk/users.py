"""Users: end users, agents and admins."""

from typing import Any, Literal

from greenroom_core.clock import to_iso
from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Response
from greenroom_zendesk.account import GROUP_ID, new_id
from greenroom_zendesk.kinds import GROUPS, USERS, is_agent
from greenroom_zendesk.values import OptionalId, OptionalText, Params, Tags, is_address
from greenroom_zendesk.wire.context import Context
from greenroom_zendesk.wire.errors import forbidden, invalid, referred, require
from greenroom_zendesk.wire.paging import PAGING, listing
from greenroom_zendesk.wire.routes import route

_NULLABLE = ("external_id", "phone", "alias", "details", "notes", "signature", "default_group_id")
_NEVER_NULL = ("name", "role", "verified", "suspended", "tags", "locale", "time_zone")
_INERT = {
    "user.locale_id": (1,),
    "user.moderator": (False,),
    "user.only_private_comments": (False,),
    "user.shared_phone_number": (False,),
    "user.ticket_restriction": ("requested",),
}
_BLANK: Record = dict.fromkeys(
    (*_NULLABLE, "email", "photo", "organization_id", "shared_phone_number", "last_login_at", "custom_role_id")
) | {
    "name": "",
    "role": "end-user",
    "time_zone": "UTC",
    "iana_time_zone": "Etc/UTC",
    "locale_id": 1,
    "locale": "en-US",
    "tags": [],
    "user_fields": {},
    "active": True,
    "verified": False,
    "suspended": False,
    "shared": False,
    "shared_agent": False,
    "moderator": False,
    "only_private_comments": False,
    "two_factor_auth_enabled": False,
}


class UserParams(Params):
    name: str | None = None
    email: OptionalText = None
    role: Literal["end-user", "agent", "admin"] | None = None
    external_id: OptionalText = None
    phone: str | None = None
    alias: str | None = None
    details: str | None = None
    notes: str | None = None
    signature: str | None = None
    locale: str | None = None
    time_zone: str | None = None
    verified: bool | None = None
    suspended: bool | None = None
    default_group_id: OptionalId = None
    tags: Tags | None = None
    user_fields: dict[str, Any] | None = None
    skip_verify_email: bool | None = None


class _Identified(UserParams):
    id: OptionalId = None


class _Body(Params):
    user: UserParams


class _MatchBody(Params):
    user: _Identified


def find_user(tx: Transaction, index: Literal["email", "external_id"], value: str | None) -> Record | None:
    return next(iter(tx.find(USERS, index, value.strip().casefold())), None) if value else None


def user_at(tx: Transaction, email: str, name: str | None = None) -> Record:
    """The user with this address. An unknown one becomes an end user."""
    name = (name or "").strip() or email.partition("@")[0].title() or email
    return find_user(tx, "email", email) or create_user(tx, UserParams(name=name, email=email))


def create_user(tx: Transaction, params: UserParams, id: int | None = None) -> Record:
    now = to_iso(tx.now)
    blank = {"id": id or new_id(tx, USERS), **_BLANK, "created_at": now, "updated_at": now}
    return tx.create(USERS, _revised(tx, blank, params))


def update_user(tx: Transaction, user: Record, params: UserParams) -> Record:
    revised = _revised(tx, user, params)
    return user if revised == user else tx.put(USERS, revised | {"updated_at": to_iso(tx.now)})


def _revised(tx: Transaction, before: Record, params: UserParams) -> Record:
    given = {name: value for name, value in params.sent(*_NEVER_NULL).items() if value is not None}
    user = before | given | params.sent(*_NULLABLE)
    user["user_fields"] = before["user_fields"] | (params.user_fields or {})
    user["email"] = _email(before, params.email)
    if not user["name"].strip():
        raise invalid("name", "Name: is too short (minimum one character)", "ValueTooShort", field=("name",))
    for name, label in (("email", "Email"), ("external_id", "External")):
        if user[name] and any(other["id"] != user["id"] for other in tx.find(USERS, name, user[name].casefold())):
            taken = f"{label}: {user[name]} is already being used by another user"
            raise invalid(name, taken, "DuplicateValue", field=(name,))
    if params.default_group_id:
        referred(tx, GROUPS, params.default_group_id, "group", ("default_group_id",))
    agent, admin = is_agent(user), user["role"] == "admin"
    return user | {
        "default_group_id": (user["default_group_id"] or GROUP_ID) if agent else None,
        "role_type": 4 if admin else None,
        "restricted_agent": not agent,
        "ticket_restriction": None if agent else "requested",
        "report_csv": admin,
    }


def _email(user: Record, given: str | None) -> str | None:
    current: str | None = user["email"]
    if given is None:
        return current
    email = given.strip().lower()
    if not is_address(email):
        raise invalid("email", f"Email: {given} is not properly formatted", field=("email",))
    if current not in (None, email):
        raise Unsupported("a second e-mail address for a user")
    return email


def _permitted(ctx: Context, params: UserParams, user: Record | None = None) -> UserParams:
    """Only an admin may make an agent, or change one other than the caller."""
    role = user["role"] if user else "end-user"
    other_agent = user is not None and is_agent(user) and user["id"] != ctx.user["id"]
    if ctx.user["role"] != "admin" and (other_agent or params.role not in (None, role)):
        raise forbidden()
    return params


def _located(ctx: Context, status: int, user: Record) -> Response:
    return Response(status, ctx.one(USERS, user), {"Location": ctx.url(USERS, user["id"])})


@route("GET /users/me", "include", end_users=True)
def me(ctx: Context) -> Record:
    return ctx.one(USERS, ctx.user)


@route("GET /users/{id}", "include")
def show(ctx: Context, id: str) -> Record:
    return ctx.one(USERS, require(ctx.tx, USERS, id))


@route("GET /users/show_many", "ids", "external_ids", "include_deleted", "include")  # no user is ever deleted here
def show_many(ctx: Context) -> Record:
    found = [ctx.tx.get(USERS, id) for id in ctx.many("ids")]
    found += [find_user(ctx.tx, "external_id", id) for id in ctx.many("external_ids")]
    users = list({user["id"]: user for user in found if user}.values())
    return ctx.several(USERS, users) | {"next_page": None, "previous_page": None, "count": len(users)}


@route("GET /users", *PAGING, "role", "role[]", "external_id", "include")
def index(ctx: Context) -> Record:
    roles, external_id = ctx.listed("role") + ctx.listed("role[]"), ctx.query.get("external_id")
    if unknown := [role for role in roles if role not in ("end-user", "agent", "admin")]:
        raise ctx.unsupported("role", unknown[0])
    if not roles and not external_id:
        return listing(ctx, USERS)
    users = ctx.tx.find(USERS, "external_id", external_id.casefold()) if external_id else ctx.tx.scan(USERS)
    return listing(ctx, USERS, (user for user in users if not roles or user["role"] in roles))


@route("POST /users")
def create(ctx: Context) -> Response:
    return _located(ctx, 201, create_user(ctx.tx, _permitted(ctx, ctx.body(_Body, _INERT).user)))


@route("POST /users/create_or_update")
def create_or_update(ctx: Context) -> Response:
    params, tx = ctx.body(_MatchBody, _INERT).user, ctx.tx
    if params.id:
        user: Record | None = require(tx, USERS, params.id)
    else:
        user = find_user(tx, "external_id", params.external_id) or find_user(tx, "email", params.email)
    if user is None:
        return _located(ctx, 201, create_user(tx, _permitted(ctx, params)))
    return _located(ctx, 200, update_user(tx, user, _permitted(ctx, params, user)))


@route("PUT /users/{id}")
def update(ctx: Context, id: str) -> Record:
    user = require(ctx.tx, USERS, id)
    return ctx.one(USERS, update_user(ctx.tx, user, _permitted(ctx, ctx.body(_Body, _INERT).user, user)))
