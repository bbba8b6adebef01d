"""Stripe's objects, cut down to what a comparison needs.

An event has the account's API version, whatever the request's, so shapes from before basil are read too.
"""

from collections.abc import Callable
from typing import Any

from greenroom_core.observing import labels, pick
from greenroom_core.records import Kind, Record
from greenroom_stripe import kinds


def trimmed(found: Record) -> tuple[Kind, Record] | None:
    """None for an object of a kind that is not observed."""
    kind = kinds.KINDS.get(found.get("object", ""))
    if kind not in SHAPES:
        return None
    record = pick(found, "id object") | {"created": found.get("created") or found.get("date") or 0}
    record["metadata"] = labels(found.get("metadata"))
    if kind not in (kinds.CUSTOMERS, kinds.INVOICE_PAYMENTS):
        record |= _ids(found, "customer") | pick(found, "currency")
    return kind, record | SHAPES[kind](found)


def _id(value: Any) -> Any:
    """Of a field that may be expanded."""
    return value.get("id") if isinstance(value, dict) else value


def _ids(found: Record, names: str) -> Record:
    return {name: _id(value) for name, value in pick(found, names).items()}


def _parent(found: Record) -> Record:
    details = (found.get("parent") or {}).get("subscription_details") or found
    id = _id(details.get("subscription"))
    return {"parent": {"type": "subscription_details", "subscription_details": {"subscription": id}} if id else None}


def _price(item: Record) -> Record:
    price = item.get("price") or item["plan"]
    recurring = price.get("recurring") or (price if "interval" in price else None)
    kept = pick(price, "id currency unit_amount lookup_key nickname type") | _ids(price, "product")
    kept["recurring"] = recurring and pick(recurring, "interval interval_count usage_type")
    return kept | {"metadata": labels(price.get("metadata"))}


def _subscription(found: Record) -> Record:
    items = [
        pick(item, "id quantity")
        | {name: item.get(name) or found.get(name) for name in ("current_period_start", "current_period_end")}
        | {"price": _price(item)}
        for item in found["items"]["data"]
    ]
    fields = "status cancel_at cancel_at_period_end canceled_at ended_at trial_end collection_method pause_collection"
    return pick(found, fields) | _ids(found, "latest_invoice") | {"items": {"data": items}}


def _line(line: Record) -> Record:
    written = line.get("type") == "invoiceitem" and not line.get("proration")
    older = "invoice_item_details" if written else "subscription_item_details"
    return {"amount": line["amount"], "parent": {"type": (line.get("parent") or {}).get("type") or older}}


def _invoice(found: Record) -> Record:
    fields = pick(found, "status total amount_due amount_paid amount_remaining billing_reason collection_method")
    transitions = pick(found.get("status_transitions") or {}, "finalized_at paid_at voided_at marked_uncollectible_at")
    lines = [_line(line) for line in (found.get("lines") or {}).get("data", ())]
    return fields | _parent(found) | {"status_transitions": transitions, "lines": {"data": lines}}


def _invoice_payment(found: Record) -> Record:
    payment = pick(found["payment"], "type") | _ids(found["payment"], "payment_intent")
    return pick(found, "status amount_paid currency") | _ids(found, "invoice") | {"payment": payment}


def _credit_note(found: Record) -> Record:
    refunds = [pick(part, "amount_refunded") | _ids(part, "refund") for part in found["refunds"]]
    return pick(found, "status type amount out_of_band_amount") | _ids(found, "invoice") | {"refunds": refunds}


def _charge(found: Record) -> Record:
    fields = pick(found, "status amount amount_refunded captured paid refunded disputed")
    captured = found.get("amount_captured", found["amount"] if found.get("captured") else 0)
    return fields | _ids(found, "payment_intent") | {"amount_captured": captured}


SHAPES: dict[Kind, Callable[[Record], Record]] = {
    kinds.CUSTOMERS: lambda found: pick(found, "email balance currency delinquent"),
    kinds.SUBSCRIPTIONS: _subscription,
    kinds.INVOICES: _invoice,
    kinds.INVOICE_PAYMENTS: _invoice_payment,
    kinds.INVOICE_ITEMS: lambda found: pick(found, "amount proration") | _ids(found, "invoice") | _parent(found),
    kinds.PAYMENT_INTENTS: lambda found: pick(found, "status amount amount_received"),
    kinds.CHARGES: _charge,
    kinds.REFUNDS: lambda found: pick(found, "status amount reason") | _ids(found, "charge payment_intent"),
    kinds.CREDIT_NOTES: _credit_note,
    kinds.BALANCE_ROWS: lambda found: pick(found, "type amount ending_balance") | _ids(found, "invoice credit_note"),
}
