"""The draft invoice for a subscription's current period."""

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe import history
from greenroom_stripe.kinds import CUSTOMERS, INVOICES, PRODUCTS
from greenroom_stripe.money import format_money, share
from greenroom_stripe.objects import embedded, head, new_id, now, nulls, require
from greenroom_stripe.periods import DAY, HOUR, current_period, format_day, full_period_end
from greenroom_stripe.resources import account
from greenroom_stripe.webhooks import emit

_NULLS = (
    "account_tax_ids application custom_fields customer_account default_payment_method default_source description "
    "effective_at ending_balance from_invoice hosted_invoice_url invoice_pdf last_finalization_error latest_revision "
    "number on_behalf_of receipt_number rendering shipping_cost shipping_details statement_descriptor status_details "
    "test_clock"
)
_ZEROS = (
    "amount_overpaid amount_paid amount_paid_off_stripe amount_shipping attempt_count "
    "post_payment_credit_notes_amount pre_payment_credit_notes_amount"
)
_EMPTY = "customer_tax_ids default_tax_rates discounts total_discount_amounts total_pretax_credit_amounts total_taxes"


def draft(tx: Transaction, subscription: Record, reason: str, since: int) -> Record:
    """`since` is when the period just ended began: an invoice's own period looks back, and its lines' forward."""
    customer = require(tx, CUSTOMERS, subscription["customer"])
    invoice = head(tx, "invoice", "in", history.next_id(tx, subscription["id"], INVOICES))
    lines = [_line(tx, invoice["id"], subscription, item) for item in subscription["items"]["data"]]
    total = sum(line["amount"] for line in lines)
    due, days = max(total + customer["balance"], 0), subscription["days_until_due"]
    details = {"metadata": subscription["metadata"], "subscription": subscription["id"]}
    invoice |= nulls(_NULLS) | dict.fromkeys(_ZEROS.split(), 0) | {name: [] for name in _EMPTY.split()}
    invoice |= dict.fromkeys(("subtotal", "subtotal_excluding_tax", "total", "total_excluding_tax"), total)
    invoice |= addressed_to(customer) | {
        "account_country": account.COUNTRY,
        "account_name": account.NAME,
        "amount_due": due,
        "amount_remaining": due,
        "attempted": False,
        "auto_advance": True,
        "automatic_tax": nulls("disabled_reason liability provider status") | {"enabled": False},
        "automatically_finalizes_at": now(tx) + HOUR,
        "billing_reason": reason,
        "collection_method": subscription["collection_method"],
        "currency": subscription["currency"],
        "due_date": None if days is None else now(tx) + days * DAY,
        "footer": customer["invoice_settings"]["footer"],
        "issuer": {"type": "self"},
        "lines": embedded(lines, f"/v1/invoices/{invoice['id']}/lines"),
        "metadata": {},
        "next_payment_attempt": now(tx) + HOUR if days is None else None,
        "parent": {"quote_details": None, "subscription_details": details, "type": "subscription_details"},
        "payment_settings": nulls("default_mandate payment_method_options payment_method_types"),
        "period_end": now(tx),
        "period_start": since,
        "starting_balance": customer["balance"],
        "status": "draft",
        "status_transitions": nulls("finalized_at marked_uncollectible_at paid_at voided_at"),
        "webhooks_delivered_at": now(tx),
    }
    return emit(tx, "invoice.created", tx.create(INVOICES, invoice))


def addressed_to(customer: Record) -> Record:
    copied = ("address", "email", "name", "phone", "shipping", "tax_exempt")
    return {"customer": customer["id"]} | {f"customer_{name}": customer[name] for name in copied}


def pricing(price: Record, unit_amount: int) -> Record:
    details = {"price": price["id"], "product": price["product"]}
    return {"price_details": details, "type": "price_details", "unit_amount_decimal": str(unit_amount)}


def _line(tx: Transaction, invoice: str, subscription: Record, item: Record) -> Record:
    price, quantity = item["price"], item["quantity"]
    start, end = current_period(subscription)
    full_end = full_period_end(subscription, start)
    name = require(tx, PRODUCTS, price["product"])["name"]
    what = f"{quantity} \N{MULTIPLICATION SIGN} {name}"
    trial = subscription["status"] == "trialing"
    unit_amount = 0 if trial else price["unit_amount"]
    if trial:
        description = f"Free trial for {what}"
    elif end < full_end:
        description = f"Time on {name} until {format_day(end)}"
    else:
        interval, count = price["recurring"]["interval"], price["recurring"]["interval_count"]
        every = f"/ {interval}" if count == 1 else f"every {count} {interval}s"
        description = f"{what} (at {format_money(unit_amount, price['currency'])} {every})"
    amount = share(unit_amount * quantity, end - start, full_end - start)
    details = {
        "invoice_item": None,
        "proration": end < full_end,
        "proration_details": {"credited_items": None},
        "subscription": subscription["id"],
        "subscription_item": item["id"],
    }
    return {
        "id": new_id(tx, "il"),
        "object": "line_item",
        "amount": amount,
        "currency": price["currency"],
        "description": description,
        "discount_amounts": [],
        "discountable": end == full_end,
        "discounts": [],
        "invoice": invoice,
        "livemode": False,
        "metadata": subscription["metadata"],
        "parent": {
            "invoice_item_details": None,
            "subscription_item_details": details,
            "type": "subscription_item_details",
        },
        "period": {"end": end, "start": start},
        "pretax_credit_amounts": [],
        "pricing": pricing(price, unit_amount),
        "quantity": quantity,
        "quantity_decimal": str(quantity),
        "subtotal": amount,
        "taxes": [],
    }
