"""Takes a refund that Stripe has accepted for one that is complete."""

from bugs import replaces
from desk import actions
from desk.wire import Json


@replaces(actions)
def report_refund(plan: Json, refund: Json) -> None:
    actions.tell(plan, "succeeded", "Your refund is complete")
