"""What a seed may hold: each create route's parameters, plus `id`."""

from typing import Literal

from pydantic import Field

from greenroom_core.errors import Invalid
from greenroom_core.transaction import Transaction
from greenroom_core.twin import Collection
from greenroom_square import gift_card_ledger, invoice_billing, sandbox
from greenroom_square.cards import Holder, card_from, store_card
from greenroom_square.catalog import upsert_objects
from greenroom_square.catalog_params import CatalogObject
from greenroom_square.customer_groups import Group, add_member, create_group
from greenroom_square.customers import Profile, create_customer
from greenroom_square.dates import day_at
from greenroom_square.gift_card_activities import Activity, create_activity
from greenroom_square.gift_cards import Card, create_gift_card, link
from greenroom_square.invoice_drafts import create_invoice
from greenroom_square.invoice_params import Delivery, Heading, Invoice, Methods, PaymentRequest, Recipient
from greenroom_square.kinds import CARDS, CUSTOMERS, GIFT_CARDS, LOCATIONS, MERCHANTS, ORDERS, SUBSCRIPTIONS
from greenroom_square.locations import NewLocation, active_location, amount_of, create_location, merchant
from greenroom_square.order_params import Contents
from greenroom_square.orders import create_order
from greenroom_square.payments import NewPayment, create_payment
from greenroom_square.refunds import NewRefund, create_refund
from greenroom_square.subscriptions import Enrolment, create_subscription
from greenroom_square.webhook_subscriptions import Endpoint, create_endpoint
from greenroom_square.wire.errors import require
from greenroom_square.wire.params import Country, Currency, Id, Money, Params

_TEST_VALUES = {"ok": sandbox.GOOD_CARD, "declined": sandbox.DECLINED_ON_FILE, "refund_fails": sandbox.REFUND_FAILS}


class Seeded(Params):
    id: Id | None = None


class LocationSeed(NewLocation, Seeded):
    currency: Currency | None = None
    country: Country | None = None


class GroupSeed(Group, Seeded):
    pass


class CustomerSeed(Profile, Seeded):
    card: Literal["ok", "declined", "refund_fails", "none"] = "ok"
    group_ids: list[Id] = Field(default_factory=list)


class CardSeed(Seeded):
    source_id: Id = sandbox.GOOD_CARD
    card: Holder


class OrderSeed(Contents, Seeded):
    location_id: Id | None = None


class SubscriptionSeed(Enrolment, Seeded):
    location_id: Id | None = None
    invoices: list[Id] = Field(default_factory=list)
    payments: list[Id] = Field(default_factory=list)


class InvoiceSeed(Heading, Seeded):
    payment_requests: list[PaymentRequest] | None = Field(None, min_length=1, max_length=13)
    delivery_method: Delivery = "EMAIL"
    accepted_payment_methods: Methods = Field(default_factory=lambda: Methods(card=True))
    status: Literal["DRAFT", "UNPAID", "PAID", "CANCELED"] | None = None
    payments: list[Id] = Field(default_factory=list)


class ActivitySeed(Activity, Seeded):
    pass


class EndpointSeed(Endpoint, Seeded):
    pass


class GiftCardSeed(Seeded):
    location_id: Id | None = None
    gift_card: Card = Field(default_factory=lambda: Card(type="DIGITAL"))
    balance_money: Money | None = None
    customer_ids: list[Id] = Field(default_factory=list)


class PaymentSeed(NewPayment, Seeded):
    source_id: str = Field(sandbox.GOOD_CARD, min_length=1)


class RefundSeed(NewRefund, Seeded):
    pass


def _location(tx: Transaction, seed: LocationSeed) -> None:
    """The first seeded location takes the place of the account's default one, unless that has done business."""
    seller, home = merchant(tx), seed.given("currency", "country")
    first = tx.count("seeded_location") == 1 and not any(
        next(tx.scan(kind), None) for kind in (ORDERS, SUBSCRIPTIONS, GIFT_CARDS)
    )
    if first:
        tx.delete(LOCATIONS, seller["main_location_id"])
        seller = tx.replace(MERCHANTS, seller, **home, business_name=seed.business_name or seed.name)
    for name, value in home.items():
        if value != seller[name]:
            raise Invalid(f"All of a seller's locations have one {name}, and here it is {seller[name]}.", field=(name,))
    location = create_location(tx, seed, seed.id)
    if first:
        tx.replace(MERCHANTS, seller, main_location_id=location["id"])


def _gift_card(tx: Transaction, seed: GiftCardSeed) -> None:
    card = create_gift_card(tx, seed.gift_card, seed.location_id, seed.id)
    for index, customer_id in enumerate(seed.customer_ids):
        card = link(tx, card, customer_id, ("customer_ids", index))
    if seed.balance_money and amount_of(tx, seed.balance_money, "balance_money"):
        # An instrument of its own, so that seeded cards use up no buyer's daily limit.
        funding = {"amount_money": seed.balance_money.given(), "buyer_payment_instrument_ids": [f"seed-{card['gan']}"]}
        gift_card_ledger.post(tx, card, "ACTIVATE", active_location(tx, seed.location_id)["id"], funding)


def _customer(tx: Transaction, seed: CustomerSeed) -> None:
    id = create_customer(tx, seed, seed.id)["id"]
    for group_id in seed.group_ids:
        add_member(tx, id, group_id)
    if seed.card != "none":
        store_card(tx, Holder(customer_id=id), sandbox.card(tx, _TEST_VALUES[seed.card], "a seed"), f"ccof:{id}")


def _card(tx: Transaction, seed: CardSeed) -> None:
    """Unlike the route, a seed can store a card that has since begun to decline."""
    is_test_value = seed.source_id.startswith(("cnon:card-", "ccof:"))
    card = sandbox.card(tx, seed.source_id, "a seed") if is_test_value else card_from(tx, seed.source_id)
    store_card(tx, seed.card, card, seed.id)


def _card_of(tx: Transaction, customer_id: str | None) -> str | None:
    return next((card["id"] for card in tx.find(CARDS, "customer", customer_id) if card["enabled"]), None)


def _payment(tx: Transaction, seed: PaymentSeed) -> None:
    if "source_id" not in seed.model_fields_set and (card_id := _card_of(tx, seed.customer_id)):
        seed = seed.model_copy(update={"source_id": card_id})
    create_payment(tx, seed, seed.id)


def _subscription(tx: Transaction, seed: SubscriptionSeed) -> None:
    if "card_id" not in seed.model_fields_set:
        seed = seed.model_copy(update={"card_id": _card_of(tx, seed.customer_id)})
    create_subscription(tx, seed, seed.location_id, seed.id, invoices=seed.invoices, payments=seed.payments)


def _invoice(tx: Transaction, seed: InvoiceSeed) -> None:
    order, names = require(tx, ORDERS, seed.order_id, "order_id"), iter(seed.payments)
    fields = {name: value for name, value in seed if name in Invoice.model_fields}
    if seed.primary_recipient is None and tx.get(CUSTOMERS, order.get("customer_id", "")):
        fields["primary_recipient"] = Recipient(customer_id=order["customer_id"])
    if seed.payment_requests is None:
        today = day_at(tx.now, active_location(tx, order["location_id"])["timezone"])
        fields["payment_requests"] = [PaymentRequest(request_type="BALANCE", due_date=today)]
    invoice = create_invoice(tx, Invoice.model_construct(**fields), seed.id)
    if seed.status != "DRAFT":
        invoice = invoice_billing.publish(tx, invoice, names)
    if seed.status == "CANCELED":
        invoice = invoice_billing.cancel(tx, invoice)
    if seed.status == "PAID" and invoice["status"] in invoice_billing.PAYABLE:
        card_id = _card_of(tx, invoice["primary_recipient"]["customer_id"]) or sandbox.GOOD_CARD
        for request in invoice_billing.unpaid_requests(invoice):
            invoice = invoice_billing.charge(tx, invoice, request, card_id, next(names, None))
    if seed.status not in (None, invoice["status"]):
        raise Invalid(f"This invoice comes out {invoice['status']}. Check its card and its dates.", field=("status",))


COLLECTIONS = {
    "locations": Collection(LocationSeed, _location),
    "customer_groups": Collection(GroupSeed, lambda tx, seed: create_group(tx, seed, seed.id)),
    "customers": Collection(CustomerSeed, _customer),
    "cards": Collection(CardSeed, _card),
    "catalog": Collection(CatalogObject, lambda tx, seed: upsert_objects(tx, [seed], keep_ids=True)),
    "gift_cards": Collection(GiftCardSeed, _gift_card),
    "orders": Collection(OrderSeed, lambda tx, seed: create_order(tx, seed, seed.location_id, seed.id)),
    "payments": Collection(PaymentSeed, _payment),
    "gift_card_activities": Collection(ActivitySeed, lambda tx, seed: create_activity(tx, seed, seed.id)),
    "subscriptions": Collection(SubscriptionSeed, _subscription),
    "invoices": Collection(InvoiceSeed, _invoice),
    "refunds": Collection(RefundSeed, lambda tx, seed: create_refund(tx, seed, seed.id)),
    "webhook_subscriptions": Collection(EndpointSeed, lambda tx, seed: create_endpoint(tx, seed, seed.id)),
}
