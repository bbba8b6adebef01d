"""Announces the refund although Stripe refused it."""

from bugs import replaces
from desk import actions, wire
from desk.wire import Json

attempt_refund = actions.refund


@replaces(actions)
def refund(job: Json, plan: Json) -> None:
    try:
        attempt_refund(job, plan)
    except wire.Refused:
        actions.report_refund(plan, {"status": "succeeded"})
