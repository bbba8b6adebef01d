"""A run's page: its checks, and a stretch of its timeline. Nothing here reads more of a run as the run grows."""

from typing import Any

from aiohttp import web

from greenroom.pages.beats import Cased, beats_of, told_by
from greenroom.pages.details import Details, details
from greenroom.pages.mermaid import MAX_ENTRIES, sequence_diagram
from greenroom.pages.swimlane import marks_of, swimlane
from greenroom.queries.paging import with_interruptions
from greenroom.service.errors import Refused
from greenroom.service.web.visit import Table, Visit
from greenroom.store import Query, Row, Store
from greenroom_core.records import Record

pages = Table()

PAGE = 400
"""Entries on a page."""
_LEAD = 40
"""Entries shown before the one that a link leads to."""
_LOOK_BACK = 500
_TRANSACTION = 200
_EVIDENCE = 12
"""Entries that a check links to. The timeline marks them all."""
_CORRELATED_AT_ONCE = 5000
"""A longer open run gets its keys in the background, since correlation reads all of it."""


@pages.add("GET /runs/{run}")
async def run_page(visit: Visit) -> web.Response:
    run, store, service = await visit.run(), visit.site.store, visit.site.service
    length = await store.browse.length(run.id)
    if service is not None and length <= _CORRELATED_AT_ONCE:
        await service.worlds.cases.refresh(run.id)
    key, at, chosen, every = visit.asked("key"), visit.number("at"), visit.number("check"), bool(visit.asked("every"))
    start = visit.number("from") or 0
    if at is not None and not start <= at < start + PAGE and key is None:
        start = max(0, at - _LEAD)
    rows, later = await with_interruptions(store, Query(run=run.id, key=key, after_seq=start - 1), limit=PAGE)
    receipt = await store.receipt(run.receipt) if run.receipt else None
    record = next((record for record in receipt["runs"] if record["id"] == run.id), None) if receipt else None
    checks = record["checks"] if record else []
    marked = [check for number, check in enumerate(checks) if number == chosen or check["verdict"] == "violated"]
    earlier = await _earlier(store, run.id, key, start)
    lanes = swimlane(
        _cased(rows), start=run.started, marks=marks_of(marked), earlier=earlier, shown=[at or -1], fold=not every
    )
    return visit.page(
        "run.html",
        run=run,
        receipt=receipt,
        record=record,
        length=length,
        lanes=lanes,
        told=await _told(store, run.id, checks, lanes.told),
        most_evidence=_EVIDENCE,
        key=key,
        chosen=chosen,
        every=every,
        shown=(rows[0].entry.seq, rows[-1].entry.seq) if rows else None,
        whole=not start and later is None,
        previous=await _start_before(store, run.id, key, start) if start else None,
        later=later,
        last=await _start_before(store, run.id, key, length) if later is not None else None,
    )


@pages.add("GET /runs/{run}/entries/{seq}")
async def entry_page(visit: Visit) -> web.Response:
    run, seq = await visit.run(), visit.parts["seq"]
    if not (seq.isascii() and seq.isdigit() and int(seq) < await visit.site.store.browse.length(run.id)):
        raise Refused(404, "This run has no entry with that number. Its timeline lists them.")
    return visit.page("entry.html", run=run, details=await _details(visit.site.store, run.id, int(seq)))


@pages.add("GET /runs/{run}/diagram")
async def diagram(visit: Visit) -> web.Response:
    query = Query(run=(await visit.run()).id, key=visit.asked("key"), after_seq=(visit.number("from") or 0) - 1)
    rows, later = await with_interruptions(visit.site.store, query, limit=MAX_ENTRIES)
    return web.Response(text=sequence_diagram(_cased(rows), more=later is not None))


@pages.add("GET /runs/{run}/pulse")
async def pulse(visit: Visit) -> web.Response:
    """What a live page asks, to learn whether it is out of date."""
    run = await visit.run()
    return web.Response(text=f"{await visit.site.store.browse.length(run.id)}{'+' * run.open}")


def _cased(rows: list[Row]) -> list[Cased]:
    return [(row.entry, row.case) for row in rows]


async def _told(store: Store, run: str, checks: list[Any], known: dict[int, str]) -> dict[int, str]:
    """With words for the evidence of the checks that did not hold, where that is on another page."""
    evidence = {seq for check in checks if check["verdict"] != "held" for seq in check["evidence"][:_EVIDENCE]}
    rows: list[Row] = []
    for seq in sorted(evidence - known.keys())[: 4 * _EVIDENCE]:
        rows += (await store.entries(Query(run=run, after_seq=seq - 1), limit=1)).rows
    return told_by(beats_of(_cased(rows))) | known


async def _start_before(store: Store, run: str, key: str | None, seq: int) -> int:
    if key is None:
        return max(0, seq - PAGE)
    rows = await store.browse.before(run, seq, key=key, limit=PAGE + 1)
    return rows[1].entry.seq if len(rows) > PAGE else 0


async def _earlier(store: Store, run: str, key: str | None, start: int) -> list[Cased]:
    """Enough of what came before a page to tell whether it begins with the app down or a case parked."""
    rows: dict[int, Row] = {}
    parking = [{"key": key}] if key else [{"kind": "checkpoint"}, {"kind": "decision"}, {"service": "slack"}]
    for only in [{"kind": "app"}, *parking] if start else ():
        rows |= {row.entry.seq: row for row in await store.browse.before(run, start, limit=_LOOK_BACK, **only)}
    return _cased([rows[seq] for seq in sorted(rows)])


async def _details(store: Store, run: str, seq: int) -> Details:
    """Of the whole transaction that an entry is part of."""

    async def entries_from(first: int, limit: int) -> list[Row]:
        return (await store.entries(Query(run=run, after_seq=first - 1), limit=limit)).rows

    asked = (await entries_from(seq, 1))[0].entry
    first = asked.cause if asked.kind in ("change", "effect") and asked.cause is not None else seq
    head, *rest = (row.entry for row in await entries_from(first, _TRANSACTION))
    parts = [entry for entry in rest if entry.cause == first and entry.kind in ("change", "effect")]
    before: dict[str, Record | None] = {}
    seeded: dict[str, Record] | None = None
    for change in (entry.data for entry in parts if entry.kind == "change" and entry.data["op"] != "create"):
        name = change["record"]
        if found := await store.browse.before(run, first, record=name, kind="change", limit=1):
            before[name] = found[0].entry.data["after"]
            continue
        if seeded is None:
            seeded = {item["record"]: item["after"] for item in (await entries_from(0, 1))[0].entry.data["records"]}
        before[name] = seeded.get(name)
    return details([head, *parts], before)
