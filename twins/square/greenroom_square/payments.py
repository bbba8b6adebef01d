"""Payments: approved, then completed or canceled. A declined one is kept, as FAILED."""

import re
from typing import Any, Literal

from pydantic import Field

from greenroom_core.errors import Unsupported
from greenroom_core.records import Kind, Record
from greenroom_core.transaction import Transaction
from greenroom_core.values import Whole
from greenroom_square import gift_card_ledger, tenders
from greenroom_square.kinds import APPLICATION_ID, CUSTOMERS, IMPLICIT_ORDERS, ORDERS, PAYMENTS, present, timestamp
from greenroom_square.locations import active_location, amount_of, merchant, money
from greenroom_square.payment_sources import Source, SourceParams, resolve
from greenroom_square.wire.dispatch import Routes
from greenroom_square.wire.errors import SquareError, require
from greenroom_square.wire.idempotency import Key
from greenroom_square.wire.paging import Period, Wanted, page, within
from greenroom_square.wire.params import Address, Moment, Money, Params, PositiveMoney

CREATE = "POST /v2/payments"
EXPIRE = "expire_payment"
LONGEST_DELAY = 7 * 86400

_DURATION = re.compile(r"P(?:(\d{1,9})W)?(?:(\d{1,9})D)?(?:T(?:(\d{1,9})H)?(?:(\d{1,9})M)?(?:(\d{1,9})S)?)?")
_APPLICATION = {"square_product": "ECOMMERCE_API", "application_id": APPLICATION_ID}
_EDITABLE = ["EDIT_AMOUNT_UP", "EDIT_AMOUNT_DOWN", "EDIT_TIP_AMOUNT_UP", "EDIT_TIP_AMOUNT_DOWN"]
_ECHOED = (
    "amount_money",
    "tip_money",
    "customer_id",
    "reference_id",
    "note",
    "buyer_email_address",
    "billing_address",
    "shipping_address",
    "statement_description_identifier",
)

routes = Routes()


class Initiator(Params):
    customer_initiated: bool | None = None
    seller_keyed_in: bool | None = None


class NewPayment(SourceParams):
    amount_money: PositiveMoney
    tip_money: Money | None = None
    autocomplete: bool = True
    delay_duration: str | None = None
    delay_action: Literal["CANCEL", "COMPLETE"] = "CANCEL"
    location_id: str | None = None
    order_id: str | None = None
    reference_id: str | None = Field(None, max_length=40)
    note: str | None = Field(None, max_length=500)
    buyer_email_address: str | None = Field(None, max_length=255)
    billing_address: Address | None = None
    shipping_address: Address | None = None
    statement_description_identifier: str | None = Field(None, max_length=20)
    accept_partial_authorization: bool = False
    # These inform the card's issuer. They change nothing for the sandbox's test values and are never shown again.
    buyer_phone_number: str | None = None
    customer_details: Initiator | None = None
    verification_token: str | None = None


class MoneyList(Period):
    """What the lists of payments and of refunds have in common."""

    location_id: str | None = None
    updated_at_begin_time: Moment | None = None
    updated_at_end_time: Moment | None = None
    sort_field: str = "CREATED_AT"

    def page(self, tx: Transaction, kind: Kind, wanted: Wanted) -> Record:
        in_period, updated = self.period(tx.now), (self.updated_at_begin_time, self.updated_at_end_time)
        return page(
            tx,
            kind,
            self,
            lambda record: wanted(record) and in_period(record) and within(record["updated_at"], *updated),
            descending=self.sort_order == "DESC",
            lagging=True,
            sort_key=(lambda record: record["updated_at"]) if self.sort_field == "UPDATED_AT" else None,
        )


class ListPayments(MoneyList):
    sort_field: Literal["CREATED_AT", "UPDATED_AT", "OFFLINE_CREATED_AT"] = "CREATED_AT"
    total: Whole | None = None
    last_4: str | None = None
    card_brand: str | None = None
    is_offline_payment: bool = False


@routes(CREATE, NewPayment, key=Key(45))
def create(tx: Transaction, params: NewPayment) -> Record:
    payment = create_payment(tx, params)
    return present({"errors": payment.get("card_details", {}).get("errors"), "payment": payment})


@routes("GET /v2/payments/{payment_id}")
def retrieve(tx: Transaction, id: str) -> Record:
    return {"payment": require(tx, PAYMENTS, id)}


@routes("GET /v2/payments", ListPayments)
def list_payments(tx: Transaction, params: ListPayments) -> Record:
    if params.sort_field == "OFFLINE_CREATED_AT":
        raise Unsupported("the sort_field OFFLINE_CREATED_AT of GET /v2/payments")
    location_id = params.location_id or merchant(tx)["main_location_id"]
    card = params.given("last_4", "card_brand").items()

    def wanted(payment: Record) -> bool:
        return (
            not params.is_offline_payment
            and payment["location_id"] == location_id
            and params.total in (None, payment["total_money"]["amount"])
            and card <= payment.get("card_details", {}).get("card", {}).items()
        )

    return params.page(tx, PAYMENTS, wanted)


def create_payment(tx: Transaction, params: NewPayment, id: str | None = None, *, for_invoice: bool = False) -> Record:
    """Every refusal comes before the first write."""
    if params.accept_partial_authorization:
        raise Unsupported("the parameter accept_partial_authorization of POST /v2/payments")
    order = require(tx, ORDERS, params.order_id, "order_id") if params.order_id else {}
    location = active_location(tx, params.location_id or order.get("location_id"), "location_id")
    if params.customer_id:
        require(tx, CUSTOMERS, params.customer_id, "customer_id")
    total = amount_of(tx, params.amount_money, "amount_money")
    total += amount_of(tx, params.tip_money, "tip_money") if params.tip_money else 0
    source, delay = resolve(tx, params, total), _delay(params)
    if source.gift_card and not params.autocomplete:
        raise Unsupported("delayed capture of a gift card in POST /v2/payments")
    if not order:
        order = tenders.implicit_order(tx, params.amount_money, location["id"], params.customer_id)
    elif not for_invoice:
        _check_order(tx, order, params)
    id = id or tx.token("payment", 27) + "ZY"
    record = {
        "id": id,
        "created_at": timestamp(tx.now),
        "status": "APPROVED",
        "source_type": source.type,
        f"{source.type.lower()}_details": source.details,
        "location_id": location["id"],
        "order_id": order["id"],
        "total_money": money(tx, total),
        "application_details": {"square_product": "INVOICES"} if for_invoice else _APPLICATION,
    }
    payment = tx.create(PAYMENTS, present(record | params.given(*_ECHOED)))
    if source.decline:
        return _decline(tx, payment, source.decline)
    payment = _approve(tx, payment, source, params, delay)
    return complete_payment(tx, payment) if params.autocomplete else _tendered(tx, payment)


def complete_payment(tx: Transaction, payment: Record) -> Record:
    _leave_approved(tx, payment, "completed")
    receipt_url = f"https://squareupsandbox.com/receipt/preview/{payment['id']}"
    captured = _card_at(tx, payment, "CAPTURED") | ({"capabilities": None} if "card_details" in payment else {})
    return _tendered(tx, revise(tx, payment, status="COMPLETED", receipt_url=receipt_url, **captured))


def cancel_payment(tx: Transaction, payment: Record) -> Record:
    _leave_approved(tx, payment, "canceled")
    return _tendered(tx, revise(tx, payment, status="CANCELED", receipt_number=None, **_card_at(tx, payment, "VOIDED")))


def expire(tx: Transaction, id: str) -> None:
    payment = require(tx, PAYMENTS, id)
    (complete_payment if payment["delay_action"] == "COMPLETE" else cancel_payment)(tx, payment)


def revise(tx: Transaction, payment: Record, **fields: Any) -> Record:
    """Store a payment's next version. None takes a field away."""
    version = {"updated_at": timestamp(tx.now), "version_token": tx.token("payment_version", 43)}
    return tx.put(PAYMENTS, present(payment | fields | version))


def check_version(payment: Record, token: str | None, field: str) -> None:
    if token and token != payment["version_token"]:
        raise SquareError("VERSION_MISMATCH", "The payment has changed since this version.", field)


def _check_order(tx: Transaction, order: Record, params: NewPayment) -> None:
    """Only approved payments can share an order. One that completes at once pays for all of it."""
    tenders.open_for_payment(tx, order["id"])
    if params.location_id not in (None, "", order["location_id"]):
        raise SquareError("BAD_REQUEST", "The order is for another location.", "location_id")
    if params.delay_action == "COMPLETE":
        raise SquareError("BAD_REQUEST", "A payment for an order cannot complete by itself.", "delay_action")
    held = [each for each in tx.find(PAYMENTS, "order", order["id"]) if each["status"] == "APPROVED"]
    if held and (params.autocomplete or tx.get(IMPLICIT_ORDERS, order["id"])):
        raise SquareError("BAD_REQUEST", "The order already has an approved payment.", "order_id")
    if params.autocomplete:
        tenders.check_total(order, params.amount_money.amount)


def _tendered(tx: Transaction, payment: Record) -> Record:
    tenders.follow(tx, payment)
    return payment


def _decline(tx: Transaction, payment: Record, code: str) -> Record:
    error = SquareError(code, f"Authorization error: '{code}'").to_json()
    details = payment["card_details"] | {"status": "FAILED", "errors": [error]}
    return revise(tx, payment, status="FAILED", approved_money=money(tx, 0), card_details=details)


def _approve(tx: Transaction, payment: Record, source: Source, params: NewPayment, delay: int) -> Record:
    id, total = payment["id"], payment["total_money"]
    if source.gift_card:
        redemption = {"amount_money": total, "payment_id": id}
        gift_card_ledger.post(tx, source.gift_card, "REDEEM", payment["location_id"], redemption)
    if source.type != "CARD":
        return revise(tx, payment, receipt_number=id[:4], capabilities=_EDITABLE if source.type == "EXTERNAL" else None)
    if not params.autocomplete:
        tx.set_timer(f"payment/{id}", tx.now + delay, EXPIRE, id)
    statement = f"SQ *{merchant(tx)['business_name'].upper()[:20]}"
    payment = payment | {"card_details": payment["card_details"] | {"statement_description": statement}}
    return revise(
        tx,
        payment,
        receipt_number=id[:4],
        capabilities=_EDITABLE,
        approved_money=total,
        risk_evaluation={"created_at": timestamp(tx.now), "risk_level": "NORMAL"},
        delay_duration=params.delay_duration or "PT168H",
        delay_action=params.delay_action,
        delayed_until=timestamp(tx.now + delay),
        **_card_at(tx, payment, "AUTHORIZED"),
    )


def _leave_approved(tx: Transaction, payment: Record, outcome: str) -> None:
    if payment["status"] != "APPROVED":
        raise SquareError("BAD_REQUEST", f"Payment {payment['id']} is {payment['status']} and cannot be {outcome}.")
    tx.cancel_timer(f"payment/{payment['id']}")


def _card_at(tx: Transaction, payment: Record, status: str) -> Record:
    """The payment's `card_details` once they reach a status; nothing if no card paid."""
    details = payment.get("card_details")
    if details is None:
        return {}
    timeline = details.get("card_payment_timeline", {}) | {f"{status.lower()}_at": timestamp(tx.now)}
    return {"card_details": details | {"status": status, "card_payment_timeline": timeline}}


def _delay(params: NewPayment) -> int:
    if not params.delay_duration:
        return LONGEST_DELAY
    if params.autocomplete:
        raise SquareError("BAD_REQUEST", "delay_duration needs autocomplete to be false.", "delay_duration")
    found = _DURATION.fullmatch(params.delay_duration)
    parts = zip(found.groups() if found else (), (604800, 86400, 3600, 60, 1), strict=False)
    seconds = sum(int(count or 0) * unit for count, unit in parts)
    if not 60 <= seconds <= LONGEST_DELAY:
        raise SquareError("INVALID_VALUE", "Expected an RFC 3339 duration from PT1M to P7D.", "delay_duration")
    return seconds
