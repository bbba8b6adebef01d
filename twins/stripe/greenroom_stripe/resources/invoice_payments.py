"""What ties an invoice to its payment intent."""

from typing import Literal

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe.kinds import INVOICE_PAYMENTS, PAYMENT_INTENTS
from greenroom_stripe.objects import head, now, nulls, require, uncounted
from greenroom_stripe.resources import payment_intents, standing
from greenroom_stripe.webhooks import emit
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.expand import includes
from greenroom_stripe.wire.paging import Dated, Page, page
from greenroom_stripe.wire.params import Params


class PaymentFilter(Params):
    type: Literal["payment_intent", "payment_record"]
    payment_intent: str | None = None


class ListPayments(Dated):
    invoice: str | None = None
    payment: PaymentFilter | None = None
    status: Literal["canceled", "open", "paid"] | None = None


routes.retrieve("/v1/invoice_payments/{id}", INVOICE_PAYMENTS, "invoice_payment")


@routes.get("/v1/invoice_payments", ListPayments)
def list_(tx: Transaction, params: ListPayments) -> Page:
    by = params.payment or PaymentFilter(type="payment_intent")
    filters = params.given("invoice status") | {"intent": by.payment_intent}
    url = "/v1/invoice_payments"
    return page(tx, INVOICE_PAYMENTS, params, url, lambda payment: payment["payment"]["type"] == by.type, **filters)


@includes("invoice", "payments")
def _payments(tx: Transaction, invoice: Record) -> Record:
    return uncounted(tx.find(INVOICE_PAYMENTS, "invoice", invoice["id"]), "/v1/invoices/payments")


@includes("invoice", "confirmation_secret")
def _confirmation_secret(tx: Transaction, invoice: Record) -> Record | None:
    intent = intent_of(tx, invoice)
    return intent and {"client_secret": intent["client_secret"], "type": "payment_intent"}


def intent_of(tx: Transaction, invoice: Record) -> Record | None:
    payments = tx.find(INVOICE_PAYMENTS, "invoice", invoice["id"])
    return require(tx, PAYMENT_INTENTS, payments[0]["payment"]["payment_intent"]) if payments else None


def request(tx: Transaction, invoice: Record) -> None:
    """Open the default payment of an invoice that was just finalized."""
    amount, currency = invoice["amount_due"], invoice["currency"]
    reason = invoice["billing_reason"]
    purpose = "creation" if reason == "subscription_create" else "update"
    order: Record = {"payment_details": {"customer_reference": None, "order_reference": invoice["id"]}}
    settings = (standing.owner(tx, invoice) or {}).get("payment_settings", {})
    saves = settings.get("save_default_payment_method") == "on_subscription"
    intent = payment_intents.open_intent(
        tx,
        amount=amount,
        currency=currency,
        customer=invoice["customer"],
        description="Payment for Invoice" if reason == "manual" else f"Subscription {purpose}",
        setup_future_usage="off_session" if saves or reason in ("subscription_create", "subscription_update") else None,
        **({} if reason == "manual" else order),
    )
    payment = head(tx, "invoice_payment", "inpay") | {
        "amount_paid": None,
        "amount_requested": amount,
        "currency": currency,
        "invoice": invoice["id"],
        "is_default": True,
        "payment": {"payment_intent": intent["id"], "type": "payment_intent"},
        "status": "open",
        "status_transitions": nulls("canceled_at paid_at"),
    }
    tx.create(INVOICE_PAYMENTS, payment)


def follow(tx: Transaction, invoice: Record) -> None:
    """Ask for what remains, after a credit note was issued or voided."""
    for payment, intent in _open(tx, invoice):
        tx.replace(INVOICE_PAYMENTS, payment, amount_requested=invoice["amount_remaining"])
        tx.replace(PAYMENT_INTENTS, intent, amount=invoice["amount_remaining"])


def close(tx: Transaction, invoice: Record) -> None:
    """End the payment of an invoice that is paid or void: as paid if its intent succeeded, and else as canceled."""
    for payment, intent in _open(tx, invoice):
        status = "paid" if intent["status"] == "succeeded" else "canceled"
        transitions = payment["status_transitions"] | {f"{status}_at": now(tx)}
        payment = tx.replace(INVOICE_PAYMENTS, payment, status=status, status_transitions=transitions)
        if status == "paid":
            emit(tx, "invoice_payment.paid", tx.replace(INVOICE_PAYMENTS, payment, amount_paid=intent["amount"]))
        else:
            payment_intents.cancel(tx, intent, "void_invoice" if invoice["status"] == "void" else "duplicate")


def _open(tx: Transaction, invoice: Record) -> list[tuple[Record, Record]]:
    return [
        (payment, require(tx, PAYMENT_INTENTS, payment["payment"]["payment_intent"]))
        for payment in tx.find(INVOICE_PAYMENTS, "invoice", invoice["id"])
        if payment["status"] == "open"
    ]
