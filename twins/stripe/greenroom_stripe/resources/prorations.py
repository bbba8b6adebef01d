"""Prorations: invoice items that credit or charge for the rest of a period."""

from collections.abc import Sequence

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe.kinds import CREDITED_LINES, CUSTOMERS, INVOICE_ITEMS, INVOICES, PRICES, PRODUCTS, subscription_of
from greenroom_stripe.money import share
from greenroom_stripe.objects import nulls, require
from greenroom_stripe.periods import current_period, format_day, full_period_end, is_classic
from greenroom_stripe.resources import discounts, drafts, invoice_items, invoice_lines
from greenroom_stripe.webhooks import emit


def credit_unused_time(tx: Transaction, subscription: Record, items: Sequence[Record], at: int) -> None:
    """Credit these items from `at` on: what was really billed, or in classic mode what they cost now."""
    if subscription["status"] == "trialing" or (subscription["status"] == "paused" and is_classic(subscription)):
        return  # A classic subscription pauses only as its trial ends, so neither has paid for any time.
    end = current_period(subscription)[1]
    for item in items:
        billed = standing_debit(tx, subscription, item, at)
        if is_classic(subscription):
            credited, amount = item, _rest_of_period(tx, subscription, item, at, -1)
        elif billed:
            period, price = billed["period"], require(tx, PRICES, billed["pricing"]["price_details"]["price"])
            credited = item | {"price": price, "quantity": billed["quantity"]}
            left = min(period["end"], end) - max(at, period["start"])
            amount = share(-discounts.net(billed), left, period["end"] - period["start"])
        else:
            continue
        credit = _prorate(tx, subscription, credited, amount, at, end, "Unused")
        if credit and billed and billed["object"] == "line_item":
            tx.put(
                CREDITED_LINES,
                {"id": credit, "lines": {"invoice": billed["invoice"], "invoice_line_items": [billed["id"]]}},
            )


def charge_remaining_time(tx: Transaction, subscription: Record, items: Sequence[Record], at: int) -> None:
    end = current_period(subscription)[1]
    for item in subscription["items"]["data"]:
        if item["id"] in {each["id"] for each in items}:
            _prorate(tx, subscription, item, _rest_of_period(tx, subscription, item, at, 1), at, end, "Remaining")


def _rest_of_period(tx: Transaction, subscription: Record, wanted: Record, at: int, sign: int) -> int:
    """What an item costs from `at` on, less the discounts that last."""
    start, end = current_period(subscription)
    every = subscription["items"]["data"]
    amounts = [item["price"]["unit_amount"] * item["quantity"] for item in every]
    for id in discounts.in_force(tx, subscription["discounts"]):
        coupon = discounts.terms(tx, id)
        if coupon["duration"] != "once":
            amounts = [whole - off for whole, off in zip(amounts, discounts.reductions(coupon, amounts), strict=True)]
    whole = amounts[[item["id"] for item in every].index(wanted["id"])]
    return share(sign * whole, end - at, full_period_end(subscription, start) - start)


def pending(tx: Transaction, subscription: Record) -> list[Record]:
    items = drafts.pending(tx, subscription["customer"])
    return [item for item in items if item["proration"] and subscription_of(item) == subscription["id"]]


def standing_debit(tx: Transaction, subscription: Record, item: Record, at: int) -> Record | None:
    """The line that pays for an item at a moment, unless it has been credited."""
    billed = _last_billed(tx, subscription, item["id"])
    return billed if billed and billed["amount"] > 0 and billed["period"]["end"] > at else None


def _last_billed(tx: Transaction, subscription: Record, item: str) -> Record | None:
    """The newest line or pending proration for a subscription's item."""
    for waiting in reversed(pending(tx, subscription)):
        if waiting["parent"]["subscription_details"]["subscription_item"] == item:
            return waiting | {"discount_amounts": []}
    for invoice in reversed(tx.find(INVOICES, "customer", subscription["customer"])):
        for line in reversed(invoice["lines"]["data"]) if invoice["status"] != "void" else ():
            if invoice_lines.source_of(line).get("subscription_item") == item:
                return dict(line)
    return None


def _prorate(
    tx: Transaction, subscription: Record, item: Record, amount: int, at: int, end: int, word: str
) -> str | None:
    if amount == 0:
        return None
    price, quantity = item["price"], item["quantity"]
    name = require(tx, PRODUCTS, price["product"])["name"]
    what = name if quantity == 1 else f"{quantity} \N{MULTIPLICATION SIGN} {name}"
    details = {"subscription": subscription["id"], "subscription_item": item["id"]}
    proration = invoice_items.blank(tx, require(tx, CUSTOMERS, subscription["customer"]), price["currency"]) | {
        "amount": amount,
        "description": f"{word} time on {what} after {format_day(at)}",
        "discountable": False,
        "parent": {"subscription_details": details, "type": "subscription_details"},
        "period": {"end": end, "start": at},
        "pricing": invoice_lines.pricing(price, 0) | nulls("unit_amount_decimal"),
        "proration": True,
        "quantity": quantity,
        "quantity_decimal": str(quantity),
    }
    return str(emit(tx, "invoiceitem.created", tx.create(INVOICE_ITEMS, proration))["id"])
