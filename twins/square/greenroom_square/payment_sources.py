"""What a payment's `source_id` stands for: the sandbox's test cards, a gift card, cash, or money taken elsewhere."""

from dataclasses import dataclass, replace
from typing import Literal

from pydantic import Field

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_square import sandbox
from greenroom_square.kinds import CARDS, GIFT_CARDS
from greenroom_square.locations import amount_of, money
from greenroom_square.wire.errors import SquareError, missing_parameter
from greenroom_square.wire.params import Money, Params

_CARD_FIELDS = ("card_brand", "last_4", "exp_month", "exp_year", "fingerprint", "card_type", "prepaid_type", "bin")


class CashDetails(Params):
    buyer_supplied_money: Money


class ExternalDetails(Params):
    type: Literal[
        "CHECK",
        "BANK_TRANSFER",
        "OTHER_GIFT_CARD",
        "CRYPTO",
        "SQUARE_CASH",
        "SOCIAL",
        "EXTERNAL",
        "EMONEY",
        "CARD",
        "STORED_BALANCE",
        "FOOD_VOUCHER",
        "OTHER",
    ]
    source: str = Field(min_length=1, max_length=255)
    source_id: str | None = Field(None, max_length=255)
    source_fee_money: Money | None = None


class SourceParams(Params):
    source_id: str = Field(min_length=1)
    customer_id: str | None = None
    cash_details: CashDetails | None = None
    external_details: ExternalDetails | None = None


@dataclass(frozen=True)
class Source:
    """`details` is the payment's `card_details`, `cash_details` or `external_details`, after its `type`."""

    type: str
    details: Record
    decline: str | None = None
    gift_card: Record | None = None


def resolve(tx: Transaction, params: SourceParams, total: int) -> Source:
    id = params.source_id
    if id == "CASH":
        return _cash(tx, params.cash_details, total)
    if id == "EXTERNAL":
        if params.external_details is None:
            raise missing_parameter("external_details")
        return Source("EXTERNAL", params.external_details.given())
    gift_card = tx.get(GIFT_CARDS, id)
    if (gift_card or id.startswith("ccof:")) and not params.customer_id:
        raise missing_parameter("customer_id")
    if gift_card:
        return _gift_card(gift_card, params.customer_id, total)
    stored = tx.get(CARDS, id)
    if stored is None:
        return _card(sandbox.card(tx, id, "POST /v2/payments"), stored=id.startswith("ccof:"))
    if stored["customer_id"] != params.customer_id:
        raise SquareError("NOT_FOUND", f"The customer has no card with id `{id}`.", "source_id")
    source = _card({name: stored[name] for name in _CARD_FIELDS}, stored=True)
    return source if stored["enabled"] else replace(source, decline="INVALID_CARD")


def _cash(tx: Transaction, cash: CashDetails | None, total: int) -> Source:
    if cash is None:
        raise missing_parameter("cash_details")
    field = ("cash_details", "buyer_supplied_money")
    change = amount_of(tx, cash.buyer_supplied_money, *field) - total
    if change < 0:
        raise SquareError("VALUE_TOO_LOW", "The buyer supplied less than the total.", *field, "amount")
    return Source("CASH", cash.given() | {"change_back_money": money(tx, change)})


def _gift_card(card: Record, customer_id: str | None, total: int) -> Source:
    if customer_id not in card.get("customer_ids", ()):
        raise SquareError("BAD_REQUEST", "The gift card is not linked to this customer.", "source_id")
    decline = None
    if card["state"] != "ACTIVE":
        decline = "GENERIC_DECLINE"
    elif card["balance_money"]["amount"] < total:
        decline = "INSUFFICIENT_FUNDS"
    return Source("CARD", {"card": sandbox.gift_card_summary(card["gan"]), "entry_method": "ON_FILE"}, decline, card)


def _card(card: Record, *, stored: bool) -> Source:
    decline = sandbox.behaviour(card).decline
    cvv = "CVV_REJECTED" if decline == "CVV_FAILURE" else "CVV_ACCEPTED"
    details = {
        "card": card,
        "entry_method": "ON_FILE" if stored else "KEYED",
        "cvv_status": "CVV_NOT_CHECKED" if stored else cvv,
        "avs_status": "AVS_REJECTED" if decline == "ADDRESS_VERIFICATION_FAILURE" else "AVS_ACCEPTED",
    }
    return Source("CARD", details, decline)
