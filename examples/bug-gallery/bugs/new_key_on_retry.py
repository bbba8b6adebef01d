"""Numbers its attempts, and puts the number in the idempotency key."""

from itertools import count

from bugs import replaces
from desk import stripe, wire
from desk.wire import Json


@replaces(stripe)
def post(path: str, form: Json, key: str) -> Json:
    attempts = count(1)
    return wire.retrying(lambda: stripe.call("POST", path, form, f"{key}-{next(attempts)}"))
