"""What a seed may hold. Each item is the parameters of Stripe's create call, plus `id`."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from greenroom_core.errors import Invalid
from greenroom_core.transaction import Transaction
from greenroom_core.twin import Collection
from greenroom_stripe import history
from greenroom_stripe.objects import new_id
from greenroom_stripe.resources import (
    balances,
    charges,
    credit_notes,
    customers,
    payment_intents,
    prices,
    products,
    refunds,
    subscriptions,
)
from greenroom_stripe.wire.params import Id, Params


class Named(Params):
    id: Id | None = None


class SeedCustomer(Named, customers.CreateCustomer):
    card: Literal["declined"] | None = None


class SeedPrice(Named, prices.CreatePrice):
    pass


class SeedInvoice(Params):
    id: Id
    status: Literal["paid", "open", "void", "uncollectible"] | None = None


class SeedSubscription(Named, subscriptions.CreateSubscription):
    invoices: list[Annotated[SeedInvoice, BeforeValidator(lambda v: {"id": v} if isinstance(v, str) else v)]] = Field(
        default_factory=list
    )
    charges: list[Id] = Field(default_factory=list)


class SeedCharge(Named, charges.CreateCharge):
    pass


class SeedRefund(Named, refunds.CreateRefund):
    pass


class SeedCreditNote(Named, credit_notes.CreateNote):
    pass


class SeedBalanceRow(Named, balances.CreateRow):
    customer: str


def _customer(tx: Transaction, item: SeedCustomer) -> None:
    if item.card and (item.payment_method or item.source):
        raise Invalid("Give either card, or else payment_method or source.", field=("card",))
    if not item.source:
        card = item.payment_method or ("pm_card_chargeCustomerFail" if item.card else "pm_card_visa")
        settings = item.invoice_settings or customers.InvoiceSettings()
        if not settings.sent("default_payment_method"):
            settings = settings.model_copy(update={"default_payment_method": card})
        item = item.model_copy(update={"payment_method": card, "invoice_settings": settings})
    customers.create(tx, item, item.id)


def _subscription(tx: Transaction, item: SeedSubscription) -> None:
    id = item.id or new_id(tx, "sub")
    statuses = {invoice.id: invoice.status for invoice in item.invoices if invoice.status}
    history.plan(tx, id, [invoice.id for invoice in item.invoices], item.charges, statuses)
    subscriptions.create(tx, item, id)


def _charge(tx: Transaction, item: SeedCharge) -> None:
    """A seeded charge has a payment intent, so that an app can refund it by either."""
    intent = payment_intents.open_intent(tx, **item.terms(tx))
    payment_intents.attempt(tx, intent, charges.source_of(tx, item), item.id)


COLLECTIONS = {
    "customers": Collection(SeedCustomer, _customer),
    "products": Collection(products.CreateProduct, products.create),
    "prices": Collection(SeedPrice, lambda tx, item: prices.create(tx, item, item.id)),
    "subscriptions": Collection(SeedSubscription, _subscription),
    "charges": Collection(SeedCharge, _charge),
    "refunds": Collection(SeedRefund, lambda tx, item: refunds.create(tx, item, item.id)),
    "credit_notes": Collection(SeedCreditNote, lambda tx, item: credit_notes.create(tx, item, item.id)),
    "customer_balance_transactions": Collection(
        SeedBalanceRow, lambda tx, item: balances.create(tx, item, item.customer, item.id)
    ),
}
