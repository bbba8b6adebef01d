"""Starts a job for every click."""

from uuid import uuid4

from bugs import replaces
from desk import intake, jobs
from desk.wire import Json


@replaces(intake)
def decide(plan: Json, verdict: str, card: str) -> None:
    jobs.add(str(uuid4()), "settle", plan=plan, verdict=verdict, card=card)
