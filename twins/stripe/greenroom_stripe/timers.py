"""What Stripe does by itself as time passes. Each purpose has a timer of its own for each record."""

from collections.abc import Callable
from typing import Literal, get_args

from greenroom_core.outbox import Timer
from greenroom_core.transaction import Transaction
from greenroom_stripe.kinds import CLOCK_TIMERS, PRESENT
from greenroom_stripe.objects import now

Billing = Literal["renew", "cancel", "expire", "trial_ending", "collect", "overdue", "resume_collection"]
"""These follow a customer's test clock, if there is one."""
Action = (
    Billing
    | Literal[
        "settle_refund",
        "fail_refund",
        "release_hold",
        "decide_dispute",
        "expire_coupon",
        "expire_code",
        "expire_checkout",
        "delete_clock",
    ]
)
Handler = Callable[[Transaction, str], None]

_HANDLERS: dict[str, Handler] = {}


def on(action: Action) -> Callable[[Handler], Handler]:
    return lambda handler: _HANDLERS.setdefault(action, handler)


def start(tx: Transaction, action: Action, id: str, at: float) -> None:
    clock = (tx.get(PRESENT, "now") or {}).get("clock")
    if clock and action in get_args(Billing):
        timer = {"id": f"{action}:{id}", "clock": clock, "at": max(at, now(tx)), "order": tx.count("timer")}
        tx.put(CLOCK_TIMERS, timer | {"action": action, "payload": id})
    else:
        tx.set_timer(f"{action}:{id}", at, action, id)


def stop(tx: Transaction, id: str, *actions: Action) -> None:
    for action in actions:
        tx.cancel_timer(f"{action}:{id}")
        tx.delete(CLOCK_TIMERS, f"{action}:{id}")


def fire(tx: Transaction, timer: Timer) -> None:
    _HANDLERS[timer.action](tx, timer.payload)
