"""Builds the idempotency key from the payment and the amount."""

from bugs import replaces
from desk import actions
from desk.wire import Json


@replaces(actions)
def key_for(job: Json, plan: Json) -> str:
    return f"{plan['action']}-{plan.get('charge', plan['customer'])}-{plan.get('amount')}"
