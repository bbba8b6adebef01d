"""Stripe's test cards. What a card does follows from its last four digits."""

from dataclasses import dataclass
from typing import Any, Literal

from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_stripe.errors import Declined, StripeError
from greenroom_stripe.objects import dead_link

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
_ADVICE = {
    "generic_decline": ("try_again_later", "01"),
    "insufficient_funds": ("try_again_later", "51"),
    "lost_card": ("do_not_try_again", "41"),
    "stolen_card": ("do_not_try_again", "43"),
    "expired_card": ("confirm_card_data", "54"),
}


@dataclass(frozen=True)
class Card:
    last4: str
    brand: str = "visa"
    funding: str = "credit"
    decline: str | None = None
    attaches: bool = True
    refunds: Literal["succeed", "wait", "fail"] = "succeed"
    authenticates: bool = False
    dispute: Literal["fraudulent", "product_not_received", "inquiry"] | None = None
    expires: tuple[int, int] | None = None
    prefix: str = "400000000000"
    country: str = "US"

    @property
    def pays(self) -> bool:
        return self.decline is None


def _refused(last4: str, decline: str) -> Card:
    return Card(last4, decline=decline, attaches=False)


GOOD = Card("4242", prefix="424242424242")
FAILING = Card("0341", decline="generic_decline")

CARDS = {
    "visa": GOOD,
    "us": GOOD,
    "visa_debit": Card("5556", funding="debit", prefix="400005665566"),
    "mastercard": Card("4444", "mastercard", prefix="555555555555"),
    "amex": Card("8431", "amex", prefix="37144963539"),
    "discover": Card("9424", "discover", prefix="601100099013"),
    "chargeCustomerFail": FAILING,
    "chargeDeclined": _refused("0002", "generic_decline"),
    "chargeDeclinedInsufficientFunds": _refused("9995", "insufficient_funds"),
    "chargeDeclinedLostCard": _refused("9987", "lost_card"),
    "chargeDeclinedStolenCard": _refused("9979", "stolen_card"),
    "chargeDeclinedExpiredCard": _refused("0069", "expired_card"),
    "chargeDeclinedIncorrectCvc": _refused("0127", "incorrect_cvc"),
    "chargeDeclinedProcessingError": _refused("0119", "processing_error"),
    "authenticationRequired": Card("3184", authenticates=True, prefix="400000276000", country="DE"),
    "threeDSecure2Required": Card("3220", authenticates=True, country="IE"),
    "createDispute": Card("0259", dispute="fraudulent"),
    "createDisputeProductNotReceived": Card("2685", dispute="product_not_received"),
    "createDisputeInquiry": Card("1976", dispute="inquiry"),
    "pendingRefund": Card("7726", refunds="wait"),
    "refundFail": Card("5126", refunds="fail"),
}
"""By what follows `pm_card_` or `tok_`."""
CARDS |= {f"visa_{name}": card for name, card in CARDS.items() if name.startswith("chargeDeclined")}

BY_NUMBER = {card.prefix + card.last4: card for card in CARDS.values()}
_BY_LAST4 = {card.last4: card for card in CARDS.values()}


def card_of(holder: Record) -> Card:
    """The card of a payment method, or of a charge's `payment_method_details`."""
    if "card" not in holder:
        raise Unsupported(f"using a payment method of the type {holder['type']}")
    return _BY_LAST4[holder["card"]["last4"]]


def advice(decline: str | None) -> Record:
    """What the card's network says of a decline, where it says anything."""
    return dict(zip(("advice_code", "network_decline_code"), _ADVICE.get(decline or "", ()), strict=False))


def decline_error(decline: str, **more: Any) -> Declined:
    code, message, param = DECLINES[decline]
    more |= advice(decline) | ({"param": param} if param else {})
    return Declined(message, code=code, status=402, type="card_error", decline_code=decline, **more)


def named(name: str, prefix: str) -> Card:
    card = CARDS.get(name.removeprefix(prefix))
    if card is None:
        raise Unsupported(f"the test card {name}")
    return card


def next_action(intent: str, return_url: str | None) -> Record:
    """What an intent asks for while it waits for 3D Secure."""
    if return_url is None:
        return {"type": "use_stripe_sdk", "use_stripe_sdk": {"type": "stripe_3ds2_fingerprint"}}
    return {"type": "redirect_to_url", "redirect_to_url": {"return_url": return_url, "url": dead_link("hooks", intent)}}


def unauthenticated(intent: Record, method: Record) -> Record:
    """An intent's last error, after the customer failed 3D Secure."""
    message = "The provided PaymentMethod has failed authentication."
    return StripeError(message, code=f"{intent['object']}_authentication_failure", payment_method=method).error
