"""A record's past. Square lists only latest states, so some changes are known only to lie between two times."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from greenroom_core.clock import from_iso
from greenroom_core.jsontree import without
from greenroom_core.observing import Seen, Version
from greenroom_core.records import Kind, Record
from greenroom_square import kinds
from greenroom_square.observer.shapes import LATEST

_DAY = 86400
_STAGES = {"DRAFT": -2, "PENDING": -1, "APPROVED": -1, "UNPAID": -1}
_CARD_STATES = {"DEACTIVATE": "DEACTIVATED", "BLOCK": "BLOCKED"}


def history(kind: Kind, seen: Sequence[Seen]) -> list[Version]:
    if kind is kinds.SUBSCRIPTIONS:
        return list(_subscription(sorted(seen, key=lambda each: (each.data.get("version", 0), each.first))))
    if kind is kinds.GIFT_CARDS:
        return list(_gift_card(seen))
    states = sorted((each.data for each in seen), key=lambda s: (_updated(s), _STAGES.get(s.get("status", ""), 0)))
    later = [Version(state, _updated(state), _updated(before)) for before, state in pairwise(states)]
    return [*_rewound(kind, states[0]), *later]


def _updated(record: Record) -> float:
    return from_iso(record.get("updated_at") or record["created_at"])


def _rewound(kind: Kind, record: Record) -> Iterator[Version]:
    """The states that led to this one, which comes last."""
    if kind is kinds.CATALOG:
        yield Version(record, 0.0)
        return
    created, updated, status = from_iso(record["created_at"]), _updated(record), record.get("status", "")
    if kind is kinds.PAYMENTS and status == "COMPLETED":
        stamp = record.get("card_details", {}).get("card_payment_timeline", {}).get("captured_at")
        paid, captured = without(record, "refunded_money"), from_iso(stamp) if stamp else created
        if captured > created:
            yield Version(paid | {"status": "APPROVED"}, created)
        yield Version(paid, captured)
        if paid != record:
            yield Version(record, updated, captured)
    elif (kind is kinds.REFUNDS and status != "PENDING") or (kind is kinds.INVOICES and status != "DRAFT"):
        yield Version(record | {"status": "PENDING" if kind is kinds.REFUNDS else "DRAFT"}, created)
        if earlier := {"CANCELED": "UNPAID", "REFUNDED": "PAID", "PARTIALLY_REFUNDED": "PAID"}.get(status):
            yield Version(record | {"status": earlier}, updated, created)
        yield Version(record, updated, created)
    else:
        yield Version(record, created, batch=record["id"] if kind is kinds.ACTIVITIES else None)


def _subscription(seen: Sequence[Seen]) -> Iterator[Version]:
    """Its changes have no time stamp. Only the day of its end is known, in the seller's time zone."""
    first, created = seen[0].data, from_iso(seen[0].data["created_at"])
    if "canceled_date" not in first:
        yield Version(first, created)
    else:
        ended, day = first["status"] == "CANCELED", from_iso(first["canceled_date"])
        running, known = first | {"status": "ACTIVE"} if ended else first, min(day + 2 * _DAY, seen[0].first)
        yield Version(without(running, "canceled_date"), created, unknown=("status",) if ended else ())
        yield Version(running, known, created, unknown=("status",) if ended else ())
        if ended:
            yield Version(first, known, min(max(day - _DAY, created), known))
    for before, now in pairwise(seen):
        yield Version(now.data, now.first, min(before.last, now.first))


def _gift_card(seen: Sequence[Seen]) -> Iterator[Version]:
    steps = [each.data for each in seen if each.name != LATEST]
    steps.sort(key=lambda step: (step["created_at"], step["type"] != "ACTIVATE"))
    card = next((each.data for each in seen if each.name == LATEST), None)
    card = card or {"id": steps[0]["gift_card_id"], "created_at": steps[0]["created_at"], "state": "ACTIVE"}
    if steps and steps[0]["type"] == "ACTIVATE":
        empty = steps[0]["gift_card_balance_money"] | {"amount": 0}
        yield Version(card | {"state": "PENDING", "balance_money": empty}, from_iso(card["created_at"]))
    else:
        yield Version(card, from_iso(card["created_at"]), unknown=("state", "balance_money") if steps else ())
    for step in steps:
        state = {"state": _CARD_STATES.get(step["type"], "ACTIVE"), "balance_money": step["gift_card_balance_money"]}
        yield Version(card | state, from_iso(step["created_at"]), batch=step["id"])
