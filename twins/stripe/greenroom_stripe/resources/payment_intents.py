"""Payment intents that are paid by card."""

from typing import Any, Literal

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe import cards, history, timers
from greenroom_stripe.cards import decline_error
from greenroom_stripe.errors import BadRequest, Declined, StripeError
from greenroom_stripe.kinds import CHARGES, CUSTOMERS, INVOICE_PAYMENTS, PAYMENT_INTENTS, SPENT_METHODS
from greenroom_stripe.money import require_chargeable
from greenroom_stripe.objects import at_path, head, nulls, require
from greenroom_stripe.resources import charges, payment_methods
from greenroom_stripe.resources.charges import PAYMENT_FIELDS, Described, Payment, charge_card
from greenroom_stripe.webhooks import emit
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.paging import Dated, Page, page
from greenroom_stripe.wire.params import (
    Bool,
    CardOnly,
    Clearable,
    Currency,
    Email,
    Int,
    Params,
    Positive,
    Text,
    WithMetadata,
)

UNCONFIRMED = ("requires_payment_method", "requires_confirmation", "requires_action")
_NULLS = (
    "application application_fee_amount automatic_payment_methods canceled_at cancellation_reason customer_account "
    "excluded_payment_method_types last_payment_error latest_charge next_action on_behalf_of payment_method "
    "payment_method_configuration_details allowed_payment_method_types payment_record processing review "
    "setup_future_usage shared_payment_granted_token source transfer_data"
)

_NO_AMOUNT = (
    "The amount must be greater than or equal to the minimum charge amount allowed for your account and the currency "
    "set (https://docs.stripe.com/currencies#minimum-and-maximum-charge-amounts).  If you want to save a Payment "
    "Method for future use without an immediate payment, use a Setup Intent instead: "
    "https://docs.stripe.com/payments/setup-intents"
)


class Confirm(Params):
    payment_method: str | None = None
    error_on_requires_action: Bool = False
    off_session: Literal["true", "false", "True", "False", "one_off", "recurring"] | None = None
    receipt_email: Clearable[Email] = None
    return_url: Text | None = None
    setup_future_usage: Clearable[Literal["off_session", "on_session"]] = None

    @property
    def can_authenticate(self) -> bool:
        return not self.error_on_requires_action and self.off_session in (None, "false", "False")


class AutomaticMethods(Params):
    enabled: Bool
    allow_redirects: Literal["always", "never"] = "always"


class CreateIntent(Payment, Confirm):
    amount: Int
    allowed_payment_method_types: CardOnly | None = None
    automatic_payment_methods: AutomaticMethods | None = None
    capture_method: Literal["automatic", "automatic_async", "manual"] = "automatic_async"
    confirm: Bool = False
    confirmation_method: Literal["automatic", "manual"] = "automatic"
    payment_method_types: CardOnly | None = None


class UpdateIntent(Described):
    amount: Positive | None = None
    currency: Currency | None = None
    customer: str | None = None
    payment_method: Clearable[str] = None
    setup_future_usage: Clearable[Literal["off_session", "on_session"]] = None


class Capture(WithMetadata):
    amount_to_capture: Positive | None = None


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
    if params.amount < 1:
        raise BadRequest(_NO_AMOUNT, "amount", code="parameter_invalid_integer")
    for name in ("error_on_requires_action", "off_session", "return_url"):
        if params.sent(name) and not params.confirm:
            raise StripeError(f"The parameter `{name}` cannot be passed unless `confirm` is set to true.", name)
    fields = params.terms(tx) | params.given(
        "allowed_payment_method_types automatic_payment_methods confirmation_method setup_future_usage"
    )
    if not params.model_fields_set & {"automatic_payment_methods", "confirmation_method", "payment_method_types"}:
        fields["automatic_payment_methods"] = AutomaticMethods(enabled=True).model_dump()
    if params.payment_method:
        method = payment_methods.usable(tx, params.payment_method, params.customer)
        fields |= {"payment_method": method["id"], "status": "requires_confirmation"}
    intent = open_intent(tx, id, **fields, capture_method=params.capture_method)
    return confirm(tx, intent, method_for(tx, intent, None), params) if params.confirm else intent


@routes.post("/v1/payment_intents/{id}", UpdateIntent)
def modify(tx: Transaction, params: UpdateIntent, id: str) -> Record:
    intent = at_path(tx, PAYMENT_INTENTS, id, "intent")
    terms = params.given("amount currency customer payment_method setup_future_usage")
    if terms:
        if intent["status"] not in UNCONFIRMED:
            raise wrong_state(
                f"This PaymentIntent's {min(terms)} could not be updated because it has a status of "
                f"{intent['status']}.",
                intent,
            )
        _require_own(tx, id)
        intent = intent | terms
        require_chargeable(intent["amount"], intent["currency"])
        if params.customer:
            require(tx, CUSTOMERS, params.customer)
        method = (
            intent["payment_method"] and payment_methods.usable(tx, intent["payment_method"], intent["customer"])["id"]
        )
        terms |= {"payment_method": method, "next_action": None, "status": UNCONFIRMED[bool(method)]}
    fields = terms | params.given("description receipt_email shipping transfer_group")
    return tx.replace(PAYMENT_INTENTS, intent, **fields, metadata=params.metadata_over(intent))


@routes.post("/v1/payment_intents/{id}/cancel", Cancel)
def cancel_route(tx: Transaction, params: Cancel, id: str) -> Record:
    intent = at_path(tx, PAYMENT_INTENTS, id, "intent")
    if intent["status"] in ("succeeded", "canceled"):
        raise wrong_state(
            f"You cannot cancel this PaymentIntent because it has a status of {intent['status']}.", intent
        )
    _require_own(tx, id)
    return cancel(tx, intent, params.cancellation_reason)


@routes.post("/v1/payment_intents/{id}/capture", Capture)
def capture(tx: Transaction, params: Capture, id: str) -> Record:
    intent = at_path(tx, PAYMENT_INTENTS, id, "intent")
    if intent["status"] != "requires_capture":
        raise wrong_state(
            f"This PaymentIntent could not be captured because it has a status of {intent['status']}. Only a "
            "PaymentIntent with one of the following statuses may be captured: requires_capture.",
            intent,
        )
    charge = charges.capture(
        tx, require(tx, CHARGES, intent["latest_charge"]), params.amount_to_capture, "amount_to_capture"
    )
    timers.stop(tx, id, "release_hold")
    fields = {"amount_capturable": 0, "amount_received": charge["amount_captured"], "status": "succeeded"}
    intent = tx.replace(PAYMENT_INTENTS, intent, **fields, metadata=params.metadata_over(intent))
    return emit(tx, "payment_intent.succeeded", intent)


def open_intent(tx: Transaction, id: str | None = None, **fields: Any) -> Record:
    intent = head(tx, "payment_intent", "pi", id) | nulls(f"{_NULLS} {PAYMENT_FIELDS}")
    intent |= {
        "amount_capturable": 0,
        "amount_details": {"tip": {}},
        "amount_received": 0,
        "capture_method": "automatic",
        "client_secret": f"{intent['id']}_secret_{tx.token('client secret', 25)}",
        "confirmation_method": "automatic",
        "managed_payments": {"enabled": False},
        "metadata": {},
        "payment_method_options": {
            "card": nulls("installments mandate_options network") | {"request_three_d_secure": "automatic"}
        },
        "payment_method_types": ["card"],
        "status": "requires_payment_method",
    }
    return emit(tx, "payment_intent.created", tx.create(PAYMENT_INTENTS, intent | fields))


def attempt(
    tx: Transaction, intent: Record, method: Record, charge_id: str | None = None, *, authenticated: bool = False
) -> Declined | None:
    """Charge a card for an intent. Returns the decline, if there was one."""
    charge = charge_card(tx, method, intent, charge_id, authenticated=authenticated, payment_intent=intent["id"])
    intent = tx.replace(PAYMENT_INTENTS, intent, latest_charge=charge["id"], next_action=None)
    if charge["status"] == "failed":
        decline = decline_error(charge["outcome"]["reason"], charge=charge["id"], payment_method=method)
        decline.error = decline.error | {"payment_intent": fail(tx, intent, decline.error)}
        return decline
    intent = tx.replace(PAYMENT_INTENTS, intent, payment_method=method["id"], last_payment_error=None)
    if charge["captured"]:
        intent = tx.replace(PAYMENT_INTENTS, intent, status="succeeded", amount_received=intent["amount"])
        emit(tx, "payment_intent.succeeded", intent)
    else:
        intent = tx.replace(PAYMENT_INTENTS, intent, status="requires_capture", amount_capturable=intent["amount"])
        emit(tx, "payment_intent.amount_capturable_updated", intent)
        timers.start(tx, "release_hold", intent["id"], tx.now + charges.HOLD)
    if method["customer"] is None and intent["customer"] and intent["setup_future_usage"]:
        payment_methods.attach(tx, method, intent["customer"])
    elif method["customer"] is None:
        tx.put(SPENT_METHODS, {"id": method["id"]})
    return None


def fail(tx: Transaction, intent: Record, error: Record) -> Record:
    fields = nulls("next_action payment_method") | {"status": "requires_payment_method", "last_payment_error": error}
    return emit(tx, "payment_intent.payment_failed", tx.replace(PAYMENT_INTENTS, intent, **fields))


def challenge(tx: Transaction, intent: Record, method: Record, return_url: str | None = None) -> Record:
    """Wait for the customer to pass 3D Secure."""
    fields = {"status": "requires_action", "payment_method": method["id"], "last_payment_error": None}
    intent = tx.replace(PAYMENT_INTENTS, intent, **fields, next_action=cards.next_action(intent["id"], return_url))
    return emit(tx, "payment_intent.requires_action", intent)


def cancel(tx: Transaction, intent: Record, reason: str | None) -> Record:
    timers.stop(tx, intent["id"], "release_hold")
    fields = {"amount_capturable": 0, "canceled_at": int(tx.now), "cancellation_reason": reason, "next_action": None}
    return emit(tx, "payment_intent.canceled", tx.replace(PAYMENT_INTENTS, intent, status="canceled", **fields))


@timers.on("release_hold")
def _release_hold(tx: Transaction, id: str) -> None:
    intent = cancel(tx, require(tx, PAYMENT_INTENTS, id), "automatic")
    emit(tx, "charge.expired", require(tx, CHARGES, intent["latest_charge"]))


def method_for(tx: Transaction, intent: Record, given: str | None) -> Record:
    customer = require(tx, CUSTOMERS, intent["customer"]) if intent["customer"] else {}
    # An intent falls back on the customer's source, never on the default for invoices.
    method = given or intent["payment_method"] or customer.get("default_source")
    if method is None:
        raise wrong_state(
            "You cannot confirm this PaymentIntent because it's missing a payment method. To confirm it, specify a "
            "payment method attached to the customer along with the customer ID.",
            intent,
        )
    return payment_methods.usable(tx, method, intent["customer"])


def confirm(tx: Transaction, intent: Record, method: Record, params: Confirm) -> Record:
    if cards.card_of(method).authenticates and params.can_authenticate:
        return challenge(tx, intent, method, params.return_url)
    if decline := attempt(tx, intent, method, history.next_id(tx, intent["id"], CHARGES)):
        raise decline
    return require(tx, PAYMENT_INTENTS, intent["id"])


def _require_own(tx: Transaction, id: str) -> None:
    if tx.find(INVOICE_PAYMENTS, "intent", id):
        raise StripeError(
            "You cannot perform this action on PaymentIntents created by invoices. Try voiding the invoice instead."
        )


def wrong_state(message: str, intent: Record) -> StripeError:
    refusal = StripeError(message, code="payment_intent_unexpected_state", payment_intent=intent)
    refusal.commits = True  # The error shows the intent, so one that this request created has to stand.
    return refusal
