"""Organizations of users."""

from typing import Any

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Response
from greenroom_zendesk import webhooks
from greenroom_zendesk.account import new_id, save, stamps
from greenroom_zendesk.kinds import GROUPS, ORGANIZATIONS
from greenroom_zendesk.memberships import IN_ORGANIZATIONS
from greenroom_zendesk.ticket_writes import release_tickets
from greenroom_zendesk.values import OptionalId, OptionalText, Params, Tags
from greenroom_zendesk.wire.context import Context
from greenroom_zendesk.wire.errors import blank, invalid, missing_parameter, referred, require
from greenroom_zendesk.wire.paging import PAGING, listing
from greenroom_zendesk.wire.routes import route

_NULLABLE = ("external_id", "details", "notes", "group_id")
_DEFAULTS: Record = {"name": "", "shared_tickets": False, "shared_comments": False, "domain_names": [], "tags": []}


class OrganizationParams(Params):
    id: OptionalId = None
    name: str | None = None
    external_id: OptionalText = None
    details: str | None = None
    notes: str | None = None
    group_id: OptionalId = None
    shared_tickets: bool | None = None
    shared_comments: bool | None = None
    domain_names: Tags | None = None
    tags: Tags | None = None
    organization_fields: dict[str, Any] | None = None


def create_organization(tx: Transaction, params: OrganizationParams, id: int | None = None) -> Record:
    empty = {"id": id or new_id(tx, ORGANIZATIONS), **_DEFAULTS, **dict.fromkeys(_NULLABLE), "organization_fields": {}}
    organization = tx.create(ORGANIZATIONS, _revised(tx, empty | stamps(tx), params))
    webhooks.send_subscribed(tx, ORGANIZATIONS, "created", organization)
    return organization


def update_organization(tx: Transaction, before: Record, params: OrganizationParams) -> Record:
    return save(tx, ORGANIZATIONS, _revised(tx, before, params))


def delete_organization(tx: Transaction, organization: Record) -> None:
    IN_ORGANIZATIONS.dissolve(tx, "of", organization["id"])
    release_tickets(tx, "organization", organization["id"])
    tx.delete(ORGANIZATIONS, organization["id"])
    webhooks.send_subscribed(tx, ORGANIZATIONS, "deleted", organization)


def _revised(tx: Transaction, before: Record, params: OrganizationParams) -> Record:
    after = before | params.given(*_DEFAULTS) | params.sent(*_NULLABLE)
    after["name"] = after["name"].strip()
    after["organization_fields"] = before["organization_fields"] | (params.organization_fields or {})
    if not after["name"]:
        raise blank("name")
    for name, label in (("name", "Name"), ("external_id", "External")):
        if any(other["id"] != after["id"] for other in _find(tx, name, after[name])):
            raise invalid(name, f"{label} has already been taken", "DuplicateValue", field=(name,))
    if params.group_id:
        referred(tx, GROUPS, params.group_id, "group", ("group_id",))
    return after


def _find(tx: Transaction, index: str, value: str | None) -> list[Record]:
    return tx.find(ORGANIZATIONS, index, value.casefold()) if value else []


def _params(ctx: Context) -> OrganizationParams:
    return ctx.wrapped("organization", OrganizationParams)


@route("GET /organizations", *PAGING)
def index(ctx: Context) -> Record:
    return listing(ctx, ORGANIZATIONS)


@route("GET /organizations/count")
def count(ctx: Context) -> Record:
    return ctx.count(ctx.tx.scan(ORGANIZATIONS))


@route("GET /organizations/{id}")
def show(ctx: Context, id: str) -> Record:
    return ctx.one(ORGANIZATIONS, require(ctx.tx, ORGANIZATIONS, id))


@route("GET /organizations/show_many", "ids", "external_ids")
def show_many(ctx: Context) -> Record:
    named = [found for id in ctx.many("external_ids") for found in _find(ctx.tx, "external_id", id)]
    return ctx.unpaged(ORGANIZATIONS, [*(ctx.tx.get(ORGANIZATIONS, id) for id in ctx.many("ids")), *named])


@route("GET /organizations/search", "name", "external_id")
def search(ctx: Context) -> Record:
    given = [name for name in ("name", "external_id") if ctx.query.get(name)]
    if len(given) != 1:
        raise missing_parameter("name or external_id")
    return ctx.unpaged(ORGANIZATIONS, _find(ctx.tx, given[0], ctx.query[given[0]].strip()))


@route("GET /organizations/autocomplete", "name", *PAGING)
def autocomplete(ctx: Context) -> Record:
    if not (start := ctx.query.get("name", "").casefold()):
        raise missing_parameter("name")
    return listing(
        ctx, ORGANIZATIONS, (o for o in ctx.tx.scan(ORGANIZATIONS) if o["name"].casefold().startswith(start))
    )


@route("POST /organizations", admins=True)
def create(ctx: Context) -> Response:
    return ctx.located(ORGANIZATIONS, create_organization(ctx.tx, _params(ctx)))


@route("POST /organizations/create_or_update", admins=True)
def create_or_update(ctx: Context) -> Response:
    """It matches by id or external id, and never by name."""
    params, tx = _params(ctx), ctx.tx
    found = [require(tx, ORGANIZATIONS, params.id)] if params.id else _find(tx, "external_id", params.external_id)
    if not found:
        return ctx.located(ORGANIZATIONS, create_organization(tx, params))
    return ctx.located(ORGANIZATIONS, update_organization(tx, found[0], params), 200)


@route("PUT /organizations/{id}")
def update(ctx: Context, id: str) -> Record:
    return ctx.one(ORGANIZATIONS, update_organization(ctx.tx, require(ctx.tx, ORGANIZATIONS, id), _params(ctx)))


@route("DELETE /organizations/{id}", admins=True)
def delete(ctx: Context, id: str) -> Response:
    delete_organization(ctx.tx, require(ctx.tx, ORGANIZATIONS, id))
    return Response(204)
