"""A rehearsal's or a sweep's page, and the runs that only a receipt's folder has."""

import asyncio
import hashlib
from pathlib import Path
from typing import Any

from aiohttp import web

from greenroom.judge.receipt import RunRecord
from greenroom.pages.details import Details
from greenroom.pages.swimlane import Swimlane
from greenroom.receipts.page import MAX_EVIDENCE, MAX_ROWS, timeline, worst_first
from greenroom.receipts.reading import file_inside
from greenroom.service.errors import Refused
from greenroom.service.web.visit import Table, Visit, redirect

pages = Table()

ROWS = 100


async def find_receipt(visit: Visit, id: str) -> tuple[dict[str, Any], Path]:
    """With the folder that its traces should be in."""
    if (given := visit.site.given.receipt) is not None and given[0]["id"] == id:
        return given
    receipt = await visit.site.store.receipt(id)
    if receipt is None:
        raise Refused(404, "There is no rehearsal with this id. It may have been pruned, or be in another home.")
    return receipt, visit.site.home.receipts / receipt["id"]


@pages.add("GET /rehearsals/{id}")
async def rehearsal(visit: Visit) -> web.Response:
    receipt, _ = await find_receipt(visit, visit.parts["id"])
    stored, start = await visit.site.store.browse.stored_runs(receipt["id"]), visit.number("from") or 0

    def link(run: str) -> str:
        return visit.url("runs", run) if run in stored else visit.url("rehearsals", receipt["id"], "runs", run)

    shown = worst_first(receipt["runs"])[start : start + ROWS]
    context = {"receipt": receipt, "runs": shown, "start": start, "size": ROWS, "link": link}
    return await asyncio.to_thread(visit.page, "rehearsal.html", status=200, **context)


@pages.add("GET /rehearsals/{id}/runs/{run}")
async def filed_run(visit: Visit) -> web.Response:
    """Most of a sweep's runs are not in the store."""
    receipt, folder = await find_receipt(visit, visit.parts["id"])
    record = next((run for run in receipt["runs"] if run["id"] == visit.parts["run"]), None)
    if record is None:
        raise Refused(404, "This rehearsal has no run with that id. Its page lists them.")
    if record["id"] in await visit.site.store.browse.stored_runs(receipt["id"]):
        return redirect(visit.url("runs", record["id"]))
    drawn = await asyncio.to_thread(_drawn, record, folder)
    return visit.page("filed_run.html", receipt=receipt, record=record, drawn=drawn, most=MAX_EVIDENCE, rows=MAX_ROWS)


def _drawn(run: RunRecord, folder: Path) -> tuple[Swimlane, dict[int, Details]] | None:
    """None unless the trace is there, and is the one that was judged."""
    file = file_inside(folder, run["trace"]["file"])
    try:
        if file is None:
            return None
        with file.open("rb") as trace:
            if hashlib.file_digest(trace, "sha256").hexdigest() != run["trace"]["sha256"]:
                return None
        return timeline(run, folder, every=True)
    except (OSError, ValueError):
        return None
