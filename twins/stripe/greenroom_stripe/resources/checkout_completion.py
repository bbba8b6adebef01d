"""The customer's part in Checkout, for which Stripe has no route."""

from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe import cards, timers
from greenroom_stripe.errors import StripeError
from greenroom_stripe.kinds import CARTS, CHECKOUTS, CUSTOMERS, PAYMENT_INTENTS, SETUP_INTENTS
from greenroom_stripe.objects import merged_metadata, require
from greenroom_stripe.resources import (
    checkout,
    coupons,
    customers,
    item_lists,
    payment_intents,
    payment_methods,
    promotion_codes,
    setup_intents,
    subscriptions,
)
from greenroom_stripe.webhooks import emit
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.params import Email, Params, Text


class Complete(Params):
    email: Email | None = None
    name: Text | None = None
    payment_method: str = "pm_card_visa"


@routes.control("/checkout/sessions/{id}/complete", Complete)
def complete(tx: Transaction, params: Complete, id: str) -> Record:
    """A declined card is a 402, and the session stays open."""
    session, cart = checkout.still_open(tx, id), require(tx, CARTS, id)
    known = require(tx, CUSTOMERS, session["customer"]) if session["customer"] else {}
    details = checkout.customer_details(known.get("email") or session["customer_email"] or params.email, params.name)
    if not known and session["customer_creation"] == "always":
        named = {name: details[name] for name in ("email", "name") if details[name]}
        session = session | {"customer": customers.create(tx, customers.CreateCustomer(**named))["id"]}
    method = payment_methods.usable(tx, params.payment_method, session["customer"])
    if cards.card_of(method).authenticates:
        raise Unsupported("a card that asks for 3D Secure")
    finish = {"payment": _pay, "setup": _save, "subscription": _subscribe}[session["mode"]]
    session = (
        session | finish(tx, session, cart, method) | {"customer_details": details, "status": "complete", "url": None}
    )
    timers.stop(tx, id, "expire_checkout")
    return emit(tx, "checkout.session.completed", tx.put(CHECKOUTS, session))


def _pay(tx: Transaction, session: Record, cart: Record, method: Record) -> Record:
    fields: Record = {"payment_status": "no_payment_required"}
    if session["amount_total"]:
        terms = {"amount": session["amount_total"], "currency": session["currency"], "customer": session["customer"]}
        data = cart["data"] | {"metadata": merged_metadata(None, cart["data"].get("metadata"))}
        intent = tx.get(PAYMENT_INTENTS, session["payment_intent"] or "") or payment_intents.open_intent(
            tx, **terms, **data
        )
        if intent["status"] not in payment_intents.UNCONFIRMED:
            raise Unsupported("a session whose payment intent was confirmed or canceled by hand")
        tx.replace(CHECKOUTS, session, customer=session["customer"], payment_intent=intent["id"])
        payment_intents.confirm(tx, intent, method, payment_intents.Confirm())
        held = intent["capture_method"] == "manual"
        fields = {"payment_intent": intent["id"], "payment_status": "unpaid" if held else "paid"}
    for offer in session["discounts"]:
        coupon = offer["coupon"] or promotion_codes.redeem(tx, offer["promotion_code"], session["customer"])
        coupons.redeem(tx, coupon, session["currency"])
    return fields


def _save(tx: Transaction, session: Record, cart: Record, method: Record) -> Record:
    tx.replace(SETUP_INTENTS, require(tx, SETUP_INTENTS, session["setup_intent"]), customer=session["customer"])
    tx.replace(CHECKOUTS, session, customer=session["customer"])
    setup_intents.confirm(tx, setup_intents.Confirm(payment_method=method["id"]), session["setup_intent"])
    return {}


def _subscribe(tx: Transaction, session: Record, cart: Record, method: Record) -> Record:
    payment_methods.attach(tx, method, session["customer"])
    wanted = cart["data"] | {
        "customer": session["customer"],
        "default_payment_method": method["id"],
        "discounts": [{name: id for name, id in offer.items() if id} for offer in session["discounts"]],
        "payment_behavior": "error_if_incomplete",
        "add_invoice_items": [],
        "items": [],
    }
    for line in cart["lines"]:
        item = {"price": line["price"]["id"], "quantity": line["quantity"]}
        wanted["items" if line["price"]["recurring"] else "add_invoice_items"].append(item)
    if len(wanted["items"]) > item_lists.MAX_ITEMS or len(wanted["add_invoice_items"]) > item_lists.MAX_ITEMS:
        raise StripeError(f"A subscription can have up to {item_lists.MAX_ITEMS} items of each sort.")
    subscription = subscriptions.create(tx, subscriptions.CreateSubscription(**wanted))
    return {"invoice": subscription["latest_invoice"], "payment_status": "paid", "subscription": subscription["id"]}
