"""What to read of Square: what changed, where a list can be asked for that, and else the whole list."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from greenroom_core.observing import Observer, Page, Read, Seen, Sighting, Version, Watch, same_signature
from greenroom_core.records import Kind, Record
from greenroom_square import kinds
from greenroom_square.kinds import plural, timestamp
from greenroom_square.observer.history import history
from greenroom_square.observer.shapes import FIELDS, sightings
from greenroom_square.webhooks import signature
from greenroom_square.wire.dispatch import API_VERSION
from greenroom_square.wire.paging import YEAR

_LOCATIONS = "/v2/locations"
_PATHS = {
    kinds.CUSTOMERS: "/v2/customers",
    kinds.ORDERS: "/v2/orders",
    kinds.PAYMENTS: "/v2/payments",
    kinds.REFUNDS: "/v2/refunds",
    kinds.SUBSCRIPTIONS: "/v2/subscriptions",
    kinds.INVOICES: "/v2/invoices",
    kinds.ACTIVITIES: "/v2/gift-cards/activities",
    kinds.GIFT_CARDS: "/v2/gift-cards",
    kinds.CATALOG: "/v2/catalog/object",
}
_BY_ID = {kind.name: kind for kind in _PATHS if kind is not kinds.ACTIVITIES}
_LISTED = (kinds.PAYMENTS, kinds.REFUNDS, kinds.INVOICES, kinds.ACTIVITIES)
_BY_PREFIX = {"gftc": "gift_card", "inv": "invoice"}
_PAGE = {"limit": "100"}
_LOCATIONS_IN_A_SEARCH = 10


class SquareObserver(Observer):
    routes = (
        *(f"GET {path}" for path in (_LOCATIONS, *(_PATHS[kind] for kind in _LISTED))),
        *(f"GET {_PATHS[kind]}/{{id}}" for kind in _BY_ID.values()),
        *(f"POST {_PATHS[kind]}/search" for kind in (kinds.ORDERS, kinds.SUBSCRIPTIONS)),
    )
    kinds = tuple(FIELDS)
    effects = (
        *("charge.made", "charge.failed", "refund.issued", "refund.completed", "refund.failed", "credit.issued"),
        *("subscription.created", "subscription.canceled", "subscription.cancel_scheduled"),
        *("invoice.opened", "invoice.paid", "invoice.voided"),
    )
    origin_variable = "SQUARE_BASE_URL"
    origin = "https://connect.squareup.com"
    token_variable = "SQUARE_API_KEY"
    secret_variable = "SQUARE_WEBHOOK_SECRET"
    lag = 30.0
    rate = 5.0
    precision = 0.001
    retention = YEAR

    def headers(self, token: str, env: Mapping[str, str]) -> dict[str, str]:
        return super().headers(token, env) | {"Square-Version": API_VERSION}

    def begin(self, watch: Watch) -> Iterable[Read]:
        return [Read(_LOCATIONS)]

    def fetch(self, name: str) -> Read | None:
        return _fetch(name)

    def digest(self, read: Read, body: Record, watch: Watch) -> Page:
        if read.path == _LOCATIONS:
            return Page(reads=list(_lists([each["id"] for each in body["locations"]], timestamp(watch.since))))
        kind = next(kind for kind, path in _PATHS.items() if read.path.startswith(path))
        one = body.get("object" if kind is kinds.CATALOG else kind.name)
        seen = [each for found in ([one] if one else body.get(plural(kind), ())) for each in sightings(kind, found)]
        if kind is kinds.INVOICES and not read.by_id:
            seen = [each for each in seen if each.at >= watch.since]
        reads = [need for each in seen for need in _needs(each, read)]
        return Page(seen, reads, read.then("cursor", body.get("cursor")))

    def history(self, kind: Kind, seen: Sequence[Seen]) -> Sequence[Version]:
        return history(kind, seen)

    def is_signed(
        self, headers: Mapping[str, str], body: bytes, secret: str, env: Mapping[str, str], now: float
    ) -> bool:
        """Square signs the URL that was registered, and no time."""
        expected = signature(secret, env.get("SQUARE_WEBHOOK_URL", ""), body)
        return same_signature(headers.get("x-square-hmacsha256-signature", ""), expected)

    def hinted(self, payload: Record) -> Iterable[str]:
        data = payload["data"]
        if data["type"] == kinds.ACTIVITIES.name:
            return [kinds.GIFT_CARDS.ref(data["object"][data["type"]]["gift_card_id"])]
        return [f"square/{data['type'].removesuffix('_created').removesuffix('_updated')}/{data['id']}"]


def _fetch(name: str) -> Read | None:
    parts = re.fullmatch(r"(?:square/([a-z_]+)/)?([\w:-]{1,255})", name, re.ASCII)
    if parts is None:
        return None
    prefix, colon, _ = parts[2].partition(":")
    kind = _BY_ID.get(parts[1] or _BY_PREFIX.get(colon and prefix, ""))
    return Read(f"{_PATHS[kind]}/{parts[2]}", by_id=True) if kind else None


def _lists(locations: Sequence[str], since: str) -> Iterator[Read]:
    # By creation, so that a record that changes between two pages keeps its place.
    changed = _PAGE | {"updated_at_begin_time": since, "sort_order": "ASC"}
    yield Read(_PATHS[kinds.REFUNDS], changed)
    yield Read(_PATHS[kinds.ACTIVITIES], _PAGE | {"begin_time": since, "sort_order": "ASC"})
    yield Read(f"{_PATHS[kinds.SUBSCRIPTIONS]}/search", body={"limit": 100})
    for location in locations:  # Without one, only the main location's payments are listed.
        yield Read(_PATHS[kinds.PAYMENTS], changed | {"location_id": location})
        yield Read(_PATHS[kinds.INVOICES], {"limit": "200", "location_id": location})
    query = {
        "filter": {"date_time_filter": {"updated_at": {"start_at": since}}},
        "sort": {"sort_field": "UPDATED_AT", "sort_order": "ASC"},
    }
    for start in range(0, len(locations), _LOCATIONS_IN_A_SEARCH):
        some = list(locations[start : start + _LOCATIONS_IN_A_SEARCH])
        yield Read(f"{_PATHS[kinds.ORDERS]}/search", body={"location_ids": some, "query": query, "limit": 500})


def _needs(seen: Sighting, read: Read) -> Iterator[Read]:
    if seen.kind is kinds.GIFT_CARDS and read.path.endswith(seen.id):
        yield Read(_PATHS[kinds.ACTIVITIES], _PAGE | {"gift_card_id": seen.id}, by_id=True)
    for name in seen.refers:
        need = _fetch(name)
        if need is None or (name.startswith(kinds.ORDERS.ref("")) and not read.by_id):  # The search has new orders.
            continue
        if not name.startswith(kinds.GIFT_CARDS.ref("")):
            yield replace(need, once=True)
        elif not read.by_id:  # A card's holders can change.
            yield need
