"""A production case beside its rehearsal."""

import asyncio
import time
from typing import Any

from aiohttp import web

from greenroom.compare.results import Comparison
from greenroom.compare.terms import Terms
from greenroom.errors import InputError
from greenroom.observe.reading import captured_keys
from greenroom.pages.sides import stops
from greenroom.play.file.comparing import declared_for
from greenroom.service.comparing import comparer_for
from greenroom.service.web.receipts import find_receipt
from greenroom.service.web.visit import Table, Visit
from greenroom.store import StoreError
from greenroom.store.browsing import Filter
from greenroom_core.values import parse_duration

pages = Table()

_RECEIPTS, _KEYS = 30, 30
_RECENT = 7 * 86400


@pages.add("GET /compare")
async def comparison(visit: Visit) -> web.Response:
    store, key = visit.site.store, (visit.asked("key") or "").strip()
    offered = await store.browse.rehearsals(Filter(), limit=_RECEIPTS)
    given = visit.site.given.receipt
    id = visit.asked("receipt") or (given[0]["id"] if given else offered[0].id if offered else None)
    receipt = (await find_receipt(visit, id))[0] if id else None
    case, problem, keys = None, None, list[str]()
    if receipt is not None:
        async for one in captured_keys(store, receipt["workflow"]["name"], since=time.time() - _RECENT):
            keys.append(one)
            if len(keys) == _KEYS:
                break
        try:
            case = await _compared(visit, receipt, key) if key else None
        except StoreError:
            raise
        except InputError as error:
            problem = str(error)
    return visit.page(
        "compare.html",
        status=400 if problem else 200,
        offered=offered,
        receipt=receipt,
        keys=keys,
        case=case,
        stops=list(stops(case.table)) if case else [],
        problem=problem,
    )


async def _compared(visit: Visit, receipt: dict[str, Any], key: str) -> Comparison:
    try:
        max_age = parse_duration(visit.asked("max_age") or "15m")
    except ValueError as error:
        raise InputError(f"The capture's age: {error}.") from error
    declared = await asyncio.to_thread(declared_for, None, receipt["workflow"]["name"])
    versions = frozenset((visit.asked("comparable") or "").replace(",", " ").split())
    terms = Terms(declared, versions, visit.asked("scenario"), max_age)
    comparer = await comparer_for(visit.site.store, receipt, terms, visit.site.given.reference)
    return await comparer.compare(key)
