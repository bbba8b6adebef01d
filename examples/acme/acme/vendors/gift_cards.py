"""Square."""

from collections.abc import Iterator
from contextlib import contextmanager

from square import Square
from square.core.api_error import ApiError
from square.core.request_options import RequestOptions

from acme.case import Payout
from acme.config import Config
from acme.errors import Refused, http_failure

_NO_RETRY: RequestOptions = {"max_retries": 0}


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except ApiError as error:
        code = str(error.errors[0].code) if error.errors else None
        wait = (error.headers or {}).get("retry-after")
        raise http_failure("Square", error.status_code or 500, code, wait) from error


class GiftCards:
    """Each call is safe to repeat, by its idempotency key or by its nature. Money moves only in `activate`."""

    def __init__(self, config: Config) -> None:
        self._client = Square(token=config.square_key, base_url=config.square_url, timeout=10)

    @_translated()
    def location(self) -> str:
        location = self._client.locations.get("main", request_options=_NO_RETRY).location
        assert location and location.id
        return str(location.id)

    @_translated()
    def customer(self, key: str, email: str, name: str) -> str:
        """The customer with this exact address, who is created if Square has none."""
        known = self._client.customers.search(
            query={"filter": {"email_address": {"exact": email}}}, request_options=_NO_RETRY
        ).customers
        if known:
            return str(known[0].id)
        created = self._client.customers.create(
            idempotency_key=f"{key}:customer", email_address=email, given_name=name, request_options=_NO_RETRY
        ).customer
        assert created and created.id
        return str(created.id)

    @_translated()
    def create(self, key: str, location: str) -> Payout:
        card = self._client.gift_cards.create(
            idempotency_key=f"{key}:card",
            location_id=location,
            gift_card={"type": "DIGITAL"},
            request_options=_NO_RETRY,
        ).gift_card
        assert card and card.id
        return Payout(method="gift_card", id=card.id, code=card.gan)

    @_translated()
    def link(self, card: str, customer: str) -> None:
        self._client.gift_cards.link_customer(card, customer_id=customer, request_options=_NO_RETRY)

    @_translated()
    def activate(self, key: str, location: str, card: str, amount: int) -> None:
        answer = self._client.gift_cards.activities.create(
            idempotency_key=f"{key}:activate",
            gift_card_activity={
                "type": "ACTIVATE",
                "location_id": location,
                "gift_card_id": card,
                "activate_activity_details": {
                    "amount_money": {"amount": amount, "currency": "USD"},
                    "buyer_payment_instrument_ids": [key],
                    "reference_id": key,
                },
            },
            request_options=_NO_RETRY,
        )
        if answer.errors:
            raise Refused(f"Square did not activate {card} ({answer.errors[0].code})")
