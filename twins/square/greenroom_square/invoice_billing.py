"""The life of a published invoice: sent, charged to a card on file, canceled, refunded."""

from collections.abc import Iterable
from typing import Any

from greenroom_core.clock import from_iso, to_iso
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_square import orders
from greenroom_square.dates import midnight
from greenroom_square.kinds import INVOICES, ORDERS, PAYMENTS, REFUNDS, present, total
from greenroom_square.payments import NewPayment, create_payment
from greenroom_square.wire.errors import SquareError, missing_parameter, require

DUE = "invoice_due"
PAYABLE = ("UNPAID", "PARTIALLY_PAID")


def revise(tx: Transaction, invoice: Record, **fields: Any) -> Record:
    """Store an invoice's next version. None takes a field away."""
    invoice = invoice | fields | {"version": invoice["version"] + 1, "updated_at": to_iso(tx.now)}
    waiting = unpaid_requests(invoice) if invoice["status"] in (*PAYABLE, "SCHEDULED") else []
    upcoming = waiting[0]["computed_amount_money"] if waiting else None
    return tx.put(INVOICES, present(invoice | {"next_payment_amount_money": upcoming}))


def unpaid_requests(invoice: Record) -> list[Record]:
    return [each for each in invoice["payment_requests"] if not each["total_completed_amount_money"]["amount"]]


def check_deliverable(invoice: Record) -> None:
    if "primary_recipient" not in invoice:
        raise missing_parameter("invoice", "primary_recipient")
    if invoice["delivery_method"] == "EMAIL" and "email_address" not in invoice["primary_recipient"]:
        raise SquareError(
            "CUSTOMER_MISSING_EMAIL", "The recipient has no e-mail address.", "invoice", "primary_recipient"
        )


def publish(tx: Transaction, invoice: Record, payment_ids: Iterable[str | None] = ()) -> Record:
    """`payment_ids` are a seed's names for the payments that this makes."""
    if invoice["status"] != "DRAFT":
        raise SquareError("BAD_REQUEST", "Can only publish a draft invoice.")
    check_deliverable(invoice)
    url = f"https://squareupsandbox.com/pay-invoice/{invoice['id']}"
    return proceed(tx, revise(tx, invoice, status="SCHEDULED", public_url=url), payment_ids)


def proceed(tx: Transaction, invoice: Record, payment_ids: Iterable[str | None] = ()) -> Record:
    """Do what is due for a published invoice, and set a timer for what comes next."""
    name, names = f"invoice/{invoice['id']}", iter(payment_ids)
    tx.cancel_timer(name)
    if invoice["status"] == "SCHEDULED":
        if (at := from_iso(invoice.get("scheduled_at", "1970-01-01"))) > tx.now:
            tx.set_timer(name, at, DUE, invoice["id"])
            return invoice
        invoice = revise(tx, invoice, status="UNPAID")
    automatic = [each for each in unpaid_requests(invoice) if each["automatic_payment_source"] == "CARD_ON_FILE"]
    for request in sorted(automatic, key=lambda request: request["due_date"]):
        if (at := midnight(request["due_date"], invoice["timezone"])) > tx.now:
            tx.set_timer(name, at, DUE, invoice["id"])
            break
        invoice = charge(tx, invoice, request, request["card_id"], next(names, None))
    return invoice


def on_due(tx: Transaction, id: str) -> None:
    proceed(tx, require(tx, INVOICES, id))


def charge(tx: Transaction, invoice: Record, request: Record, card_id: str, payment_id: str | None) -> Record:
    """Charge a card for one request. If that fails, the request waits for the customer and is not tried again."""
    amount = request["computed_amount_money"]
    whose = {"customer_id": invoice["primary_recipient"]["customer_id"], "order_id": invoice["order_id"]}
    try:
        params = NewPayment(source_id=card_id, amount_money=amount, **whose)
        paid = create_payment(tx, params, payment_id, for_invoice=True)["status"] == "COMPLETED"
    except SquareError:  # the customer was deleted or the location closed, and nothing was written
        paid = False
    outcome = (
        {"total_completed_amount_money": amount} if paid else {"automatic_payment_source": "NONE", "card_id": None}
    )
    requests = [
        present(each | outcome) if each["uid"] == request["uid"] else each for each in invoice["payment_requests"]
    ]
    invoice = invoice | {"payment_requests": requests}
    status = "PARTIALLY_PAID" if unpaid_requests(invoice) else "PAID"
    return revise(tx, invoice, status=status if paid else invoice["status"])


def cancel(tx: Transaction, invoice: Record) -> Record:
    if invoice["status"] not in (*PAYABLE, "SCHEDULED"):
        raise SquareError("BAD_REQUEST", "Can only cancel an unpaid or scheduled invoice")
    tx.cancel_timer(f"invoice/{invoice['id']}")
    orders.revise(tx, require(tx, ORDERS, invoice["order_id"]), state="CANCELED")
    return revise(tx, invoice, status="CANCELED")


def follow_refund(tx: Transaction, payment: Record) -> None:
    """Mark the paid invoice of a payment, if it has one, once a refund has completed."""
    for invoice in tx.find(INVOICES, "order", payment["order_id"]):
        if invoice["status"] in ("PAID", "PARTIALLY_REFUNDED"):
            payments = tx.find(PAYMENTS, "order", invoice["order_id"])
            refunds = [refund for each in payments for refund in tx.find(REFUNDS, "payment", each["id"])]
            back = total([refund for refund in refunds if refund["status"] == "COMPLETED"], "amount_money")
            whole = back >= total(invoice["payment_requests"], "computed_amount_money")
            revise(tx, invoice, status="REFUNDED" if whole else "PARTIALLY_REFUNDED")
