"""Setup intents: saving a card for later, with no charge."""

from typing import Any, Literal

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe import cards
from greenroom_stripe.errors import StripeError
from greenroom_stripe.kinds import CUSTOMERS, PAYMENT_METHODS, SETUP_ATTEMPTS, SETUP_INTENTS
from greenroom_stripe.objects import at_path, head, nulls, require
from greenroom_stripe.resources import confirmations, payment_intents, payment_methods
from greenroom_stripe.webhooks import emit
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.paging import Dated, Page, page
from greenroom_stripe.wire.params import Bool, CardOnly, Clearable, Params, Text, WithMetadata

_NULLS = (
    "application cancellation_reason customer customer_account description excluded_payment_method_types "
    "flow_directions last_setup_error latest_attempt mandate next_action on_behalf_of payment_method "
    "payment_method_configuration_details single_use_mandate"
)


class UpdateSetup(WithMetadata):
    customer: str | None = None
    description: Clearable[Text] = None
    payment_method: str | None = None


class Confirm(Params):
    payment_method: str | None = None
    return_url: Text | None = None


class CreateSetup(UpdateSetup, Confirm):
    allowed_payment_method_types: CardOnly | None = None
    automatic_payment_methods: payment_intents.AutomaticMethods | None = None
    confirm: Bool = False
    payment_method_types: CardOnly | None = None
    usage: Literal["off_session", "on_session"] = "off_session"


class Cancel(Params):
    cancellation_reason: Literal["abandoned", "duplicate", "requested_by_customer"] | None = None


class ListSetups(Dated):
    customer: str | None = None
    payment_method: str | None = None


class ListAttempts(Dated):
    setup_intent: str


routes.retrieve("/v1/setup_intents/{id}", SETUP_INTENTS, "intent")


@routes.get("/v1/setup_intents", ListSetups)
def list_(tx: Transaction, params: ListSetups) -> Page:
    return page(tx, SETUP_INTENTS, params, "/v1/setup_intents", **params.given("customer payment_method"))


@routes.get("/v1/setup_attempts", ListAttempts)
def list_attempts(tx: Transaction, params: ListAttempts) -> Page:
    return page(tx, SETUP_ATTEMPTS, params, "/v1/setup_attempts", setup_intent=params.setup_intent)


@routes.post("/v1/setup_intents", CreateSetup)
def create(tx: Transaction, params: CreateSetup) -> Record:
    automatic = params.automatic_payment_methods or payment_intents.AutomaticMethods(enabled=True)
    intent = head(tx, "setup_intent", "seti") | nulls(_NULLS)
    intent |= {
        "allowed_payment_method_types": params.allowed_payment_method_types,
        "automatic_payment_methods": None if params.payment_method_types else automatic.model_dump(),
        "client_secret": f"{intent['id']}_secret_{tx.token('client secret', 25)}",
        "managed_payments": {"enabled": False},
        "metadata": {},
        "payment_method_options": {"card": nulls("mandate_options network") | {"request_three_d_secure": "automatic"}},
        "payment_method_types": ["card"],
        "status": "requires_payment_method",
        "usage": params.usage,
    }
    intent = emit(tx, "setup_intent.created", tx.create(SETUP_INTENTS, _edited(tx, params, intent)))
    return confirm(tx, Confirm(**params.given("return_url")), intent["id"]) if params.confirm else intent


@routes.post("/v1/setup_intents/{id}", UpdateSetup)
def modify(tx: Transaction, params: UpdateSetup, id: str) -> Record:
    if params.customer or params.payment_method:
        _unfinished(tx, id, "update")
    return tx.put(SETUP_INTENTS, _edited(tx, params, at_path(tx, SETUP_INTENTS, id, "intent")))


@routes.post("/v1/setup_intents/{id}/confirm", Confirm)
def confirm(tx: Transaction, params: Confirm, id: str) -> Record:
    intent = _unfinished(tx, id, "confirm")
    name = params.payment_method or intent["payment_method"]
    if name is None:
        raise _wrong_state("You cannot confirm this SetupIntent because it's missing a payment method.", intent)
    method = payment_methods.usable(tx, name, intent["customer"])
    intent, card = _begin_attempt(tx, intent, method), cards.card_of(method)
    if card.decline and not card.attaches:
        decline = cards.decline_error(card.decline, payment_method=method)
        decline.error = decline.error | {"setup_intent": _fail(tx, intent, decline.error)}
        raise decline
    if card.authenticates:
        return _move(tx, intent, "requires_action", next_action=cards.next_action(id, params.return_url))
    return succeed(tx, intent, method)


@routes.post("/v1/setup_intents/{id}/cancel", Cancel)
def cancel(tx: Transaction, params: Cancel, id: str) -> Record:
    fields = {"cancellation_reason": params.cancellation_reason, "next_action": None, "status": "canceled"}
    return emit(tx, "setup_intent.canceled", tx.replace(SETUP_INTENTS, _unfinished(tx, id, "cancel"), **fields))


@routes.control("/setup_intents/{id}/authenticate", confirmations.Authenticate)
def authenticate(tx: Transaction, params: confirmations.Authenticate, id: str) -> Record:
    intent = at_path(tx, SETUP_INTENTS, id, "intent")
    if intent["status"] != "requires_action":
        raise StripeError(f"The SetupIntent {id} asks for no authentication: it is {intent['status']}.")
    method = require(tx, PAYMENT_METHODS, intent["payment_method"])
    if params.outcome == "fail":
        return _fail(tx, intent, cards.unauthenticated(intent, method))
    return succeed(tx, intent, method)


def succeed(tx: Transaction, intent: Record, method: Record) -> Record:
    if intent["customer"]:
        require(tx, CUSTOMERS, intent["customer"])
        payment_methods.attach(tx, method, intent["customer"])
    return _move(tx, intent, "succeeded", next_action=None)


def _fail(tx: Transaction, intent: Record, error: Record) -> Record:
    tx.replace(
        SETUP_ATTEMPTS, require(tx, SETUP_ATTEMPTS, intent["latest_attempt"]), status="failed", setup_error=error
    )
    fields = nulls("next_action payment_method") | {"last_setup_error": error, "status": "requires_payment_method"}
    return emit(tx, "setup_intent.setup_failed", tx.replace(SETUP_INTENTS, intent, **fields))


def _move(tx: Transaction, intent: Record, status: str, **fields: Any) -> Record:
    tx.replace(SETUP_ATTEMPTS, require(tx, SETUP_ATTEMPTS, intent["latest_attempt"]), status=status)
    return emit(tx, f"setup_intent.{status}", tx.replace(SETUP_INTENTS, intent, status=status, **fields))


def _begin_attempt(tx: Transaction, intent: Record, method: Record) -> Record:
    same = "application customer customer_account flow_directions on_behalf_of usage"
    attempt = head(tx, "setup_attempt", "setatt") | {name: intent[name] for name in same.split()}
    attempt |= {
        "payment_method": method["id"],
        "payment_method_details": {"card": {name: method["card"][name] for name in ("brand", "last4")}, "type": "card"},
        "setup_error": None,
        "setup_intent": intent["id"],
        "status": "processing",
    }
    fields = {"last_setup_error": None, "latest_attempt": attempt["id"], "payment_method": method["id"]}
    tx.create(SETUP_ATTEMPTS, attempt)
    return tx.replace(SETUP_INTENTS, intent, **fields)


def _edited(tx: Transaction, params: UpdateSetup, intent: Record) -> Record:
    if params.customer:
        require(tx, CUSTOMERS, params.customer)
    intent = intent | params.given("customer description") | {"metadata": params.metadata_over(intent)}
    if params.payment_method:
        method = payment_methods.usable(tx, params.payment_method, intent["customer"])
        intent |= {"next_action": None, "payment_method": method["id"], "status": "requires_confirmation"}
    return intent


def _unfinished(tx: Transaction, id: str, verb: str) -> Record:
    intent = at_path(tx, SETUP_INTENTS, id, "intent")
    if intent["status"] in ("succeeded", "canceled"):
        state = "already succeeded" if intent["status"] == "succeeded" else "a status of canceled"
        raise _wrong_state(f"You cannot {verb} this SetupIntent because it has {state}.", intent)
    return intent


def _wrong_state(message: str, intent: Record) -> StripeError:
    return StripeError(message, code="setup_intent_unexpected_state", setup_intent=intent)
