"""Searching orders. Square has no list of them."""

from typing import Literal

from pydantic import Field

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.values import Whole
from greenroom_square.kinds import LOCATIONS, ORDERS, entry_of
from greenroom_square.order_params import State
from greenroom_square.orders import CLOSED
from greenroom_square.wire.dispatch import Routes
from greenroom_square.wire.errors import SquareError, require
from greenroom_square.wire.paging import Paged, page, within
from greenroom_square.wire.params import Id, Lacking, Params, SortOrder, TimeRange

routes = Routes()


class States(Params):
    states: list[State] = Field(min_length=1)


class Times(Params):
    created_at: TimeRange | None = None
    updated_at: TimeRange | None = None
    closed_at: TimeRange | None = None


class Sources(Params):
    source_names: list[str] = Field(default_factory=list, max_length=10)


class Customers(Params):
    customer_ids: list[str] = Field(default_factory=list, max_length=10)


class Filter(Params):
    state_filter: States | None = None
    date_time_filter: Times = Field(default_factory=Times)
    source_filter: Sources = Field(default_factory=Sources)
    customer_filter: Customers = Field(default_factory=Customers)
    fulfillment_filter: Lacking = None


class Sort(Params):
    sort_field: Literal["CREATED_AT", "UPDATED_AT", "CLOSED_AT"] = "CREATED_AT"
    sort_order: SortOrder = "DESC"


class Query(Params):
    filter: Filter = Field(default_factory=Filter)
    sort: Sort = Field(default_factory=Sort)


class SearchOrders(Paged):
    limit: Whole = Field(500, ge=1, le=1000)
    location_ids: list[Id] = Field(min_length=1, max_length=10)
    query: Query = Field(default_factory=Query)
    return_entries: bool = False


@routes("POST /v2/orders/search", SearchOrders)
def search(tx: Transaction, params: SearchOrders) -> Record:
    filter, sort, field = params.query.filter, params.query.sort, params.query.sort.sort_field.lower()
    for id in params.location_ids:
        require(tx, LOCATIONS, id, "location_ids")
    if filter.date_time_filter.given().keys() - {field}:
        raise SquareError("INVALID_VALUE", "The date_time_filter must be on the sort_field.", "query", "sort")
    states = set(filter.state_filter.states if filter.state_filter else ())
    if field == "closed_at" and not (states and states <= set(CLOSED)):
        detail = "Sorting by CLOSED_AT needs a state_filter with only closed states."
        raise SquareError("INVALID_VALUE", detail, "query", "filter", "state_filter")
    period = getattr(filter.date_time_filter, field) or TimeRange()
    sources, customers = filter.source_filter.source_names, filter.customer_filter.customer_ids

    def wanted(order: Record) -> bool:
        return (
            order["location_id"] in params.location_ids
            and (not states or order["state"] in states)
            and (not sources or order.get("source", {}).get("name") in sources)
            and (not customers or order.get("customer_id") in customers)
            and within(order[field], period.start_at, period.end_at)
        )

    return page(
        tx,
        ORDERS,
        params,
        wanted,
        most=1000,
        descending=sort.sort_order == "DESC",
        sort_key=None if field == "created_at" else lambda order: order[field],
        among=tx.find(ORDERS, "customer", customers[0]) if len(customers) == 1 else None,
        cursor_when_full=True,
        under="order_entries" if params.return_entries else None,
        render=entry_of if params.return_entries else dict,
    )
