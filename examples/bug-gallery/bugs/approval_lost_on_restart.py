"""Keeps the requests that wait for a decision in memory alone."""

from bugs import replaces
from desk import intake
from desk.wire import Json

waiting: dict[str, Json] = {}


@replaces(intake)
def park(plan: Json) -> None:
    waiting[plan["id"]] = plan


@replaces(intake)
def waiting_for(request: str) -> Json | None:
    return waiting.get(request)
