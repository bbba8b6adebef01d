"""Checkout sessions, up to the moment that the customer pays."""

from typing import Annotated, Literal

from pydantic import Field

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.values import Whole
from greenroom_stripe import timers
from greenroom_stripe.errors import BadRequest, StripeError, missing_param, only_one
from greenroom_stripe.kinds import CARTS, CHECKOUTS, CUSTOMERS, PAYMENT_INTENTS, PRODUCTS, PROMOTION_CODES
from greenroom_stripe.money import LARGEST_CHARGE, require_chargeable
from greenroom_stripe.objects import at_path, dead_link, embedded, head, new_id, nulls, require
from greenroom_stripe.periods import DAY, HOUR
from greenroom_stripe.resources import coupons, discounts, payment_intents, prices, setup_intents, subscriptions
from greenroom_stripe.webhooks import emit
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.expand import includes
from greenroom_stripe.wire.paging import Dated, Page, Paged, page, page_of
from greenroom_stripe.wire.params import (
    Bool,
    CardOnly,
    Currency,
    Days,
    Email,
    Listed,
    Moment,
    NoTax,
    Params,
    Text,
    WithMetadata,
    language,
    only,
)

_PATH = "/v1/checkout/sessions"
_COPIED = (
    "allow_promotion_codes billing_address_collection cancel_url client_reference_id customer customer_email "
    "allowed_payment_method_types locale mode success_url"
)
_NULLS = (
    "after_expiration amount_subtotal amount_total client_secret consent "
    "consent_collection currency_conversion customer_account customer_creation customer_details discounts "
    "integration_identifier invoice invoice_creation origin_context payment_intent payment_link "
    "payment_method_configuration_details permissions recovered_from saved_payment_method_options setup_intent "
    "shipping_address_collection shipping_cost submit_type subscription total_details wallet_options"
)
_DATA_OF_MODE = {"payment": "payment_intent_data", "setup": "setup_intent_data", "subscription": "subscription_data"}


class LineItem(Params):
    price: str | None = None
    price_data: prices.PriceData | None = None
    quantity: Annotated[Whole, Field(ge=1, le=999_999)]


class Purpose(WithMetadata):
    description: Annotated[str, Field(max_length=500)] | None = None


class IntentData(Purpose):
    capture_method: Literal["automatic", "automatic_async", "manual"] = "automatic_async"
    receipt_email: Email | None = None
    setup_future_usage: Literal["off_session", "on_session"] | None = None
    statement_descriptor_suffix: Text | None = None


class SubscriptionData(Purpose):
    trial_end: Moment | None = None
    trial_period_days: Days | None = None
    trial_settings: subscriptions.TrialSettings | None = None


class Offer(Params):
    coupon: str | None = None
    promotion_code: str | None = None


class CreateSession(WithMetadata):
    mode: Literal["payment", "setup", "subscription"]
    allow_promotion_codes: Bool | None = None
    allowed_payment_method_types: CardOnly | None = None
    automatic_tax: NoTax | None = None
    billing_address_collection: Literal["auto", "required"] | None = None
    cancel_url: Text | None = None
    client_reference_id: Annotated[str, Field(max_length=200)] | None = None
    currency: Currency | None = None
    customer: str | None = None
    customer_creation: Literal["always", "if_required"] | None = None
    customer_email: Email | None = None
    discounts: Annotated[list[Offer], Field(max_length=1), Listed] = Field(default_factory=list)
    expires_at: Moment | None = None
    line_items: Annotated[list[LineItem], Field(max_length=100), Listed] = Field(default_factory=list)
    locale: Annotated[str, language()] | None = None
    payment_intent_data: IntentData | None = None
    payment_method_types: CardOnly | None = None
    setup_intent_data: Purpose | None = None
    subscription_data: SubscriptionData | None = None
    success_url: Text | None = None
    ui_mode: Annotated[str, only("hosted", "hosted_page")] = "hosted_page"


class ListSessions(Dated):
    customer: str | None = None
    payment_intent: str | None = None
    status: Literal["complete", "expired", "open"] | None = None
    subscription: str | None = None


routes.retrieve(_PATH + "/{id}", CHECKOUTS, "session")


@routes.get(_PATH, ListSessions)
def list_(tx: Transaction, params: ListSessions) -> Page:
    return page(tx, CHECKOUTS, params, _PATH, **params.given("customer payment_intent status subscription"))


@routes.get(_PATH + "/{id}/line_items", Paged)
def list_lines(tx: Transaction, params: Paged, id: str) -> Page:
    lines = _lines(tx, at_path(tx, CHECKOUTS, id, "session"))
    tx.show(CHECKOUTS, id)
    return page_of("item", lines["data"], params, lines["url"])


@includes(CHECKOUTS.name, "line_items")
def _lines(tx: Transaction, session: Record) -> Record:
    return embedded(require(tx, CARTS, session["id"])["lines"], f"{_PATH}/{session['id']}/line_items")


@routes.post(_PATH, CreateSession)
def create(tx: Transaction, params: CreateSession) -> Record:
    _check(tx, params)
    customer = require(tx, CUSTOMERS, params.customer) if params.customer else None
    session = head(tx, CHECKOUTS.name, "", f"cs_test_{tx.token('cs', 58)}") | nulls(_NULLS)
    session |= params.model_dump(include=set(_COPIED.split())) | {
        "adaptive_pricing": {"enabled": params.mode != "setup"},
        "automatic_tax": nulls("liability provider status") | {"enabled": False},
        "collected_information": nulls("business_name individual_name shipping_details"),
        "currency": params.currency,
        "custom_fields": [],
        "custom_text": nulls("after_submit shipping_address submit terms_of_service_acceptance"),
        "customer_details": customer and customer_details(customer["email"]),
        "expires_at": params.expires_at or int(tx.now) + DAY,
        "managed_payments": {"enabled": False},
        "metadata": params.metadata_over(),
        "payment_method_collection": "if_required" if params.mode == "payment" else "always",
        "payment_method_options": {"card": {"request_three_d_secure": "automatic"}},
        "payment_method_types": ["card"],
        "payment_status": "no_payment_required" if params.mode == "setup" else "unpaid",
        "phone_number_collection": {"enabled": False},
        "shipping_options": [],
        "status": "open",
        "ui_mode": "hosted_page",
        "url": dead_link("checkout", session["id"]),
    }
    if not customer:
        session["customer_creation"] = (
            "always" if params.mode == "subscription" else params.customer_creation or "if_required"
        )
    data: Purpose = getattr(params, _DATA_OF_MODE[params.mode]) or Purpose()
    cart = {"id": session["id"], "data": data.model_dump(exclude_unset=True), "lines": _priced(tx, params)}
    if params.mode == "setup":
        wanted = setup_intents.CreateSetup(**cart["data"], **params.given("customer"))
        session["setup_intent"] = setup_intents.create(tx, wanted)["id"]
        session["customer_details"] = customer and session["customer_details"] | nulls("tax_exempt")
    else:
        session |= _totals(params, cart["lines"])
        if session["customer_creation"] != "if_required":
            saving = {"allow_redisplay_filters": ["always"], "payment_method_remove": "disabled"}
            session["saved_payment_method_options"] = saving | nulls("payment_method_save")
    tx.put(CARTS, cart)
    timers.start(tx, "expire_checkout", session["id"], session["expires_at"])
    return tx.create(CHECKOUTS, session)


@routes.post(_PATH + "/{id}", WithMetadata)
def modify(tx: Transaction, params: WithMetadata, id: str) -> Record:
    session = at_path(tx, CHECKOUTS, id, "session")
    return tx.replace(CHECKOUTS, session, metadata=params.metadata_over(session))


@routes.post(_PATH + "/{id}/expire")
def expire(tx: Transaction, params: Params, id: str) -> Record:
    still_open(tx, id)
    _expire(tx, id)
    return require(tx, CHECKOUTS, id)


@timers.on("expire_checkout")
def _expire(tx: Transaction, id: str) -> None:
    session = require(tx, CHECKOUTS, id)
    timers.stop(tx, id, "expire_checkout")
    intent = tx.get(PAYMENT_INTENTS, session["payment_intent"] or "")
    if intent and intent["status"] in payment_intents.UNCONFIRMED:
        payment_intents.cancel(tx, intent, "automatic")
    emit(tx, "checkout.session.expired", tx.replace(CHECKOUTS, session, status="expired", url=None))


def still_open(tx: Transaction, id: str) -> Record:
    session = at_path(tx, CHECKOUTS, id, "session")
    if session["status"] != "open":
        raise StripeError(f"This Checkout Session has a status of `{session['status']}`, and has to be `open`.")
    return session


def customer_details(email: str | None, name: str | None = None) -> Record:
    unasked = nulls("address business_name individual_name phone tax_ids")
    return unasked | {"email": email, "name": name, "tax_exempt": "none"}


def _check(tx: Transaction, params: CreateSession) -> None:
    for first, second in (("customer", "customer_email"), ("allow_promotion_codes", "discounts")):
        if params.sent(first) and params.sent(second):
            raise only_one(first, second)
    for mode, name in _DATA_OF_MODE.items():
        if params.sent(name) and mode != params.mode:
            raise BadRequest(f"You can not pass `{name}` in `{params.mode}` mode.", name)
    if bool(params.line_items) == (params.mode == "setup"):
        raise BadRequest(
            "`line_items` is required in `payment` and `subscription` mode, and in no other.", "line_items"
        )
    if params.expires_at is not None and not HOUR / 2 <= params.expires_at - int(tx.now) <= DAY:
        raise BadRequest("`expires_at` must be from 30 minutes to 24 hours after the session's creation.", "expires_at")


def _priced(tx: Transaction, params: CreateSession) -> list[Record]:
    chosen = [_price(tx, item, place) for place, item in enumerate(params.line_items)]
    if not chosen:
        return []
    if any(price["recurring"] for price in chosen) != (params.mode == "subscription"):
        raise BadRequest("`subscription` mode needs a recurring price, and `payment` mode takes none.", "line_items")
    if any(price["currency"] != (params.currency or chosen[0]["currency"]) for price in chosen):
        raise BadRequest("All of a session's prices must be in its currency.", "line_items")
    trial = params.subscription_data and (
        params.subscription_data.trial_end or params.subscription_data.trial_period_days
    )
    quantities = [item.quantity for item in params.line_items]
    amounts = [
        0 if trial and price["recurring"] else price["unit_amount"] * n
        for price, n in zip(chosen, quantities, strict=True)
    ]
    if sum(amounts) > LARGEST_CHARGE:
        require_chargeable(sum(amounts), chosen[0]["currency"])
    offs = (
        discounts.reductions(_coupon(tx, params.discounts[0], chosen[0]["currency"]), amounts)
        if params.discounts
        else [0] * len(amounts)
    )
    return [
        {
            "id": new_id(tx, "li"),
            "object": "item",
            "amount_discount": off,
            "amount_subtotal": amount,
            "amount_tax": 0,
            "amount_total": amount - off,
            "currency": price["currency"],
            "description": require(tx, PRODUCTS, price["product"])["name"],
            "metadata": {},
            "price": price,
            "quantity": quantity,
        }
        for price, quantity, amount, off in zip(chosen, quantities, amounts, offs, strict=True)
    ]


def _price(tx: Transaction, item: LineItem, place: int) -> Record:
    if item.price and item.price_data:
        raise only_one("price", "price_data")
    if item.price_data:
        return prices.inline(tx, item.price_data)
    if item.price is None:
        raise missing_param("line_items", place, "price")
    return prices.active(tx, item.price, "line_items", place, "price")


def _coupon(tx: Transaction, offer: Offer, currency: str) -> Record:
    """The coupon on offer. It is redeemed when the customer pays."""
    code = (
        require(tx, PROMOTION_CODES, offer.promotion_code, "discounts", 0, "promotion_code")
        if offer.promotion_code
        else None
    )
    return coupons.usable(
        tx, code["promotion"]["coupon"] if code else offer.coupon or "", currency, "discounts", 0, "coupon"
    )


def _totals(params: CreateSession, lines: list[Record]) -> Record:
    off, total = (sum(line[name] for line in lines) for name in ("amount_discount", "amount_total"))
    if total and params.mode == "payment":
        require_chargeable(total, lines[0]["currency"])
    invoice_data: Record = nulls("account_tax_ids custom_fields description footer issuer rendering_options") | {
        "metadata": {}
    }
    return {
        "amount_subtotal": total + off,
        "amount_total": total,
        "currency": lines[0]["currency"],
        "discounts": [offer.model_dump() for offer in params.discounts],
        "invoice_creation": {"enabled": False, "invoice_data": invoice_data} if params.mode == "payment" else None,
        "total_details": {"amount_discount": off, "amount_shipping": 0, "amount_tax": 0},
    }
