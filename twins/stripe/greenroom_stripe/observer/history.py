"""A record's past, from its events and from its own time stamps."""

from collections.abc import Sequence

from greenroom_core.observing import Seen, Version
from greenroom_core.records import Kind, Record
from greenroom_stripe.kinds import INVOICES, REFUNDS, SUBSCRIPTIONS

_ENDED = ("canceled", "incomplete_expired")
_FINAL = (*_ENDED, "paid", "void", "failed")
_STAGES = {"draft": -2, "incomplete": -1, "pending": -1} | dict.fromkeys(_FINAL, 1)
_CLOSED_AT = {"paid": "paid_at", "void": "voided_at", "uncollectible": "marked_uncollectible_at"}
_SETTLING = ("charge.succeeded", "charge.failed", "refund.failed")
_SURELY_LATER = 300


def history(kind: Kind, seen: Sequence[Seen]) -> list[Version]:
    events = sorted((each.data for each in seen if "event" in each.data), key=_place)
    reads = sorted((each for each in seen if "event" not in each.data), key=lambda each: each.first)
    versions = _rewound(kind, _earliest(kind, events, reads))
    for event in events:
        after = None if event["gone"] else event["object"]
        if after != versions[-1].after:
            versions.append(Version(after, event["at"], order=event["order"]))
    for read in reads:  # A change whose event has not been read, or had expired.
        last, record = versions[-1], read.data["object"]
        if last.after is None or last.after.get("status") in _FINAL or _standing(record) == _standing(last.after):
            continue
        if not events or read.first > last.at + _SURELY_LATER:
            stamp = _rewound(kind, record)[-1].at
            versions.append(Version(record, stamp) if stamp > last.at else Version(record, read.first, last.at))
    return versions


def _place(event: Record) -> tuple[float, bool, int, int]:
    """Stripe does not promise that the events of one second are listed as they happened."""
    creation = event["event"].endswith(".created")
    return event["at"], not creation, _STAGES.get(event["object"].get("status"), 0), event["order"]


def _standing(record: Record) -> tuple[object, object]:
    return record.get("status"), record.get("cancel_at")


def _earliest(kind: Kind, events: Sequence[Record], reads: Sequence[Seen]) -> Record:
    first: Record = (events[0]["before"] or events[0]["object"]) if events else reads[0].data["object"]
    if events and events[0]["event"] in _SETTLING and events[0]["at"] > first["created"] + _SURELY_LATER:
        return first | {"status": "pending"} | ({"captured": False} if "captured" in first else {})
    if kind is SUBSCRIPTIONS and first["status"] in _ENDED:  # The event of a cancellation does not say what it ended.
        return next((read.data["object"] for read in reads if read.data["object"]["status"] not in _ENDED), first)
    return first


def _rewound(kind: Kind, record: Record) -> list[Version]:
    """The states that led to this one, which comes last."""
    if kind is SUBSCRIPTIONS and record["status"] in _ENDED and record["ended_at"]:
        running = record | {"status": "active", "ended_at": None}
        running["canceled_at"] = record["canceled_at"] if record["cancel_at"] else None
        earlier = [Version(each.after, each.at, unknown=("status",)) for each in _rewound(kind, running)]
        return [*earlier, Version(record, record["ended_at"])]
    if kind is SUBSCRIPTIONS and record["cancel_at"] and record["canceled_at"]:
        unscheduled = record | {"cancel_at": None, "cancel_at_period_end": False, "canceled_at": None}
        return [Version(unscheduled, record["created"]), Version(record, record["canceled_at"])]
    if kind is INVOICES and (stamp := record["status_transitions"].get(_CLOSED_AT.get(record["status"], ""))):
        return [*_rewound(kind, record | {"status": "open"}), Version(record, stamp)]
    if kind is INVOICES and record["status"] == "open" and (stamp := record["status_transitions"]["finalized_at"]):
        return [Version(record | {"status": "draft"}, record["created"]), Version(record, stamp)]
    guessed = kind is REFUNDS and record["status"] == "failed"
    return [Version(record, record["created"], unknown=("status",) if guessed else ())]
