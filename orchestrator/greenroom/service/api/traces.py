"""Routes that query stored traces."""

import re
from collections.abc import Mapping
from typing import Any

from greenroom.queries import case_summary, parse_limit, parse_query
from greenroom.queries.parsing import PARAMETERS
from greenroom.receipts.lines import to_line
from greenroom.service.api import models
from greenroom.service.api.table import Ask, Routes
from greenroom.service.service import Service
from greenroom.store import Page

routes = Routes()

_WITHIN_A_RUN = tuple(name for name in PARAMETERS if name != "run")


@routes.add("GET /api/trace", models.Listed[models.TraceEntry], query=PARAMETERS)
async def query_trace(ask: Ask) -> Any:
    """Query the entries of all runs."""
    return _entries(await _page(ask.service, ask.query))


@routes.add("GET /api/runs/{id}/trace", models.Listed[models.TraceEntry], query=_WITHIN_A_RUN)
async def query_run_trace(ask: Ask) -> Any:
    """Query the entries of one run. Here `after` may also be a `seq`."""
    return _entries(await _page(ask.service, await _in_run(ask)))


@routes.add("GET /api/runs/{id}/mail", models.Listed[models.Message], query=("key", "after", "limit"))
async def read_mail(ask: Ask) -> Any:
    """Read what a run's mailbox received, oldest first."""
    page = await _page(ask.service, await _in_run(ask) | {"service": "mailbox", "kind": "change"})
    mail = [(row.entry.data["after"] or {}) | {"seq": row.entry.seq, "key": row.case.key} for row in page.rows]
    return {"data": mail, "next": page.next}


@routes.add("GET /api/cases/{key}", models.Listed[models.Case], query=("run",))
async def read_case(ask: Ask) -> Any:
    """Sum up a case, for each run that has its key: ticket, approval, money, mail and checkpoints."""
    query = parse_query(_named(ask.service, ask.query) | {"key": ask.request.match_info["key"]})
    await ask.service.worlds.cases.refresh(query.run)
    return {"data": await case_summary(ask.service.store, query.key or "", query.run), "next": None}


async def _in_run(ask: Ask) -> dict[str, str]:
    return ask.query | {"run": (await ask.service.stored(ask.run)).id}


async def _page(service: Service, params: dict[str, str]) -> Page:
    if "run" in params and "after_seq" not in params and re.fullmatch(r"-?[0-9]+", params.get("after", "")):
        params["after_seq"] = params.pop("after")
    query, limit = parse_query(_named(service, params)), parse_limit(params)
    await service.worlds.cases.refresh(query.run)
    return await service.store.entries(query, after=params.get("after"), limit=limit)


def _named(service: Service, params: Mapping[str, str]) -> dict[str, str]:
    return {name: service.id_of(text) if name == "run" else text for name, text in params.items()}


def _entries(page: Page) -> dict[str, Any]:
    return {"data": [to_line(row.run, row.entry, row.case) for row in page.rows], "next": page.next}
