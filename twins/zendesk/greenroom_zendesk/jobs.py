"""Bulk jobs. The work is done within the call, which answers `queued`; the first poll finds it completed.

So no job waits for a clock that may be pinned, and what it does is the app's own write. With the seed's `lag.job`,
polls find it unfinished for that long.
"""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from greenroom_core.clock import from_iso, to_iso
from greenroom_core.ids import HEX
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_zendesk.kinds import JOBS
from greenroom_zendesk.wire.context import MOST_IDS, Context
from greenroom_zendesk.wire.errors import ApiError, coded, require
from greenroom_zendesk.wire.paging import PAGING, any_page
from greenroom_zendesk.wire.routes import route

Row = TypeVar("Row")

_QUEUED: Record = {"status": "queued", "progress": None, "message": None, "results": None}


def run(
    ctx: Context,
    type: str,
    rows: Sequence[Row],
    work: Callable[[int, Row], Record],
    id_of: Callable[[Row], object] = lambda row: None,
) -> Record:
    """The answer to a bulk call. A row that is refused changes nothing, and does not stop the others."""
    if len(rows) > MOST_IDS:
        raise coded("TooManyValues", max_count=MOST_IDS)
    _, verb, noun = type.split(" ", 2)

    def failure(index: int, error: ApiError) -> Record:
        id = id_of(rows[index])
        named = {"id": int(id)} if isinstance(id, int | str) and re.fullmatch("[0-9]{1,16}", str(id)) else {}
        return {"index": index, **named, "error": f"{noun}{verb}Failed", "details": error.message}

    results, now = _results(ctx.tx, rows, work, failure), to_iso(ctx.tx.now)
    job = {"id": "V3-" + ctx.tx.token("job", 32, HEX), "job_type": type, "total": len(rows), "created_at": now}
    job = ctx.tx.create(JOBS, job | {"results": results, "takes": ctx.tx.lag.get("job", 0)})
    return {"job_status": _shown(ctx, job) | _QUEUED}


def _results(
    tx: Transaction, rows: Sequence[Row], work: Callable[[int, Row], Record], failure: Callable[[int, ApiError], Record]
) -> list[Record]:
    """A transaction rolls back only as a whole, so after each refusal the other rows are done afresh."""
    failed: dict[int, Record] = {}
    while True:
        results: list[Record] = []
        try:
            for index, row in enumerate(rows):
                results.append(failed.get(index) or work(index, row))
        except ApiError as error:
            failed[len(results)] = failure(len(results), error)
            tx.rollback()
        else:
            return results


def _shown(ctx: Context, job: Record) -> Record:
    shown = {name: job[name] for name in ("id", "job_type", "total")} | {"url": ctx.link(f"job_statuses/{job['id']}")}
    began, takes = from_iso(job["created_at"]), job.get("takes")
    if takes and (share := (ctx.tx.now - began) / takes) < 1:
        progress = int(job["total"] * share)
        return shown | _QUEUED | ({"status": "working", "progress": progress} if progress else {})
    message = f"Completed at {to_iso(began + (takes or 0)).replace('T', ' ').removesuffix('Z')} +0000"
    return shown | {"status": "completed", "progress": job["total"], "message": message, "results": job["results"]}


@route("GET /job_statuses/{id}")
def show(ctx: Context, id: str) -> Record:
    return {"job_status": _shown(ctx, require(ctx.tx, JOBS, id))}


@route("GET /job_statuses/show_many", "ids")
def show_many(ctx: Context) -> Record:
    return {"job_statuses": [_shown(ctx, job) for id in ctx.many("ids") if (job := ctx.tx.get(JOBS, id))]}


@route("GET /job_statuses", *PAGING)
def index(ctx: Context) -> Record:
    page, beside = any_page(ctx, ctx.tx.scan(JOBS), lambda job: job["created_at"])
    return {"job_statuses": [_shown(ctx, job) for job in page]} | beside
