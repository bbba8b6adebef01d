"""Reading the events of the last 30 days."""

from fnmatch import fnmatchcase
from typing import Annotated

from pydantic import Field

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe.errors import only_one
from greenroom_stripe.kinds import EVENTS
from greenroom_stripe.objects import at_path, no_such
from greenroom_stripe.periods import DAY
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.paging import Dated, Page, page
from greenroom_stripe.wire.params import Many, Params, Text


class ListEvents(Dated):
    type: Text | None = None
    types: Annotated[Many[Text], Field(max_length=20)] | None = None


@routes.get("/v1/events", ListEvents)
def list_(tx: Transaction, params: ListEvents) -> Page:
    if params.type and params.types:
        raise only_one("type", "types")
    patterns = [name.replace("[", "[[]").replace("?", "[?]") for name in params.types or [params.type or "*"]]

    def wanted(event: Record) -> bool:
        return _kept(tx, event) and any(fnmatchcase(event["type"], pattern) for pattern in patterns)

    return page(tx, EVENTS, params, "/v1/events", wanted)


@routes.get("/v1/events/{id}")
def retrieve(tx: Transaction, params: Params, id: str) -> Record:
    event = at_path(tx, EVENTS, id)
    if not _kept(tx, event):
        raise no_such(EVENTS, id, "id", status=404)
    return event


def _kept(tx: Transaction, event: Record) -> bool:
    return bool(event["created"] > tx.now - 30 * DAY)
