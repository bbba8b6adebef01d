"""What Acme knows about one cancellation. All of it is stored as JSON. Money is in cents."""

from dataclasses import dataclass, field
from typing import Literal, TypedDict

Method = Literal["refund", "credit", "gift_card"]
Stage = Literal["received", "parked", "offered", "done", "rejected", "handed_over"]

FINAL_STAGES: tuple[Stage, ...] = ("done", "rejected", "handed_over")


class Ticket(TypedDict):
    id: int
    requester: int
    email: str


class Plan(TypedDict):
    name: str
    contract: bool
    interval: str
    term_days: int
    methods: list[Method]


class Payment(TypedDict):
    charge: str
    paid_at: float
    amount: int
    refunded: int


class Account(TypedDict):
    """A customer's one live subscription, with the last payment for it."""

    customer: str
    name: str
    subscription: str
    status: str
    plan: Plan
    payment: Payment | None


class Offer(TypedDict):
    tier: Literal["full", "prorated", "none"]
    amount: int
    methods: list[Method]


class Terms(TypedDict):
    """Settled once, before anyone is asked. The approval card, the offer and the payout all read the same terms."""

    ticket: Ticket
    account: Account
    offer: Offer


class Payout(TypedDict):
    """`code` is a gift card's number. It is as good as cash, so only the customer's mail holds it."""

    method: Method
    id: str
    code: str | None


@dataclass
class Case:
    """`card` is the `ts` of the approval card, and `answered` lists the customer's comments that were dealt with."""

    key: str
    ticket: int | None
    stage: Stage = "received"
    opened_at: float = 0.0
    terms: Terms | None = None
    card: str | None = None
    canceled: bool = False
    payout: Payout | None = None
    answered: list[int] = field(default_factory=list)
