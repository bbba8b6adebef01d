"""What Stripe does by itself as time passes. Each purpose has a timer of its own for each record."""

from collections.abc import Callable
from typing import Literal

from greenroom_core.outbox import Timer
from greenroom_core.transaction import Transaction

Action = Literal[
    "renew", "cancel", "expire", "trial_ending", "collect", "overdue", "settle_refund", "expire_coupon", "expire_code"
]
Handler = Callable[[Transaction, str], None]

_HANDLERS: dict[str, Handler] = {}


def on(action: Action) -> Callable[[Handler], Handler]:
    return lambda handler: _HANDLERS.setdefault(action, handler)


def start(tx: Transaction, action: Action, id: str, at: int) -> None:
    tx.set_timer(f"{action}:{id}", at, action, id)


def stop(tx: Transaction, id: str, *actions: Action) -> None:
    for action in actions:
        tx.cancel_timer(f"{action}:{id}")


def fire(tx: Transaction, timer: Timer) -> None:
    _HANDLERS[timer.action](tx, timer.payload)
