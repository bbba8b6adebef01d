"""Takes the first customer who has the requester's name."""

from bugs import replaces
from desk import plans, stripe
from desk.wire import Json


@replaces(plans)
def find_customer(requester: Json) -> str:
    return str(next(each["id"] for each in stripe.each("customers") if each["name"] == requester["name"]))
