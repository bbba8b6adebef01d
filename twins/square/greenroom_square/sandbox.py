"""Test values. A card's fingerprint tells which one it came from, so it behaves the same once it is stored."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime

from greenroom_core.errors import Unsupported
from greenroom_core.ids import derive
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_square.wire.errors import SquareError

GOOD_CARD = "cnon:card-nonce-ok"
DECLINED_ON_FILE = "ccof:customer-card-id-declined"
REFUND_FAILS = "cnon:card-nonce-refund-fails"
POSTAL_CODE = "94103"


@dataclass(frozen=True)
class Behaviour:
    """The code with which a payment is declined, and the status in which a refund ends."""

    decline: str | None = None
    refund: str = "COMPLETED"


_VALUES = {
    GOOD_CARD: Behaviour(),
    "cnon:card-nonce-declined": Behaviour("GENERIC_DECLINE"),
    "cnon:card-nonce-rejected-cvv": Behaviour("CVV_FAILURE"),
    "cnon:card-nonce-rejected-postalcode": Behaviour("ADDRESS_VERIFICATION_FAILURE"),
    "cnon:card-nonce-rejected-expiration": Behaviour("INVALID_EXPIRATION"),
    "cnon:gift-card-nonce-ok": Behaviour(),
    "ccof:customer-card-id-ok": Behaviour(),
    DECLINED_ON_FILE: Behaviour("GENERIC_DECLINE"),
    # The twin's own: Square's sandbox has no value that fails a refund.
    REFUND_FAILS: Behaviour(refund="FAILED"),
    "cnon:card-nonce-refund-rejected": Behaviour(refund="REJECTED"),
}
_OTHER_VALUES = re.compile(r"(wnon|bnon|bauth|bact):|cnon:(gift-)?card-nonce-|ccof:customer-card-id-")


def _fingerprint(value: str) -> str:
    return "sq-1-" + derive(value, 66)


_BY_FINGERPRINT = {_fingerprint(value): behaviour for value, behaviour in _VALUES.items()}


def behaviour(card: Record) -> Behaviour:
    return _BY_FINGERPRINT.get(card.get("fingerprint", ""), Behaviour())


def card(tx: Transaction, value: str, route: str) -> Record:
    """The card that a test value stands for, as a payment shows it."""
    if value == "cnon:card-nonce-already-used":
        raise SquareError("CARD_TOKEN_USED", "Card nonce already used; please request new nonce.", "source_id")
    if value not in _VALUES:
        if _OTHER_VALUES.match(value):
            raise Unsupported(f"the source_id {value} of {route}")
        raise SquareError("NOT_FOUND", f"Could not find a payment source with id `{value}`.", "source_id")
    today = datetime.fromtimestamp(tx.now, UTC)
    visa = {"card_brand": "VISA", "last_4": "5858", "card_type": "CREDIT", "prepaid_type": "NOT_PREPAID"}
    issued = gift_card_summary("0000") if "gift-card" in value else visa | {"bin": "453275"}
    return issued | {"exp_month": today.month, "exp_year": today.year + 2, "fingerprint": _fingerprint(value)}


def gift_card_summary(gan: str) -> Record:
    """A gift card as a payment or refund shows it."""
    return {"card_brand": "SQUARE_GIFT_CARD", "last_4": gan[-4:], "card_type": "DEBIT", "prepaid_type": "PREPAID"}
