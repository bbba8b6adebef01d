"""Pending invoice items. The twin makes one sort: the credit for unused time that a prorated cancellation leaves."""

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe.kinds import INVOICE_ITEMS, PRODUCTS
from greenroom_stripe.money import share
from greenroom_stripe.objects import new_id, now, nulls, require
from greenroom_stripe.periods import current_period, format_day, full_period_end
from greenroom_stripe.resources.drafts import pricing
from greenroom_stripe.webhooks import emit
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.paging import Dated, Page, page
from greenroom_stripe.wire.params import Bool


class ListItems(Dated):
    customer: str | None = None
    invoice: str | None = None
    pending: Bool = True


routes.retrieve("/v1/invoiceitems/{id}", INVOICE_ITEMS)


@routes.get("/v1/invoiceitems", ListItems)
def list_(tx: Transaction, params: ListItems) -> Page:
    filters = params.given("customer invoice")
    return page(tx, INVOICE_ITEMS, params, "/v1/invoiceitems", lambda item: params.pending, **filters)


def credit_unused_time(tx: Transaction, subscription: Record) -> None:
    start, end = current_period(subscription)
    length = full_period_end(subscription, start) - start
    for item in subscription["items"]["data"]:
        price, quantity = item["price"], item["quantity"]
        amount = share(-price["unit_amount"] * quantity, end - now(tx), length)
        if amount == 0:
            continue
        name = require(tx, PRODUCTS, price["product"])["name"]
        details = {"subscription": subscription["id"], "subscription_item": item["id"]}
        credit = {
            "id": new_id(tx, "ii"),
            "object": "invoiceitem",
            "amount": amount,
            "currency": price["currency"],
            "customer": subscription["customer"],
            "date": now(tx),
            "description": f"Unused time on {name} after {format_day(now(tx))}",
            "discountable": False,
            "discounts": [],
            "livemode": False,
            "metadata": {},
            "parent": {"subscription_details": details, "type": "subscription_details"},
            "period": {"end": end, "start": now(tx)},
            "pricing": pricing(price, 0) | nulls("unit_amount_decimal"),
            "proration": True,
            "quantity": quantity,
            "quantity_decimal": str(quantity),
            "tax_rates": [],
        }
        emit(tx, "invoiceitem.created", tx.create(INVOICE_ITEMS, credit | nulls("customer_account invoice test_clock")))
