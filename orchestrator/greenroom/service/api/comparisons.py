"""Routes that compare production cases with a stored receipt. No request names a file."""

from typing import TYPE_CHECKING, Any

from pydantic import Field

from greenroom.compare.results import Comparison
from greenroom.compare.terms import Acceptance, Declared, Terms, Text
from greenroom.errors import InputError
from greenroom.queries.parsing import parse_period
from greenroom.service.api import models
from greenroom.service.api.table import Ask, Routes
from greenroom.service.errors import Refused
from greenroom.service.importing import import_aside
from greenroom.store import Store
from greenroom_core.values import Model, parse_duration

if TYPE_CHECKING:
    from greenroom.service.comparing import Comparer

routes = Routes()

_RECEIPT_ID = r"^[\w-]{1,100}$"


class Comparing(Model):
    receipt: str = Field(pattern=_RECEIPT_ID, description="The id of a receipt in the service's store.")
    scenario: Text | None = Field(None, description="Compare with this scenario, not the one that applies.")
    max_age: str = Field("15m", description="How long ago production may last have been read.")
    comparable: list[Text] = Field([], description="Workflow versions that are comparable with the receipt's.")
    accept: list[Acceptance] = []


class OneCase(Comparing):
    key: str = Field(min_length=1, max_length=255, description="The case's business key.")


class Period(Comparing):
    since: str = Field(description="An ISO 8601 time, or how long ago, such as 2h.")
    until: str | None = None
    after: str | None = Field(None, description="Where to go on: the last page's `next`.")
    limit: int = Field(100, ge=1, le=1000)


@routes.add("POST /api/compare", Comparison, body=OneCase)
async def compare_case(ask: Ask) -> Any:
    """Compare one observed production case with a receipt."""
    return await compare_one(ask.service.store, await ask.body(OneCase))


async def compare_one(store: Store, asked: OneCase, declared: Declared | None = None) -> Comparison:
    """`declared` is a file's `compare` section, for a caller that may have one read."""
    return await (await _comparer(store, asked, declared)).compare(asked.key)


@routes.add("POST /api/compare/period", models.Listed[Comparison], body=Period)
async def compare_period(ask: Ask) -> Any:
    """Compare each case that has a checkpoint in a period, in the order of their keys."""
    asked = await ask.body(Period)
    since, until = parse_period(asked.since, asked.until)
    comparer = await _comparer(ask.service.store, asked)
    page: list[Comparison] = []
    async for key in comparer.keys(since, until):
        if len(page) == asked.limit:
            return {"data": page, "next": page[-1].key}
        if asked.after is None or key > asked.after:
            page.append(await comparer.compare(key))
    return {"data": page, "next": None}


async def _comparer(store: Store, asked: Comparing, declared: Declared | None = None) -> "Comparer":
    await import_aside("greenroom.service.comparing")
    from greenroom.service.comparing import comparer_for

    try:
        max_age = parse_duration(asked.max_age)
    except ValueError as error:
        raise InputError(f"'max_age': {error}.") from error
    receipt = await store.receipt(asked.receipt)
    if receipt is None:
        raise Refused(404, f"There is no receipt {asked.receipt!r} in this store. A run's `receipt` is such an id.")
    terms = Terms(declared or Declared(accept=asked.accept), frozenset(asked.comparable), asked.scenario, max_age)
    return await comparer_for(store, receipt, terms)
