"""Disputes. None of the twin's cards raises one, so an app that looks before it refunds finds none."""

from greenroom_core.transaction import Transaction
from greenroom_stripe.kinds import DISPUTES
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.paging import Dated, Page, page


class ListDisputes(Dated):
    charge: str | None = None
    payment_intent: str | None = None


@routes.get("/v1/disputes", ListDisputes)
def list_(tx: Transaction, params: ListDisputes) -> Page:
    return page(tx, DISPUTES, params, "/v1/disputes", **params.given("charge payment_intent"))
