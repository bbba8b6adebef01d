"""Promotion codes: the names by which customers redeem coupons."""

from typing import Annotated, Literal

from pydantic import Field

from greenroom_core.ids import UPPER
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe import timers
from greenroom_stripe.errors import StripeError
from greenroom_stripe.kinds import COUPONS, CUSTOMERS, PROMOTION_CODES
from greenroom_stripe.objects import at_path, head, nulls, require, require_future
from greenroom_stripe.webhooks import emit, update
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.paging import Dated, Page, page
from greenroom_stripe.wire.params import Bool, Moment, Params, Positive, WithMetadata


class Promotion(Params):
    type: Literal["coupon"]
    coupon: str


class UpdateCode(WithMetadata):
    active: Bool = True


class CreateCode(UpdateCode):
    promotion: Promotion
    code: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,500}$")] | None = None
    customer: str | None = None
    expires_at: Moment | None = None
    max_redemptions: Positive | None = None


class ListCodes(Dated):
    active: Bool | None = None
    code: str | None = None
    coupon: str | None = None
    customer: str | None = None


routes.retrieve("/v1/promotion_codes/{id}", PROMOTION_CODES, "promotion_code")


@routes.get("/v1/promotion_codes", ListCodes)
def list_(tx: Transaction, params: ListCodes) -> Page:
    filters = {"code": params.code and params.code.casefold()} | params.given("active coupon customer")
    return page(tx, PROMOTION_CODES, params, "/v1/promotion_codes", **filters)


@routes.post("/v1/promotion_codes", CreateCode)
def create(tx: Transaction, params: CreateCode, id: str | None = None) -> Record:
    require(tx, COUPONS, params.promotion.coupon, "promotion", "coupon")
    if params.customer:
        require(tx, CUSTOMERS, params.customer)
    code = head(tx, "promotion_code", "promo", id) | params.model_dump(exclude={"id"})
    code |= {
        "code": params.code or tx.token("promotion code", 8, UPPER),
        "customer_account": None,
        "metadata": params.metadata_over(),
        "restrictions": nulls("minimum_amount minimum_amount_currency") | {"first_time_transaction": False},
        "times_redeemed": 0,
    }
    if params.expires_at is not None:
        require_future(tx, params.expires_at, "expires_at")
        timers.start(tx, "expire_code", code["id"], params.expires_at)
    if params.active:
        _require_usable(tx, code)
    return emit(tx, "promotion_code.created", tx.create(PROMOTION_CODES, code))


@routes.post("/v1/promotion_codes/{id}", UpdateCode)
def modify(tx: Transaction, params: UpdateCode, id: str) -> Record:
    code = at_path(tx, PROMOTION_CODES, id, "promotion_code")
    if params.sent("active") and params.active and not code["active"]:
        _require_usable(tx, code)
    return update(tx, PROMOTION_CODES, code, **params.given("active"), metadata=params.metadata_over(code))


def redeem(tx: Transaction, id: str, customer: str | None, *field: str | int) -> str:
    """Use a code once, and return its coupon's id."""
    code = require(tx, PROMOTION_CODES, id, *field)
    if not code["active"]:
        raise StripeError("This promotion code is not active.", *field)
    if code["customer"] not in (None, customer):
        raise StripeError("This promotion code cannot be redeemed by this customer.", *field)
    times = code["times_redeemed"] + 1
    update(tx, PROMOTION_CODES, code, times_redeemed=times, active=times != code["max_redemptions"])
    return str(code["promotion"]["coupon"])


@timers.on("expire_code")
def _expire(tx: Transaction, id: str) -> None:
    update(tx, PROMOTION_CODES, require(tx, PROMOTION_CODES, id), active=False)


def _require_usable(tx: Transaction, code: Record) -> None:
    coupon = tx.get(COUPONS, code["promotion"]["coupon"])
    expired = code["expires_at"] is not None and code["expires_at"] <= tx.now
    if not coupon or not coupon["valid"] or expired or code["times_redeemed"] == code["max_redemptions"]:
        raise StripeError("A promotion code cannot be active once it or its coupon is used up or expired.", "active")
    for other in tx.find(PROMOTION_CODES, "code", code["code"].casefold()):
        if other["active"] and (None in (other["customer"], code["customer"]) or other["customer"] == code["customer"]):
            raise StripeError(f"An active promotion code with `code: {code['code']}` already exists.", "code")
