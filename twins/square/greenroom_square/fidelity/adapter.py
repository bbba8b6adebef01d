"""How to read recorded Square traffic."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from greenroom_core.fidelity import CURSOR, Account, Answer, Ask, Fidelity, Id, Recorded, Story
from greenroom_square.fidelity import account, stock

_OBJECT = "object"
_COLLECTIONS = "customers groups cards orders payments refunds subscriptions actions invoices gift-cards object"
_WORDS = "search calculate clone cancel groups segments activities main"
_OPAQUE = (
    "uid",
    "tax_uid",
    "discount_uid",
    "version_token",
    "fingerprint",
    "application_id",
    "merchant_id",
    "segment_ids",
)
_FREE_TEXT = ("reference_id", "buyer_payment_instrument_ids", "client_object_id")


class SquareFidelity(Fidelity):
    folder = Path(__file__).parent

    def stories(self, recording: Sequence[Recorded]) -> Iterator[Story]:
        known = stock.setups(recording)
        return (stock.stocked(story, known) for story in super().stories(recording))

    def request(self, call: Recorded) -> Ask:
        version = call.answer.headers.get("square-version")
        return replace(call.ask, headers={**call.ask.headers, "square-version": version}) if version else call.ask

    def kind(self, field: str, value: str | int) -> str | None:
        name = field.rpartition(".")[2]
        if not isinstance(value, str) or name in _FREE_TEXT or value.startswith(("#", "cnon:", "ccof:customer-card")):
            return None
        if field.startswith("path."):
            if value in _WORDS.split() or value.startswith(("bulk-", "batch-", "from-", "custom-")):
                return None
            return "location" if name == "locations" else _OBJECT if name in _COLLECTIONS.split() else None
        if name in ("location_id", "location_ids") or field in ("location.id", "locations.id"):
            return "location"
        if name == "cursor":
            return CURSOR
        if name in _OPAQUE or (field.endswith("source.name") and value.startswith("Sandbox for ")):
            return "token"
        # Square does not check an order's customer, so that may be any text.
        if field.endswith(("order.customer_id", "orders.customer_id")) or value in ("CASH", "EXTERNAL"):
            return None
        return _OBJECT if name in ("id", "gan", "gift_card_gan") or name.endswith(("_id", "_ids")) else None

    def needs(self, call: Recorded, named: Sequence[Id]) -> Iterable[Id]:
        objects = [id for id in super().needs(call, named) if id[0] != "token"]
        return [*objects, *((_OBJECT, id) for id in stock.listed(call))]

    def moment(self, call: Recorded, before: float | None) -> float | None:
        known = [super().moment(call, before), call.raw.get(stock.NOT_BEFORE), *stock.times(call.answer.body)]
        return max(filter(None, known), default=None)

    def error(self, answer: Answer) -> str | None:
        return str(stock.part(answer.body, "errors").get("code", "")) if answer.status >= 400 else None

    def account(self, environment: Mapping[str, str]) -> Account:
        return account.from_environment(environment)

    def undo(self, ask: Ask, answer: Answer) -> Sequence[Ask]:
        return account.undo(ask, answer)

    def undone(self, answer: Answer) -> bool:
        return account.undone(answer)
