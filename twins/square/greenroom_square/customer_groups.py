"""Groups of customers."""

from pydantic import Field

from greenroom_core.ids import UPPER
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.values import Whole
from greenroom_square.customers import revise
from greenroom_square.kinds import CUSTOMERS, GROUPS, present, timestamp
from greenroom_square.wire.dispatch import Routes
from greenroom_square.wire.errors import SquareError, require
from greenroom_square.wire.idempotency import Key
from greenroom_square.wire.paging import Paged, page
from greenroom_square.wire.params import Id, Params

routes = Routes()


class Group(Params):
    name: Id


class GroupBody(Params):
    group: Group


class ListGroups(Paged):
    limit: Whole = Field(50, ge=1, le=50)


@routes("POST /v2/customers/groups", GroupBody, key=Key(required=False))
def create(tx: Transaction, params: GroupBody) -> Record:
    return {"group": create_group(tx, params.group)}


@routes("GET /v2/customers/groups", ListGroups)
def list_groups(tx: Transaction, params: ListGroups) -> Record:
    return page(tx, GROUPS, params, lambda group: True, under="groups")


@routes("GET /v2/customers/groups/{group_id}")
def retrieve(tx: Transaction, id: str) -> Record:
    return {"group": require(tx, GROUPS, id)}


@routes("PUT /v2/customers/groups/{group_id}", GroupBody)
def update(tx: Transaction, id: str, params: GroupBody) -> Record:
    group = require(tx, GROUPS, id)
    return {"group": tx.replace(GROUPS, group, name=_free_name(tx, params.group, id), updated_at=timestamp(tx.now))}


@routes("DELETE /v2/customers/groups/{group_id}")
def delete(tx: Transaction, id: str) -> Record:
    for customer in tx.find(CUSTOMERS, "group", require(tx, GROUPS, id)["id"]):
        remove_member(tx, customer["id"], id)
    tx.delete(GROUPS, id)
    return {}


@routes("PUT /v2/customers/{customer_id}/groups/{group_id}")
def add_member(tx: Transaction, customer_id: str, id: str) -> Record:
    customer, group = require(tx, CUSTOMERS, customer_id), require(tx, GROUPS, id, "group_ids")
    revise(tx, customer, customer | {"group_ids": list(dict.fromkeys([*customer.get("group_ids", ()), group["id"]]))})
    return {}


@routes("DELETE /v2/customers/{customer_id}/groups/{group_id}")
def remove_member(tx: Transaction, customer_id: str, id: str) -> Record:
    customer, group = require(tx, CUSTOMERS, customer_id), require(tx, GROUPS, id)
    others = [each for each in customer.get("group_ids", ()) if each != group["id"]]
    revise(tx, customer, present(customer | {"group_ids": others}))
    return {}


def create_group(tx: Transaction, group: Group, id: str | None = None) -> Record:
    made = {"id": id or tx.token("group", 26, UPPER), "created_at": timestamp(tx.now), "updated_at": timestamp(tx.now)}
    return tx.create(GROUPS, made | {"name": _free_name(tx, group, None)})


def _free_name(tx: Transaction, group: Group, id: str | None) -> str:
    if any(other["id"] != id for other in tx.find(GROUPS, "name", group.name)):
        raise SquareError("BAD_REQUEST", "A group with this name already exists.", "group", "name")
    return group.name
