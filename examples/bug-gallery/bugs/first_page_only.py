"""Takes the first page of a list for all of it."""

from collections.abc import Iterator

from bugs import replaces
from desk import stripe
from desk.wire import Json


@replaces(stripe)
def each(path: str, query: Json | None = None) -> Iterator[Json]:
    yield from stripe.get(path, query)["data"]
