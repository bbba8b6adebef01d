"""Square's records, their indexes, and what each offers to correlation."""

from collections.abc import Iterable
from typing import Any

from greenroom_core.clock import to_iso
from greenroom_core.records import Index, Kind, Links, Record, View, by, mailto

SERVICE = "square"


def timestamp(moment: float) -> str:
    return to_iso(moment, "milliseconds")


def present(record: dict[str, Any]) -> Record:
    """Square leaves out what is unset or empty."""
    return {name: value for name, value in record.items() if value not in (None, "", [], {})}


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


def _payment_links(payment: Record, view: View) -> Links:
    customers = _refs(CUSTOMERS, _values(payment, "customer_id"))
    return Links("case", parties=customers, carries=_values(payment, "reference_id"))


def _refund_links(refund: Record, view: View) -> Links:
    payment = view.get(PAYMENTS, refund["payment_id"]) or {}
    return Links("case", records=(PAYMENTS.ref(refund["payment_id"]),), parties=_payment_links(payment, view).parties)


def _gift_card_links(card: Record, view: View) -> Links:
    return Links("case", parties=_refs(CUSTOMERS, card.get("customer_ids", ())))


def _activity_links(activity: Record, view: View) -> Links:
    details, card_id = details_of(activity), activity["gift_card_id"]
    return Links(
        "case",
        records=(GIFT_CARDS.ref(card_id), *_refs(PAYMENTS, _values(details, "payment_id"))),
        parties=_gift_card_links(view.get(GIFT_CARDS, card_id) or {}, view).parties,
        carries=_values(details, "reference_id"),
    )


MERCHANTS = Kind(SERVICE, "merchant")
LOCATIONS = Kind(SERVICE, "location")
CUSTOMERS = Kind(
    SERVICE,
    "customer",
    indexes={"email_address": _folded("email_address"), "reference_id": _folded("reference_id")},
    links=_customer_links,
)
PAYMENTS = Kind(SERVICE, "payment", links=_payment_links)
REFUNDS = Kind(SERVICE, "refund", indexes={"payment": by("payment_id")}, links=_refund_links)
GIFT_CARDS = Kind(
    SERVICE,
    "gift_card",
    indexes={"gan": by("gan"), "customer": lambda card: card.get("customer_ids", ())},
    links=_gift_card_links,
)
ACTIVITIES = Kind(
    SERVICE,
    "gift_card_activity",
    indexes={
        "gift_card": by("gift_card_id"),
        "payment": lambda activity: _values(details_of(activity), "payment_id"),
        "instrument_day": _instrument_days,
    },
    links=_activity_links,
)
IDEMPOTENCY = Kind(SERVICE, "idempotency", internal=True)

PUBLIC = (MERCHANTS, LOCATIONS, CUSTOMERS, PAYMENTS, REFUNDS, GIFT_CARDS, ACTIVITIES)
