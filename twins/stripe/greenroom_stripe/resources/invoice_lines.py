"""The lines of an invoice: a period of a subscription's item, or an invoice item."""

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe.kinds import CREDITED_LINES, PRODUCTS, subscription_of
from greenroom_stripe.money import format_money, share
from greenroom_stripe.objects import new_id, nulls, require
from greenroom_stripe.periods import current_period, format_day, full_period_end, is_classic


def pricing(price: Record, unit_amount: int) -> Record:
    details = {"price": price["id"], "product": price["product"]}
    return {"price_details": details, "type": "price_details", "unit_amount_decimal": str(unit_amount)}


def for_period(tx: Transaction, subscription: Record, item: Record) -> Record:
    price, quantity = item["price"], item["quantity"]
    start, end = current_period(subscription)
    full_end = full_period_end(subscription, start)
    product = require(tx, PRODUCTS, price["product"])
    name, units = product["name"], f" {product['unit_label']}" if product["unit_label"] else ""
    what = f"{quantity}{units} \N{MULTIPLICATION SIGN} {name}"
    trial = subscription["status"] == "trialing"
    unit_amount = 0 if trial else price["unit_amount"]
    if trial:
        description = f"Trial period for {name}" if is_classic(subscription) else f"Free trial for {what}"
    elif end < full_end:
        description = f"Time on {name} until {format_day(end)}"
    else:
        interval, count = price["recurring"]["interval"], price["recurring"]["interval_count"]
        every = f"/ {interval}" if count == 1 else f"every {count} {interval}s"
        description = f"{what} (at {format_money(unit_amount, price['currency'])} {every})"
    amount = share(unit_amount * quantity, end - start, full_end - start)
    fields = {
        "amount": amount,
        "currency": price["currency"],
        "description": description,
        "discountable": True,
        "discounts": [],
        "metadata": subscription["metadata"],
        "period": {"end": end, "start": start},
        "pricing": pricing(price, unit_amount),
        "quantity": quantity,
    }
    source = {"invoice_item": None, "proration": end < full_end, "subscription": subscription["id"]}
    return _line(new_id(tx, "il"), fields, source | {"subscription_item": item["id"]})


def for_item(tx: Transaction, item: Record, id: str | None = None) -> Record:
    same = "amount currency description discountable discounts metadata period pricing quantity"
    source = {"invoice_item": item["id"], "proration": item["proration"], "subscription": subscription_of(item)}
    if item["proration"]:
        source["subscription_item"] = item["parent"]["subscription_details"]["subscription_item"]
        source["proration_details"] = {"credited_items": (tx.get(CREDITED_LINES, item["id"]) or {}).get("lines")}
    return _line(id or new_id(tx, "il"), {name: item[name] for name in same.split()}, source)


def source_of(line: Record) -> Record:
    """The `invoice_item`, `subscription` and any `subscription_item` behind a line."""
    source: Record = line["parent"][line["parent"]["type"]]
    return source


def _line(id: str, fields: Record, source: Record) -> Record:
    type = "subscription_item_details" if "subscription_item" in source else "invoice_item_details"
    parent = {type: {"proration_details": {"credited_items": None}} | source, "type": type}
    return (
        {"id": id, "object": "line_item"}
        | fields
        | {
            "discount_amounts": [],
            "livemode": False,
            "parent": nulls("invoice_item_details subscription_item_details") | parent,
            "quantity_decimal": str(fields["quantity"]),
            "subtotal": fields["amount"],
            "taxes": [],
        }
    )
