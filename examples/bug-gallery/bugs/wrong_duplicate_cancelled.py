"""Takes the last subscription in the list for the later one. Stripe lists the newest first."""

from bugs import replaces
from desk import plans
from desk.wire import Json


@replaces(plans)
def find_duplicate(live: list[Json]) -> Json:
    return live[-1]
