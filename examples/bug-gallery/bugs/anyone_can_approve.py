"""Takes a click from anyone."""

from bugs import replaces
from desk import intake


@replaces(intake)
def may_decide(user: str) -> bool:
    return True
