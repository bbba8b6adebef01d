"""What a payment's `source_id` stands for: the sandbox's test cards, a gift card, cash, or money taken elsewhere."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from pydantic import Field

from greenroom_core.errors import Unsupported
from greenroom_core.ids import derive
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_square.kinds import GIFT_CARDS
from greenroom_square.locations import amount_of, money
from greenroom_square.wire.errors import SquareError, missing_parameter
from greenroom_square.wire.params import Money, Params

GOOD_CARD = "cnon:card-nonce-ok"

_DECLINE_OF: dict[str, str | None] = {
    GOOD_CARD: None,
    "cnon:card-nonce-declined": "GENERIC_DECLINE",
    "cnon:card-nonce-rejected-cvv": "CVV_FAILURE",
    "cnon:card-nonce-rejected-postalcode": "ADDRESS_VERIFICATION_FAILURE",
    "cnon:card-nonce-rejected-expiration": "INVALID_EXPIRATION",
    "cnon:gift-card-nonce-ok": None,
    "ccof:customer-card-id-ok": None,
    "ccof:customer-card-id-declined": "GENERIC_DECLINE",
}
_OTHER_TEST_VALUES = re.compile(r"(wnon|bnon|bauth|bact):|cnon:(gift-)?card-nonce-|ccof:customer-card-id-")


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
    if id in _DECLINE_OF:
        return _test_card(tx, id)
    if id == "cnon:card-nonce-already-used":
        raise SquareError("CARD_TOKEN_USED", "Card nonce already used; please request new nonce.", "source_id")
    if _OTHER_TEST_VALUES.match(id):
        raise Unsupported(f"the source_id {id} of POST /v2/payments")
    raise SquareError("NOT_FOUND", f"Could not find a payment source with id `{id}`.", "source_id")


def gift_card_summary(gan: str) -> Record:
    """A gift card as a payment or refund shows it."""
    return {"card_brand": "SQUARE_GIFT_CARD", "last_4": gan[-4:], "card_type": "DEBIT", "prepaid_type": "PREPAID"}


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
    return Source("CARD", {"card": gift_card_summary(card["gan"]), "entry_method": "ON_FILE"}, decline, card)


def _test_card(tx: Transaction, id: str) -> Source:
    today, stored, decline = datetime.fromtimestamp(tx.now, UTC), id.startswith("ccof:"), _DECLINE_OF[id]
    visa = {"card_brand": "VISA", "last_4": "5858", "card_type": "CREDIT", "prepaid_type": "NOT_PREPAID"}
    card = gift_card_summary("0000") if "gift-card" in id else visa | {"bin": "453275"}
    validity = {"exp_month": today.month, "exp_year": today.year + 2, "fingerprint": "sq-1-" + derive(id, 66)}
    cvv = "CVV_REJECTED" if decline == "CVV_FAILURE" else "CVV_ACCEPTED"
    details = {
        "card": card | validity,
        "entry_method": "ON_FILE" if stored else "KEYED",
        "cvv_status": "CVV_NOT_CHECKED" if stored else cvv,
        "avs_status": "AVS_REJECTED" if decline == "ADDRESS_VERIFICATION_FAILURE" else "AVS_ACCEPTED",
    }
    return Source("CARD", details, decline)
