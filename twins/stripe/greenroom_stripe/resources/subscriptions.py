"""Subscriptions: starting, reading and updating them."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe import timers
from greenroom_stripe.errors import BadRequest, StripeError, missing_param, only_one
from greenroom_stripe.kinds import CUSTOMERS, PRICES, SUBSCRIPTIONS
from greenroom_stripe.money import LARGEST_CHARGE
from greenroom_stripe.objects import at_path, embedded, head, new_id, now, nulls, plan_of, present, require
from greenroom_stripe.periods import DAY, current_period, full_period_end, items_in_period
from greenroom_stripe.resources import balances, billing, cancellations, payment_methods
from greenroom_stripe.resources.invoices import CollectionMethod
from greenroom_stripe.webhooks import emit, update
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.paging import Dated, Page, Paged, Range, page, page_of, within
from greenroom_stripe.wire.params import Bool, Clearable, Currency, Days, Listed, Moment, Quantity, Text, WithMetadata

Status = Literal[
    "active", "all", "canceled", "ended", "incomplete", "incomplete_expired", "past_due", "paused", "trialing", "unpaid"
]
_NULLS = (
    "application application_fee_percent billing_cycle_anchor_config billing_thresholds cancel_at canceled_at "
    "collection_details customer_account default_source ended_at latest_invoice next_pending_invoice_item_invoice "
    "on_behalf_of pause_collection pending_invoice_item_interval pending_setup_intent pending_update schedule "
    "status_details test_clock transfer_data"
)


class Item(WithMetadata):
    price: str
    quantity: Quantity = 1


class _Subscription(WithMetadata, cancellations.Schedule):
    default_payment_method: Clearable[str] = None
    description: Clearable[Text] = None
    off_session: Bool = False


class CreateSubscription(_Subscription):
    customer: str
    items: Annotated[list[Item], Field(min_length=1, max_length=20), Listed]
    collection_method: CollectionMethod = "charge_automatically"
    currency: Currency | None = None
    days_until_due: Days | None = None
    payment_behavior: Literal["allow_incomplete", "default_incomplete", "error_if_incomplete"] | None = None
    trial_end: Annotated[Moment | None, BeforeValidator(lambda value: None if value == "now" else value)] = None
    trial_period_days: Days | None = None


class UpdateSubscription(_Subscription):
    cancellation_details: cancellations.Details | None = None


class ListSubscriptions(Dated):
    collection_method: CollectionMethod | None = None
    current_period_end: Range | None = None
    current_period_start: Range | None = None
    customer: str | None = None
    price: str | None = None
    status: Status | None = None


class ListItems(Paged):
    subscription: str


routes.retrieve("/v1/subscriptions/{id}", SUBSCRIPTIONS)
routes.search(
    "/v1/subscriptions/search", SUBSCRIPTIONS, {"canceled_at": "number", "created": "number", "status": "token"}
)


@routes.get("/v1/subscriptions", ListSubscriptions)
def list_(tx: Transaction, params: ListSubscriptions) -> Page:
    def wanted(subscription: Record) -> bool:
        start, end = current_period(subscription)
        groups = {
            None: subscription["status"] != "canceled",
            "all": True,
            "ended": subscription["ended_at"] is not None,
        }
        return (
            groups.get(params.status, subscription["status"] == params.status)
            and within(start, params.current_period_start)
            and within(end, params.current_period_end)
        )

    filters = {"customer": params.customer, "price": params.price, "collection_method": params.collection_method}
    return page(tx, SUBSCRIPTIONS, params, "/v1/subscriptions", wanted, **filters)


@routes.get("/v1/subscription_items", ListItems)
def list_items(tx: Transaction, params: ListItems) -> Page:
    subscription = present(tx, require(tx, SUBSCRIPTIONS, params.subscription))
    tx.show(SUBSCRIPTIONS, params.subscription)
    return page_of("subscription_item", subscription["items"]["data"], params, "/v1/subscription_items")


@routes.post("/v1/subscriptions", CreateSubscription)
def create(tx: Transaction, params: CreateSubscription, id: str | None = None) -> Record:
    customer = at_path(tx, CUSTOMERS, params.customer, "customer")
    prices = _prices(tx, params)
    balances.require_currency(customer, prices[0]["currency"])
    update(tx, CUSTOMERS, customer, currency=prices[0]["currency"])
    if params.collection_method == "send_invoice" and params.days_until_due is None:
        raise missing_param("days_until_due")
    if params.collection_method != "send_invoice" and params.days_until_due is not None:
        raise BadRequest("You can only specify 'days_until_due' if the collection method is 'send_invoice'.")
    if params.default_payment_method:
        payment_methods.require_attached(tx, params.default_payment_method, params.customer, "default_payment_method")
    subscription = tx.create(SUBSCRIPTIONS, _new(tx, params, prices, id))
    if subscription["trial_end"]:
        timers.start(tx, "trial_ending", subscription["id"], subscription["trial_end"] - 3 * DAY)
    subscription = billing.begin(tx, subscription, params.payment_behavior)
    subscription = tx.replace(SUBSCRIPTIONS, subscription, **cancellations.schedule(tx, subscription, params))
    return emit(tx, "customer.subscription.created", subscription)


@routes.post("/v1/subscriptions/{id}", UpdateSubscription)
def modify(tx: Transaction, params: UpdateSubscription, id: str) -> Record:
    subscription = at_path(tx, SUBSCRIPTIONS, id)
    if subscription["ended_at"] is not None and params.model_fields_set - {"metadata", "cancellation_details"}:
        raise StripeError(
            "A canceled subscription can only update its cancellation_details and metadata.",
            code="invalid_canceled_subscription_fields",
        )
    if method := params.default_payment_method:
        payment_methods.require_attached(tx, method, subscription["customer"], "default_payment_method")
    fields = params.given("default_payment_method description") | cancellations.schedule(tx, subscription, params)
    fields["cancellation_details"] = cancellations.detailed(subscription | fields, params.cancellation_details)
    return update(tx, SUBSCRIPTIONS, subscription, **fields, metadata=params.metadata_over(subscription))


def _prices(tx: Transaction, params: CreateSubscription) -> list[Record]:
    prices: list[Record] = []
    for place, item in enumerate(params.items):
        field = ("items", place, "price")
        price = require(tx, PRICES, item.price, *field)
        if not price["active"]:
            raise BadRequest("The price specified is inactive. This field only accepts active prices.", *field)
        if price["recurring"] is None:
            raise BadRequest(
                "The price specified is set to `type=one_time` but this field only accepts prices with "
                "`type=recurring`.",
                *field,
            )
        if price in prices:
            raise BadRequest(f"Cannot add multiple subscription items with the same price: {item.price}", *field)
        prices.append(price)
        if price["currency"] != (params.currency or prices[0]["currency"]):
            raise BadRequest(f"The price specified only supports `{price['currency']}`.", *field)
        if price["recurring"] != prices[0]["recurring"]:
            raise Unsupported("items with different intervals")
    if (
        sum(price["unit_amount"] * item.quantity for price, item in zip(prices, params.items, strict=True))
        > LARGEST_CHARGE
    ):
        raise Unsupported(f"a subscription that bills more than {LARGEST_CHARGE} at a time")
    return prices


def _trial_end(tx: Transaction, params: CreateSubscription) -> int | None:
    if params.sent("trial_end") and params.sent("trial_period_days"):
        raise only_one("trial_end", "trial_period_days")
    if params.trial_end is not None and not tx.now < params.trial_end <= tx.now + 730 * DAY:
        raise BadRequest("Invalid timestamp: must be in the future, by no more than two years.", "trial_end")
    return now(tx) + params.trial_period_days * DAY if params.trial_period_days else params.trial_end


def _new(tx: Transaction, params: CreateSubscription, prices: list[Record], id: str | None) -> Record:
    subscription = head(tx, "subscription", "sub", id) | nulls(_NULLS)
    items = [_new_item(tx, subscription["id"], item, price) for item, price in zip(params.items, prices, strict=True)]
    trial_end = _trial_end(tx, params)
    copied = {"collection_method", "customer", "days_until_due", "default_payment_method", "description"}
    subscription |= params.model_dump(include=copied) | {
        "automatic_tax": nulls("disabled_reason liability") | {"enabled": False},
        "billing_cycle_anchor": trial_end or now(tx),
        "billing_mode": {"flexible": {"proration_discounts": "included"}, "type": "flexible", "updated_at": now(tx)},
        "billing_schedules": [],
        "cancel_at_period_end": False,
        "cancellation_details": nulls("comment feedback reason"),
        "currency": prices[0]["currency"],
        "default_tax_rates": [],
        "discounts": [],
        "invoice_settings": {"account_tax_ids": None, "issuer": {"type": "self"}},
        "items": embedded(items, f"/v1/subscription_items?subscription={subscription['id']}"),
        "metadata": params.metadata_over(),
        "payment_settings": nulls("payment_method_options payment_method_types")
        | {"save_default_payment_method": "off"},
        "plan": items[0]["plan"] if len(items) == 1 else None,
        "quantity": items[0]["quantity"] if len(items) == 1 else None,
        "start_date": now(tx),
        "status": "trialing" if trial_end else "active",
        "trial_end": trial_end,
        "trial_settings": {"end_behavior": {"missing_payment_method": "create_invoice"}},
        "trial_start": now(tx) if trial_end else None,
    }
    return subscription | {"items": items_in_period(subscription, now(tx), full_period_end(subscription, now(tx)))}


def _new_item(tx: Transaction, subscription: str, item: Item, price: Record) -> Record:
    return {
        "id": new_id(tx, "si"),
        "object": "subscription_item",
        "billing_thresholds": None,
        "created": now(tx),
        "current_trial": None,
        "discounts": [],
        "metadata": item.metadata_over(),
        "plan": plan_of(price),
        "price": price,
        "quantity": item.quantity,
        "subscription": subscription,
        "tax_rates": [],
    }
