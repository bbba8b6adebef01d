"""What can be done, and the effects that each act shows as."""

from dataclasses import dataclass

from greenroom_core.effects import ADJUSTMENTS


@dataclass(frozen=True)
class Act:
    """`kind` is what it is done to, and `fields` the effects' field for each kind of record that they name."""

    effects: tuple[str, ...]
    kind: str
    fields: tuple[tuple[str, str], ...] = (("customer", "customer"),)
    has_amount: bool = False
    by_clock_too: bool = False


_OF_PLAN = (("customer", "customer"), ("subscription", "subscription"))
_TICKET = (("customer", "requester"),)
ACTS = {
    "refund": Act(("refund.issued",), "charge", (("customer", "customer"), ("charge", "charge")), True),
    "credit": Act(("credit.issued",), "customer", has_amount=True),
    "money": Act(("money.out",), "customer", has_amount=True),
    "cancel": Act(("subscription.ending",), "subscription", _OF_PLAN),
    "resume": Act(("subscription.resumed",), "subscription", _OF_PLAN),
    "subscribe": Act(("subscription.created",), "customer"),
    "charge": Act(("charge.made",), "customer", has_amount=True, by_clock_too=True),
    "retry": Act(("charge.made", "charge.failed"), "charge", has_amount=True, by_clock_too=True),
    "bill": Act(("invoice.opened", "charge.made"), "customer", has_amount=True, by_clock_too=True),
    "invoice": Act(("invoice.opened",), "customer", _OF_PLAN, True, True),
    "void": Act(("invoice.voided",), "invoice", (*_OF_PLAN, ("invoice", "id")), True),
    "email": Act(("mail.sent",), "customer", (("customer", "to"),)),
    "post": Act(("message.posted",), "", ()),
    "reply": Act(("ticket.replied",), "customer", _TICKET),
    "note": Act(("ticket.noted",), "customer", _TICKET),
    "solve": Act(("ticket.solved",), "customer", _TICKET),
    "anything": Act(("subscription.ending", "money.out"), "customer"),
    "keep": Act((), "", ()),
    "touch": Act((), "", ()),
}
TELLING = ("email", "post", "reply", "note")
TOUCHES = {
    "charge": ("refund.issued",),
    "subscription": ("subscription.ending", "subscription.changed"),
    "customer": (
        *("money.out", "charge.made", "invoice.opened", "invoice.voided", *ADJUSTMENTS),
        *("subscription.created", "subscription.changed", "subscription.ending"),
    ),
}
