"""A customer's balance, and the rows that make it up. A negative balance is credit."""

from typing import Any

from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe.errors import BadRequest
from greenroom_stripe.kinds import BALANCE_ROWS, CUSTOMERS
from greenroom_stripe.objects import at_path, head, nulls, require, under_customer
from greenroom_stripe.webhooks import update
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.expand import includes
from greenroom_stripe.wire.paging import Dated, Page, page
from greenroom_stripe.wire.params import Clearable, Currency, Int, Params, Text, WithMetadata

_ROWS = "/v1/customers/{id}/balance_transactions"
_LARGEST_BALANCE = 10**15


class UpdateRow(WithMetadata):
    description: Clearable[Text] = None


class CreateRow(UpdateRow):
    amount: Int
    currency: Currency


class ListRows(Dated):
    invoice: str | None = None


@routes.get(_ROWS, ListRows)
def list_(tx: Transaction, params: ListRows, id: str) -> Page:
    at_path(tx, CUSTOMERS, id, "customer")
    return page(tx, BALANCE_ROWS, params, _ROWS.format(id=id), customer=id, invoice=params.invoice)


@routes.get(_ROWS + "/{transaction}")
def retrieve(tx: Transaction, params: Params, customer: str, id: str) -> Record:
    return under_customer(tx, BALANCE_ROWS, customer, id, "transaction")


@routes.post(_ROWS, CreateRow)
def create(tx: Transaction, params: CreateRow, customer: str, id: str | None = None) -> Record:
    at_path(tx, CUSTOMERS, customer, "customer")
    fields = {"description": params.description, "metadata": params.metadata_over()}
    return move(tx, customer, params.amount, params.currency, "adjustment", id, **fields)


@routes.post(_ROWS + "/{transaction}", UpdateRow)
def modify(tx: Transaction, params: UpdateRow, customer: str, id: str) -> Record:
    row = retrieve(tx, params, customer, id)
    return tx.replace(BALANCE_ROWS, row, **params.given("description"), metadata=params.metadata_over(row))


@includes("customer", "invoice_credit_balance")
def _credit_by_currency(tx: Transaction, customer: Record) -> Record:
    return {customer["currency"]: -customer["balance"]} if customer["currency"] else {}


def move(
    tx: Transaction, customer_id: str, amount: int, currency: str, type: str, id: str | None = None, **fields: Any
) -> Record:
    """Add `amount` to a customer's balance."""
    customer = require(tx, CUSTOMERS, customer_id)
    require_currency(customer, currency)
    balance = customer["balance"] + amount
    if abs(balance) > _LARGEST_BALANCE:
        raise BadRequest("The customer's balance would be too large.", "amount", code="amount_too_large")
    update(tx, CUSTOMERS, customer, balance=balance, currency=currency)
    row = head(tx, "customer_balance_transaction", "cbtxn", id)
    row |= nulls("checkout_session credit_note customer_account description invoice") | {"metadata": {}}
    row |= {"amount": amount, "currency": currency, "customer": customer_id, "ending_balance": balance, "type": type}
    return tx.create(BALANCE_ROWS, row | fields)


def require_currency(customer: Record, currency: str) -> None:
    if customer["currency"] not in (None, currency):
        raise Unsupported(f"a second currency ({currency}) for a customer who is billed in {customer['currency']}")


def bill_in(tx: Transaction, customer_id: str, currency: str) -> None:
    """A customer takes the currency of the first thing that is billed."""
    customer = require(tx, CUSTOMERS, customer_id)
    require_currency(customer, currency)
    update(tx, CUSTOMERS, customer, currency=currency)
