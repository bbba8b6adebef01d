"""Square's records, their indexes, and what each offers to correlation."""

import uuid
from collections.abc import Iterable
from typing import Any

from greenroom_core.clock import to_iso
from greenroom_core.ids import HEX
from greenroom_core.records import Index, Kind, Links, Record, View, by, mailto
from greenroom_core.transaction import Transaction

SERVICE = "square"
APPLICATION_ID = "sandbox-sq0idb-GreenroomRehearsalApp0"
APPLICATION_NAME = "Sandbox for sq0idp-GreenroomRehearsalApp0"
ENDED = ("CANCELED", "COMPLETED")
"""The statuses of a subscription that is never billed again."""


def timestamp(moment: float) -> str:
    return to_iso(moment, "milliseconds")


def present(record: dict[str, Any]) -> Record:
    """Square leaves out what is unset or empty."""
    return {name: value for name, value in record.items() if value not in (None, "", [], {})}


def total(records: list[Record], name: str) -> int:
    """The sum of one money field, over the records that have it."""
    return sum(record[name]["amount"] for record in records if name in record)


def entry_of(order: Record) -> Record:
    """An order as a search's entries and its events name it."""
    return {"order_id": order["id"], "version": order["version"], "location_id": order["location_id"]}


def new_uuid(tx: Transaction, series: str) -> str:
    return str(uuid.UUID(tx.token(series, 32, HEX), version=4))


def data_key(catalog_type: str) -> str:
    return f"{catalog_type.lower()}_data"


def payer(view: View, payment: Record) -> str | None:
    """The customer that a payment names, or else the one that its order does. Square checks only the first."""
    named = (view.get(ORDERS, payment.get("order_id", "")) or {}).get("customer_id", "")
    return payment.get("customer_id") or (named if view.get(CUSTOMERS, named) else None)


def plural(kind: Kind) -> str:
    """The key under which a response lists records of this kind."""
    return f"{kind.name[:-1]}ies" if kind.name.endswith("y") else f"{kind.name}s"


def details_key(activity_type: str) -> str:
    return f"{activity_type.lower()}_activity_details"


def details_of(activity: Record) -> Record:
    details: Record = activity[details_key(activity["type"])]
    return details


def _values(record: Record, name: str) -> tuple[str, ...]:
    return (record[name],) if name in record else ()


def _refs(kind: Kind, ids: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(kind.ref, ids))


def _folded(name: str) -> Index:
    return lambda record: [value.casefold() for value in _values(record, name)]


def _instrument_days(activity: Record) -> set[tuple[str, str]]:
    return {(id, activity["created_at"][:10]) for id in details_of(activity).get("buyer_payment_instrument_ids", ())}


def _customer_links(customer: Record, view: View) -> Links:
    addresses = tuple(map(mailto, _values(customer, "email_address")))
    return Links("party", parties=addresses, carries=_values(customer, "reference_id"))


def _owned_links(record: Record, view: View) -> Links:
    return Links("case", parties=(CUSTOMERS.ref(record["customer_id"]),), carries=_values(record, "reference_id"))


def _order_links(order: Record, view: View) -> Links:
    payments = [refund["tender_id"] for refund in order.get("refunds", ())]
    customers = [id for id in _values(order, "customer_id") if view.get(CUSTOMERS, id)]
    return Links("case", _refs(PAYMENTS, payments), _refs(CUSTOMERS, customers), _values(order, "reference_id"))


def _recipient(invoice: Record) -> tuple[str, ...]:
    return _values(invoice.get("primary_recipient", {}), "customer_id")


def _invoice_links(invoice: Record, view: View) -> Links:
    records = (ORDERS.ref(invoice["order_id"]), *_refs(SUBSCRIPTIONS, _values(invoice, "subscription_id")))
    return Links("case", records, _refs(CUSTOMERS, _recipient(invoice)))


def _payment_links(payment: Record, view: View) -> Links:
    invoices = [invoice["id"] for invoice in view.find(INVOICES, "order", payment["order_id"])]
    records = (ORDERS.ref(payment["order_id"]), *_refs(INVOICES, invoices))
    customers = _refs(CUSTOMERS, filter(None, [payer(view, payment)]))
    return Links("case", records, customers, _values(payment, "reference_id"))


def _catalog_parent(found: Record) -> tuple[str, ...]:
    data = {} if found["is_deleted"] else found[data_key(found["type"])]
    return _values(data, "item_id") + _values(data, "subscription_plan_id")


def _variations(subscription: Record) -> set[str]:
    coming = (id for action in subscription.get("actions", ()) for id in _values(action, "new_plan_variation_id"))
    return {subscription["plan_variation_id"], *coming}


def _refund_links(refund: Record, view: View) -> Links:
    payment = view.get(PAYMENTS, refund["payment_id"]) or {}
    return Links("case", records=(PAYMENTS.ref(refund["payment_id"]),), parties=_payment_links(payment, view).parties)


def _gift_card_links(card: Record, view: View) -> Links:
    return Links("case", parties=_refs(CUSTOMERS, card.get("customer_ids", ())))


def _activity_links(activity: Record, view: View) -> Links:
    details, card_id = details_of(activity), activity["gift_card_id"]
    return Links(
        "case",
        records=(
            GIFT_CARDS.ref(card_id),
            *_refs(PAYMENTS, _values(details, "payment_id")),
            *_refs(ORDERS, _values(details, "order_id")),
        ),
        parties=_gift_card_links(view.get(GIFT_CARDS, card_id) or {}, view).parties,
        carries=_values(details, "reference_id"),
    )


MERCHANTS = Kind(SERVICE, "merchant")
LOCATIONS = Kind(SERVICE, "location")
CUSTOMERS = Kind(
    SERVICE,
    "customer",
    indexes={
        "email_address": _folded("email_address"),
        "reference_id": _folded("reference_id"),
        "group": lambda customer: customer.get("group_ids", ()),
    },
    links=_customer_links,
    searched=True,
)
GROUPS = Kind(SERVICE, "customer_group", indexes={"name": by("name")})
CARDS = Kind(SERVICE, "card", indexes={"customer": by("customer_id")}, links=_owned_links)
CATALOG = Kind(SERVICE, "catalog_object", indexes={"parent": _catalog_parent})
ORDERS = Kind(SERVICE, "order", indexes={"customer": by("customer_id")}, links=_order_links)
SUBSCRIPTIONS = Kind(
    SERVICE, "subscription", indexes={"customer": by("customer_id"), "variation": _variations}, links=_owned_links
)
INVOICES = Kind(
    SERVICE,
    "invoice",
    indexes={
        "order": by("order_id"),
        "customer": _recipient,
        "number": lambda invoice: [(invoice["location_id"], invoice["invoice_number"])],
    },
    links=_invoice_links,
)
PAYMENTS = Kind(SERVICE, "payment", indexes={"order": by("order_id")}, links=_payment_links, searched=True)
REFUNDS = Kind(SERVICE, "refund", indexes={"payment": by("payment_id")}, links=_refund_links, searched=True)
GIFT_CARDS = Kind(
    SERVICE,
    "gift_card",
    indexes={"gan": by("gan"), "customer": lambda card: card.get("customer_ids", ())},
    links=_gift_card_links,
    searched=True,
)
ACTIVITIES = Kind(
    SERVICE,
    "gift_card_activity",
    indexes={
        "gift_card": by("gift_card_id"),
        "payment": lambda activity: _values(details_of(activity), "payment_id"),
        "order": lambda activity: _values(details_of(activity), "order_id"),
        "instrument_day": _instrument_days,
    },
    links=_activity_links,
)
WEBHOOK_SUBSCRIPTIONS = Kind(SERVICE, "webhook_subscription")

IDEMPOTENCY = Kind(SERVICE, "idempotency", internal=True)
IMPLICIT_ORDERS = Kind(SERVICE, "implicit_order", internal=True)
CYCLES = Kind(SERVICE, "cycle", internal=True)
"""Where a subscription stands in its calendar and its phases, under the subscription's id."""
SUBSCRIPTION_EVENTS = Kind(
    SERVICE,
    "subscription_event",
    indexes={"subscription": by("subscription_id"), "variation": by("plan_variation_id")},
    internal=True,
)

PUBLIC = (
    *(MERCHANTS, LOCATIONS, CUSTOMERS, GROUPS, CARDS, CATALOG, ORDERS, PAYMENTS, REFUNDS),
    *(SUBSCRIPTIONS, INVOICES, GIFT_CARDS, ACTIVITIES, WEBHOOK_SUBSCRIPTIONS),
)
INTERNAL = (IDEMPOTENCY, IMPLICIT_ORDERS, CYCLES, SUBSCRIPTION_EVENTS)
