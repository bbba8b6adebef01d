"""Records as earlier API versions show them. Fields that were only added since are left to `additions`."""

from collections.abc import Callable

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe.kinds import COUPONS, DISCOUNT_TERMS, DISCOUNTS, INVOICE_PAYMENTS, PAYMENT_INTENTS, PRICES
from greenroom_stripe.objects import deleted, nulls, plan_of, require
from greenroom_stripe.periods import current_period
from greenroom_stripe.wire.versions import ACACIA, before

ACACIA_EXPANSIONS = {
    "charge": {"invoice": ["invoice"]},
    "credit_note": {"refund": ["refund"]},
    "invoice": {name: [name] for name in ("charge", "discount", "payment_intent", "subscription")},
    "invoiceitem": {name: [name] for name in ("plan", "price", "subscription")},
    "line_item": {name: [name] for name in ("plan", "price", "subscription")} | {"invoice_item": ["invoiceitem"]},
    "payment_intent": {"invoice": ["invoice"]},
    "subscription": {"discount": ["discount"]},
}
BASIL_EXPANSIONS = {"discount": {"coupon": ["coupon"]}, "promotion_code": {"coupon": ["coupon"]}}


def shaped(tx: Transaction, record: Record, version: str) -> Record:
    object = record.get("object", "")
    if before(version, "clover"):
        if object == "discount" and "source" in record:
            return _without(record, "source") | {"coupon": require(tx, DISCOUNT_TERMS, record["id"])["coupon"]}
        if object == "promotion_code":
            id = record["promotion"]["coupon"]
            return _without(record, "promotion") | {"coupon": tx.get(COUPONS, id) or deleted(COUPONS, id)}
    if before(version, "basil") and object in _ACACIA and not record.get("deleted"):
        return _ACACIA[object](tx, record)
    return record


def _without(record: Record, names: str) -> Record:
    gone = names.split()
    return {name: value for name, value in record.items() if name not in gone}


def _only_discount(tx: Transaction, record: Record) -> Record | None:
    discount = tx.get(DISCOUNTS, record["discounts"][0]) if len(record["discounts"]) == 1 else None
    return discount and shaped(tx, discount, ACACIA)


def _subscription(tx: Transaction, subscription: Record) -> Record:
    start, end = current_period(subscription)
    fields = {"current_period_end": end, "current_period_start": start, "discount": _only_discount(tx, subscription)}
    return subscription | fields


def _invoice(tx: Transaction, invoice: Record) -> Record:
    payments = tx.find(INVOICE_PAYMENTS, "invoice", invoice["id"])
    intent = require(tx, PAYMENT_INTENTS, payments[0]["payment"]["payment_intent"]) if payments else {}
    details = invoice["parent"]["subscription_details"] if invoice["parent"] else {}
    return (
        invoice
        | nulls("application_fee_amount quote tax transfer_data")
        | {
            "charge": intent.get("latest_charge"),
            "discount": _only_discount(tx, invoice),
            "lines": invoice["lines"] | {"data": [_line(tx, line) for line in invoice["lines"]["data"]]},
            "paid": invoice["status"] == "paid",
            "paid_out_of_band": invoice["amount_paid_off_stripe"] > 0,
            "payment_intent": intent.get("id"),
            "subscription": details.get("subscription"),
            "subscription_details": {"metadata": details.get("metadata")},
            "total_tax_amounts": [],
        }
    )


def _price(tx: Transaction, record: Record) -> Record:
    price = tx.get(PRICES, record["pricing"]["price_details"]["price"])
    return {"plan": plan_of(price) if price and price["recurring"] else None, "price": price}


def _line(tx: Transaction, line: Record) -> Record:
    if "type" in line:  # Its invoice has seen to it.
        return line
    source = line["parent"][line["parent"]["type"]]
    kept = line | _price(tx, line)
    return (
        kept
        | (source if source["invoice_item"] else _without(source, "invoice_item"))
        | {
            "amount_excluding_tax": line["amount"],
            "tax_amounts": [],
            "tax_rates": [],
            "type": "invoiceitem" if source["invoice_item"] else "subscription",
            "unit_amount_excluding_tax": line["pricing"]["unit_amount_decimal"],
        }
    )


def _invoice_item(tx: Transaction, item: Record) -> Record:
    unit = item["pricing"]["unit_amount_decimal"]
    source = item["parent"]["subscription_details"] if item["parent"] else {"subscription": None}
    amounts = {"unit_amount": unit and int(unit), "unit_amount_decimal": unit}
    return item | _price(tx, item) | amounts | dict(source)


def _payment(tx: Transaction, record: Record) -> Record:
    payments = tx.find(INVOICE_PAYMENTS, "intent", record.get("payment_intent", record["id"]))
    return record | {"invoice": payments[0]["invoice"] if payments else None}


def _credit_note(tx: Transaction, note: Record) -> Record:
    return note | {"refund": note["refunds"][0]["refund"] if note["refunds"] else None, "tax_amounts": []}


_ACACIA: dict[str, Callable[[Transaction, Record], Record]] = {
    "charge": _payment,
    "credit_note": _credit_note,
    "invoice": _invoice,
    "invoiceitem": _invoice_item,
    "line_item": _line,
    "payment_intent": _payment,
    "subscription": _subscription,
}
