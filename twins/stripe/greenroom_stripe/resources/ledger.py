"""The account's balance, and the transactions that make it up."""

from typing import Any

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe.kinds import FUNDS, LEDGER
from greenroom_stripe.objects import new_id, nulls
from greenroom_stripe.periods import DAY
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.paging import Dated, Page, page
from greenroom_stripe.wire.params import Currency, Params

AVAILABLE_AFTER = 2 * DAY
DISPUTE_FEE = 1500


class ListRows(Dated):
    currency: Currency | None = None
    source: str | None = None
    type: str | None = None


routes.retrieve("/v1/balance_transactions/{id}", LEDGER)


@routes.get("/v1/balance_transactions", ListRows)
def list_(tx: Transaction, params: ListRows) -> Page:
    return page(tx, LEDGER, params, "/v1/balance_transactions", **params.given("currency source type"))


@routes.get("/v1/balance")
def balance(tx: Transaction, params: Params) -> Record:
    funds = [_matured(tx, each) for each in tx.scan(FUNDS)] or [_no_funds("usd")]
    return {
        "object": "balance",
        "available": [_amount(each["id"], each["available"]) for each in funds],
        "livemode": False,
        "pending": [_amount(each["id"], sum(each["pending"].values())) for each in funds],
    }


def post_charge(tx: Transaction, charge: Record) -> str:
    amount = charge["amount_captured"]
    fee = (amount * 29 + 500) // 1000 + 30
    available = (int(tx.now) + AVAILABLE_AFTER) // DAY * DAY
    return post(tx, charge, "charge", amount, fee=fee, available_on=available, description=charge["description"])


def post(tx: Transaction, source: Record, type: str, amount: int, *, fee: int = 0, **fields: Any) -> str:
    """Record a movement of the account's money, and return its id."""
    currency = source["currency"]
    detail = {"amount": fee, "application": None, "currency": currency, "type": "stripe_fee"}
    detail["description"] = "Stripe processing fees" if type == "charge" else "Dispute fee"
    row: Record = (
        nulls("description exchange_rate")
        | {
            "id": new_id(tx, "txn"),
            "object": "balance_transaction",
            "amount": amount,
            "available_on": int(tx.now),
            "balance_type": "payments",
            "created": int(tx.now),
            "currency": currency,
            "fee": fee,
            "fee_details": [detail] if fee else [],
            "net": amount - fee,
            "reporting_category": type,
            "source": source["id"],
            "type": type,
        }
        | fields
    )
    row["status"] = "pending" if row["available_on"] > tx.now else "available"
    funds, day = tx.get(FUNDS, currency) or _no_funds(currency), str(row["available_on"])
    pending = funds["pending"] | {day: funds["pending"].get(day, 0) + row["net"]}
    tx.put(FUNDS, _matured(tx, funds | {"pending": pending}))
    return str(tx.create(LEDGER, row)["id"])


def _no_funds(currency: str) -> Record:
    return {"id": currency, "available": 0, "pending": {}}


def _matured(tx: Transaction, funds: Record) -> Record:
    pending = {day: net for day, net in funds["pending"].items() if int(day) > tx.now}
    available = funds["available"] + sum(funds["pending"].values()) - sum(pending.values())
    return funds | {"available": available, "pending": pending}


def _amount(currency: str, amount: int) -> Record:
    return {"amount": amount, "currency": currency, "source_types": {"card": amount}}
