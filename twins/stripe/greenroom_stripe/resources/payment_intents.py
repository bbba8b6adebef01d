"""Payment intents that are paid by card and captured at once."""

from typing import Annotated, Any, Literal

from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe import history
from greenroom_stripe.cards import decline_error
from greenroom_stripe.errors import Declined, StripeError
from greenroom_stripe.kinds import CHARGES, CUSTOMERS, INVOICE_PAYMENTS, PAYMENT_INTENTS, SPENT_METHODS
from greenroom_stripe.objects import at_path, head, now, nulls, require
from greenroom_stripe.resources import payment_methods
from greenroom_stripe.resources.charges import PAYMENT_FIELDS, Described, Payment, charge_card
from greenroom_stripe.webhooks import emit
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.paging import Dated, Page, page
from greenroom_stripe.wire.params import Bool, Many, Params, Text, only

CardOnly = Many[Annotated[str, only("card")]]
_NULLS = (
    "application application_fee_amount automatic_payment_methods canceled_at cancellation_reason customer_account "
    "excluded_payment_method_types last_payment_error latest_charge next_action on_behalf_of payment_method "
    "payment_method_configuration_details payment_method_options payment_record processing review "
    "setup_future_usage shipping source transfer_data transfer_group"
)


class Confirm(Params):
    """None of the twin's cards asks the customer to act, so all but `payment_method` make no difference."""

    payment_method: str | None = None
    error_on_requires_action: Bool = False
    off_session: Literal["true", "false", "True", "False", "one_off", "recurring"] | None = None
    return_url: Text | None = None


class AutomaticMethods(Params):
    enabled: Bool
    allow_redirects: Literal["always", "never"] = "always"


class CreateIntent(Payment, Confirm):
    allowed_payment_method_types: CardOnly | None = None
    automatic_payment_methods: AutomaticMethods | None = None
    capture_method: Annotated[
        Literal["automatic", "automatic_async", "manual"], only("automatic", "automatic_async")
    ] = "automatic_async"
    confirm: Bool = False
    confirmation_method: Literal["automatic", "manual"] = "automatic"
    payment_method_types: CardOnly | None = None
    setup_future_usage: Literal["off_session", "on_session"] | None = None


class Cancel(Params):
    cancellation_reason: Literal["abandoned", "duplicate", "fraudulent", "requested_by_customer"] | None = None


class ListIntents(Dated):
    customer: str | None = None


routes.retrieve("/v1/payment_intents/{id}", PAYMENT_INTENTS, "intent")
routes.search(
    "/v1/payment_intents/search",
    PAYMENT_INTENTS,
    {"amount": "number", "created": "number", "currency": "token", "customer": "token", "status": "token"},
)


@routes.get("/v1/payment_intents", ListIntents)
def list_(tx: Transaction, params: ListIntents) -> Page:
    return page(tx, PAYMENT_INTENTS, params, "/v1/payment_intents", customer=params.customer)


@routes.post("/v1/payment_intents", CreateIntent)
def create(tx: Transaction, params: CreateIntent, id: str | None = None) -> Record:
    for name in ("error_on_requires_action", "off_session", "return_url"):
        if params.sent(name) and not params.confirm:
            raise StripeError(f"The parameter `{name}` cannot be passed unless `confirm` is set to true.", name)
    fields = params.terms(tx) | params.given("automatic_payment_methods confirmation_method setup_future_usage")
    if params.payment_method:
        method = payment_methods.usable(tx, params.payment_method, params.customer)
        fields |= {"payment_method": method["id"], "status": "requires_confirmation"}
    intent = open_intent(tx, id, **fields, capture_method=params.capture_method)
    return _confirm(tx, intent, None) if params.confirm else intent


@routes.post("/v1/payment_intents/{id}", Described)
def modify(tx: Transaction, params: Described, id: str) -> Record:
    intent = at_path(tx, PAYMENT_INTENTS, id, "intent")
    fields = params.given("description receipt_email")
    return tx.replace(PAYMENT_INTENTS, intent, **fields, metadata=params.metadata_over(intent))


@routes.post("/v1/payment_intents/{id}/confirm", Confirm)
def confirm(tx: Transaction, params: Confirm, id: str) -> Record:
    return _confirm(tx, _unfinished(tx, id, "confirm"), params.payment_method)


@routes.post("/v1/payment_intents/{id}/cancel", Cancel)
def cancel_route(tx: Transaction, params: Cancel, id: str) -> Record:
    return cancel(tx, _unfinished(tx, id, "cancel"), params.cancellation_reason)


def open_intent(tx: Transaction, id: str | None = None, **fields: Any) -> Record:
    intent = head(tx, "payment_intent", "pi", id) | nulls(f"{_NULLS} {PAYMENT_FIELDS}")
    intent |= {
        "amount_capturable": 0,
        "amount_details": {"tip": {}},
        "amount_received": 0,
        "capture_method": "automatic",
        "client_secret": f"{intent['id']}_secret_{tx.token('client secret', 25)}",
        "confirmation_method": "automatic",
        "metadata": {},
        "payment_method_types": ["card"],
        "status": "requires_payment_method",
    }
    return emit(tx, "payment_intent.created", tx.create(PAYMENT_INTENTS, intent | fields))


def attempt(tx: Transaction, intent: Record, method: Record, charge_id: str | None = None) -> Declined | None:
    """Charge a card for an intent. Returns the decline, if there was one."""
    charge = charge_card(tx, method, intent, charge_id, payment_intent=intent["id"])
    if charge["status"] == "failed":
        decline = decline_error(charge["outcome"]["reason"], charge=charge["id"], payment_method=method)
        outcome = {"status": "requires_payment_method", "payment_method": None, "last_payment_error": decline.error}
        intent = tx.replace(PAYMENT_INTENTS, intent, latest_charge=charge["id"], **outcome)
        decline.error = decline.error | {"payment_intent": emit(tx, "payment_intent.payment_failed", intent)}
        return decline
    outcome = {"status": "succeeded", "payment_method": method["id"], "last_payment_error": None}
    intent = tx.replace(
        PAYMENT_INTENTS, intent, latest_charge=charge["id"], amount_received=intent["amount"], **outcome
    )
    emit(tx, "payment_intent.succeeded", intent)
    if method["customer"] is None and intent["customer"] and intent["setup_future_usage"]:
        payment_methods.attach(tx, method, intent["customer"])
    elif method["customer"] is None:
        tx.put(SPENT_METHODS, {"id": method["id"]})
    return None


def cancel(tx: Transaction, intent: Record, reason: str | None) -> Record:
    intent = tx.replace(PAYMENT_INTENTS, intent, status="canceled", canceled_at=now(tx), cancellation_reason=reason)
    return emit(tx, "payment_intent.canceled", intent)


def _confirm(tx: Transaction, intent: Record, method: str | None) -> Record:
    customer = require(tx, CUSTOMERS, intent["customer"]) if intent["customer"] else {}
    # An intent falls back on the customer's source, never on the default for invoices.
    method = method or intent["payment_method"] or customer.get("default_source")
    if method is None:
        raise _wrong_state(
            "You cannot confirm this PaymentIntent because it's missing a payment method. To confirm it, specify a "
            "payment method attached to the customer along with the customer ID.",
            intent,
        )
    charge_id = history.next_id(tx, intent["id"], CHARGES)
    if decline := attempt(tx, intent, payment_methods.usable(tx, method, intent["customer"]), charge_id):
        raise decline
    return require(tx, PAYMENT_INTENTS, intent["id"])


def _unfinished(tx: Transaction, id: str, verb: str) -> Record:
    intent = at_path(tx, PAYMENT_INTENTS, id, "intent")
    if intent["status"] == "succeeded" and verb == "confirm":
        message = "You cannot confirm this PaymentIntent because it has already succeeded after being confirmed."
        raise _wrong_state(message, intent)
    if intent["status"] in ("succeeded", "canceled"):
        raise _wrong_state(
            f"You cannot {verb} this PaymentIntent because it has a status of {intent['status']}.", intent
        )
    if tx.find(INVOICE_PAYMENTS, "intent", id):
        raise Unsupported("the payment intent of an invoice")
    return intent


def _wrong_state(message: str, intent: Record) -> StripeError:
    refusal = StripeError(message, code="payment_intent_unexpected_state", payment_intent=intent)
    refusal.commits = True  # The error shows the intent, so one that this request created has to stand.
    return refusal
