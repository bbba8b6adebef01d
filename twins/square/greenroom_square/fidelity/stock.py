"""What an account held before a cassette began: its locations, and the orders and customers that the cassette reads."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from greenroom_core.clock import from_iso
from greenroom_core.fidelity import Ask, Recorded, Setup, Story
from greenroom_core.records import Record
from greenroom_square.customers import Profile
from greenroom_square.locations import DEFAULT_NAME
from greenroom_square.wire.decode import is_write

NOT_BEFORE = "not_before"
"""A key added to a call's `raw`: when the last object that its story found in the account was made."""

_ORDER = ("location_id", "reference_id", "customer_id", "source", "metadata", "ticket_name", "state")
_LINE = ("name", "quantity", "base_price_money", "note", "metadata")


def parts(body: Any, *names: str) -> list[Record]:
    """The objects under these keys, whether each holds one or a list."""
    values = [body.get(name) for name in names] if isinstance(body, dict) else []
    items = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return [item for item in items if isinstance(item, dict)]


def part(body: Any, name: str) -> Record:
    return next(iter(parts(body, name)), {})


def texts(value: Any, *names: str) -> Iterator[str]:
    """The strings under these keys, at any depth."""
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        if key in names:
            yield from (each for each in (item if isinstance(item, list) else [item]) if isinstance(each, str))
        else:
            yield from texts(item, *names)


def times(value: Any) -> Iterator[float]:
    for text in texts(value, "created_at", "updated_at"):
        with suppress(ValueError, OverflowError):
            yield from_iso(text)


def listed(call: Recorded) -> list[str]:
    """The ids of the objects that a read shows."""
    if is_write(call.ask.method, call.ask.path) or not isinstance(call.answer.body, dict):
        return []
    names = [name for name in call.answer.body if not name.startswith(("location", "merchant", "subscription_event"))]
    ids = (each.get("id") or each.get("order_id") for each in parts(call.answer.body, *names))
    return [id for id in ids if isinstance(id, str)]


def setups(recording: Sequence[Recorded]) -> dict[str, Setup]:
    """How to make each order or customer that some call shows as it was first made. Only its inputs are sent."""
    found = {}
    for call in recording:
        for order in parts(call.answer.body, "order", "orders"):
            if order.get("version") == 1 and order.keys().isdisjoint(("tenders", "returns", "taxes", "discounts")):
                lines = [_only(line, _LINE) for line in parts(order, "line_items")]
                sent = {"order": _only(order, _ORDER) | {"line_items": lines}}
                found[str(order.get("id"))] = _setup("order", order, sent)
        for customer in parts(call.answer.body, "customer", "customers"):
            if customer.get("version") == 0 and customer.get("creation_source") == "THIRD_PARTY":
                found[str(customer.get("id"))] = _setup("customer", customer, _only(customer, [*Profile.model_fields]))
    return found


def stocked(story: Story, known: dict[str, Setup]) -> Story:
    seen: set[str] = set()
    older = []
    for call in story.calls:
        older += [known[id] for id in listed(call) if id in known and id not in seen]
        seen.update(texts(call.answer.body, "id", "order_id"))
    older.sort(key=lambda setup: setup.at or 0)
    shown = list(dict.fromkeys(texts([call.answer.body for call in story.calls], "location_id")))
    twins = {id: f"LRECORDED{number:04}" for number, id in enumerate(shown or [""])}
    locations = [{"id": id, "name": f"{DEFAULT_NAME} {id}", "business_name": DEFAULT_NAME} for id in twins.values()]
    # A location that no answer shows is the recorder's placeholder for the main one.
    sent = [
        [call.ask.json, {"location_id": _path_location(call.ask)}] for call in story.calls if call.answer.status == 200
    ]
    ids = dict.fromkeys(texts(sent, "location_id", "location_ids"), locations[0]["id"]) | twins
    calls = [replace(call, raw={**call.raw, NOT_BEFORE: older[-1].at if older else None}) for call in story.calls]
    return Story(calls, {"square": {"locations": locations}}, {("location", id): ids[id] for id in ids if id}, older)


def _path_location(ask: Ask) -> str | None:
    segments = ask.path.split("/")
    in_path = segments[3] if len(segments) > 3 and segments[2] == "locations" and segments[3] != "main" else None
    return in_path or dict(ask.query).get("location_id")


def _only(record: Record, names: Sequence[str]) -> Record:
    return {name: record[name] for name in names if name in record}


def _setup(name: str, shown: Record, sent: Record) -> Setup:
    return Setup(Ask("POST", f"/v2/{name}s", json=sent), {name: shown}, min(times(shown), default=None))
