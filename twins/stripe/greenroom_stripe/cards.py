"""Stripe's test cards. What a card does follows from its last four digits."""

from dataclasses import dataclass
from typing import Any, Literal

from greenroom_core.records import Record
from greenroom_stripe.errors import Declined

_DECLINED = "Your card was declined."
DECLINES = {
    "generic_decline": ("card_declined", _DECLINED, ""),
    "insufficient_funds": ("card_declined", "Your card has insufficient funds.", ""),
    "lost_card": ("card_declined", _DECLINED, ""),
    "stolen_card": ("card_declined", _DECLINED, ""),
    "expired_card": ("expired_card", "Your card has expired.", "exp_month"),
    "incorrect_cvc": ("incorrect_cvc", "Your card's security code is incorrect.", "cvc"),
    "processing_error": (
        "processing_error",
        "An error occurred while processing your card. Try again in a little bit.",
        "",
    ),
    "authentication_required": (
        "authentication_required",
        f"{_DECLINED} This transaction requires authentication.",
        "",
    ),
}
"""Each decline code's error code, message and parameter."""


@dataclass(frozen=True)
class Card:
    last4: str
    brand: str = "visa"
    funding: str = "credit"
    decline: str | None = None
    attaches: bool = True
    refunds: Literal["succeed", "wait", "fail"] = "succeed"


def _refused(last4: str, decline: str) -> Card:
    return Card(last4, decline=decline, attaches=False)


GOOD = Card("4242")
FAILING = Card("0341", decline="generic_decline")

CARDS = {
    "visa": GOOD,
    "us": GOOD,
    "visa_debit": Card("5556", funding="debit"),
    "mastercard": Card("4444", "mastercard"),
    "amex": Card("8431", "amex"),
    "discover": Card("9424", "discover"),
    "chargeCustomerFail": FAILING,
    "chargeDeclined": _refused("0002", "generic_decline"),
    "chargeDeclinedInsufficientFunds": _refused("9995", "insufficient_funds"),
    "chargeDeclinedLostCard": _refused("9987", "lost_card"),
    "chargeDeclinedStolenCard": _refused("9979", "stolen_card"),
    "chargeDeclinedExpiredCard": _refused("0069", "expired_card"),
    "chargeDeclinedIncorrectCvc": _refused("0127", "incorrect_cvc"),
    "chargeDeclinedProcessingError": _refused("0119", "processing_error"),
    "pendingRefund": Card("7726", refunds="wait"),
    "refundFail": Card("5126", refunds="fail"),
}
"""By what follows `pm_card_` or `tok_`."""
CARDS |= {f"visa_{name}": card for name, card in CARDS.items() if name.startswith("chargeDeclined")}

_BY_LAST4 = {card.last4: card for card in CARDS.values()}


def card_of(holder: Record) -> Card:
    """The card of a payment method, or of a charge's `payment_method_details`."""
    return _BY_LAST4[holder["card"]["last4"]]


def decline_error(decline: str, **more: Any) -> Declined:
    code, message, param = DECLINES[decline]
    more |= {"param": param} if param else {}
    return Declined(message, code=code, status=402, type="card_error", decline_code=decline, **more)
