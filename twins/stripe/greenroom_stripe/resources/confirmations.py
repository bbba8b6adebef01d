"""Confirming a payment intent, which pays its invoice if it has one, and the customer's part in 3D Secure."""

from typing import Literal

from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe import cards
from greenroom_stripe.errors import StripeError
from greenroom_stripe.kinds import INVOICE_PAYMENTS, INVOICES, PAYMENT_INTENTS, PAYMENT_METHODS
from greenroom_stripe.objects import at_path, require
from greenroom_stripe.resources import invoices, payment_intents
from greenroom_stripe.webhooks import emit
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.params import Params


class Authenticate(Params):
    outcome: Literal["succeed", "fail"] = "succeed"


@routes.post("/v1/payment_intents/{id}/confirm", payment_intents.Confirm)
def confirm(tx: Transaction, params: payment_intents.Confirm, id: str) -> Record:
    intent = at_path(tx, PAYMENT_INTENTS, id, "intent")
    if intent["status"] not in payment_intents.UNCONFIRMED:
        done = intent["status"] == "succeeded"
        state = "already succeeded after being confirmed" if done else f"a status of {intent['status']}"
        raise payment_intents.wrong_state(f"You cannot confirm this PaymentIntent because it has {state}.", intent)
    method = payment_intents.method_for(tx, intent, params.payment_method)
    intent = tx.replace(PAYMENT_INTENTS, intent, **params.given("receipt_email setup_future_usage"))
    invoice = _invoice(tx, id)
    if invoice is None or (cards.card_of(method).authenticates and not params.can_authenticate):
        return payment_intents.confirm(tx, intent, method, params)
    failure = invoices.attempt(tx, invoice, method, attempt_count=invoice["attempt_count"] or 1)
    if failure and not cards.card_of(method).authenticates:
        raise failure
    return require(tx, PAYMENT_INTENTS, id)


@routes.control("/payment_intents/{id}/authenticate", Authenticate)
def authenticate(tx: Transaction, params: Authenticate, id: str) -> Record:
    intent = at_path(tx, PAYMENT_INTENTS, id, "intent")
    if intent["status"] != "requires_action":
        raise StripeError(f"The PaymentIntent {id} asks for no authentication: it is {intent['status']}.")
    if intent["confirmation_method"] == "manual":
        raise Unsupported("a payment intent with confirmation_method=manual")
    method, invoice = require(tx, PAYMENT_METHODS, intent["payment_method"]), _invoice(tx, id)
    if params.outcome == "fail":
        payment_intents.fail(tx, intent, cards.unauthenticated(intent, method))
        if invoice:
            emit(tx, "invoice.payment_failed", invoice)
    elif invoice:
        invoices.attempt(tx, invoice, method, authenticated=True, attempt_count=invoice["attempt_count"] or 1)
    else:
        payment_intents.attempt(tx, intent, method, authenticated=True)
    return require(tx, PAYMENT_INTENTS, id)


def _invoice(tx: Transaction, intent: str) -> Record | None:
    payments = tx.find(INVOICE_PAYMENTS, "intent", intent)
    return require(tx, INVOICES, payments[0]["invoice"]) if payments else None
