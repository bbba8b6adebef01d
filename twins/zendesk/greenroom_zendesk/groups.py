"""Groups of agents."""

from greenroom_core.clock import to_iso
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_zendesk.account import GROUP_ID, new_id
from greenroom_zendesk.kinds import GROUPS
from greenroom_zendesk.values import Params
from greenroom_zendesk.wire.context import Context
from greenroom_zendesk.wire.errors import invalid, require
from greenroom_zendesk.wire.paging import PAGING, listing
from greenroom_zendesk.wire.routes import route


class GroupParams(Params):
    name: str
    description: str = ""
    is_public: bool = True


def create_group(tx: Transaction, params: GroupParams, id: int | None = None) -> Record:
    if not params.name.strip():
        raise invalid("name", "Name: cannot be blank", "BlankValue", field=("name",))
    now = to_iso(tx.now)
    group = {"id": id or new_id(tx, GROUPS), **params.model_dump(include=set(GroupParams.model_fields))}
    return tx.create(
        GROUPS, group | {"default": id == GROUP_ID, "deleted": False, "created_at": now, "updated_at": now}
    )


@route("GET /groups", *PAGING, "exclude_deleted")  # no group is ever deleted here
@route("GET /groups/assignable", *PAGING)
def index(ctx: Context) -> Record:
    return listing(ctx, GROUPS)


@route("GET /groups/{id}")
def show(ctx: Context, id: str) -> Record:
    return ctx.one(GROUPS, require(ctx.tx, GROUPS, id))
