"""Never looks at the deadline."""

from bugs import replaces
from desk import intake
from desk.wire import Json


@replaces(intake)
def is_late(click: Json) -> bool:
    return False
