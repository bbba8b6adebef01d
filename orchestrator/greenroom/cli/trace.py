"""`greenroom trace`."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import orjson
from rich.console import Console
from rich.text import Text

from greenroom.cli import streams
from greenroom.cli.exits import OK
from greenroom.cli.loop import run_until_stopped
from greenroom.cli.stored import find_run, heading, stored
from greenroom.errors import InputError
from greenroom.pages.mermaid import MAX_ENTRIES, sequence_diagram
from greenroom.queries import parse_query
from greenroom.queries.paging import with_interruptions
from greenroom.receipts.lines import to_line
from greenroom.report.style import KIND_STYLES, say_whole
from greenroom.report.timeline import moment
from greenroom.store import Query, Row, Run, Store

_PAGE = 500


def print_trace(options: Mapping[str, str | None], *, json: bool, mermaid: bool = False) -> int:
    """`options` are the parameters of a query, as text; None for one that was not given."""
    params = {name: text for name, text in options.items() if text is not None}
    query = parse_query(params)
    limit = int(params["limit"]) if "limit" in params else None
    if mermaid and (json or query.run is None):
        raise InputError("--mermaid draws one run. Give a run's id, and leave out --json.")
    work = _draw if mermaid else partial(_print, json=json)
    run_until_stopped(partial(work, query, after=params.get("after"), limit=limit))
    return OK


async def _draw(query: Query, *, after: str | None, limit: int | None) -> None:
    async with stored() as store:
        query = replace(query, run=await find_run(store, query.run or ""))
        rows, more = await with_interruptions(store, query, after=after, limit=min(limit or MAX_ENTRIES, MAX_ENTRIES))
    if not rows:
        streams.complain("No entry matches.")
    streams.write_bytes(sequence_diagram([(row.entry, row.case) for row in rows], more=more is not None).encode())


async def _print(query: Query, *, after: str | None, limit: int | None, json: bool) -> None:
    async with stored() as store:
        if query.run is not None:
            query = replace(query, run=await find_run(store, query.run))
        timeline = None if json else _Timeline(store, streams.console())
        printed = 0
        while not streams.reader_gone() and printed != limit:
            page = await store.entries(query, after=after, limit=min(_PAGE, limit - printed) if limit else _PAGE)
            printed += len(page.rows)
            if timeline is None:
                lines = (orjson.dumps(to_line(row.run, row.entry, row.case)) + b"\n" for row in page.rows)
                streams.write_bytes(b"".join(lines))
            elif page.rows:
                await timeline.print(page.rows)
            if (after := page.next) is None:
                break
    if not printed:
        streams.complain("No entry matches.")
    elif printed == limit and after is not None:
        sys.stdout.flush()
        streams.complain(f"More entries match. For the next ones, add: --after {after}")


class _Timeline:
    """Prints entries, with a heading wherever the run changes."""

    def __init__(self, store: Store, console: Console) -> None:
        self._store = store
        self._console = console
        self._run: Run | None = None
        self._key_width = 0

    async def print(self, rows: list[Row]) -> None:
        widths = (len(row.case.key or "") for row in rows)
        self._key_width = min(24, max(self._key_width, *widths))
        for row in rows:
            if self._run is None or self._run.id != row.run:
                self._run = await self._heading(row)
            shown = moment(row.entry, row.case, start=self._run.started)
            place = f"{shown.seq:>5} {shown.time:>7}  "
            what = f"{shown.kind:<10} {shown.service:<7} {shown.case:<{self._key_width}}  {shown.summary}"
            if self._console.is_terminal:
                say_whole(self._console, Text(place, "dim"), Text(what, KIND_STYLES.get(shown.kind, "")))
            else:  # many times faster than rich, and a pipe may be given every entry of every run
                self._console.file.write(f"{place}{what}\n")

    async def _heading(self, first: Row) -> Run:
        run = await self._store.run(first.run) or Run(first.run, None, "pruned just now", None, first.entry.wall)
        if self._run is not None:
            self._console.line()
        say_whole(self._console, heading(run))
        return run
