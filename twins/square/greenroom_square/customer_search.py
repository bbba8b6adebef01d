"""Listing and searching customers."""

import re
from collections.abc import Callable
from typing import Literal

from pydantic import Field

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.values import Whole
from greenroom_square.kinds import CUSTOMERS
from greenroom_square.locations import merchant
from greenroom_square.wire.dispatch import Routes
from greenroom_square.wire.errors import SquareError
from greenroom_square.wire.paging import Paged, Wanted, as_searched, page, within
from greenroom_square.wire.params import Lacking, Params, SortOrder, TimeRange

SortField = Literal["DEFAULT", "CREATED_AT"]

routes = Routes()


class TextFilter(Params):
    exact: str | None = None
    fuzzy: str | None = Field(None, max_length=1000)


class Membership(Params):
    all: list[str] = Field(default_factory=list)
    any: list[str] = Field(default_factory=list)
    none: list[str] = Field(default_factory=list)


class SourceFilter(Params):
    values: list[str] = Field(default_factory=list)
    rule: Literal["INCLUDE", "EXCLUDE"] = "INCLUDE"


class Filter(Params):
    email_address: TextFilter | None = None
    phone_number: TextFilter | None = None
    reference_id: TextFilter | None = None
    created_at: TimeRange | None = None
    updated_at: TimeRange | None = None
    creation_source: SourceFilter | None = None
    group_ids: Membership | None = None
    segment_ids: Lacking = None
    custom_attribute: Lacking = None


class Sort(Params):
    field: SortField = "DEFAULT"
    order: SortOrder = "ASC"


class Query(Params):
    filter: Filter = Field(default_factory=Filter)
    sort: Sort = Field(default_factory=Sort)


class CustomerPage(Paged):
    limit: Whole = Field(100, ge=1, le=100)
    count: bool = False


class ListCustomers(CustomerPage):
    sort_field: SortField = "DEFAULT"
    sort_order: SortOrder = "ASC"


class SearchCustomers(CustomerPage):
    query: Query = Field(default_factory=Query)


@routes("GET /v2/customers", ListCustomers)
def list_customers(tx: Transaction, params: ListCustomers) -> Record:
    return _find(tx, params, Query(sort=Sort(field=params.sort_field, order=params.sort_order)))


@routes("POST /v2/customers/search", SearchCustomers)
def search(tx: Transaction, params: SearchCustomers) -> Record:
    return _find(tx, params, params.query)


def _find(tx: Transaction, params: CustomerPage, query: Query) -> Record:
    tests = [_test(name, condition) for name, condition in query.filter if condition is not None]

    def wanted(customer: Record) -> bool:
        return all(test(customer) for test in tests)

    among = None if tx.lag.get("search") else _indexed(tx, query.filter)  # an index knows only the present
    body = page(
        tx,
        CUSTOMERS,
        params,
        wanted,
        descending=query.sort.order == "DESC",
        sort_key=_name if query.sort.field == "DEFAULT" else None,
        among=among,
        lagging=True,
        render=lambda customer: _segmented(tx, customer),
        cursor_when_full=isinstance(params, SearchCustomers),
    )
    if params.count:
        body["count"] = sum(map(wanted, as_searched(tx, CUSTOMERS, tx.scan(CUSTOMERS) if among is None else among)))
    return body


def _segmented(tx: Transaction, customer: Record) -> Record:
    """By the time that search finds a customer, Square has put one whom it can write to in a segment."""
    return customer | {"segment_ids": [f"{merchant(tx)['id']}.REACHABLE"]} if "email_address" in customer else customer


def _indexed(tx: Transaction, filter: Filter) -> list[Record] | None:
    for name, condition in filter:
        if name in CUSTOMERS.indexes and condition is not None and condition.exact:
            return tx.find(CUSTOMERS, name, condition.exact.casefold())
    return None


def _name(customer: Record) -> str:
    name = customer.get("given_name", "") + customer.get("family_name", "")
    others = (customer.get(field) for field in ("company_name", "email_address", "phone_number"))
    return str(name or next(filter(None, others))).casefold()


def _test(name: str, condition: TextFilter | TimeRange | SourceFilter | Membership) -> Wanted:
    if isinstance(condition, Membership):
        every, some, none = set(condition.all), set(condition.any), set(condition.none)

        def belongs(customer: Record) -> bool:
            groups = set(customer.get(name, ()))
            return every <= groups and not none & groups and bool(not some or some & groups)

        return belongs
    if isinstance(condition, TimeRange):
        return lambda customer: within(customer[name], condition.start_at, condition.end_at)
    if isinstance(condition, SourceFilter):
        sources, include = set(condition.values), condition.rule == "INCLUDE"
        return lambda customer: not sources or (customer[name] in sources) == include
    if bool(condition.exact) == bool(condition.fuzzy):
        raise SquareError("BAD_REQUEST", "Give one of exact and fuzzy, and not blank.", "query", "filter", name)
    matches = _exact(name, condition.exact) if condition.exact else _fuzzy(name, condition.fuzzy or "")
    return lambda customer: name in customer and matches(customer[name])


def _exact(name: str, sought: str) -> Callable[[str], bool]:
    if name != "phone_number":
        return lambda text: text.casefold() == sought.casefold()
    if not re.fullmatch(r"\+[0-9]{7,16}", re.sub(r"[ ().-]", "", sought)):
        raise SquareError("INVALID_VALUE", "Expected a phone number in E.164 form.", "query", "filter", name, "exact")
    return lambda text: _digits(text) == _digits(sought)


def _fuzzy(name: str, sought: str) -> Callable[[str], bool]:
    """Every piece of the query occurs somewhere, so `ana@example.com` also finds `diana@example.com`."""
    pieces = re.findall(r"[^\W_]+", sought.casefold())
    plain = _digits if name == "phone_number" else str.casefold
    return lambda text: bool(pieces) and all(piece in plain(text) for piece in pieces)


def _digits(phone: str) -> str:
    """A number's digits with its country code. Ten digits without a plus are taken as North American."""
    digits = re.sub(r"[^0-9]", "", phone)
    return f"1{digits}" if len(digits) == 10 and "+" not in phone else digits
