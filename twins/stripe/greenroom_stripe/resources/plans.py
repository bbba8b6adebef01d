"""Plans: recurring prices under their older name."""

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe.errors import BadRequest
from greenroom_stripe.kinds import PRICES, UNLISTED
from greenroom_stripe.objects import plan_of
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.paging import Dated, Page, page
from greenroom_stripe.wire.params import Bool, Params


class ListPlans(Dated):
    active: Bool | None = None
    product: str | None = None


@routes.get("/v1/plans", ListPlans)
def list_(tx: Transaction, params: ListPlans) -> Page:
    filters = params.given("active product") | {"type": "recurring"}
    listed = page(tx, PRICES, params, "/v1/plans", lambda price: not tx.get(UNLISTED, price["id"]), **filters).body
    return Page("plan", listed | {"data": [plan_of(price) for price in listed["data"]]})


@routes.get("/v1/plans/{id}")
def retrieve(tx: Transaction, params: Params, id: str) -> Record:
    price = tx.get(PRICES, id)
    if price is None or price["recurring"] is None:
        raise BadRequest(f"No such plan: '{id}'", "plan", code="resource_missing", status=404)
    return plan_of(price)
