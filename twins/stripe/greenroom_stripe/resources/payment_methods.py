"""Payment methods."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import Field

from greenroom_core.errors import Unsupported
from greenroom_core.ids import derive
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.values import Whole
from greenroom_stripe import cards
from greenroom_stripe.cards import Card, card_of, decline_error
from greenroom_stripe.errors import BadRequest, StripeError, missing_param
from greenroom_stripe.kinds import CUSTOMERS, PAYMENT_METHODS, SPENT_METHODS, SUBSCRIPTIONS
from greenroom_stripe.objects import at_path, head, nulls, require, under_customer
from greenroom_stripe.resources import other_methods, tokens
from greenroom_stripe.webhooks import emit, update
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.paging import Page, Paged, page
from greenroom_stripe.wire.params import Address, Clearable, Email, Params, Text, WithMetadata, only


class CardSource(tokens.Number):
    """A token, or else a number and its expiry."""

    token: str | None = None
    number: str = ""
    exp_month: tokens.Month = 0
    exp_year: tokens.Year = 0


class Expiry(Params):
    exp_month: Annotated[Whole, Field(ge=1, le=12)] = 1
    exp_year: Annotated[Whole, Field(ge=2000, le=9999)] = 2000


class BillingDetails(Params):
    address: Clearable[Address] = None
    email: Clearable[Email] = None
    name: Clearable[Text] = None
    phone: Clearable[Text] = None


class _Method(WithMetadata):
    allow_redisplay: Literal["always", "limited", "unspecified"] = "unspecified"
    billing_details: BillingDetails | None = None


class CreateMethod(_Method, other_methods.Details):
    type: Annotated[str, only("card", *other_methods.TYPES)]
    card: CardSource | None = None


class UpdateMethod(_Method):
    card: Expiry | None = None


class Attach(Params):
    customer: str


class ListOwnMethods(Paged):
    allow_redisplay: Literal["always", "limited", "unspecified"] | None = None
    type: str | None = None


class ListMethods(ListOwnMethods):
    customer: str | None = None


routes.retrieve("/v1/payment_methods/{id}", PAYMENT_METHODS, "payment_method")


@routes.get("/v1/payment_methods", ListMethods)
def list_(tx: Transaction, params: ListMethods) -> Page:
    if params.customer is None:
        raise Unsupported("a list without the parameter customer")
    return page(tx, PAYMENT_METHODS, params, "/v1/payment_methods", **params.given("customer type allow_redisplay"))


@routes.get("/v1/customers/{id}/payment_methods", ListOwnMethods)
def list_own(tx: Transaction, params: ListOwnMethods, id: str) -> Page:
    at_path(tx, CUSTOMERS, id, "customer")
    url = f"/v1/customers/{id}/payment_methods"
    return page(tx, PAYMENT_METHODS, params, url, customer=id, **params.given("type allow_redisplay"))


@routes.get("/v1/customers/{id}/payment_methods/{payment_method}")
def retrieve_own(tx: Transaction, params: Params, customer: str, id: str) -> Record:
    return under_customer(tx, PAYMENT_METHODS, customer, id, "payment_method")


@routes.post("/v1/payment_methods", CreateMethod)
def create(tx: Transaction, params: CreateMethod, id: str | None = None) -> Record:
    if params.type != "card":
        method = tx.create(
            PAYMENT_METHODS, _blank(tx, params.type, other_methods.details(params, params.type), "pm", id)
        )
    elif params.card is None:
        raise missing_param("card")
    elif params.card.token:
        method = mint(tx, tokens.spend(tx, params.card.token, "card", "token"), id=id)
    else:
        for name in ("number", "exp_month", "exp_year"):
            if not params.card.sent(name):
                raise missing_param("card", name)
        method = mint(tx, tokens.read(tx, params.card), id=id)
    return tx.replace(PAYMENT_METHODS, method, **_described(params, method))


@routes.post("/v1/payment_methods/{id}", UpdateMethod)
def modify(tx: Transaction, params: UpdateMethod, id: str) -> Record:
    method = at_path(tx, PAYMENT_METHODS, id, "payment_method")
    if method["customer"] is None:
        raise StripeError("You must save this PaymentMethod to a customer before you can update it.")
    card = method["card"] | (params.card.model_dump(exclude_unset=True) if params.card else {})
    return update(tx, PAYMENT_METHODS, method, card=card, **_described(params, method))


@routes.post("/v1/payment_methods/{id}/attach", Attach)
def attach_route(tx: Transaction, params: Attach, id: str) -> Record:
    customer = require(tx, CUSTOMERS, params.customer)
    return attach(tx, resolve(tx, id, status=404), customer["id"])


@routes.post("/v1/payment_methods/{id}/detach")
def detach(tx: Transaction, params: Params, id: str) -> Record:
    method = at_path(tx, PAYMENT_METHODS, id, "payment_method")
    if method["customer"] is None:
        raise StripeError("The payment method you provided is not attached to a customer so detachment is impossible.")
    if customer := tx.get(CUSTOMERS, method["customer"]):
        if customer["invoice_settings"]["default_payment_method"] == id:
            update(
                tx, CUSTOMERS, customer, invoice_settings=customer["invoice_settings"] | nulls("default_payment_method")
            )
        if customer["default_source"] == id:
            update(tx, CUSTOMERS, customer, default_source=None)
    for subscription in tx.find(SUBSCRIPTIONS, "customer", method["customer"]):
        if subscription["default_payment_method"] == id and subscription["ended_at"] is None:
            update(tx, SUBSCRIPTIONS, subscription, default_payment_method=None)
    tx.put(SPENT_METHODS, {"id": id})
    return emit(tx, "payment_method.detached", tx.replace(PAYMENT_METHODS, method, customer=None), method)


def mint(tx: Transaction, card: Card, prefix: str = "pm", id: str | None = None) -> Record:
    today = datetime.fromtimestamp(tx.now, UTC)
    # A seeded customer may be years old, and should not start with a card that has run out.
    month, year = card.expires or (today.month, today.year + (5 if tx.seeding else 1))
    details = {
        "brand": card.brand,
        "checks": nulls("address_line1_check address_postal_code_check") | {"cvc_check": "pass"},
        "country": card.country,
        "display_brand": "american_express" if card.brand == "amex" else card.brand,
        "exp_month": month,
        "exp_year": year,
        "fingerprint": derive(card.last4, 16),
        "funding": card.funding,
        "last4": card.last4,
        "networks": {"available": [card.brand], "preferred": None},
        "regulated_status": "unregulated",
        "three_d_secure_usage": {"supported": True},
    }
    return tx.create(PAYMENT_METHODS, _blank(tx, "card", details | nulls("generated_from wallet"), prefix, id))


def _blank(tx: Transaction, type: str, details: Record, prefix: str, id: str | None) -> Record:
    return (
        head(tx, "payment_method", prefix, id)
        | nulls("customer customer_account shared_payment_granted_token")
        | {
            "allow_redisplay": "unspecified",
            "billing_details": nulls("email name phone tax_id") | {"address": dict.fromkeys(Address.model_fields)},
            "metadata": {},
            "type": type,
            type: details,
        }
    )


def _described(params: _Method, method: Record) -> Record:
    old = method["billing_details"]
    billing = old | (params.billing_details.model_dump(exclude_unset=True) if params.billing_details else {})
    billing["address"] = old["address"] | (billing["address"] or dict.fromkeys(old["address"]))  # an empty one clears
    return params.given("allow_redisplay") | {"billing_details": billing, "metadata": params.metadata_over(method)}


def resolve(tx: Transaction, id: str, *, status: int = 400) -> Record:
    """The payment method of an id. The name of a test card makes a new one each time."""
    if id.startswith("pm_card_"):
        return mint(tx, cards.named(id, "pm_card_"))
    return require(tx, PAYMENT_METHODS, id, status=status)


def attach(tx: Transaction, method: Record, customer: str) -> Record:
    if method["customer"] == customer:
        return method
    if method["customer"] is not None:
        raise StripeError("The payment method you provided has already been attached to a customer.")
    _require_unspent(tx, method)
    card = card_of(method)
    if card.decline and not card.attaches:
        refusal = decline_error(card.decline)
        refusal.error.setdefault("param", "")
        refusal.commits = False
        raise refusal
    return emit(tx, "payment_method.attached", tx.replace(PAYMENT_METHODS, method, customer=customer))


def usable(tx: Transaction, id: str, customer: str | None) -> Record:
    """The payment method with which this customer, or nobody in particular, is to pay."""
    method = resolve(tx, id)
    if method["customer"] not in (None, customer):
        raise StripeError(
            f"The provided PaymentMethod {id} belongs to the Customer {method['customer']}. "
            "Please include that Customer in the `customer` parameter.",
            "payment_method",
        )
    _require_unspent(tx, method)
    return method


def require_attached(tx: Transaction, id: str, customer: str, *field: str) -> Record:
    method = tx.get(PAYMENT_METHODS, id) if id.startswith("pm_card_") else require(tx, PAYMENT_METHODS, id, *field)
    if method is None or method["customer"] != customer:
        raise BadRequest(
            f"The customer does not have a payment method with the ID {id}. "
            "The payment method must be attached to the customer.",
            *field,
        )
    return method


def default_method(tx: Transaction, customer: Record, preferred: str | None = None) -> Record | None:
    """The first that is still attached: an invoice goes on naming a method that was detached."""
    for id in (preferred, customer["invoice_settings"]["default_payment_method"], customer["default_source"]):
        if id and (method := tx.get(PAYMENT_METHODS, id)) and method["customer"] == customer["id"]:
            return method
    return None


def _require_unspent(tx: Transaction, method: Record) -> None:
    if method["customer"] is None and tx.get(SPENT_METHODS, method["id"]):
        raise StripeError(
            "This PaymentMethod was previously used without being attached to a Customer or was detached from a "
            "Customer, and may not be used again.",
            "payment_method",
        )
