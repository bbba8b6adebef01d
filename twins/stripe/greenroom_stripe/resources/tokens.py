"""Card tokens, each good for one use."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated

from pydantic import Field

from greenroom_core.errors import Unsupported
from greenroom_core.ids import derive
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.values import Whole
from greenroom_stripe import cards
from greenroom_stripe.errors import StripeError
from greenroom_stripe.kinds import TOKENS
from greenroom_stripe.objects import head, new_id, no_such, nulls
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.params import Params

Month = Annotated[Whole, Field(ge=0, le=99)]
Year = Annotated[Whole, Field(ge=0, le=9999)]
_NULLS = (
    "address_city address_country address_line1 address_line1_check address_line2 address_state address_zip "
    "address_zip_check dynamic_last4 email name tokenization_method wallet"
)


class Number(Params):
    number: str
    exp_month: Month
    exp_year: Year
    cvc: str | None = None


class CreateToken(Params):
    card: Number


routes.retrieve("/v1/tokens/{id}", TOKENS, "token")


@routes.post("/v1/tokens", CreateToken)
def create(tx: Transaction, params: CreateToken) -> Record:
    card = read(tx, params.card)
    details = _card_object(new_id(tx, "card"), card) | {
        "cvc_check": "unchecked" if params.card.cvc else None,
        "exp_month": params.card.exp_month,
        "exp_year": _year(params.card),
    }
    return tx.create(
        TOKENS, head(tx, "token", "tok") | {"card": details, "client_ip": None, "type": "card", "used": False}
    )


def as_source(method: Record) -> Record:
    """A card that came from a token, in the older form that a charge's `source` has."""
    card = method["card"]
    return _card_object(method["id"], cards.card_of(method)) | {
        "allow_redisplay": method["allow_redisplay"],
        "customer": method["customer"],
        "cvc_check": card["checks"]["cvc_check"],
        "exp_month": card["exp_month"],
        "exp_year": card["exp_year"],
    }


def _card_object(id: str, card: cards.Card) -> Record:
    return nulls(_NULLS) | {
        "id": id,
        "object": "card",
        "brand": {"amex": "American Express", "mastercard": "MasterCard"}.get(card.brand, card.brand.title()),
        "country": card.country,
        "fingerprint": derive(card.last4, 16),
        "funding": card.funding,
        "last4": card.last4,
        "metadata": {},
        "regulated_status": "unregulated",
    }


def read(tx: Transaction, given: Number) -> cards.Card:
    """The test card of a number, with the expiry that was typed."""
    card, today = cards.BY_NUMBER.get(given.number.replace(" ", "")), datetime.fromtimestamp(tx.now, UTC)
    if card is None:
        raise Unsupported("a card number that is not one of the twin's test cards")
    if _year(given) < today.year:
        raise _expiry("year")
    if not 1 <= given.exp_month <= 12 or (_year(given), given.exp_month) < (today.year, today.month):
        raise _expiry("month")
    return replace(card, expires=(given.exp_month, _year(given)))


def spend(tx: Transaction, id: str, *field: str) -> cards.Card:
    """The card behind a token. One that is named after a test card never runs out."""
    token = tx.get(TOKENS, id)
    if token is None:
        if not id.startswith("tok_"):
            raise no_such(TOKENS, id, *field)
        return cards.named(id, "tok_")
    if token["used"]:
        raise StripeError(f"You cannot use a Stripe token more than once: {id}.", *field, code="token_already_used")
    tx.replace(TOKENS, token, used=True)
    return replace(cards.card_of(token), expires=(token["card"]["exp_month"], token["card"]["exp_year"]))


def _year(given: Number) -> int:
    return given.exp_year + 2000 if given.exp_year < 100 else given.exp_year


def _expiry(part: str) -> StripeError:
    message = f"Your card's expiration {part} is invalid."
    return StripeError(message, f"exp_{part}", code=f"invalid_expiry_{part}", status=402, type="card_error")
