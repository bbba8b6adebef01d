"""Gift cards. A new one is PENDING and empty: value comes only through an activity."""

import re
from typing import Literal

from pydantic import Field

from greenroom_core.errors import Unsupported
from greenroom_core.ids import DIGITS, HEX
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.values import Whole
from greenroom_square.kinds import CUSTOMERS, GIFT_CARDS, present, timestamp
from greenroom_square.locations import active_location, money
from greenroom_square.wire.dispatch import Routes
from greenroom_square.wire.errors import FieldPath, SquareError, missing_parameter, require
from greenroom_square.wire.idempotency import Key
from greenroom_square.wire.paging import Paged, page
from greenroom_square.wire.params import Id, Params

CUSTOMERS_PER_CARD = 10
CARDS_PER_CUSTOMER = 50

CardType = Literal["DIGITAL", "PHYSICAL"]

routes = Routes()


class Card(Params):
    type: CardType
    gan_source: Literal["SQUARE", "OTHER"] = "SQUARE"
    gan: str | None = None


class NewGiftCard(Params):
    location_id: Id
    gift_card: Card


class ListGiftCards(Paged):
    limit: Whole = Field(30, ge=1, le=200)
    type: CardType | None = None
    state: Literal["PENDING", "ACTIVE", "DEACTIVATED", "BLOCKED"] | None = None
    customer_id: str | None = None


class Gan(Params):
    gan: Id


class Holder(Params):
    customer_id: Id


@routes("POST /v2/gift-cards", NewGiftCard, key=Key(128))
def create(tx: Transaction, params: NewGiftCard) -> Record:
    return {"gift_card": create_gift_card(tx, params.gift_card, params.location_id)}


@routes("GET /v2/gift-cards", ListGiftCards)
def list_gift_cards(tx: Transaction, params: ListGiftCards) -> Record:
    fields, customer_id = params.given("type", "state").items(), params.customer_id

    def wanted(card: Record) -> bool:
        indexed = tx.as_searched(GIFT_CARDS, card) or {} if params.state else card  # only this filter trails
        return fields <= indexed.items() and (customer_id is None or customer_id in card.get("customer_ids", ()))

    among = tx.find(GIFT_CARDS, "customer", customer_id) if customer_id else None
    return page(tx, GIFT_CARDS, params, wanted, most=200, among=among)


@routes("GET /v2/gift-cards/{id}")
def retrieve(tx: Transaction, id: str) -> Record:
    return {"gift_card": require(tx, GIFT_CARDS, id)}


@routes("POST /v2/gift-cards/from-gan", Gan)
def from_gan(tx: Transaction, params: Gan) -> Record:
    return {"gift_card": with_gan(tx, params.gan, "gan")}


@routes("POST /v2/gift-cards/{id}/link-customer", Holder)
def link_customer(tx: Transaction, id: str, params: Holder) -> Record:
    return {"gift_card": link(tx, require(tx, GIFT_CARDS, id), params.customer_id, ("customer_id",))}


@routes("POST /v2/gift-cards/{id}/unlink-customer", Holder)
def unlink_customer(tx: Transaction, id: str, params: Holder) -> Record:
    card = require(tx, GIFT_CARDS, id)
    require(tx, CUSTOMERS, params.customer_id, "customer_id")
    return {"gift_card": unlink(tx, card, params.customer_id)}


def create_gift_card(tx: Transaction, card: Card, location_id: str | None, id: str | None = None) -> Record:
    active_location(tx, location_id, "location_id")
    record = {
        "id": id or "gftc:" + tx.token("gift_card", 32, HEX),
        "type": card.type,
        "gan_source": card.gan_source,
        "state": "PENDING",
        "balance_money": money(tx, 0),
        "gan": _gan(tx, card),
        "created_at": timestamp(tx.now),
    }
    return tx.create(GIFT_CARDS, record)


def _gan(tx: Transaction, card: Card) -> str:
    field = ("gift_card", "gan")
    if card.gan_source == "SQUARE" and card.type == "DIGITAL":
        if card.gan:
            raise SquareError("BAD_REQUEST", "A custom gan needs the gan_source OTHER.", *field)
        return "778332" + tx.token("gan", 10, DIGITS)
    if not card.gan:
        raise missing_parameter(*field)
    if card.gan_source == "SQUARE":
        raise Unsupported("registering a PHYSICAL gift card that Square printed")
    if not re.fullmatch(r"[A-Za-z0-9]{8,20}", card.gan):
        raise SquareError("INVALID_VALUE", "A custom gan has 8 to 20 letters or digits.", *field)
    if tx.find(GIFT_CARDS, "gan", card.gan):
        raise SquareError("BAD_REQUEST", "A gift card with this gan already exists.", *field)
    return card.gan


def with_gan(tx: Transaction, gan: str, *field: str) -> Record:
    for card in tx.find(GIFT_CARDS, "gan", gan):
        return card
    raise SquareError("NOT_FOUND", "Could not find a gift card with this gan.", *field)


def link(tx: Transaction, card: Record, customer_id: str, field: FieldPath) -> Record:
    require(tx, CUSTOMERS, customer_id, *field)
    linked = card.get("customer_ids", [])
    if customer_id in linked:
        return card
    if len(linked) >= CUSTOMERS_PER_CARD:
        raise SquareError("BAD_REQUEST", f"A gift card can have at most {CUSTOMERS_PER_CARD} customers.", *field)
    if len(tx.find(GIFT_CARDS, "customer", customer_id)) >= CARDS_PER_CUSTOMER:
        raise SquareError("BAD_REQUEST", f"A customer can have at most {CARDS_PER_CUSTOMER} gift cards.", *field)
    return tx.replace(GIFT_CARDS, card, customer_ids=[*linked, customer_id])


def unlink(tx: Transaction, card: Record, customer_id: str) -> Record:
    others = [id for id in card.get("customer_ids", ()) if id != customer_id]
    return tx.put(GIFT_CARDS, present(card | {"customer_ids": others}))
