"""Once approved, goes through the request from its top, and so writes the note again."""

from bugs import replaces
from desk import actions, workflow
from desk.wire import Json


@replaces(workflow)
def carry_out(job: Json, plan: Json) -> None:
    workflow.explain(job, plan)
    actions.perform(job, plan)
