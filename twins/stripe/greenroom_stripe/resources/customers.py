"""Customers."""

from typing import Annotated, Literal

from pydantic import Field

from greenroom_core.errors import Unsupported
from greenroom_core.ids import UPPER
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe.errors import StripeError
from greenroom_stripe.kinds import CLOCKS, CUSTOMERS, INVOICES, PAYMENT_METHODS, SUBSCRIPTIONS
from greenroom_stripe.objects import at_path, deleted, embedded, head, nulls, require
from greenroom_stripe.resources import balances, cancellations, payment_methods, standing, tokens
from greenroom_stripe.webhooks import emit, update
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.expand import includes
from greenroom_stripe.wire.paging import Dated, Page, page
from greenroom_stripe.wire.params import Address, Clearable, Email, Int, Many, Params, Positive, Text, WithMetadata

PER_CLOCK = 3
_PLAIN = "business_name description email individual_name invoice_prefix name next_invoice_sequence phone shipping"
Name = Annotated[str, Field(max_length=150)]


class InvoiceSettings(Params):
    default_payment_method: Clearable[str] = None
    footer: Clearable[Text] = None


class Shipping(Params):
    address: Address
    name: Text
    phone: Clearable[Text] = None


class UpdateCustomer(WithMetadata):
    address: Clearable[Address] = None
    balance: Int | None = None
    business_name: Clearable[Name] = None
    description: Clearable[Text] = None
    email: Clearable[Email] = None
    individual_name: Clearable[Name] = None
    invoice_prefix: Text = ""
    invoice_settings: InvoiceSettings | None = None
    name: Clearable[Text] = None
    next_invoice_sequence: Positive = 1
    phone: Clearable[Text] = None
    preferred_locales: Clearable[Many[Text]] = Field(default_factory=list)
    shipping: Clearable[Shipping] = None
    source: str | None = None
    tax_exempt: Clearable[Literal["exempt", "none", "reverse"]] = None


class CreateCustomer(UpdateCustomer):
    payment_method: str | None = None
    test_clock: str | None = None


class ListCustomers(Dated):
    email: str | None = None
    test_clock: str | None = None


routes.search(
    "/v1/customers/search", CUSTOMERS, {"created": "number", "email": "string", "name": "string", "phone": "string"}
)


@routes.get("/v1/customers", ListCustomers)
def list_(tx: Transaction, params: ListCustomers) -> Page:
    filters = params.given("email test_clock")
    return page(tx, CUSTOMERS, params, "/v1/customers", lambda each: bool(filters) or not each["test_clock"], **filters)


@routes.get("/v1/customers/{id}")
def retrieve(tx: Transaction, params: Params, id: str) -> Record:
    return (
        deleted(CUSTOMERS, id) if tx.ever(CUSTOMERS, id) and not tx.get(CUSTOMERS, id) else at_path(tx, CUSTOMERS, id)
    )


@routes.post("/v1/customers", CreateCustomer)
def create(tx: Transaction, params: CreateCustomer, id: str | None = None) -> Record:
    if params.test_clock:
        require(tx, CLOCKS, params.test_clock, "test_clock")
        if len(tx.find(CUSTOMERS, "test_clock", params.test_clock)) >= PER_CLOCK:
            raise StripeError(f"A test clock can have up to {PER_CLOCK} customers.", "test_clock")
    customer = head(tx, "customer", "cus", id)
    customer |= nulls("address currency customer_account default_source description discount email name phone shipping")
    customer |= {
        "balance": 0,
        "delinquent": False,
        "invoice_prefix": tx.token("invoice prefix", 8, UPPER),
        "invoice_settings": nulls("custom_fields default_payment_method footer rendering_options"),
        "metadata": {},
        "next_invoice_sequence": 1,
        "preferred_locales": [],
        "tax_exempt": "none",
        "test_clock": params.test_clock,
    }
    minted = {}
    if params.payment_method:
        method = payment_methods.attach(tx, payment_methods.resolve(tx, params.payment_method), customer["id"])
        minted[params.payment_method] = method["id"]
    emit(tx, "customer.created", tx.create(CUSTOMERS, customer | _fields(tx, customer, params, minted)))
    return _set_balance(tx, customer["id"], params.balance, "initial")


@routes.post("/v1/customers/{id}", UpdateCustomer)
def modify(tx: Transaction, params: UpdateCustomer, id: str) -> Record:
    customer = at_path(tx, CUSTOMERS, id)
    update(tx, CUSTOMERS, customer, **_fields(tx, customer, params, {}))
    return _set_balance(tx, id, params.balance, "adjustment")


@routes.delete("/v1/customers/{id}")
def delete(tx: Transaction, params: Params, id: str) -> Record:
    customer = at_path(tx, CUSTOMERS, id)
    for subscription in _running(tx, id):
        cancellations.cancel_now(tx, subscription)
    for invoice in tx.find(INVOICES, "customer", id):
        if invoice["auto_advance"]:
            standing.stop_collecting(tx, invoice)
    emit(tx, "customer.deleted", customer)
    tx.delete(CUSTOMERS, id)
    return deleted(CUSTOMERS, id)


@includes("customer", "subscriptions")
def _subscriptions(tx: Transaction, customer: Record) -> Record:
    return embedded(_running(tx, customer["id"])[::-1], f"/v1/customers/{customer['id']}/subscriptions")


@includes("customer", "sources")
def _sources(tx: Transaction, customer: Record) -> Record:
    """The cards that came in as a `source`. A payment method is none."""
    methods = tx.find(PAYMENT_METHODS, "customer", customer["id"])[::-1]
    cards = [tokens.as_source(method) for method in methods if method["id"].startswith("card_")]
    return embedded(cards, f"/v1/customers/{customer['id']}/sources")


@includes("customer", "default_source")
def _default_source(tx: Transaction, customer: Record) -> Record | None:
    id = customer["default_source"]
    return tokens.as_source(require(tx, PAYMENT_METHODS, id)) if id else None


@includes("customer", "tax")
def _tax(tx: Transaction, customer: Record) -> Record:
    if customer["address"] or customer["shipping"]:
        raise Unsupported("expanding the tax of a customer who has an address")
    return nulls("ip_address location") | {"automatic_tax": "unrecognized_location", "provider": "stripe"}


def _running(tx: Transaction, id: str) -> list[Record]:
    return [record for record in tx.find(SUBSCRIPTIONS, "customer", id) if record["ended_at"] is None]


def _fields(tx: Transaction, customer: Record, params: UpdateCustomer, minted: dict[str, str]) -> Record:
    """What a request changes. `minted` gives the ids that names of test cards have taken in this request."""
    fields = params.given(_PLAIN) | {"metadata": params.metadata_over(customer)}
    if params.sent("address"):
        old = customer["address"] or dict.fromkeys(Address.model_fields)
        fields["address"] = params.address and old | params.address.model_dump(exclude_unset=True)
    if params.sent("preferred_locales"):
        fields["preferred_locales"] = params.preferred_locales or []
    if params.sent("tax_exempt"):
        fields["tax_exempt"] = params.tax_exempt or "none"
    if params.source:
        card = payment_methods.mint(tx, tokens.spend(tx, params.source, "source"), "card")
        fields["default_source"] = payment_methods.attach(tx, card, customer["id"])["id"]
    if params.invoice_settings:
        settings = params.invoice_settings.model_dump(exclude_unset=True)
        if name := params.invoice_settings.default_payment_method:
            field = ("invoice_settings", "default_payment_method")
            method = payment_methods.require_attached(tx, minted.get(name, name), customer["id"], *field)
            settings["default_payment_method"] = method["id"]
        fields["invoice_settings"] = customer["invoice_settings"] | settings
    return fields


def _set_balance(tx: Transaction, id: str, balance: int | None, type: str) -> Record:
    customer = at_path(tx, CUSTOMERS, id)
    if balance is not None and balance != customer["balance"]:
        balances.move(tx, id, balance - customer["balance"], customer["currency"] or "usd", type)
        return at_path(tx, CUSTOMERS, id)
    return customer
