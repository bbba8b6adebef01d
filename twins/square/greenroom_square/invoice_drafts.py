"""The rules for what an invoice may say: its order, its recipient, and requests that add up to the order."""

import re

from greenroom_core.clock import to_iso
from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_square.cards import usable_card
from greenroom_square.invoice_params import Invoice, PaymentRequest
from greenroom_square.kinds import CUSTOMERS, INVOICES, ORDERS, PAYMENTS, present
from greenroom_square.locations import active_location, amount_of, money
from greenroom_square.order_totals import percent_of, price_of
from greenroom_square.wire.errors import SquareError, missing_parameter, require

_RECIPIENT = ("given_name", "family_name", "email_address", "address", "phone_number", "company_name")
_FIELD = ("invoice", "payment_requests")


def create_invoice(tx: Transaction, params: Invoice, id: str | None = None, **fields: str) -> Record:
    order = require(tx, ORDERS, params.order_id, "invoice", "order_id")
    location = active_location(tx, order["location_id"], "invoice", "location_id")
    paid = any(payment["status"] in ("APPROVED", "COMPLETED") for payment in tx.find(PAYMENTS, "order", order["id"]))
    obstacles = {
        "is not OPEN": order["state"] != "OPEN",
        "already has an invoice": tx.find(INVOICES, "order", order["id"]),
        "already has a payment": paid,
        "is for another location": params.location_id not in (None, location["id"]),
    }
    for obstacle, stands in obstacles.items():
        if stands:
            raise SquareError("BAD_REQUEST", f"The order {obstacle}.", "invoice", "order_id")
    id = id or f"inv:0-Ch{tx.token('invoice', 30)}"
    made = {"id": id, "version": 0, "status": "DRAFT", "location_id": location["id"], "timezone": location["timezone"]}
    times = {"created_at": to_iso(tx.now), "updated_at": to_iso(tx.now)}
    return tx.create(INVOICES, present(drafted(tx, params, id, location["id"]) | made | times | fields))


def drafted(tx: Transaction, params: Invoice, id: str, location_id: str) -> Record:
    """An invoice's own fields. Those without a value are None."""
    if not any(params.accepted_payment_methods.given().values()):
        raise SquareError("BAD_REQUEST", "Accept at least one payment method.", "invoice", "accepted_payment_methods")
    customer_id = params.primary_recipient.customer_id if params.primary_recipient else None
    price = price_of(require(tx, ORDERS, params.order_id))
    amounts = _amounts(tx, params.payment_requests, price)
    requests = [
        _request(tx, index, request, customer_id) | {"computed_amount_money": money(tx, amounts[index])}
        for index, request in enumerate(params.payment_requests)
    ]
    if len({request["uid"] for request in requests}) < len(requests):
        raise SquareError("INVALID_VALUE", "Each uid must be unique within the invoice.", *_FIELD)
    worked_out = {
        "location_id": location_id,
        "payment_requests": requests,
        "primary_recipient": _recipient(tx, customer_id) if customer_id else None,
        "invoice_number": _number(tx, params.invoice_number, id, location_id),
        "scheduled_at": None if params.scheduled_at is None else to_iso(params.scheduled_at),
    }
    return dict.fromkeys(Invoice.model_fields) | params.given() | worked_out


def _recipient(tx: Transaction, id: str) -> Record:
    customer = require(tx, CUSTOMERS, id, "invoice", "primary_recipient", "customer_id")
    return present({"customer_id": id} | {name: customer.get(name) for name in _RECIPIENT})


def _number(tx: Transaction, number: str | None, id: str, location_id: str) -> str:
    def taken(number: str) -> bool:
        return any(other["id"] != id for other in tx.find(INVOICES, "number", (location_id, number)))

    if number and taken(number):
        raise SquareError("BAD_REQUEST", "The location has an invoice with this number.", "invoice", "invoice_number")
    while not number or taken(number):
        number = f"{tx.count('invoice_number'):06}"
    return number


def _request(tx: Transaction, index: int, request: PaymentRequest, customer_id: str | None) -> Record:
    if request.automatic_payment_source == "BANK_ON_FILE":
        raise Unsupported("the automatic_payment_source BANK_ON_FILE of an invoice")
    if request.automatic_payment_source == "CARD_ON_FILE":
        if not request.card_id:
            raise missing_parameter(*_FIELD, index, "card_id")
        usable_card(tx, request.card_id, customer_id, *_FIELD, index, "card_id")
    reminders = [{"uid": tx.token("uid", 22), "status": "PENDING"} | each.given() for each in request.reminders or ()]
    made = {"uid": request.uid or tx.token("uid", 22), "total_completed_amount_money": money(tx, 0)}
    return present(request.given() | made | {"reminders": reminders})


def _amounts(tx: Transaction, requests: list[PaymentRequest], price: int) -> list[int]:
    """A deposit's percentage is of the order, and an installment's is of what the deposit leaves."""
    if not re.fullmatch("D?(B|I{2,12})", "".join(request.request_type[0] for request in requests)):
        detail = "Expected a balance or 2 to 12 installments, after an optional deposit."
        raise SquareError("BAD_REQUEST", detail, *_FIELD)
    amounts: list[int] = []
    base, percentages = price, []
    for index, request in enumerate(requests):
        fixed, percentage = request.fixed_amount_requested_money, request.percentage_requested
        if (fixed is not None) + (percentage is not None) != (request.request_type != "BALANCE"):
            detail = "A deposit or installment has a fixed amount or a percentage. A balance has neither."
            raise SquareError("BAD_REQUEST", detail, *_FIELD, index)
        if fixed:
            amounts.append(
                amount_of(tx, fixed, "invoice", f"payment_requests[{index}]", "fixed_amount_requested_money")
            )
        else:
            amounts.append(percent_of(base, percentage or "100"))
        if request.request_type == "DEPOSIT":
            base -= amounts[0]
        elif percentage:
            percentages.append(float(percentage))
    if round(sum(percentages), 6) == 100 and not any(each.fixed_amount_requested_money for each in requests[1:]):
        amounts[-1] += price - sum(amounts)  # what rounding left over
    if sum(amounts) != price or min(amounts) <= 0:
        raise SquareError(
            "BAD_REQUEST", "The payment requests must be positive and add up to the order total.", *_FIELD
        )
    return amounts
