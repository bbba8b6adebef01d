"""A run's entries as server-sent events. They are read from the store, so none is shown that could yet be lost."""

import asyncio
import re
import time
from contextlib import suppress

import orjson
from aiohttp import web

from greenroom.receipts.lines import to_line
from greenroom.service.api.models import Event
from greenroom.service.api.table import Ask, Routes
from greenroom.service.service import Service
from greenroom.store import Query, QueryError, Row, StoreError

routes = Routes()

EVENTS = "text/event-stream"
_HEARTBEAT = 15.0
_POLL = 1.0
"""For a run that another service holds, and while the store is away."""


@routes.add("GET /api/runs/{id}/stream", Event, query=("after",), media=EVENTS)
async def stream_run(ask: Ask) -> web.StreamResponse:
    """Follow a run's entries as they are stored, from beyond the `seq` in `Last-Event-ID` or `after`.

    Each event's `id` is its `seq`. An event of the type `end` says that the run is finished or deleted.
    """
    after = ask.request.headers.get("Last-Event-ID") or ask.query.get("after", "-1")
    if not re.fullmatch(r"-1|[0-9]{1,9}", after):
        raise QueryError("after", "`after` and Last-Event-ID take the `seq` of the last entry that you have.")
    run = (await ask.service.stored(ask.run)).id
    response = web.StreamResponse(headers={"Content-Type": EVENTS, "X-Accel-Buffering": "no"})
    await response.prepare(ask.request)
    with suppress(ConnectionError):
        await _Stream(ask.service, run, int(after), response).follow()
    return response


class _Stream:
    def __init__(self, service: Service, run: str, after: int, response: web.StreamResponse) -> None:
        self._service = service
        self._worlds = service.worlds
        self._run = run
        self._last = after
        self._response = response

    async def follow(self) -> None:
        while not self._service.stopping:
            held = self._worlds.open.get(self._run)
            try:
                if not await self._catch_up(held is not None):
                    await self._response.write(b"event: end\ndata: {}\n\n")
                    return
            except StoreError:
                held = None
            if held is None:
                await self._rest(_POLL)
            elif self._worlds.open.get(self._run) is held and held.ledger.safe <= self._last + 1:
                await self._rest(_HEARTBEAT)

    async def _catch_up(self, held: bool) -> bool:
        """Send what is stored, and say whether more may come."""
        store = self._service.store
        is_open = held or ((run := await store.run(self._run)) is not None and run.open)
        started = time.monotonic()
        await self._worlds.cases.refresh(self._run)
        cost = time.monotonic() - started
        while rows := (await store.entries(Query(run=self._run, after_seq=self._last), limit=200)).rows:
            rows = [row for row in rows if row.entry.seq < self._worlds.cases.covered(self._run)]
            await self._response.write(b"".join(map(_event, rows)))
            self._last = rows[-1].entry.seq if rows else self._last
            if len(rows) < 200:
                break
        await asyncio.sleep(4 * cost)  # correlation must leave most of the time to the calls
        return is_open

    async def _rest(self, seconds: float) -> None:
        started = time.monotonic()
        await self._worlds.news(self._run, 0 if self._service.stopping else seconds)
        if time.monotonic() - started >= seconds * 0.9:
            await self._response.write(b":\n\n")  # finds out whether anyone still listens


def _event(row: Row) -> bytes:
    return b"id: %d\ndata: %s\n\n" % (row.entry.seq, orjson.dumps(to_line(row.run, row.entry, row.case)))
