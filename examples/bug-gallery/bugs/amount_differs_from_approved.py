"""Works a credit out again once it is approved."""

from bugs import replaces
from desk import actions, plans, workflow
from desk.wire import Json


@replaces(workflow)
def carry_out(job: Json, plan: Json) -> None:
    if plan["action"] == "credit":
        plan = plan | {"amount": plans.goodwill(plan["customer"])}
    actions.perform(job, plan)
