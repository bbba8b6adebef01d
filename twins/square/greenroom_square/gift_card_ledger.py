"""The rules by which an activity changes a gift card, whether the seller sent it or a payment or refund made it."""

from collections.abc import Iterable

from greenroom_core.clock import from_iso
from greenroom_core.ids import HEX
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_square.kinds import ACTIVITIES, GIFT_CARDS, details_key, details_of, timestamp
from greenroom_square.locations import money
from greenroom_square.wire.errors import SquareError

ADDING = ("ACTIVATE", "LOAD", "ADJUST_INCREMENT", "REFUND", "UNLINKED_ACTIVITY_REFUND")

# Square's compliance limits in the United States, in cents.
MAX_BALANCE = 200_000
MAX_DAILY_PER_CARD = 200_000
MAX_DAILY_PER_INSTRUMENT = 1_000_000

_LOADS = ("ACTIVATE", "LOAD")
_DAY = 86400


def post(tx: Transaction, card: Record, type: str, location_id: str, details: Record, id: str | None = None) -> Record:
    """Apply an activity to a card and record it. A refusal comes before any write."""
    state, balance = _outcome(tx, card, type, details)
    tx.replace(GIFT_CARDS, card, state=state, balance_money=money(tx, balance))
    activity = {
        "id": id or "gcact_" + tx.token("gift_card_activity", 32, HEX),
        "type": type,
        "location_id": location_id,
        "created_at": timestamp(tx.now),
        "gift_card_id": card["id"],
        "gift_card_gan": card["gan"],
        "gift_card_balance_money": money(tx, balance),
        details_key(type): details | {"status": "COMPLETED"} if type == "REDEEM" else details,
    }
    return tx.create(ACTIVITIES, activity)


def check(tx: Transaction, card: Record, type: str, details: Record) -> None:
    """Raise what `post` would, and change nothing."""
    _outcome(tx, card, type, details)


def _outcome(tx: Transaction, card: Record, type: str, details: Record) -> tuple[str, int]:
    balance: int = card["balance_money"]["amount"]
    allowed = ["PENDING" if type == "ACTIVATE" else "ACTIVE"]
    if type == "REFUND" and "payment_id" in details:
        allowed.append("PENDING")  # a payment may be refunded to a new card
    if card["state"] not in allowed:
        raise SquareError("BAD_REQUEST", f"Cannot {type} a gift card that is {card['state']}.")
    if type == "DEACTIVATE":
        return "DEACTIVATED", balance
    if type == "CLEAR_BALANCE":
        return "ACTIVE", 0
    amount: int = details["amount_money"]["amount"]
    if type not in ADDING:
        if amount > balance:
            raise SquareError("INSUFFICIENT_FUNDS", "The gift card does not have sufficient funds.")
        return "ACTIVE", balance - amount
    if "redeem_activity_id" in details:
        _check_redemption(tx, card, details["redeem_activity_id"], amount)
    if card["balance_money"]["currency"] == "USD":
        _check_limits(tx, card, amount, details.get("buyer_payment_instrument_ids", ()), is_load=type in _LOADS)
    return "ACTIVE", balance + amount


def _check_redemption(tx: Transaction, card: Record, id: str, amount: int) -> None:
    field = ("gift_card_activity", details_key("REFUND"))
    redemption = tx.get(ACTIVITIES, id)
    if redemption is None or redemption["type"] != "REDEEM" or redemption["gift_card_id"] != card["id"]:
        raise SquareError("BAD_REQUEST", "Expected a REDEEM activity of this gift card.", *field, "redeem_activity_id")
    history = tx.find(ACTIVITIES, "gift_card", card["id"])
    refunded = _total(activity for activity in history if details_of(activity).get("redeem_activity_id") == id)
    if refunded + amount > _total([redemption]):
        detail = "The refund is more than what is left of the redemption."
        raise SquareError("REFUND_AMOUNT_INVALID", detail, *field, "amount_money")


def _check_limits(tx: Transaction, card: Record, amount: int, instruments: list[str], *, is_load: bool) -> None:
    if card["balance_money"]["amount"] + amount > MAX_BALANCE:
        raise SquareError("PAYMENT_LIMIT_EXCEEDED", "The amount would take the gift card over its maximum balance.")
    if not is_load:
        return
    if _loaded_today(tx, tx.find(ACTIVITIES, "gift_card", card["id"])) + amount > MAX_DAILY_PER_CARD:
        raise SquareError("PAYMENT_LIMIT_EXCEEDED", "Load amount exceeds maximum gift card daily amount.")
    days = [timestamp(moment)[:10] for moment in (tx.now - _DAY, tx.now)]
    for instrument in set(instruments):
        loads = (load for day in days for load in tx.find(ACTIVITIES, "instrument_day", (instrument, day)))
        if _loaded_today(tx, loads) + amount > MAX_DAILY_PER_INSTRUMENT:
            raise SquareError("BAD_REQUEST", "Load amount exceeds maximum buyer daily amount.")


def _loaded_today(tx: Transaction, activities: Iterable[Record]) -> int:
    """What was loaded in the last 24 hours."""
    loads = (activity for activity in activities if activity["type"] in _LOADS)
    return _total(load for load in loads if from_iso(load["created_at"]) > tx.now - _DAY)


def _total(activities: Iterable[Record]) -> int:
    return sum(details_of(activity)["amount_money"]["amount"] for activity in activities)
