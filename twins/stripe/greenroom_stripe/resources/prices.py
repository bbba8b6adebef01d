"""Prices: a whole amount for each unit, once or by interval."""

from typing import Annotated, Literal

from pydantic import Field

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.values import Whole
from greenroom_stripe.errors import BadRequest, StripeError, missing_param, only_one
from greenroom_stripe.kinds import PRICES, PRODUCTS, UNLISTED
from greenroom_stripe.money import LARGEST_CHARGE
from greenroom_stripe.objects import at_path, head, nulls, require
from greenroom_stripe.resources import products
from greenroom_stripe.webhooks import emit, update
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.expand import includes
from greenroom_stripe.wire.paging import Dated, Page, page
from greenroom_stripe.wire.params import Bool, Clearable, Currency, Many, Params, Positive, Text, WithMetadata, only

Interval = Literal["day", "month", "week", "year"]
Usage = Literal["licensed", "metered"]
_MOST_INTERVALS = {"day": 1095, "week": 156, "month": 36, "year": 3}


class Recurring(Params):
    interval: Interval
    interval_count: Positive = 1
    usage_type: Annotated[Usage, only("licensed")] = "licensed"


class UpdatePrice(WithMetadata):
    active: Bool = True
    lookup_key: Clearable[Text] = None
    nickname: Clearable[Text] = None
    transfer_lookup_key: Bool = False


class PriceData(Params):
    currency: Currency
    unit_amount: Annotated[Whole, Field(ge=0, le=LARGEST_CHARGE)]
    product: str | None = None
    product_data: products.CreateProduct | None = None
    recurring: Recurring | None = None


class CreatePrice(UpdatePrice, PriceData):
    billing_scheme: Annotated[Literal["per_unit", "tiered"], only("per_unit")] = "per_unit"
    tax_behavior: Literal["exclusive", "inclusive", "unspecified"] = "unspecified"


class RecurringFilter(Params):
    interval: Interval | None = None
    usage_type: Usage | None = None


class ListPrices(Dated):
    active: Bool | None = None
    currency: Currency | None = None
    lookup_keys: Many[str] | None = None
    product: str | None = None
    recurring: RecurringFilter | None = None
    type: Literal["one_time", "recurring"] | None = None


routes.retrieve("/v1/prices/{id}", PRICES, "price")
routes.search(
    "/v1/prices/search", PRICES, dict.fromkeys(("active", "currency", "lookup_key", "product", "type"), "token")
)


@includes("price", "currency_options")
def _currency_options(tx: Transaction, price: Record) -> Record:
    """A price has an option for its own currency, and the twin takes no other."""
    fields = ("custom_unit_amount", "tax_behavior", "unit_amount", "unit_amount_decimal")
    return {price["currency"]: {field: price[field] for field in fields}}


@routes.get("/v1/prices", ListPrices)
def list_(tx: Transaction, params: ListPrices) -> Page:
    recurring = params.recurring.given("interval usage_type") if params.recurring else {}
    keys = set(params.lookup_keys or ())

    def wanted(price: Record) -> bool:
        if tx.get(UNLISTED, price["id"]):
            return False
        return (not keys or price["lookup_key"] in keys) and recurring.items() <= (price["recurring"] or {}).items()

    return page(tx, PRICES, params, "/v1/prices", wanted, **params.given("active currency product type"))


@routes.post("/v1/prices", CreatePrice)
def create(tx: Transaction, params: CreatePrice, id: str | None = None) -> Record:
    return emit(tx, "price.created", _store(tx, params, id))


def inline(tx: Transaction, data: PriceData, unit_amount: int | None = None) -> Record:
    """A price made for one use, which Stripe archives and leaves out of lists. `unit_amount` may be negative."""
    price = _store(tx, CreatePrice.model_construct(**dict(data), active=False), None)
    if unit_amount is not None:
        price = tx.replace(PRICES, price, unit_amount=unit_amount, unit_amount_decimal=str(unit_amount))
    tx.put(UNLISTED, {"id": price["id"]})
    return price


def active(tx: Transaction, id: str, *field: str | int, type: str | None = None) -> Record:
    price = require(tx, PRICES, id, *field)
    if not price["active"] and not tx.get(UNLISTED, id):
        raise BadRequest("The price specified is inactive. This field only accepts active prices.", *field)
    if type not in (None, price["type"]):
        raise BadRequest(
            f"The price specified is set to `type={price['type']}` but this field only accepts prices with "
            f"`type={type}`.",
            *field,
        )
    return price


def _store(tx: Transaction, params: CreatePrice, id: str | None) -> Record:
    recurring = params.recurring
    if recurring and recurring.interval_count > _MOST_INTERVALS[recurring.interval]:
        raise BadRequest("The interval of a price can be at most three years.", "recurring", "interval_count")
    price = head(tx, "price", "price", id) | nulls("custom_unit_amount tiers_mode transform_quantity")
    _free_lookup_key(tx, params, price["id"])
    price |= params.model_dump(exclude={"id", "product_data", "transfer_lookup_key"}) | {
        "metadata": params.metadata_over(),
        "product": _product(tx, params)["id"],
        "recurring": recurring.model_dump() | nulls("meter trial_period_days") if recurring else None,
        "type": "recurring" if recurring else "one_time",
        "unit_amount_decimal": str(params.unit_amount),
    }
    return tx.create(PRICES, price)


@routes.post("/v1/prices/{id}", UpdatePrice)
def modify(tx: Transaction, params: UpdatePrice, id: str) -> Record:
    price = at_path(tx, PRICES, id, "price")
    _free_lookup_key(tx, params, id)
    return update(tx, PRICES, price, **params.given("active lookup_key nickname"), metadata=params.metadata_over(price))


def _product(tx: Transaction, params: CreatePrice) -> Record:
    if params.product and params.product_data:
        raise only_one("product", "product_data")
    if params.product_data:
        return products.create(tx, params.product_data)
    if params.product is None:
        raise missing_param("product")
    return require(tx, PRODUCTS, params.product)


def _free_lookup_key(tx: Transaction, params: UpdatePrice, id: str) -> None:
    for holder in tx.find(PRICES, "lookup_key", params.lookup_key):
        if holder["id"] != id:
            if not params.transfer_lookup_key:
                raise StripeError(f"A price (`{holder['id']}`) already uses that lookup key.", "lookup_key")
            update(tx, PRICES, holder, lookup_key=None)
