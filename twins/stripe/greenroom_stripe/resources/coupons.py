"""Coupons."""

from typing import Annotated, Literal

from pydantic import Field

from greenroom_core.ids import UPPER
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.values import Whole
from greenroom_stripe import timers
from greenroom_stripe.errors import BadRequest, StripeError, missing_param, only_one
from greenroom_stripe.kinds import COUPONS, PROMOTION_CODES
from greenroom_stripe.objects import at_path, deleted, head, require, require_future
from greenroom_stripe.webhooks import emit, update
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.paging import Dated, Page, page
from greenroom_stripe.wire.params import Clearable, Currency, Id, Moment, Params, Positive, WithMetadata

_TERMS = "amount_off currency duration duration_in_months max_redemptions name percent_off redeem_by"


class UpdateCoupon(WithMetadata):
    name: Clearable[Annotated[str, Field(max_length=40)]] = None


class CreateCoupon(UpdateCoupon):
    id: Id | None = None
    amount_off: Positive | None = None
    currency: Currency | None = None
    duration: Literal["forever", "once", "repeating"] = "once"
    duration_in_months: Annotated[Whole, Field(ge=1, le=1200)] | None = None
    max_redemptions: Positive | None = None
    percent_off: Annotated[float, Field(gt=0, le=100, allow_inf_nan=False)] | None = None
    redeem_by: Moment | None = None


routes.retrieve("/v1/coupons/{id}", COUPONS, "coupon")


@routes.get("/v1/coupons", Dated)
def list_(tx: Transaction, params: Dated) -> Page:
    return page(tx, COUPONS, params, "/v1/coupons")


@routes.post("/v1/coupons", CreateCoupon)
def create(tx: Transaction, params: CreateCoupon) -> Record:
    if params.amount_off and params.percent_off:
        raise only_one("amount_off", "percent_off")
    if not params.amount_off and not params.percent_off:
        raise BadRequest("Must provide percent_off or amount_off.", code="parameter_missing")
    if params.amount_off and not params.currency:
        raise missing_param("currency")
    if (params.duration == "repeating") != (params.duration_in_months is not None):
        raise BadRequest("duration_in_months goes with a duration of repeating, and no other.", "duration_in_months")
    if params.id and tx.get(COUPONS, params.id):
        raise StripeError("Coupon already exists.", "id", code="resource_already_exists")
    coupon = head(tx, "coupon", "", params.id or tx.token("coupon", 8, UPPER))
    coupon |= params.model_dump(include=set(_TERMS.split()))
    coupon |= {"metadata": params.metadata_over(), "times_redeemed": 0, "valid": True}
    if params.redeem_by is not None:
        require_future(tx, params.redeem_by, "redeem_by")
        timers.start(tx, "expire_coupon", coupon["id"], params.redeem_by)
    return emit(tx, "coupon.created", tx.create(COUPONS, coupon))


@routes.post("/v1/coupons/{id}", UpdateCoupon)
def modify(tx: Transaction, params: UpdateCoupon, id: str) -> Record:
    coupon = at_path(tx, COUPONS, id, "coupon")
    return update(tx, COUPONS, coupon, **params.given("name"), metadata=params.metadata_over(coupon))


@routes.delete("/v1/coupons/{id}")
def delete(tx: Transaction, params: Params, id: str) -> Record:
    emit(tx, "coupon.deleted", _invalidate(tx, at_path(tx, COUPONS, id, "coupon")))
    tx.delete(COUPONS, id)
    return deleted(COUPONS, id)


def usable(tx: Transaction, id: str, currency: str, *field: str | int) -> Record:
    coupon = require(tx, COUPONS, id, *field)
    if not coupon["valid"]:
        raise StripeError(f"Coupon expired: {id}", *field, code="coupon_expired")
    if coupon["amount_off"] and coupon["currency"] != currency:
        raise StripeError(f"The coupon {id} is in {coupon['currency']}, and cannot discount {currency}.", *field)
    return coupon


def redeem(tx: Transaction, id: str, currency: str, *field: str | int) -> Record:
    coupon = usable(tx, id, currency, *field)
    coupon = tx.replace(COUPONS, coupon, times_redeemed=coupon["times_redeemed"] + 1)
    return _invalidate(tx, coupon) if coupon["times_redeemed"] == coupon["max_redemptions"] else coupon


@timers.on("expire_coupon")
def _expire(tx: Transaction, id: str) -> None:
    _invalidate(tx, require(tx, COUPONS, id))


def _invalidate(tx: Transaction, coupon: Record) -> Record:
    timers.stop(tx, coupon["id"], "expire_coupon")
    for code in tx.find(PROMOTION_CODES, "coupon", coupon["id"]):
        update(tx, PROMOTION_CODES, code, active=False)
    return tx.replace(COUPONS, coupon, valid=False)
