"""Orders: made, changed and closed. A completed or canceled one is frozen."""

from typing import Any

from pydantic import Field

from greenroom_core.clock import to_iso
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_square.kinds import APPLICATION_NAME, INVOICES, ORDERS, PAYMENTS, present, timestamp
from greenroom_square.locations import active_location
from greenroom_square.order_params import Contents, NewOrder
from greenroom_square.order_totals import price_of, priced, standing_tenders, totalled
from greenroom_square.wire.dispatch import Routes
from greenroom_square.wire.errors import SquareError, require
from greenroom_square.wire.idempotency import Key
from greenroom_square.wire.params import Address, Id, Params, Version, parse
from greenroom_square.wire.sparse import check_version, merged

CLOSED = ("COMPLETED", "CANCELED")

routes = Routes()


class OrderUpdate(Params):
    order: dict[str, Any]
    fields_to_clear: list[str] = Field(default_factory=list, max_length=1000)


class Clone(Params):
    order_id: Id
    version: Version | None = None


class BatchRetrieve(Params):
    order_ids: list[Id] = Field(min_length=1, max_length=100)
    location_id: str | None = None


class NewCheckout(Params):
    order: NewOrder
    ask_for_shipping_address: bool = False
    merchant_support_email: str | None = Field(None, max_length=254)
    pre_populate_buyer_email: str | None = Field(None, max_length=254)
    pre_populate_shipping_address: Address | None = None
    redirect_url: str | None = Field(None, max_length=800)
    note: str | None = Field(None, max_length=60)


@routes("POST /v2/orders", NewOrder, key=Key(192, required=False))
def create(tx: Transaction, params: NewOrder) -> Record:
    return {"order": create_order(tx, params.order, params.order.location_id)}


@routes("GET /v2/orders/{order_id}")
def retrieve(tx: Transaction, id: str) -> Record:
    return {"order": require(tx, ORDERS, id)}


@routes("POST /v2/orders/batch-retrieve", BatchRetrieve)
def batch_retrieve(tx: Transaction, params: BatchRetrieve) -> Record:
    found = filter(None, (tx.get(ORDERS, id) for id in dict.fromkeys(params.order_ids)))
    return present({"orders": [order for order in found if params.location_id in (None, "", order["location_id"])]})


@routes("POST /v2/orders/calculate", NewOrder)
def calculate(tx: Transaction, params: NewOrder) -> Record:
    location = active_location(tx, params.order.location_id, "order", "location_id")
    order = priced(tx, params.order, location["id"]) | _first_version(tx)
    tx.rollback()  # a read, so the uids that it drew stay free
    return {"order": order}


@routes("POST /v2/orders/clone", Clone, key=Key(required=False))
def clone(tx: Transaction, params: Clone) -> Record:
    order = require(tx, ORDERS, params.order_id, "order_id")
    if params.version is not None:
        check_version(order, params.version, "version")
    return {"order": create_order(tx, contents_of(order, state="DRAFT"), order["location_id"])}


@routes("PUT /v2/orders/{order_id}", OrderUpdate, key=Key(192, required=False))
def update(tx: Transaction, id: str, params: OrderUpdate) -> Record:
    order = require(tx, ORDERS, id)
    check_version(order, params.order.get("version"), "order", "version")
    if order["state"] in CLOSED:
        raise SquareError("BAD_REQUEST", f"The order is {order['state']} and cannot be updated.")
    asked = _without_dangling(merged(order, params.order, params.fields_to_clear), order)
    sent = parse(NewOrder, {"order": asked}, route="PUT /v2/orders/{order_id}").order
    if sent.location_id != order["location_id"]:
        raise SquareError("BAD_REQUEST", "An order's location cannot change.", "order", "location_id")
    edited = dict.fromkeys(Contents.model_fields) | priced(tx, sent, sent.location_id)
    _check_update(tx, order, present(edited))
    return {"order": revise(tx, order, **edited)}


@routes("POST /v2/locations/{location_id}/checkouts", NewCheckout, key=Key(192))
def create_checkout(tx: Transaction, location_id: str, params: NewCheckout) -> Record:
    location = active_location(tx, location_id)
    if params.order.order.location_id != location["id"]:
        raise SquareError("BAD_REQUEST", "The order is for another location.", "order", "order", "location_id")
    id, order = "CBASE" + tx.token("checkout", 22), create_order(tx, params.order.order, location["id"])
    page_url = f"https://connect.squareupsandbox.com/v2/checkout?c={id}&l={location['id']}"
    made = {"id": id, "checkout_page_url": page_url, "order": order, "created_at": to_iso(tx.now), "note": None}
    return {"checkout": present(params.given() | made)}


def create_order(tx: Transaction, contents: Contents, location_id: str | None, id: str | None = None) -> Record:
    location = active_location(tx, location_id, "order", "location_id")
    if contents.state in CLOSED:
        raise SquareError("BAD_REQUEST", "A new order is OPEN or a DRAFT.", "order", "state")
    return store(tx, priced(tx, contents, location["id"]), id)


def store(tx: Transaction, order: Record, id: str | None = None) -> Record:
    made = {"id": id or tx.token("order", 27) + "ZY", "source": {"name": APPLICATION_NAME}}
    return tx.create(ORDERS, made | order | _first_version(tx))


def contents_of(order: Record, **fields: Any) -> Contents:
    """The core of an order, for a copy of it."""
    core = {name: order.get(name) for name in ("line_items", "taxes", "discounts", "customer_id", "reference_id")}
    return parse(Contents, core | fields, route="an order's copy")


def revise(tx: Transaction, order: Record, **fields: Any) -> Record:
    """Store an order's next version. None takes a field away."""
    version = {"updated_at": timestamp(tx.now), "version": order["version"] + 1}
    closed = {"closed_at": timestamp(tx.now)} if fields.get("state") in CLOSED else {}
    return tx.put(ORDERS, totalled(tx, present(order | fields | version | closed)))


def _first_version(tx: Transaction) -> Record:
    return {"created_at": timestamp(tx.now), "updated_at": timestamp(tx.now), "version": 1}


def _without_dangling(asked: Record, order: Record) -> Record:
    """A tax or discount that the update takes off the order comes off its lines too."""
    if not isinstance(asked.get("line_items"), list):
        return asked
    lines = asked["line_items"]
    for name, key in (("taxes", "tax_uid"), ("discounts", "discount_uid")):
        gone, under = _uids(order.get(name)) - _uids(asked.get(name)), f"applied_{name}"
        lines = [
            line | {under: [entry for entry in line[under] if not _uids([entry], key) & gone]}
            if isinstance(line, dict) and isinstance(line.get(under), list)
            else line
            for line in lines
        ]
    return asked | {"line_items": lines}


def _uids(parts: object, key: str = "uid") -> set[str]:
    """From a list that nothing has checked yet."""
    items = parts if isinstance(parts, list) else []
    return {item[key] for item in items if isinstance(item, dict) and isinstance(item.get(key), str)}


def _check_update(tx: Transaction, order: Record, edited: Record) -> None:
    state, repriced = edited["state"], price_of(edited) != price_of(order)
    held = standing_tenders(order) or any(
        each["status"] == "APPROVED" for each in tx.find(PAYMENTS, "order", order["id"])
    )
    obstacles = {
        "An order with an invoice changes only through that invoice.": (
            (repriced or state != order["state"]) and tx.find(INVOICES, "order", order["id"])
        ),
        "An order with payments cannot be canceled or change its total.": held and (repriced or state == "CANCELED"),
        "An OPEN order cannot become a DRAFT.": state == "DRAFT" and order["state"] == "OPEN",
        "An order is completed by paying for it.": state == "COMPLETED" and price_of(edited) > 0,
    }
    for obstacle, stands in obstacles.items():
        if stands:
            raise SquareError("BAD_REQUEST", obstacle, "order")
