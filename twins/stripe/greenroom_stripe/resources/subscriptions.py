"""Subscriptions: starting and reading them."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe import timers
from greenroom_stripe.errors import BadRequest, missing_param, only_one
from greenroom_stripe.kinds import CUSTOMERS, SUBSCRIPTIONS
from greenroom_stripe.objects import at_path, embedded, head, now, nulls, require
from greenroom_stripe.periods import DAY, current_period, full_period_end, in_period
from greenroom_stripe.resources import (
    balances,
    billing,
    cancellations,
    discounts,
    invoice_items,
    item_lists,
    payment_methods,
    prices,
)
from greenroom_stripe.resources.invoices import CollectionMethod
from greenroom_stripe.webhooks import emit
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.paging import Dated, Page, Range, page, within
from greenroom_stripe.wire.params import (
    Bool,
    CardOnly,
    Clearable,
    Currency,
    Days,
    Listed,
    Moment,
    NoTax,
    Params,
    Quantity,
    WithMetadata,
)

Status = Literal[
    "active", "all", "canceled", "ended", "incomplete", "incomplete_expired", "past_due", "paused", "trialing", "unpaid"
]
_NULLS = (
    "application application_fee_percent billing_cycle_anchor_config billing_thresholds cancel_at canceled_at "
    "collection_details customer_account default_source ended_at latest_invoice next_pending_invoice_item_invoice "
    "on_behalf_of pause_collection pending_invoice_item_interval pending_setup_intent pending_update schedule "
    "status_details test_clock transfer_data"
)


class EndBehavior(Params):
    missing_payment_method: Literal["cancel", "create_invoice", "pause"]


class TrialSettings(Params):
    end_behavior: EndBehavior


class PaymentSettings(Params):
    payment_method_types: Clearable[CardOnly] = None
    save_default_payment_method: Literal["off", "on_subscription"] = "off"


class BillingMode(Params):
    type: Literal["classic", "flexible"]


class ExtraItem(WithMetadata, discounts.Discounted):
    price: str | None = None
    price_data: prices.PriceData | None = None
    quantity: Quantity = 1


class Settings(WithMetadata, discounts.Discounted, cancellations.Schedule):
    """What a subscription's creation and its updates have in common."""

    add_invoice_items: Annotated[list[ExtraItem], Field(max_length=20), Listed] = Field(default_factory=list)
    automatic_tax: NoTax | None = None
    collection_method: CollectionMethod = "charge_automatically"
    days_until_due: Days | None = None
    default_payment_method: Clearable[str] = None
    description: Clearable[Annotated[str, Field(max_length=500)]] = None
    off_session: Bool = False
    payment_settings: PaymentSettings | None = None
    trial_settings: TrialSettings | None = None


class CreateSubscription(Settings):
    customer: str
    items: Annotated[list[item_lists.Item], Field(min_length=1, max_length=item_lists.MAX_ITEMS), Listed]
    billing_mode: BillingMode | None = None
    currency: Currency | None = None
    payment_behavior: Literal["allow_incomplete", "default_incomplete", "error_if_incomplete"] | None = None
    trial_from_plan: Bool = False  # None of the twin's prices has a trial of its own.
    trial_end: Annotated[Moment | None, BeforeValidator(lambda value: None if value == "now" else value)] = None
    trial_period_days: Days | None = None


class ListSubscriptions(Dated):
    collection_method: CollectionMethod | None = None
    current_period_end: Range | None = None
    current_period_start: Range | None = None
    customer: str | None = None
    price: str | None = None
    status: Status | None = None
    test_clock: str | None = None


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
            and bool(params.customer or params.test_clock or not subscription["test_clock"])
            and within(start, params.current_period_start)
            and within(end, params.current_period_end)
        )

    filters = {name: getattr(params, name) for name in ("customer", "test_clock", "price", "collection_method")}
    return page(tx, SUBSCRIPTIONS, params, "/v1/subscriptions", wanted, **filters)


@routes.post("/v1/subscriptions", CreateSubscription)
def create(tx: Transaction, params: CreateSubscription, id: str | None = None) -> Record:
    subscription = tx.create(SUBSCRIPTIONS, new(tx, params, id))
    if subscription["trial_end"]:
        timers.start(tx, "trial_ending", subscription["id"], subscription["trial_end"] - 3 * DAY)
    subscription = billing.begin(tx, subscription, params.payment_behavior)
    subscription = tx.replace(SUBSCRIPTIONS, subscription, **cancellations.schedule(tx, subscription, params))
    return emit(tx, "customer.subscription.created", subscription)


def configured(tx: Transaction, params: Settings, subscription: Record) -> Record:
    """A subscription with the settings of this request. Its `add_invoice_items` are left pending."""
    if method := params.default_payment_method:
        payment_methods.require_attached(tx, method, subscription["customer"], "default_payment_method")
    fields = params.given("collection_method days_until_due default_payment_method description trial_settings")
    fields |= {"metadata": params.metadata_over(subscription), "discounts": discounts.grant(tx, params, subscription)}
    if params.payment_settings:
        fields["payment_settings"] = subscription["payment_settings"] | params.payment_settings.model_dump(
            exclude_unset=True
        )
    subscription = subscription | fields
    if subscription["collection_method"] == "send_invoice":
        if subscription["days_until_due"] is None:
            raise missing_param("days_until_due")
    elif params.days_until_due is not None:
        raise BadRequest("You can only specify 'days_until_due' if the collection method is 'send_invoice'.")
    else:
        subscription["days_until_due"] = None
    start, end = current_period(subscription)
    for extra in params.add_invoice_items:
        add_pending(tx, subscription, extra, period={"end": end, "start": start})
    return subscription


def add_pending(tx: Transaction, subscription: Record, extra: ExtraItem, **fields: Record) -> None:
    customer = require(tx, CUSTOMERS, subscription["customer"])
    wanted = extra.relayed("discounts metadata price_data quantity") | (
        {"pricing": {"price": extra.price}} if extra.price else {}
    )
    blank = invoice_items.blank(tx, customer, subscription["currency"], subscription=subscription["id"])
    invoice_items.add(tx, invoice_items.Line(**wanted), blank | fields)


def check_trial_end(tx: Transaction, trial_end: int) -> None:
    if not now(tx) < trial_end <= now(tx) + 730 * DAY:
        raise BadRequest("Invalid timestamp: must be in the future, by no more than two years.", "trial_end")


def _trial_end(tx: Transaction, params: CreateSubscription) -> int | None:
    if params.sent("trial_end") and params.sent("trial_period_days"):
        raise only_one("trial_end", "trial_period_days")
    if params.trial_end is not None:
        check_trial_end(tx, params.trial_end)
    return now(tx) + params.trial_period_days * DAY if params.trial_period_days else params.trial_end


def _billing_mode(tx: Transaction, wanted: BillingMode | None) -> Record:
    if wanted and wanted.type == "classic":
        return {"flexible": None, "type": "classic"}
    return {"flexible": {"proration_discounts": "included"}, "type": "flexible", "updated_at": now(tx)}


def new(tx: Transaction, params: CreateSubscription, id: str | None = None) -> Record:
    """A subscription that is neither stored nor billed yet."""
    customer = at_path(tx, CUSTOMERS, params.customer, "customer")
    subscription = head(tx, "subscription", "sub", id) | nulls(
        f"{_NULLS} days_until_due default_payment_method description"
    )
    items = item_lists.edited(tx, subscription["id"], [], params.items, params.currency)
    balances.bill_in(tx, params.customer, items[0]["price"]["currency"])
    trial_end = _trial_end(tx, params)
    subscription |= {
        "collection_method": "charge_automatically",
        "customer": params.customer,
        "test_clock": customer["test_clock"],
        "automatic_tax": nulls("disabled_reason liability") | {"enabled": False},
        "billing_cycle_anchor": trial_end or now(tx),
        "billing_mode": _billing_mode(tx, params.billing_mode),
        "billing_schedules": [],
        "cancel_at_period_end": False,
        "cancellation_details": nulls("comment feedback feedback_option reason"),
        "currency": items[0]["price"]["currency"],
        "default_tax_rates": [],
        "discounts": [],
        "invoice_settings": nulls("account_tax_ids custom_fields description footer") | {"issuer": {"type": "self"}},
        "managed_payments": {"enabled": False},
        "items": embedded([], f"/v1/subscription_items?subscription={subscription['id']}"),
        "metadata": {},
        "payment_settings": nulls("payment_method_options payment_method_types")
        | {"save_default_payment_method": "off"},
        "start_date": now(tx),
        "status": "trialing" if trial_end else "active",
        "trial_end": trial_end,
        "trial_settings": {"end_behavior": {"missing_payment_method": "create_invoice"}},
        "trial_start": now(tx) if trial_end else None,
    }
    subscription = item_lists.holding(subscription, items)
    return configured(tx, params, in_period(subscription, now(tx), full_period_end(subscription, now(tx))))
