"""What a seed may hold: each create route's parameters, plus `id`."""

from pydantic import Field

from greenroom_core.errors import Invalid
from greenroom_core.transaction import Transaction
from greenroom_core.twin import Collection
from greenroom_square import gift_card_ledger
from greenroom_square.customers import Profile, create_customer
from greenroom_square.gift_cards import Card, create_gift_card, link
from greenroom_square.kinds import GIFT_CARDS, LOCATIONS, MERCHANTS, PAYMENTS
from greenroom_square.locations import NewLocation, active_location, amount_of, create_location, merchant
from greenroom_square.payment_sources import GOOD_CARD
from greenroom_square.payments import NewPayment, create_payment
from greenroom_square.refunds import NewRefund, create_refund
from greenroom_square.wire.params import Country, Currency, Id, Money, Params


class Seeded(Params):
    id: Id | None = None


class LocationSeed(NewLocation, Seeded):
    currency: Currency | None = None
    country: Country | None = None


class CustomerSeed(Profile, Seeded):
    pass


class GiftCardSeed(Seeded):
    location_id: Id | None = None
    gift_card: Card = Field(default_factory=lambda: Card(type="DIGITAL"))
    balance_money: Money | None = None
    customer_ids: list[Id] = Field(default_factory=list)


class PaymentSeed(NewPayment, Seeded):
    source_id: str = Field(GOOD_CARD, min_length=1)


class RefundSeed(NewRefund, Seeded):
    pass


def _location(tx: Transaction, seed: LocationSeed) -> None:
    """The first seeded location takes the place of the account's default one, unless that has done business."""
    seller, home = merchant(tx), seed.given("currency", "country")
    first = tx.count("seeded_location") == 1 and not any(next(tx.scan(kind), None) for kind in (PAYMENTS, GIFT_CARDS))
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


COLLECTIONS = {
    "locations": Collection(LocationSeed, _location),
    "customers": Collection(CustomerSeed, lambda tx, seed: create_customer(tx, seed, seed.id)),
    "gift_cards": Collection(GiftCardSeed, _gift_card),
    "payments": Collection(PaymentSeed, lambda tx, seed: create_payment(tx, seed, seed.id)),
    "refunds": Collection(RefundSeed, lambda tx, seed: create_refund(tx, seed, seed.id)),
}
