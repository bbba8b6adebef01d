"""What a seller may do with an approved payment: change it, complete it alone or with others, or cancel it."""

from typing import Literal

from pydantic import Field

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_square import orders, tenders
from greenroom_square.kinds import ORDERS, PAYMENTS, total
from greenroom_square.locations import amount_of, money
from greenroom_square.payments import CREATE, cancel_payment, check_version, complete_payment, revise
from greenroom_square.wire import idempotency, sparse
from greenroom_square.wire.dispatch import Routes
from greenroom_square.wire.errors import SquareError, require
from greenroom_square.wire.idempotency import Key
from greenroom_square.wire.params import Id, Lacking, Money, Params, PositiveMoney, Version

routes = Routes()


class Completion(Params):
    version_token: str | None = None


class ByKey(Params):
    idempotency_key: str = Field(min_length=1, max_length=45)


class Edits(Completion):
    amount_money: PositiveMoney | None = None
    tip_money: Money | None = None
    delay_action: Literal["CANCEL", "COMPLETE"] | None = None
    app_fee_money: Lacking = None
    app_fee_allocations: Lacking = None
    cash_details: Lacking = None
    team_member_id: Lacking = None


class PaymentUpdate(Params):
    payment: Edits


class PayOrder(Params):
    order_version: Version | None = None
    payment_ids: list[Id] = Field(default_factory=list, max_length=100)


@routes("POST /v2/payments/{payment_id}/complete", Completion)
def complete(tx: Transaction, id: str, params: Completion) -> Record:
    payment = require(tx, PAYMENTS, id)
    check_version(payment, params.version_token, "version_token")
    if payment["status"] == "APPROVED":
        return {"payment": _pay(tx, payment["order_id"], [payment])[0]}
    return {"payment": payment if payment["status"] == "COMPLETED" else complete_payment(tx, payment)}


@routes("POST /v2/payments/{payment_id}/cancel")
def cancel(tx: Transaction, id: str) -> Record:
    return {"payment": cancel_payment(tx, require(tx, PAYMENTS, id))}


@routes("POST /v2/payments/cancel", ByKey)
def cancel_by_key(tx: Transaction, params: ByKey) -> Record:
    if answer := idempotency.first_answer(tx, CREATE, params.idempotency_key):
        payment = require(tx, PAYMENTS, answer["payment"]["id"])
        if payment["status"] not in ("CANCELED", "FAILED"):
            cancel_payment(tx, payment)
    return {}


@routes("PUT /v2/payments/{payment_id}", PaymentUpdate, key=Key(45))
def update(tx: Transaction, id: str, params: PaymentUpdate) -> Record:
    payment, edits = require(tx, PAYMENTS, id), params.payment
    check_version(payment, edits.version_token, "version_token")
    if payment["status"] != "APPROVED" or payment["source_type"] == "CASH":
        raise SquareError("BAD_REQUEST", "Only an approved card or external payment can be updated.")
    if edits.delay_action == "COMPLETE" and not tenders.owns_order(tx, payment):
        raise SquareError("BAD_REQUEST", "A payment for an order cannot complete by itself.", "payment", "delay_action")
    for name, sent in (("amount_money", edits.amount_money), ("tip_money", edits.tip_money)):
        if sent:
            amount_of(tx, sent, "payment", name)
    payment = payment | edits.given("amount_money", "tip_money", "delay_action")
    whole = money(tx, total([payment], "amount_money") + total([payment], "tip_money"))
    payment = revise(tx, payment, total_money=whole, approved_money=whole if "card_details" in payment else None)
    tenders.follow(tx, payment)
    return {"payment": payment}


@routes("POST /v2/orders/{order_id}/pay", PayOrder, key=Key(192))
def pay_order(tx: Transaction, id: str, params: PayOrder) -> Record:
    order = tenders.open_for_payment(tx, id)
    if params.order_version is not None:
        sparse.check_version(order, params.order_version, "order_version")
    payments = [require(tx, PAYMENTS, each, "payment_ids") for each in dict.fromkeys(params.payment_ids)]
    if any(payment["order_id"] != id or payment["status"] != "APPROVED" for payment in payments):
        raise SquareError("BAD_REQUEST", "Each payment must be APPROVED and for this order.", "payment_ids")
    if not _pay(tx, id, payments):
        orders.revise(tx, require(tx, ORDERS, id), state="COMPLETED")
    return {"order": require(tx, ORDERS, id)}


def _pay(tx: Transaction, order_id: str, payments: list[Record]) -> list[Record]:
    """Complete the payments that together pay for an order, and cancel its other approved ones."""
    tenders.check_total(require(tx, ORDERS, order_id), total(payments, "amount_money"))
    for other in tx.find(PAYMENTS, "order", order_id):
        if other["status"] == "APPROVED" and other not in payments:
            cancel_payment(tx, other)
    return [complete_payment(tx, payment) for payment in payments]
