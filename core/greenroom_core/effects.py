"""Business facts in vendor-neutral words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from greenroom_core.records import Change
from greenroom_core.trace import Entry

COMMON_FIELDS = ("service", "id", "record", "key", "idempotency_key", "by")

_MONEY = ("customer", "amount", "currency")
_REFUND = (*_MONEY, "charge")
_CREDIT = (*_MONEY, "form")
_SUBSCRIPTION = ("customer", "subscription")
_INVOICE = (*_MONEY, "subscription")
_TICKET = ("ticket", "requester", "text")
_MESSAGE = ("channel", "thread", "text")

EFFECTS: dict[str, tuple[str, ...]] = {
    "charge.made": _MONEY,
    "charge.failed": _MONEY,
    "refund.issued": _REFUND,
    "refund.completed": _REFUND,
    "refund.failed": _REFUND,
    "credit.issued": _CREDIT,
    "credit.voided": _CREDIT,
    "credit.out_of_band": _MONEY,
    "subscription.created": _SUBSCRIPTION,
    "subscription.changed": _SUBSCRIPTION,
    "subscription.canceled": _SUBSCRIPTION,
    "subscription.cancel_scheduled": _SUBSCRIPTION,
    "subscription.resumed": _SUBSCRIPTION,
    "invoice.opened": _INVOICE,
    "invoice.paid": _INVOICE,
    "invoice.voided": _INVOICE,
    "invoice.written_off": _INVOICE,
    "ticket.opened": _TICKET,
    "ticket.replied": _TICKET,
    "ticket.noted": _TICKET,
    "ticket.solved": _TICKET,
    "message.posted": _MESSAGE,
    "message.updated": _MESSAGE,
    "mail.sent": ("to", "cc", "bcc", "headers", "subject", "text"),
    "record.changed": ("kind",),
}
"""Each effect's own fields."""
_FIELD_NAMES = {effect: frozenset(names) for effect, names in EFFECTS.items()}

FAMILIES: dict[str, tuple[str, ...]] = {
    "money.out": ("refund.issued", "credit.issued"),
    "subscription.ending": ("subscription.canceled", "subscription.cancel_scheduled"),
}

ADJUSTMENTS = ("credit.voided", "credit.out_of_band", "invoice.written_off")
"""These change what is owed and pay nobody. Each is a `record.changed` too, so a check may name it either way."""


@dataclass(slots=True)
class Effect:
    """One fact, and the change that it is about. `fields` holds exactly the effect's own fields."""

    name: str
    change: Change
    fields: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.fields.keys() != _FIELD_NAMES[self.name]:
            raise ValueError(f"{self.name} has the fields {EFFECTS[self.name]}, not {tuple(self.fields)}")


def members(name: str) -> tuple[str, ...]:
    """The effects that a name or a family's name matches."""
    return FAMILIES.get(name, (name,))


def with_record_changes(effects: Iterable[Effect], changes: Sequence[Change]) -> list[Effect]:
    """Add a `record.changed` for each adjusted record or, where all effects are adjustments, for each change."""
    found = list(effects)
    adjusted = {effect.change.ref for effect in found if effect.name in ADJUSTMENTS}
    if not adjusted:
        return found
    if any(effect.name not in ADJUSTMENTS for effect in found):
        changes = [change for change in changes if change.ref in adjusted]
    return found + [Effect("record.changed", change, {"kind": change.kind.name}) for change in changes]


def taken_back(entries: Iterable[Entry]) -> Iterator[tuple[Entry, Entry, int]]:
    """Each `credit.issued` that a `credit.voided` takes from, with that one and the amount. `entries` are in order.

    A voiding takes from the credits on its own record and then, if it is of a balance, from its customer's.
    It goes to this run's credits of the same amount first, then to the others, newest first.
    """
    left: dict[int, int] = {}
    off_balance: set[str] = set()
    credits: dict[tuple[object, int | None], list[Entry]] = defaultdict(list)
    for entry in entries:
        data = entry.data
        if entry.kind == "change" and (data["after"] or {}).get("type") == "pre_payment":
            off_balance.add(data["record"])  # a note that only lowers what an invoice asks for
        if entry.kind != "effect" or data["name"] not in ("credit.issued", "credit.voided"):
            continue
        record, amount = data["record"], data.get("amount") or 0
        customer = (entry.service, data.get("customer"), data.get("currency"))
        if data["name"] == "credit.issued":
            left[id(entry)] = amount
            for source in (record,) if record in off_balance else (record, customer):
                for size in (None, amount) if entry.seq else (None,):
                    credits[source, size].append(entry)
            continue
        sources = (record, customer) if data.get("form") == "balance" else (record,)
        for newest_last in [credits[source, size] for source in sources for size in (amount, None)]:
            while amount and newest_last:
                credit = newest_last[-1]
                if part := min(amount, left[id(credit)]):
                    yield credit, entry, part
                amount -= part
                left[id(credit)] -= part
                if not left[id(credit)]:
                    newest_last.pop()
