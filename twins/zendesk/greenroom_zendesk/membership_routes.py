"""The routes of group memberships and organization memberships, which are alike."""

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Response
from greenroom_zendesk.kinds import USERS
from greenroom_zendesk.memberships import IN_GROUPS, IN_ORGANIZATIONS, Sort
from greenroom_zendesk.values import Id, Params
from greenroom_zendesk.wire.context import Context
from greenroom_zendesk.wire.errors import coded, require
from greenroom_zendesk.wire.paging import PAGING, listing
from greenroom_zendesk.wire.routes import route


class MemberParams(Params):
    user_id: Id
    default: bool | None = None


class GroupMember(MemberParams):
    group_id: Id


class OrganizationMember(MemberParams):
    organization_id: Id


def create_membership(tx: Transaction, params: MemberParams) -> Record:
    sort = IN_GROUPS if isinstance(params, GroupMember) else IN_ORGANIZATIONS
    return sort.join(tx, params.user_id, getattr(params, sort.key), default=bool(params.default))


def _serve(sort: Sort, model: type[MemberParams], within: str) -> None:
    kind, name, admins = sort.kind, f"{sort.kind.name}s", sort is IN_GROUPS

    @route(f"GET /{name}", *PAGING, "include")
    def index(ctx: Context) -> Record:
        return listing(ctx, kind)

    @route(f"GET /{name}/{{id}}")
    def show(ctx: Context, id: str) -> Record:
        return ctx.one(kind, require(ctx.tx, kind, id))

    @route(f"POST /{name}", admins=admins)
    def create(ctx: Context) -> Response:
        return ctx.located(kind, create_membership(ctx.tx, ctx.wrapped(kind.name, model)))

    @route(f"DELETE /{name}/{{id}}", admins=admins)
    def delete(ctx: Context, id: str) -> Response:
        sort.leave(ctx.tx, require(ctx.tx, kind, id))
        return Response(204)

    @route(f"GET /users/{{id}}/{name}", *PAGING, "include")
    def of_user(ctx: Context, id: str) -> Record:
        return listing(ctx, kind, ctx.tx.find(kind, "user", require(ctx.tx, USERS, id)["id"]))

    @route(f"GET /{sort.of.name}s/{{id}}/{within}", *PAGING, "include")
    def of_one(ctx: Context, id: str) -> Record:
        return listing(ctx, kind, ctx.tx.find(kind, "of", require(ctx.tx, sort.of, id)["id"]))

    @route(f"PUT /users/{{id}}/{name}/{{membership}}/make_default")
    def make_default(ctx: Context, id: str, membership_id: str) -> Record:
        membership = require(ctx.tx, kind, membership_id)
        if str(membership["user_id"]) != id:
            raise coded("RecordNotFound")
        sort.make_default(ctx.tx, membership)
        return ctx.unpaged(kind, ctx.tx.find(kind, "user", membership["user_id"]))

    @route(f"GET /users/{{id}}/{sort.of.name}s", *PAGING)
    def joined(ctx: Context, id: str) -> Record:
        ids = sort.ids(ctx.tx, require(ctx.tx, USERS, id))
        return listing(ctx, sort.of, [require(ctx.tx, sort.of, one) for one in ids])

    @route(f"GET /{sort.of.name}s/{{id}}/users", *PAGING, "include")
    def members(ctx: Context, id: str) -> Record:
        return listing(ctx, USERS, sort.members(ctx.tx, id))


_serve(IN_GROUPS, GroupMember, "memberships")
_serve(IN_ORGANIZATIONS, OrganizationMember, "organization_memberships")
