"""Believes whichever event came last."""

from bugs import replaces
from desk import workflow
from desk.wire import Json


@replaces(workflow)
def current(collection: str, event: Json) -> Json:
    return dict(event["data"]["object"])
