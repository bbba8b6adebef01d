"""Gift card activities as a seller sends and lists them."""

from typing import Literal

from pydantic import Field

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.values import Whole
from greenroom_square import gift_card_ledger
from greenroom_square.gift_cards import with_gan
from greenroom_square.kinds import ACTIVITIES, GIFT_CARDS, ORDERS, details_key, details_of, present
from greenroom_square.locations import active_location, amount_of
from greenroom_square.wire.dispatch import Routes
from greenroom_square.wire.errors import SquareError, missing_parameter, require
from greenroom_square.wire.idempotency import Key
from greenroom_square.wire.paging import Period, page
from greenroom_square.wire.params import Id, Params, PositiveMoney

ActivityType = Literal[
    "ACTIVATE",
    "LOAD",
    "REDEEM",
    "CLEAR_BALANCE",
    "DEACTIVATE",
    "ADJUST_INCREMENT",
    "ADJUST_DECREMENT",
    "REFUND",
    "UNLINKED_ACTIVITY_REFUND",
    "IMPORT",
    "IMPORT_REVERSAL",
    "BLOCK",
    "UNBLOCK",
    "TRANSFER_BALANCE_FROM",
    "TRANSFER_BALANCE_TO",
]

_ROOT = "gift_card_activity"

routes = Routes()


class Funding(Params):
    amount_money: PositiveMoney | None = None
    buyer_payment_instrument_ids: list[Id] | None = None
    order_id: str | None = None
    line_item_uid: str | None = None
    reference_id: str | None = None


class Movement(Params):
    """Its `payment_id` is Square's alone to set: the effects rely on that to tell a refund from a credit."""

    amount_money: PositiveMoney
    reference_id: str | None = None


class RedemptionRefund(Movement):
    redeem_activity_id: Id


class Increment(Params):
    amount_money: PositiveMoney
    reason: Literal["COMPLIMENTARY", "SUPPORT_ISSUE", "TRANSACTION_VOIDED"]


class Decrement(Params):
    amount_money: PositiveMoney
    reason: Literal["SUSPICIOUS_ACTIVITY", "BALANCE_ACCIDENTALLY_INCREASED", "SUPPORT_ISSUE", "PURCHASE_WAS_REFUNDED"]


class Clearing(Params):
    reason: Literal["SUSPICIOUS_ACTIVITY", "REUSE_GIFTCARD", "UNKNOWN_REASON"]


class Deactivation(Params):
    reason: Literal["SUSPICIOUS_ACTIVITY", "UNKNOWN_REASON", "CHARGEBACK_DEACTIVATE"]


class Activity(Params):
    type: ActivityType
    location_id: Id
    gift_card_id: str | None = None
    gift_card_gan: str | None = None
    activate_activity_details: Funding | None = None
    load_activity_details: Funding | None = None
    redeem_activity_details: Movement | None = None
    refund_activity_details: RedemptionRefund | None = None
    unlinked_activity_refund_activity_details: Movement | None = None
    adjust_increment_activity_details: Increment | None = None
    adjust_decrement_activity_details: Decrement | None = None
    clear_balance_activity_details: Clearing | None = None
    deactivate_activity_details: Deactivation | None = None


class NewActivity(Params):
    gift_card_activity: Activity


class ListActivities(Period):
    limit: Whole = Field(50, ge=1, le=100)
    gift_card_id: str | None = None
    type: ActivityType | None = None
    location_id: str | None = None


@routes("POST /v2/gift-cards/activities", NewActivity, key=Key(128))
def create(tx: Transaction, params: NewActivity) -> Record:
    return {_ROOT: create_activity(tx, params.gift_card_activity)}


def create_activity(tx: Transaction, activity: Activity, id: str | None = None) -> Record:
    details = _details(tx, activity)
    location = active_location(tx, activity.location_id, _ROOT, "location_id")
    return gift_card_ledger.post(tx, _card(tx, activity), activity.type, location["id"], details, id)


@routes("GET /v2/gift-cards/activities", ListActivities)
def list_activities(tx: Transaction, params: ListActivities) -> Record:
    fields, in_period = params.given("gift_card_id", "type", "location_id").items(), params.period(tx.now)
    return page(
        tx,
        ACTIVITIES,
        params,
        lambda activity: fields <= activity.items() and in_period(activity),
        descending=params.sort_order == "DESC",
        among=tx.find(ACTIVITIES, "gift_card", params.gift_card_id) if params.gift_card_id else None,
    )


def _card(tx: Transaction, activity: Activity) -> Record:
    if activity.gift_card_id:
        card = require(tx, GIFT_CARDS, activity.gift_card_id, _ROOT, "gift_card_id")
        if activity.gift_card_gan and activity.gift_card_gan != card["gan"]:
            detail = "gift_card_id and gift_card_gan name different gift cards."
            raise SquareError("BAD_REQUEST", detail, _ROOT, "gift_card_gan")
        return card
    if activity.gift_card_gan:
        return with_gan(tx, activity.gift_card_gan, _ROOT, "gift_card_gan")
    raise missing_parameter(_ROOT, "gift_card_id")


def _details(tx: Transaction, activity: Activity) -> Record:
    name = details_key(activity.type)
    if name not in Activity.model_fields:
        raise SquareError("BAD_REQUEST", f"Only Square creates {activity.type} activities.", _ROOT, "type")
    details: Params | None = getattr(activity, name)
    if details is None:
        raise missing_parameter(_ROOT, name)
    if isinstance(details, Funding) and _is_by_order(details, name):
        return present(details.given()) | {"amount_money": _sold(tx, details, name)}
    if amount_money := getattr(details, "amount_money", None):
        amount_of(tx, amount_money, _ROOT, name, "amount_money")
    return present(details.given())


def _is_by_order(funding: Funding, name: str) -> bool:
    by_order = (funding.order_id, funding.line_item_uid)
    by_amount = (funding.amount_money, funding.buyer_payment_instrument_ids)
    if all(by_order) and not any(by_amount):
        return True
    if any(by_order) or not all(by_amount):
        detail = "Provide either order_id and line_item_uid OR provide amount and buyer_payment_instrument_id"
        raise SquareError("BAD_REQUEST", detail, _ROOT, name)
    return False


def _sold(tx: Transaction, funding: Funding, name: str) -> Record:
    """The gross price of a paid GIFT_CARD line. It funds one card, once."""
    order, uid = require(tx, ORDERS, funding.order_id or "", _ROOT, name, "order_id"), funding.line_item_uid
    line: Record = next((line for line in order.get("line_items", ()) if line["uid"] == uid), {})
    used = any(details_of(other)["line_item_uid"] == uid for other in tx.find(ACTIVITIES, "order", order["id"]))
    obstacles = {
        "has no GIFT_CARD line with this uid and a price": (
            line.get("item_type") != "GIFT_CARD" or not line["gross_sales_money"]["amount"]
        ),
        "is not COMPLETED": order["state"] != "COMPLETED",
        "has funded a gift card from this line already": used,
    }
    for obstacle, stands in obstacles.items():
        if stands:
            raise SquareError("BAD_REQUEST", f"The order {obstacle}.", _ROOT, name)
    return dict(line["gross_sales_money"])
