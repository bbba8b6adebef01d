"""Mails the customer each time that it hears of an outcome."""

from uuid import uuid4

from bugs import replaces
from desk import actions, jobs
from desk.wire import Json


@replaces(actions)
def tell(plan: Json, outcome: str, news: str, *, solves: bool = True) -> None:
    jobs.add(str(uuid4()), "notify", plan=plan, news=news, solves=solves)
