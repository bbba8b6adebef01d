"""Cards on file."""

from pydantic import Field

from greenroom_core.clock import to_iso
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.values import Whole
from greenroom_square import sandbox
from greenroom_square.kinds import CARDS, CUSTOMERS, PAYMENTS, present
from greenroom_square.locations import merchant
from greenroom_square.wire.dispatch import Routes
from greenroom_square.wire.errors import SquareError, require
from greenroom_square.wire.idempotency import Key
from greenroom_square.wire.paging import Cursored, page
from greenroom_square.wire.params import Address, Id, Params, SortOrder

routes = Routes()


class Holder(Params):
    customer_id: Id
    cardholder_name: str | None = Field(None, max_length=96)
    billing_address: Address | None = None
    reference_id: str | None = Field(None, max_length=128)
    exp_month: Whole | None = Field(None, ge=1, le=12)
    exp_year: Whole | None = Field(None, ge=2000, le=9999)


class NewCard(Params):
    source_id: Id
    card: Holder
    verification_token: str | None = None  # for the issuer; it changes nothing for a test value


class ListCards(Cursored):
    customer_id: str | None = None
    reference_id: str | None = None
    include_disabled: bool = False
    sort_order: SortOrder = "ASC"


@routes("POST /v2/cards", NewCard, key=Key())
def create(tx: Transaction, params: NewCard) -> Record:
    return {"card": store_card(tx, params.card, card_from(tx, params.source_id))}


@routes("GET /v2/cards", ListCards)
def list_cards(tx: Transaction, params: ListCards) -> Record:
    fields = params.given("customer_id", "reference_id").items()
    return page(
        tx,
        CARDS,
        params,
        lambda card: fields <= card.items() and (card["enabled"] or params.include_disabled),
        most=25,
        descending=params.sort_order == "DESC",
        among=tx.find(CARDS, "customer", params.customer_id) if params.customer_id else None,
    )


@routes("GET /v2/cards/{card_id}")
def retrieve(tx: Transaction, id: str) -> Record:
    return {"card": require(tx, CARDS, id)}


@routes("POST /v2/cards/{card_id}/disable")
def disable(tx: Transaction, id: str) -> Record:
    card = require(tx, CARDS, id)
    return {"card": tx.replace(CARDS, card, enabled=False, version=card["version"] + 1) if card["enabled"] else card}


def card_from(tx: Transaction, source_id: str) -> Record:
    """The card behind a nonce or a payment, if the issuer lets it be stored."""
    if payment := tx.get(PAYMENTS, source_id):
        card: Record = payment.get("card_details", {}).get("card", {})
        if payment["status"] != "FAILED" and "bin" in card:
            return card
    elif source_id.startswith("cnon:"):
        card = sandbox.card(tx, source_id, "POST /v2/cards")
        if "bin" in card and sandbox.behaviour(card).decline is None:
            return card
    raise SquareError("INVALID_CARD_DATA", "Invalid card data.", "source_id")


def store_card(tx: Transaction, holder: Holder, card: Record, id: str | None = None) -> Record:
    require(tx, CUSTOMERS, holder.customer_id, "card", "customer_id")
    stored = {
        "id": id or f"ccof:{tx.token('card', 16)}4GB",
        "billing_address": {"postal_code": sandbox.POSTAL_CODE},
        "merchant_id": merchant(tx)["id"],
        "enabled": True,
        "created_at": to_iso(tx.now),
        "version": 1,
    }
    return tx.create(CARDS, present(stored | card | holder.given()))


def usable_card(tx: Transaction, id: str, customer_id: str | None, *field: str | int) -> Record:
    """A card that an invoice or a subscription of this customer may be set to charge."""
    card = tx.get(CARDS, id)
    if card is None or card["customer_id"] != customer_id or not card["enabled"]:
        detail = f"The customer has no enabled card with id `{id}`."
        raise SquareError("INVALID_CARD", detail, *field, missing=None if card else (CARDS, id))
    return card
