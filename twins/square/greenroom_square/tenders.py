"""How payments and refunds show on orders. Every payment has an order, and every refund has one of its own."""

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_square import orders
from greenroom_square.kinds import IMPLICIT_ORDERS, INVOICES, ORDERS, PAYMENTS, present, timestamp, total
from greenroom_square.locations import money
from greenroom_square.order_params import Contents, LineItem
from greenroom_square.order_totals import price_of, priced, totalled
from greenroom_square.wire.errors import SquareError, require
from greenroom_square.wire.params import Money

_REFUND_STATUS = {"COMPLETED": "APPROVED"}


def open_for_payment(tx: Transaction, id: str) -> Record:
    """An order that the seller may pay for through the API."""
    order = require(tx, ORDERS, id, "order_id")
    if tx.find(INVOICES, "order", id):
        raise SquareError("FORBIDDEN", "The order belongs to an invoice, and is paid only through that.", "order_id")
    if order["state"] != "OPEN":
        raise SquareError("BAD_REQUEST", "The order must be OPEN to be paid.", "order_id")
    return order


def check_total(order: Record, amount: int) -> None:
    if amount != price_of(order):
        raise SquareError("BAD_REQUEST", "The payment total does not match the order total.")


def implicit_order(tx: Transaction, amount: Money, location_id: str, customer_id: str | None) -> Record:
    """The order that Square makes for a payment that names none. It follows that payment's amount and fate."""
    order = orders.store(tx, priced(tx, _custom_amount(amount, customer_id), location_id))
    tx.put(IMPLICIT_ORDERS, {"id": order["id"]})
    return order


def owns_order(tx: Transaction, payment: Record) -> bool:
    first = tx.find(PAYMENTS, "order", payment["order_id"])[0]
    return bool(tx.get(IMPLICIT_ORDERS, payment["order_id"]) and first["id"] == payment["id"])


def follow(tx: Transaction, payment: Record) -> None:
    """Bring an order up to date with a payment that was approved, changed, completed or canceled."""
    order, payments = require(tx, ORDERS, payment["order_id"]), tx.find(PAYMENTS, "order", payment["order_id"])
    fields: Record = {"tenders": [_tender(each) for each in payments if _is_tendered(each)]}
    if owns_order(tx, payment):
        if payment["amount_money"]["amount"] != price_of(order):
            contents = _custom_amount(Money(**payment["amount_money"]), None)
            fields["line_items"] = priced(tx, contents, order["location_id"])["line_items"]
        if payment["status"] == "CANCELED":
            fields["state"] = "CANCELED"
    paid = total([each for each in payments if each["status"] == "COMPLETED"], "amount_money")
    if payment["status"] == "COMPLETED" and paid >= price_of(order | fields):
        fields["state"] = "COMPLETED"
    orders.revise(tx, order, **fields)


def return_order(tx: Transaction, payment: Record, refund: Record) -> Record:
    amount = refund["amount_money"]
    line = {"uid": tx.token("uid", 22), "quantity": "1", "item_type": "CUSTOM_AMOUNT", "base_price_money": amount}
    returned = {
        "uid": tx.token("uid", 22),
        "source_order_id": payment["order_id"],
        "return_line_items": [line | {"gross_return_money": amount, "total_money": amount}],
    }
    order = totalled(tx, {"location_id": refund["location_id"], "state": "COMPLETED", "closed_at": timestamp(tx.now)})
    amounts = {
        "return_amounts": order["net_amounts"] | {"total_money": amount},
        "net_amounts": order["net_amounts"] | {"total_money": money(tx, -amount["amount"])},
    }
    return orders.store(tx, order | amounts | {"returns": [returned], "refunds": [_refund(payment, refund)]})


def follow_refund(tx: Transaction, payment: Record, refund: Record) -> None:
    order = require(tx, ORDERS, refund["order_id"])
    version = {"version": order["version"] + 1, "updated_at": timestamp(tx.now)}
    tx.replace(ORDERS, order, refunds=[_refund(payment, refund)], **version)


def _custom_amount(amount: Money, customer_id: str | None) -> Contents:
    return Contents(line_items=[LineItem(quantity="1", base_price_money=amount)], customer_id=customer_id)


def _is_tendered(payment: Record) -> bool:
    """A canceled card payment stays on the order, as VOIDED. No other tender has a status to say that."""
    return bool(payment["status"] != "FAILED" and (payment["status"] != "CANCELED" or "card_details" in payment))


def _tender(payment: Record) -> Record:
    tender = {
        name: payment.get(name) for name in ("id", "location_id", "created_at", "note", "customer_id", "tip_money")
    }
    tender |= {"transaction_id": payment["order_id"], "amount_money": payment["total_money"], "type": "OTHER"}
    if card := payment.get("card_details"):
        tender["type"] = "SQUARE_GIFT_CARD" if card["card"]["card_brand"] == "SQUARE_GIFT_CARD" else "CARD"
        tender["card_details"] = {name: card[name] for name in ("status", "card", "entry_method")}
    if cash := payment.get("cash_details"):
        details = {"buyer_tendered_money": cash["buyer_supplied_money"], "change_back_money": cash["change_back_money"]}
        tender |= {"type": "CASH", "cash_details": details}
    return present(tender | {"payment_id": payment["id"]})


def _refund(payment: Record, refund: Record) -> Record:
    """Orders use an older form of a refund, whose id lacks the payment's and whose last status is APPROVED."""
    return {
        "id": refund["id"].removeprefix(f"{payment['id']}_"),
        "location_id": refund["location_id"],
        "transaction_id": payment["order_id"],
        "tender_id": payment["id"],
        "created_at": refund["created_at"],
        "reason": refund.get("reason", ""),
        "amount_money": refund["amount_money"],
        "status": _REFUND_STATUS.get(refund["status"], refund["status"]),
    }
