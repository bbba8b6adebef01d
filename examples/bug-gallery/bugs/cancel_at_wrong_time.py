"""Cancels at once, where the card said at the end of the period."""

from bugs import replaces
from desk import actions
from desk.wire import Json


@replaces(actions)
def cancel_later(job: Json, plan: Json) -> None:
    actions.cancel_now(job, plan)
