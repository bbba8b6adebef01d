"""Draft invoices, and how their lines add up."""

from collections.abc import Sequence

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe import history
from greenroom_stripe.errors import StripeError
from greenroom_stripe.kinds import CUSTOMERS, INVOICE_ITEMS, INVOICES, TAX_IDS, subscription_of
from greenroom_stripe.objects import embedded, head, now, nulls, require
from greenroom_stripe.periods import DAY, HOUR
from greenroom_stripe.resources import account, discounts, invoice_lines
from greenroom_stripe.webhooks import emit, update

_NULLS = (
    "account_tax_ids application custom_fields customer_account default_payment_method default_source description "
    "effective_at ending_balance from_invoice hosted_invoice_url invoice_pdf last_finalization_error latest_revision "
    "number on_behalf_of receipt_number rendering shipping_cost shipping_details statement_descriptor status_details "
    "automatically_finalizes_at due_date next_payment_attempt parent"
)
_ZEROS = (
    "amount_overpaid amount_paid amount_paid_off_stripe amount_shipping attempt_count "
    "post_payment_credit_notes_amount pre_payment_credit_notes_amount"
)
_EMPTY = "default_tax_rates discounts total_discount_amounts total_pretax_credit_amounts total_taxes"
MAX_LINES = 250


def blank(tx: Transaction, customer: Record, currency: str, id: str | None = None) -> Record:
    invoice = head(tx, "invoice", "in", id)
    invoice |= nulls(_NULLS) | dict.fromkeys(_ZEROS.split(), 0) | {name: [] for name in _EMPTY.split()}
    return (
        invoice
        | addressed_to(tx, customer)
        | {
            "account_country": account.COUNTRY,
            "account_name": account.NAME,
            "attempted": False,
            "auto_advance": False,
            "automatic_tax": nulls("disabled_reason liability provider status") | {"enabled": False},
            "billing_reason": "manual",
            "collection_method": "charge_automatically",
            "currency": currency,
            "footer": customer["invoice_settings"]["footer"],
            "issuer": {"type": "self"},
            "metadata": {},
            "payment_settings": nulls("default_mandate payment_method_options payment_method_types"),
            "period_end": now(tx),
            "period_start": now(tx),
            "starting_balance": customer["balance"],
            "status": "draft",
            "status_transitions": nulls("finalized_at marked_uncollectible_at paid_at voided_at"),
            "test_clock": customer["test_clock"],
            "webhooks_delivered_at": now(tx),
        }
    )


def draft(tx: Transaction, subscription: Record, reason: str, since: int, *, period: bool = True) -> Record:
    """A subscription's invoice: its pending items and, with `period`, its current period.

    `since` is when the period just ended began: an invoice's own period looks back, and its lines' forward.
    """
    customer, days = require(tx, CUSTOMERS, subscription["customer"]), subscription["days_until_due"]
    invoice = blank(tx, customer, subscription["currency"], history.next_id(tx, subscription["id"], INVOICES))
    invoice |= {
        "auto_advance": True,
        "automatically_finalizes_at": now(tx) + HOUR,
        "billing_reason": reason,
        "collection_method": subscription["collection_method"],
        "discounts": discounts.in_force(tx, subscription["discounts"]),
        "due_date": None if days is None else now(tx) + days * DAY,
        "next_payment_attempt": now(tx) + HOUR if days is None else None,
        "parent": parent(subscription),
        "period_start": since,
    }
    items = subscription["items"]["data"] if period else []
    lines = sweep(tx, invoice) + [invoice_lines.for_period(tx, subscription, item) for item in items]
    return store(tx, invoice, lines)


def store(tx: Transaction, invoice: Record, lines: Sequence[Record]) -> Record:
    return emit(tx, "invoice.created", tx.create(INVOICES, invoice | totals(tx, invoice, lines)))


def parent(subscription: Record) -> Record:
    details = {"metadata": subscription["metadata"], "subscription": subscription["id"]}
    return {"quote_details": None, "subscription_details": details, "type": "subscription_details"}


def pending(tx: Transaction, customer: str) -> list[Record]:
    return [item for item in tx.find(INVOICE_ITEMS, "customer", customer) if item["invoice"] is None]


def sweep(tx: Transaction, invoice: Record) -> list[Record]:
    """Put the customer's pending items on an invoice, but for another subscription's, and return their lines."""
    owner = subscription_of(invoice)
    items = [
        item
        for item in pending(tx, invoice["customer"])
        if item["currency"] == invoice["currency"] and (owner is None or subscription_of(item) in (None, owner))
    ]
    taken = [tx.replace(INVOICE_ITEMS, item, invoice=invoice["id"]) for item in items[:MAX_LINES]]
    return [invoice_lines.for_item(tx, item) for item in taken]


def totals(tx: Transaction, invoice: Record, lines: Sequence[Record]) -> Record:
    """The fields of a draft that follow from its lines and discounts."""
    lines = discounts.spread(tx, [line | {"invoice": invoice["id"]} for line in lines], invoice["discounts"])
    total, off = sum(map(discounts.net, lines)), discounts.summed(lines)
    subtotal = total + sum(part["amount"] for part in off if part["discount"] in invoice["discounts"])
    due = max(total + invoice["starting_balance"], 0)
    return {
        "amount_due": due,
        "amount_remaining": due,
        "lines": embedded(lines, f"/v1/invoices/{invoice['id']}/lines"),
        "subtotal": subtotal,
        "subtotal_excluding_tax": subtotal,
        "total": total,
        "total_discount_amounts": off,
        "total_excluding_tax": total,
        "total_pretax_credit_amounts": discounts.as_credits(off),
    }


def reline(tx: Transaction, invoice: Record, lines: Sequence[Record]) -> Record:
    return update(tx, INVOICES, invoice, **totals(tx, invoice, lines))


def editable(invoice: Record) -> Record:
    if invoice["status"] != "draft":
        raise StripeError("Invalid invoice: This invoice is no longer editable", "invoice", code="invoice_not_editable")
    return invoice


def addressed_to(tx: Transaction, customer: Record) -> Record:
    copied = ("address", "email", "name", "phone", "shipping", "tax_exempt")
    tax_ids = [{"type": each["type"], "value": each["value"]} for each in tx.find(TAX_IDS, "customer", customer["id"])]
    return {"customer": customer["id"], "customer_tax_ids": tax_ids} | {
        f"customer_{name}": customer[name] for name in copied
    }
