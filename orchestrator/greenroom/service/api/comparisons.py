"""Routes that compare production cases with a stored receipt. No request names a file."""

import asyncio
import time
from dataclasses import replace
from typing import Any

from pydantic import Field

from greenroom.compare.comparing import candidates, compare
from greenroom.compare.loading import from_store
from greenroom.compare.reference import Reference
from greenroom.compare.results import Comparison
from greenroom.compare.terms import Acceptance, Declared, Terms, Text
from greenroom.errors import InputError
from greenroom.observe.reading import captured_keys, read_capture
from greenroom.queries.parsing import parse_period
from greenroom.service.api import models
from greenroom.service.api.table import Ask, Routes
from greenroom.service.errors import Refused
from greenroom.store import Store
from greenroom_core.values import Model, parse_duration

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
    reference, terms = await _prepared(store, asked)
    terms = terms if declared is None else replace(terms, declared=declared)
    return await _compared(store, reference, terms, asked.key)


@routes.add("POST /api/compare/period", models.Listed[Comparison], body=Period)
async def compare_period(ask: Ask) -> Any:
    """Compare each case that has a checkpoint in a period, in the order of their keys."""
    asked, store = await ask.body(Period), ask.service.store
    since, until = parse_period(asked.since, asked.until)
    reference, terms = await _prepared(store, asked)
    page: list[Comparison] = []
    async for key in captured_keys(store, reference.workflow, since=since, until=until):
        if len(page) == asked.limit:
            return {"data": page, "next": page[-1].key}
        if asked.after is None or key > asked.after:
            page.append(await _compared(store, reference, terms, key))
    return {"data": page, "next": None}


async def _prepared(store: Store, asked: Comparing) -> tuple[Reference, Terms]:
    try:
        max_age = parse_duration(asked.max_age)
    except ValueError as error:
        raise InputError(f"'max_age': {error}.") from error
    receipt = await store.receipt(asked.receipt)
    if receipt is None:
        raise Refused(404, f"There is no receipt {asked.receipt!r} in this store. A run's `receipt` is such an id.")
    reference = await from_store(store, receipt)
    candidates(reference, asked.scenario)
    return reference, Terms(Declared(accept=asked.accept), frozenset(asked.comparable), asked.scenario, max_age)


async def _compared(store: Store, reference: Reference, terms: Terms, key: str) -> Comparison:
    capture = await read_capture(store, reference.workflow, key)
    return await asyncio.to_thread(compare, reference, capture, terms, time.time())
