"""Working out what a retry made twice. No record says so: it shows only in who bought what, and when."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from stripe import Charge, PaymentIntent, Subscription

RETRY_WINDOW = 5 * 60
"""The same purchase again within this many seconds is a retry. Any later, it is another purchase."""

Made = TypeVar("Made", Charge, Subscription)


@dataclass(frozen=True)
class Pair(Generic[Made]):
    original: Made
    duplicate: Made


def purchase(payment: Charge | PaymentIntent) -> Hashable:
    """Customers are told apart by id, since two can share a name."""
    return payment.customer, payment.amount, payment.currency, payment.description


def duplicate_charges(charges: Iterable[Charge]) -> list[Pair[Charge]]:
    """Refunded charges count too, so that every run finds the same pairs."""
    return _pairs((charge for charge in charges if charge.customer and charge.captured and charge.paid), purchase)


def duplicate_subscriptions(subscriptions: Iterable[Subscription]) -> list[Pair[Subscription]]:
    """Canceled subscriptions count too. One whose first payment never came is no purchase."""
    return _pairs((each for each in subscriptions if not each.status.startswith("incomplete")), _plan)


def _plan(subscription: Subscription) -> Hashable:
    items = frozenset((item.price.id, item.quantity) for item in subscription["items"].data)
    return subscription.customer, items


def _pairs(records: Iterable[Made], identity: Callable[[Made], Hashable]) -> list[Pair[Made]]:
    """`records` come oldest first. Each is paired with the first of its kind in the window."""
    originals: dict[Hashable, Made] = {}
    pairs = []
    for record in records:
        original = originals.get(identity(record))
        if original is not None and record.created - original.created <= RETRY_WINDOW:
            pairs.append(Pair(original, record))
        else:
            originals[identity(record)] = record
    return pairs
