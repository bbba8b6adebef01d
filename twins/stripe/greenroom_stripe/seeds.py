"""What a seed may hold. Each item is the parameters of Stripe's create call, plus `id`."""

from contextlib import suppress
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from greenroom_core.errors import Invalid
from greenroom_core.transaction import Transaction
from greenroom_core.twin import Collection
from greenroom_stripe import aftermath, history
from greenroom_stripe.errors import Declined
from greenroom_stripe.kinds import CUSTOMERS, SETTINGS
from greenroom_stripe.objects import new_id, require
from greenroom_stripe.resources import (
    balances,
    billing,
    charges,
    coupons,
    credit_notes,
    customers,
    invoice_edits,
    invoice_items,
    payment_intents,
    payment_methods,
    prices,
    products,
    promotion_codes,
    refunds,
    subscriptions,
)
from greenroom_stripe.wire.params import Bool, Id, Params, only
from greenroom_stripe.wire.versions import read_version


class Named(Params):
    id: Id | None = None


class SeedAccount(Params):
    api_version: str


class SeedCustomer(Named, customers.CreateCustomer):
    card: Literal["declined"] | None = None


class SeedPrice(Named, prices.CreatePrice):
    pass


class SeedMethod(Named, payment_methods.CreateMethod):
    type: Annotated[str, only("card")] = "card"
    card: payment_methods.CardSource = Field(
        default_factory=lambda: payment_methods.CardSource.model_validate({"token": "tok_visa"})
    )
    customer: str | None = None
    default: Bool = False


class SeedCode(Named, promotion_codes.CreateCode):
    pass


class SeedItem(Named, invoice_items.CreateItem):
    pass


class Fate(Named):
    """How an invoice ends."""

    status: Literal["paid", "open", "void", "uncollectible"] | None = None
    paid_out_of_band: Bool = False

    def outcome(self) -> str | None:
        if self.paid_out_of_band and self.status not in (None, "paid"):
            raise Invalid(f"An invoice that is {self.status} cannot be paid_out_of_band.", field=("paid_out_of_band",))
        return history.OUT_OF_BAND if self.paid_out_of_band else self.status


class SeedInvoice(Fate, invoice_edits.CreateInvoice):
    status: Annotated[
        Literal["paid", "open", "void", "uncollectible"] | None, BeforeValidator(lambda v: None if v == "draft" else v)
    ] = None
    items: list[invoice_items.UpdateItem] = Field(default_factory=list)
    charge: Id | None = None


class SeedIntent(Named, payment_intents.CreateIntent):
    charge: Id | None = None


class SeedSubscription(Named, subscriptions.CreateSubscription):
    invoices: list[Annotated[Fate, BeforeValidator(lambda v: {"id": v} if isinstance(v, str) else v)]] = Field(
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


def _account(tx: Transaction, item: SeedAccount) -> None:
    tx.put(SETTINGS, {"id": "account", "api_version": read_version(item.api_version)})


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
    named = [(invoice.id or new_id(tx, "in"), invoice.outcome()) for invoice in item.invoices]
    statuses = {name: outcome for name, outcome in named if outcome}
    history.plan(tx, id, [name for name, _ in named], item.charges, statuses)
    subscriptions.create(tx, item, id)


def _method(tx: Transaction, item: SeedMethod) -> None:
    method = payment_methods.create(tx, item, item.id)
    if item.customer:
        customer = require(tx, CUSTOMERS, item.customer)
        payment_methods.attach(tx, method, item.customer)
        if item.default:
            settings = customer["invoice_settings"] | {"default_payment_method": method["id"]}
            tx.replace(CUSTOMERS, customer, invoice_settings=settings)
    elif item.default:
        raise Invalid("A default payment method needs a customer.", field=("default",))


def _invoice(tx: Transaction, item: SeedInvoice) -> None:
    invoice = invoice_edits.add_items(tx, invoice_edits.create(tx, item, item.id), item.items)
    history.plan(tx, invoice["id"], [], [item.charge] if item.charge else [], {})
    if outcome := item.outcome():
        billing.reach(tx, invoice, outcome)


def _intent(tx: Transaction, item: SeedIntent) -> None:
    id = item.id or new_id(tx, "pi")
    history.plan(tx, id, [], [item.charge] if item.charge else [], {})
    if item.confirm and item.customer and not item.payment_method:
        method = payment_methods.default_method(tx, require(tx, CUSTOMERS, item.customer))
        item = item.model_copy(update={"payment_method": method and method["id"]})
    with suppress(Declined):  # A decline is history like any other.
        payment_intents.create(tx, item, id)


def _charge(tx: Transaction, item: SeedCharge) -> None:
    """A seeded charge has a payment intent, so that an app can refund it by either."""
    intent = payment_intents.open_intent(tx, **item.terms(tx), capture_method="automatic" if item.capture else "manual")
    payment_intents.attempt(tx, intent, charges.source_of(tx, item), item.id)


def _followed(collection: Collection) -> Collection:
    def create(tx: Transaction, item: Params) -> None:
        collection.create(tx, item)
        aftermath.follow(tx)

    return Collection(collection.model, create)


_COLLECTIONS = {
    "account": Collection(SeedAccount, _account),
    "customers": Collection(SeedCustomer, _customer),
    "payment_methods": Collection(SeedMethod, _method),
    "products": Collection(products.CreateProduct, products.create),
    "prices": Collection(SeedPrice, lambda tx, item: prices.create(tx, item, item.id)),
    "coupons": Collection(coupons.CreateCoupon, coupons.create),
    "promotion_codes": Collection(SeedCode, lambda tx, item: promotion_codes.create(tx, item, item.id)),
    "subscriptions": Collection(SeedSubscription, _subscription),
    "invoiceitems": Collection(SeedItem, lambda tx, item: invoice_items.create(tx, item, item.id)),
    "invoices": Collection(SeedInvoice, _invoice),
    "payment_intents": Collection(SeedIntent, _intent),
    "charges": Collection(SeedCharge, _charge),
    "refunds": Collection(SeedRefund, lambda tx, item: refunds.create(tx, item, item.id)),
    "credit_notes": Collection(SeedCreditNote, lambda tx, item: credit_notes.create(tx, item, item.id)),
    "customer_balance_transactions": Collection(
        SeedBalanceRow, lambda tx, item: balances.create(tx, item, item.customer, item.id)
    ),
}
COLLECTIONS = {name: _followed(collection) for name, collection in _COLLECTIONS.items()}
