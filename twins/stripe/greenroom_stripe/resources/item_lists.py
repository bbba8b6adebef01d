"""The list of a subscription's items, as a request leaves it."""

from collections.abc import Sequence

from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe.errors import BadRequest, StripeError, missing_param, only_one
from greenroom_stripe.money import LARGEST_CHARGE
from greenroom_stripe.objects import embedded, new_id, now, nulls, plan_of
from greenroom_stripe.resources import prices
from greenroom_stripe.wire.params import Bool, Quantity, WithMetadata

MAX_ITEMS = 20


class Item(WithMetadata):
    plan: str | None = None
    price: str | None = None
    price_data: prices.PriceData | None = None
    quantity: Quantity | None = None


class ChangedItem(Item):
    id: str | None = None
    deleted: Bool = False


def edited(
    tx: Transaction, subscription: str, old: Sequence[Record], changes: Sequence[Item], currency: str | None
) -> list[Record]:
    """An entry without an id adds an item, and a new price without a quantity sets that to 1."""
    items = {item["id"]: item for item in old}
    for place, change in enumerate(changes):
        id = change.id if isinstance(change, ChangedItem) else None
        if id is not None and id not in items:
            raise BadRequest(f"No such subscription item: '{id}'", "items", place, "id", code="resource_missing")
        if isinstance(change, ChangedItem) and change.deleted:
            if id is None:
                raise missing_param("items", place, "id")
            del items[id]
            continue
        item = items[id] if id else _blank(tx, subscription)
        price = _price(tx, change, item.get("price"), place)
        currency = currency or price["currency"]
        if price["currency"] != currency:
            raise BadRequest(f"The price specified only supports `{price['currency']}`.", "items", place, "price")
        kept = item["quantity"] if price is item.get("price") else 1
        quantity = kept if change.quantity is None else change.quantity
        fields = {"metadata": change.metadata_over(item), "plan": plan_of(price), "price": price, "quantity": quantity}
        items[item["id"]] = item | fields
    return _checked(list(items.values()))


def holding(subscription: Record, items: Sequence[Record]) -> Record:
    """A subscription with other items."""
    single = {name: items[0][name] if len(items) == 1 else None for name in ("plan", "quantity")}
    return subscription | single | {"items": embedded(items, subscription["items"]["url"])}


def total(items: Sequence[Record]) -> int:
    return sum(item["price"]["unit_amount"] * item["quantity"] for item in items)


def _price(tx: Transaction, change: Item, old: Record | None, place: int) -> Record:
    ways = sorted(change.model_fields_set & {"plan", "price", "price_data"})
    if len(ways) > 1:
        raise only_one(ways[0], ways[1])
    if change.price_data:
        if change.price_data.recurring is None:
            raise missing_param("items", place, "price_data", "recurring")
        return prices.inline(tx, change.price_data)
    id = change.price or change.plan
    if old and id in (None, old["id"]):
        return old
    if id is None:
        raise missing_param("items", place, "price")
    return prices.active(tx, id, "items", place, ways[0], type="recurring")


def _checked(items: list[Record]) -> list[Record]:
    if not 1 <= len(items) <= MAX_ITEMS:
        raise StripeError(f"A subscription must have from 1 to {MAX_ITEMS} items. To end it, cancel it.", "items")
    for place, item in enumerate(items):
        price = item["price"]
        if any(price["id"] == other["price"]["id"] for other in items[:place]):
            message = f"Cannot add multiple subscription items with the same price: {price['id']}"
            raise BadRequest(message, "items", place, "price")
        if price["recurring"] != items[0]["price"]["recurring"]:
            raise Unsupported("items with different intervals")
    if total(items) > LARGEST_CHARGE:
        raise Unsupported(f"a subscription that bills more than {LARGEST_CHARGE} at a time")
    return items


def _blank(tx: Transaction, subscription: str) -> Record:
    return nulls("billing_thresholds current_trial") | {
        "id": new_id(tx, "si"),
        "object": "subscription_item",
        "created": now(tx),
        "discounts": [],
        "metadata": {},
        "subscription": subscription,
        "tax_rates": [],
    }
