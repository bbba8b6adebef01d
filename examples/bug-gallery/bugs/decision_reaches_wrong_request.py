"""Applies a click to the request that has waited longest."""

from bugs import replaces
from desk import intake, jobs
from desk.wire import Json


@replaces(intake)
def waiting_for(request: str) -> Json | None:
    undecided = (plan for id, plan in jobs.state["waiting"].items() if f"{id}-decided" not in jobs.state["jobs"])
    return next(undecided, None)
