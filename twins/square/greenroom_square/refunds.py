"""Refunds of payments. Each is PENDING at first, and a timer settles it."""

from typing import Literal

from pydantic import Field

from greenroom_core.clock import from_iso
from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_square import gift_card_ledger, invoice_billing, sandbox, tenders
from greenroom_square.kinds import ACTIVITIES, GIFT_CARDS, PAYMENTS, REFUNDS, present, timestamp
from greenroom_square.locations import amount_of, money
from greenroom_square.payments import MoneyList, check_version, revise
from greenroom_square.wire.dispatch import Routes
from greenroom_square.wire.errors import SquareError, missing_parameter, require
from greenroom_square.wire.idempotency import Key
from greenroom_square.wire.paging import YEAR
from greenroom_square.wire.params import Params, PositiveMoney

SETTLE = "settle_refund"
PENDING_SECONDS = 5
REFUNDS_PER_PAYMENT = 20

routes = Routes()


class NewRefund(Params):
    amount_money: PositiveMoney
    payment_id: str | None = None
    destination_id: str | None = None
    reason: str | None = Field(None, max_length=192)
    payment_version_token: str | None = None
    unlinked: bool = False
    location_id: str | None = None
    customer_id: str | None = None


class ListRefunds(MoneyList):
    sort_field: Literal["CREATED_AT", "UPDATED_AT"] = "CREATED_AT"
    status: Literal["PENDING", "COMPLETED", "REJECTED", "FAILED"] | None = None
    source_type: str | None = None


@routes("POST /v2/refunds", NewRefund, key=Key(45))
def create(tx: Transaction, params: NewRefund) -> Record:
    return {"refund": create_refund(tx, params)}


@routes("GET /v2/refunds/{refund_id}")
def retrieve(tx: Transaction, id: str) -> Record:
    return {"refund": require(tx, REFUNDS, id)}


@routes("GET /v2/refunds", ListRefunds)
def list_refunds(tx: Transaction, params: ListRefunds) -> Record:
    fields = params.given("location_id", "status").items()

    def wanted(refund: Record) -> bool:
        source_type = require(tx, PAYMENTS, refund["payment_id"])["source_type"]
        return fields <= refund.items() and params.source_type in (None, source_type)

    return params.page(tx, REFUNDS, wanted)


def create_refund(tx: Transaction, params: NewRefund, id: str | None = None) -> Record:
    payment = _payment(tx, params)
    amount = amount_of(tx, params.amount_money, "amount_money")
    _check_refundable(tx, payment, amount)
    card, card_details = _gift_card_destination(tx, payment, params)
    record = {
        "id": id or f"{payment['id']}_{tx.token('refund', 43)}",
        "status": "PENDING",
        "amount_money": money(tx, amount),
        "payment_id": payment["id"],
        "created_at": timestamp(tx.now),
        "updated_at": timestamp(tx.now),
        "location_id": payment["location_id"],
        "reason": params.reason,
        "destination_type": "CARD" if card else payment["source_type"],
        "destination_details": {"card_details": {"card": sandbox.gift_card_summary(card["gan"])}} if card else None,
    }
    record = present(record)
    refund = tx.create(REFUNDS, record | {"order_id": tenders.return_order(tx, payment, record)["id"]})
    refund_ids = [*payment.get("refund_ids", ()), refund["id"]]
    revise(tx, payment, refund_ids=refund_ids, refunded_money=money(tx, _refunded(payment) + amount))
    due = {"refund": refund["id"], "gift_card": card["id"] if card else None, "details": card_details}
    pending = tx.lag.get("refund", PENDING_SECONDS)
    if tx.fails_after is not None:
        pending, due["fails"] = tx.fails_after, True
    tx.set_timer(f"refund/{refund['id']}", tx.now + pending, SETTLE, due)
    return refund


def settle(tx: Transaction, due: Record) -> None:
    refund = require(tx, REFUNDS, due["refund"])
    payment = require(tx, PAYMENTS, refund["payment_id"])
    refund = tx.replace(REFUNDS, refund, status=_deliver(tx, payment, due), updated_at=timestamp(tx.now))
    tenders.follow_refund(tx, payment, refund)
    if refund["status"] == "COMPLETED":
        invoice_billing.follow_refund(tx, payment)
    else:
        rest = _refunded(payment) - refund["amount_money"]["amount"]
        revise(tx, payment, refunded_money=money(tx, rest) if rest else None)


def _deliver(tx: Transaction, payment: Record, due: Record) -> str:
    """How a refund ends: as the card's test value says, or FAILED if its gift card can no longer take it."""
    if due.get("fails"):
        return "FAILED"
    if not due["gift_card"]:
        return sandbox.behaviour(payment.get("card_details", {}).get("card", {})).refund
    card = require(tx, GIFT_CARDS, due["gift_card"])
    try:
        gift_card_ledger.post(tx, card, "REFUND", payment["location_id"], due["details"])
    except SquareError:
        return "FAILED"
    return "COMPLETED"


def _payment(tx: Transaction, params: NewRefund) -> Record:
    if params.unlinked:
        raise Unsupported("the parameter unlinked of POST /v2/refunds")
    for name in present(params.given("location_id", "customer_id")):
        raise SquareError("BAD_REQUEST", f"{name} is allowed only in an unlinked refund.", name)
    if not params.payment_id:
        raise missing_parameter("payment_id")
    payment = require(tx, PAYMENTS, params.payment_id, "payment_id")
    check_version(payment, params.payment_version_token, "payment_version_token")
    return payment


def _refunded(payment: Record) -> int:
    """Pending refunds count."""
    return int(payment.get("refunded_money", {}).get("amount", 0))


def _check_refundable(tx: Transaction, payment: Record, amount: int) -> None:
    if payment["status"] == "APPROVED":
        detail = "The payment must be completed before it is refunded."
        raise SquareError("REFUND_ERROR_PAYMENT_NEEDS_COMPLETION", detail, "payment_id")
    earlier = tx.find(REFUNDS, "payment", payment["id"])
    obstacles = {
        f"is {payment['status']}": payment["status"] != "COMPLETED",
        "is more than a year old": from_iso(payment["created_at"]) < tx.now - YEAR,
        "has a refund that failed": any(refund["status"] == "FAILED" for refund in earlier),
        f"has {REFUNDS_PER_PAYMENT} refunds already": len(earlier) >= REFUNDS_PER_PAYMENT,
    }
    for obstacle, stands in obstacles.items():
        if stands:
            raise SquareError("PAYMENT_NOT_REFUNDABLE", f"The payment {obstacle} and cannot be refunded.", "payment_id")
    if _refunded(payment) + amount > payment["total_money"]["amount"]:
        detail = "The requested refund amount exceeds the amount available to refund."
        raise SquareError("REFUND_AMOUNT_INVALID", detail, "amount_money", "amount")


def _gift_card_destination(tx: Transaction, payment: Record, params: NewRefund) -> tuple[Record | None, Record | None]:
    """The gift card that gets the money, if one does, and the details of its REFUND activity."""
    details = {"amount_money": params.amount_money.given(), "payment_id": payment["id"]}
    redemptions = [item for item in tx.find(ACTIVITIES, "payment", payment["id"]) if item["type"] == "REDEEM"]
    card_id = params.destination_id
    if redemptions and card_id in (None, "", redemptions[0]["gift_card_id"]):
        card_id, details["redeem_activity_id"] = redemptions[0]["gift_card_id"], redemptions[0]["id"]
    if not card_id:
        return None, None
    if card_id.startswith("cnon:gift-card-nonce"):
        raise Unsupported("a gift card's nonce as the destination_id of POST /v2/refunds")
    card = require(tx, GIFT_CARDS, card_id, "destination_id")
    gift_card_ledger.check(tx, card, "REFUND", details)
    return card, details
