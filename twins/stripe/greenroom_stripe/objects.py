"""What all of Stripe's objects have in common: ids, look-ups, embedded lists and metadata."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache

from greenroom_core.records import Kind, Record, View
from greenroom_core.transaction import Transaction
from greenroom_stripe.errors import BadRequest
from greenroom_stripe.kinds import CUSTOMERS, PRESENT, PRICES

_SHORT_IDS = ("cus", "si", "prod", "req")
_ON_CLOCK = ("credit_note", "customer", "customer_balance_transaction", "invoice", "invoice_payment", "subscription")
_NAMES = ("business_name", "individual_name")
_NOUNS = {
    "setup_intent": "setupintent",
    "balance_transaction": "balance transaction",
    "payment_method": "PaymentMethod",
    "invoiceitem": "Invoice Item",
}


def new_id(tx: Transaction, prefix: str) -> str:
    return f"{prefix}_{tx.token(prefix, 14 if prefix in _SHORT_IDS else 24)}"


def now(tx: Transaction) -> int:
    """The time of the customer in hand: a test clock's, a preview's or the world's."""
    moment = tx.get(PRESENT, "now")
    return int(moment["at"] if moment else tx.now)


@contextmanager
def as_of(tx: Transaction, moment: int, clock: str | None = None) -> Iterator[None]:
    """Have `now` tell another time."""
    outer = tx.get(PRESENT, "now")
    tx.put(PRESENT, {"id": "now", "at": moment, "clock": clock})
    try:
        yield
    finally:
        if outer:
            tx.put(PRESENT, outer)
        else:
            tx.delete(PRESENT, "now")


def head(tx: Transaction, object: str, prefix: str, id: str | None = None) -> Record:
    """The fields that a new object starts with."""
    created = now(tx) if object in _ON_CLOCK else int(tx.now)
    return {"id": id or new_id(tx, prefix), "object": object, "created": created, "livemode": False}


def nulls(names: str) -> Record:
    return _nulls(names).copy()


@cache
def _nulls(names: str) -> Record:
    return dict.fromkeys(names.split())


def dead_link(host: str, id: str) -> str:
    """Stands for a page that Stripe hosts. The domain is reserved, so an app that follows it reaches nobody."""
    return f"https://{host}.stripe.invalid/{id}"


def embedded(data: Sequence[Record], url: str) -> Record:
    return uncounted(data, url) | {"total_count": len(data)}


def uncounted(data: Sequence[Record], url: str) -> Record:
    """Stripe's newer embedded lists have no `total_count`."""
    return {"object": "list", "data": list(data), "has_more": False, "url": url}


def no_such(kind: Kind, id: str, *field: str | int, status: int = 400) -> BadRequest:
    error = BadRequest(
        f"No such {_NOUNS.get(kind.name, kind.name)}: '{id}'", *field, code="resource_missing", status=status
    )
    error.missing = (kind, id)
    return error


def require(view: View, kind: Kind, id: str, *field: str | int, status: int = 400) -> Record:
    """The record that a parameter names."""
    record = view.get(kind, id)
    if record is None:
        raise no_such(kind, id, *(field or (kind.name,)), status=status)
    return record


def at_path(view: View, kind: Kind, id: str, param: str = "id") -> Record:
    """The record that a request's path names."""
    return require(view, kind, id, param, status=404)


def merged_metadata(old: Mapping[str, str] | None, sent: Mapping[str, str] | None) -> dict[str, str]:
    """Keys that are sent replace old ones, an empty value removes its key, and no map at all removes every key."""
    if not old and not sent:
        return {}
    merged = {} if sent is None else {key: value for key, value in {**(old or {}), **sent}.items() if value}
    if len(merged) > 50:
        raise BadRequest(f"Metadata can have up to 50 keys, but you've set {len(merged)}.", "metadata")
    return merged


def plan_of(price: Record) -> Record:
    """A recurring price in its older form, which Stripe still sends beside it."""
    same = "id active billing_scheme created currency livemode metadata nickname product tiers_mode"
    amounts = {"amount": price["unit_amount"], "amount_decimal": price["unit_amount_decimal"], "transform_usage": None}
    plan: Record = {name: price[name] for name in same.split()} | {"object": "plan"} | amounts | price["recurring"]
    return plan


def present(tx: Transaction, record: Record) -> Record:
    """A record as Stripe shows it now. A subscription's items show their prices as those stand today."""
    if record["object"] == "balance_transaction" and record["available_on"] <= tx.now:
        return record | {"status": "available"}
    if record["object"] == "customer":  # Stripe leaves these two out where they are not set.
        if record.keys().isdisjoint(_NAMES):
            return record
        unset = [name for name in _NAMES if not record.get(name, True)]
        return {name: value for name, value in record.items() if name not in unset} if unset else record
    if record["object"] != "subscription":
        return record
    items = []
    for item in record["items"]["data"]:
        price = require(tx, PRICES, item["price"]["id"])
        items.append(item | {"price": price, "plan": plan_of(price)})
    return record | {"items": record["items"] | {"data": items}, "plan": record["plan"] and items[0]["plan"]}


def deleted(kind: Kind, id: str) -> Record:
    return {"id": id, "object": kind.name, "deleted": True}


def require_future(tx: Transaction, moment: int, *field: str | int) -> None:
    if moment <= now(tx):
        raise BadRequest("Invalid timestamp: must be an integer Unix timestamp in the future.", *field)


def owned(view: View, kind: Kind, id: str, customer: str) -> Record:
    """The record that a parameter names, which has to be this customer's."""
    record = require(view, kind, id)
    if record["customer"] != customer:
        raise BadRequest(f"The {kind.name} {id} does not belong to the customer {customer}.", kind.name)
    return record


def under_customer(view: View, kind: Kind, customer: str, id: str, param: str = "id") -> Record:
    """The record that a path names beneath its customer."""
    at_path(view, CUSTOMERS, customer, "customer")
    record = at_path(view, kind, id, param)
    if record["customer"] != customer:
        raise no_such(kind, id, param, status=404)
    return record
