"""Creating, reading and updating subscriptions."""

from pydantic import Field

from greenroom_core.clock import to_iso
from greenroom_core.errors import Invalid, Unsupported
from greenroom_core.jsontree import without
from greenroom_core.records import Record, View
from greenroom_core.transaction import Transaction
from greenroom_core.values import Whole
from greenroom_square import subscription_actions as actions
from greenroom_square import subscription_billing as billing
from greenroom_square.cards import usable_card
from greenroom_square.catalog import on_sale
from greenroom_square.dates import MONTHS, day_at, midnight
from greenroom_square.kinds import (
    APPLICATION_NAME,
    CUSTOMERS,
    CYCLES,
    ENDED,
    ORDERS,
    SUBSCRIPTION_EVENTS,
    SUBSCRIPTIONS,
    new_uuid,
    present,
)
from greenroom_square.locations import active_location, amount_of
from greenroom_square.order_params import Source
from greenroom_square.wire.dispatch import Routes
from greenroom_square.wire.errors import SquareError, require
from greenroom_square.wire.idempotency import Key
from greenroom_square.wire.paging import Paged, page
from greenroom_square.wire.params import Day, Id, Money, Params, Percentage, Version, Zone
from greenroom_square.wire.sparse import check_version

_REFUSALS = {
    "CUSTOMER_DELETED": "CUSTOMER_NOT_FOUND",
    "CUSTOMER_NO_EMAIL": "CUSTOMER_MISSING_EMAIL",
    "CUSTOMER_NO_NAME": "CUSTOMER_MISSING_NAME",
}

routes = Routes()


class Template(Params):
    ordinal: Whole = Field(0, ge=0, le=2**31 - 1)
    order_template_id: Id | None = None


class Terms(Params):
    card_id: str | None = None
    canceled_date: Day | None = None
    price_override_money: Money | None = None
    tax_percentage: Percentage | None = None
    source: Source | None = None


class Enrolment(Terms):
    customer_id: Id
    plan_variation_id: Id
    start_date: Day | None = None
    timezone: Zone | None = None
    monthly_billing_anchor_date: Whole | None = Field(None, ge=1, le=31)
    phases: list[Template] = Field(default_factory=list, max_length=100)


class NewSubscription(Enrolment):
    location_id: Id


class Edits(Terms):
    version: Version | None = None


class SubscriptionUpdate(Params):
    subscription: Edits


class Include(Params):
    include: str = ""


class Filter(Params):
    customer_ids: list[str] = Field(default_factory=list, max_length=1000)
    location_ids: list[str] = Field(default_factory=list, max_length=1000)
    source_names: list[str] = Field(default_factory=list, max_length=1000)


class Query(Params):
    filter: Filter = Field(default_factory=Filter)


class SearchSubscriptions(Paged):
    limit: Whole = Field(200, ge=1)
    query: Query = Field(default_factory=Query)
    include: list[str] = Field(default_factory=list)


@routes("POST /v2/subscriptions", NewSubscription, key=Key(required=False))
def create(tx: Transaction, params: NewSubscription) -> Record:
    return {"subscription": shown(create_subscription(tx, params, params.location_id))}


@routes("GET /v2/subscriptions/{subscription_id}", Include)
def retrieve(tx: Transaction, id: str, params: Include) -> Record:
    subscription = require(tx, SUBSCRIPTIONS, id)
    return {"subscription": subscription if "actions" in params.include.split(",") else shown(subscription)}


@routes("POST /v2/subscriptions/search", SearchSubscriptions)
def search(tx: Transaction, params: SearchSubscriptions) -> Record:
    customers, locations, sources = (set(values) for _, values in params.query.filter)

    def wanted(subscription: Record) -> bool:
        return (
            (not customers or subscription["customer_id"] in customers)
            and (not locations or subscription["location_id"] in locations)
            and (not sources or subscription.get("source", {}).get("name") in sources)
        )

    def place(subscription: Record) -> str:
        location = subscription["location_id"] if locations or customers else ""
        customer = subscription["customer_id"] if customers else ""
        return f"{location} {customer} {require(tx, CYCLES, subscription['id'])['number']:012}"

    return page(
        tx,
        SUBSCRIPTIONS,
        params,
        wanted,
        most=200,
        sort_key=place if customers or locations else None,
        among=[each for id in customers for each in tx.find(SUBSCRIPTIONS, "customer", id)] if customers else None,
        render=dict if "actions" in params.include else shown,
    )


@routes("PUT /v2/subscriptions/{subscription_id}", SubscriptionUpdate)
def update(tx: Transaction, id: str, params: SubscriptionUpdate) -> Record:
    subscription, edits = require(tx, SUBSCRIPTIONS, id), params.subscription
    if edits.version is not None:
        check_version(subscription, edits.version, "subscription", "version")
    if subscription["status"] in ENDED:
        raise SquareError("BAD_REQUEST", f"The subscription is {subscription['status']} and cannot be updated.")
    if edits.canceled_date not in (None, subscription.get("canceled_date")):
        raise SquareError("BAD_REQUEST", "canceled_date can only be cleared.", "subscription", "canceled_date")
    _check_terms(tx, edits, subscription["customer_id"], "subscription")
    sent = edits.model_dump(include=set(Terms.model_fields), exclude_unset=True)
    if sent.pop("canceled_date", True) is None:
        actions.drop(tx, subscription, actions.pending(subscription, "CANCEL"))
    sent |= {"source": edits.source.given()} if edits.source else {}
    return {"subscription": shown(billing.revise(tx, subscription, **sent))}


@routes("GET /v2/subscriptions/{subscription_id}/events", Paged)
def list_events(tx: Transaction, id: str, params: Paged) -> Record:
    tx.show(SUBSCRIPTIONS, require(tx, SUBSCRIPTIONS, id)["id"])
    return page(
        tx,
        SUBSCRIPTION_EVENTS,
        params,
        lambda event: event["subscription_id"] == id,
        among=tx.find(SUBSCRIPTION_EVENTS, "subscription", id),
        render=lambda event: without(event, "subscription_id"),
    )


def shown(subscription: Record) -> Record:
    """Square shows the actions only to a caller who asks for them."""
    return without(subscription, "actions")


def next_billing(view: View, id: str) -> float:
    subscription, cycle = view.get(SUBSCRIPTIONS, id), view.get(CYCLES, id)
    if subscription is None or cycle is None or subscription["status"] in ENDED:
        raise Invalid(f"square has no subscription {id!r} that will be billed again.")
    return midnight(cycle["next"], subscription["timezone"])


def create_subscription(
    tx: Transaction, params: Enrolment, location_id: str | None, id: str | None = None, **names: list[str]
) -> Record:
    location = active_location(tx, location_id, "location_id")
    variation = plan_on_sale(tx, params.plan_variation_id, location["id"], "plan_variation_id")
    timezone = params.timezone or location["timezone"]
    today = day_at(tx.now, timezone)
    start = params.start_date or today
    if start < today:
        raise SquareError("INVALID_DATE", "start_date must not be in the past.", "start_date")
    if params.canceled_date and params.canceled_date <= start:
        raise SquareError("INVALID_DATE", "canceled_date must be after start_date.", "canceled_date")
    if params.monthly_billing_anchor_date not in (None, int(start[-2:])):
        raise Unsupported("a monthly_billing_anchor_date other than the start's day in POST /v2/subscriptions")
    made = {
        "id": id or new_uuid(tx, "subscription"),
        "location_id": location["id"],
        "start_date": start,
        "status": "PENDING" if start > today else "ACTIVE",
        "version": 1,
        "created_at": to_iso(tx.now),
        "timezone": timezone,
        "monthly_billing_anchor_date": int(start[-2:]) if variation["phases"][0]["cadence"] in MONTHS else None,
        "phases": phases_for(tx, variation, params.phases),
    }
    subscription = present({"source": {"name": APPLICATION_NAME}} | params.given(*Enrolment.model_fields) | made)
    check_billable(tx, subscription)
    _check_terms(tx, params, params.customer_id)
    tx.create(SUBSCRIPTIONS, subscription)
    if params.canceled_date:
        actions.schedule(tx, subscription["id"], "CANCEL", params.canceled_date)
    billing.begin(tx, subscription, names)
    return require(tx, SUBSCRIPTIONS, subscription["id"])


def plan_on_sale(tx: Transaction, id: str, location_id: str, field: str) -> Record:
    return on_sale(tx, id, "SUBSCRIPTION_PLAN_VARIATION", location_id, field)


def check_billable(tx: Transaction, subscription: Record) -> None:
    if info := billing.obstacle(tx, subscription):
        missing = (CUSTOMERS, subscription["customer_id"]) if info["code"] == "CUSTOMER_DELETED" else None
        raise SquareError(
            _REFUSALS.get(info["code"], "INVALID_LOCATION"), info["detail"], "customer_id", missing=missing
        )


def phases_for(tx: Transaction, variation: Record, templates: list[Template]) -> list[Record]:
    """A phase with RELATIVE pricing takes its lines from a draft order."""
    named, phases = {template.ordinal: template.order_template_id for template in templates}, []
    for phase in variation["phases"]:
        if phase["pricing"]["type"] == "RELATIVE":
            id = named.get(phase["ordinal"])
            if not id or require(tx, ORDERS, id, "phases")["state"] != "DRAFT":
                raise SquareError(
                    "BAD_REQUEST", "A RELATIVE phase needs a DRAFT order as its order_template_id.", "phases"
                )
            made = {"uid": new_uuid(tx, "phase"), "order_template_id": id, "plan_phase_uid": phase["uid"]}
            phases.append(made | {"ordinal": phase["ordinal"]})
    return phases


def _check_terms(tx: Transaction, terms: Terms, customer_id: str, *root: str) -> None:
    if terms.card_id:
        usable_card(tx, terms.card_id, customer_id, *root, "card_id")
    if terms.price_override_money:
        amount_of(tx, terms.price_override_money, *root, "price_override_money")
