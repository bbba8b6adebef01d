"""Subscription items. Each write is an update of their subscription."""

from typing import Any

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe.errors import BadRequest
from greenroom_stripe.kinds import SUBSCRIPTIONS
from greenroom_stripe.objects import present, require
from greenroom_stripe.resources import cancellations, item_lists, revisions
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.paging import Page, Paged, page_of
from greenroom_stripe.wire.params import Bool, Moment, Params


class Prorated(Params):
    payment_behavior: revisions.PaymentBehavior = "allow_incomplete"
    proration_behavior: cancellations.ProrationBehavior = "create_prorations"
    proration_date: Moment | None = None


class CreateItem(item_lists.Item, Prorated):
    subscription: str


class UpdateItem(item_lists.Item, Prorated):
    off_session: Bool = False


class ListItems(Paged):
    subscription: str


@routes.get("/v1/subscription_items", ListItems)
def list_(tx: Transaction, params: ListItems) -> Page:
    items = _shown(tx, require(tx, SUBSCRIPTIONS, params.subscription))
    return page_of("subscription_item", items, params, "/v1/subscription_items")


@routes.get("/v1/subscription_items/{id}")
def retrieve(tx: Transaction, params: Params, id: str) -> Record:
    return next(item for item in _shown(tx, _holder(tx, id)) if item["id"] == id)


@routes.post("/v1/subscription_items", CreateItem)
def create(tx: Transaction, params: CreateItem) -> Record:
    return _revise(tx, require(tx, SUBSCRIPTIONS, params.subscription), params)[-1]


@routes.post("/v1/subscription_items/{id}", UpdateItem)
def modify(tx: Transaction, params: UpdateItem, id: str) -> Record:
    return next(item for item in _revise(tx, _holder(tx, id), params, id=id) if item["id"] == id)


@routes.delete("/v1/subscription_items/{id}", Prorated)
def delete(tx: Transaction, params: Prorated, id: str) -> Record:
    _revise(tx, _holder(tx, id), params, id=id, deleted=True)
    return {"id": id, "object": "subscription_item", "deleted": True}


def _holder(tx: Transaction, id: str) -> Record:
    for subscription in tx.find(SUBSCRIPTIONS, "item", id):
        return subscription
    raise BadRequest(f"Invalid subscription_item id: {id}", status=404)


def _shown(tx: Transaction, subscription: Record) -> list[Record]:
    tx.show(SUBSCRIPTIONS, subscription["id"])
    return list(present(tx, subscription)["items"]["data"])


def _revise(tx: Transaction, subscription: Record, params: Prorated, **which: Any) -> list[Record]:
    item = params.relayed("metadata plan price price_data quantity") | which
    change = revisions.UpdateSubscription.model_validate(
        {"items": [item]} | params.given(" ".join(Prorated.model_fields))
    )
    return _shown(tx, revisions.modify(tx, change, subscription["id"]))
