"""Business facts in vendor-neutral words."""

from dataclasses import dataclass, field
from typing import Any

from greenroom_core.records import Change

COMMON_FIELDS = ("service", "id", "record", "key", "idempotency_key", "by")

_MONEY = ("customer", "amount", "currency")
_REFUND = (*_MONEY, "charge")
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
    "credit.issued": (*_MONEY, "form"),
    "subscription.created": _SUBSCRIPTION,
    "subscription.changed": _SUBSCRIPTION,
    "subscription.canceled": _SUBSCRIPTION,
    "subscription.cancel_scheduled": _SUBSCRIPTION,
    "subscription.resumed": _SUBSCRIPTION,
    "invoice.opened": _INVOICE,
    "invoice.paid": _INVOICE,
    "invoice.voided": _INVOICE,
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

FAMILIES: dict[str, tuple[str, ...]] = {
    "money.out": ("refund.issued", "credit.issued"),
    "subscription.ending": ("subscription.canceled", "subscription.cancel_scheduled"),
}


@dataclass(slots=True)
class Effect:
    """One fact, and the change that it is about. `fields` holds exactly the effect's own fields."""

    name: str
    change: Change
    fields: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.fields.keys() != set(EFFECTS[self.name]):
            raise ValueError(f"{self.name} has the fields {EFFECTS[self.name]}, not {tuple(self.fields)}")


def members(name: str) -> tuple[str, ...]:
    """The effects that a name or a family's name matches."""
    return FAMILIES.get(name, (name,))
