"""`greenroom trace`."""

from collections.abc import AsyncIterator, Iterable
from functools import partial
from importlib.metadata import entry_points

import orjson
from rich.console import Console
from rich.text import Text

from greenroom.cli import streams
from greenroom.cli.exits import OK
from greenroom.cli.loop import run_until_stopped
from greenroom.errors import InputError
from greenroom.receipts.lines import to_line
from greenroom.report.style import KIND_STYLES, plain, say_whole, verdict_label
from greenroom.report.timeline import moment
from greenroom.settings import load_settings
from greenroom.store import Home, Query, Row, Run, Store, open_store
from greenroom_core.clock import to_iso
from greenroom_core.errors import did_you_mean
from greenroom_core.trace import ENTRY_KINDS

_PAGE = 500


def print_trace(run: str | None, *, key: str | None, service: str | None, kind: str | None, json: bool) -> int:
    _require_known("kind", kind, ENTRY_KINDS)
    _require_known("service", service, sorted(entry_points(group="greenroom.twins").names))
    for text in (run, key):
        if text is not None and text.encode(errors="replace").decode() != text:
            raise InputError(f"{text!r} is not valid UTF-8.")
    home = Home(load_settings().home)
    if not home.has_store():
        raise InputError(
            f"No runs are stored in {home.path}. Rehearse first with `greenroom run`, "
            "or go to the folder where you did, or set GREENROOM_HOME."
        )
    run_until_stopped(partial(_print, home, run, key=key, service=service, kind=kind, json=json))
    return OK


async def _print(
    home: Home, prefix: str | None, *, key: str | None, service: str | None, kind: str | None, json: bool
) -> None:
    store = await open_store(home)
    try:
        run = None if prefix is None else await _find_run(store, prefix)
        timeline = None if json else _Timeline(store, streams.console())
        found = False
        async for rows in _pages(store, Query(run, key, service, kind)):
            found = True
            if timeline is None:
                streams.write_bytes(b"".join(orjson.dumps(to_line(r.run, r.entry, r.case)) + b"\n" for r in rows))
            else:
                await timeline.print(rows)
        if not found:
            streams.complain("No entry matches.")
    finally:
        await store.close()


async def _pages(store: Store, query: Query) -> AsyncIterator[list[Row]]:
    after = None
    while not streams.reader_gone():
        page = await store.entries(query, after=after, limit=_PAGE)
        if page.rows:
            yield page.rows
        if (after := page.next) is None:
            return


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
                self._run = await self._heading(row.run)
            shown = moment(row.entry, row.case, start=self._run.started)
            place = f"{shown.seq:>5} {shown.time:>7}  "
            what = f"{shown.kind:<10} {shown.service:<7} {shown.case:<{self._key_width}}  {shown.summary}"
            if self._console.is_terminal:
                say_whole(self._console, Text(place, "dim"), Text(what, KIND_STYLES.get(shown.kind, "")))
            else:  # many times faster than rich, and a pipe may be given every entry of every run
                self._console.file.write(f"{place}{what}\n")

    async def _heading(self, id: str) -> Run:
        run = next(run for run in await self._store.runs(id) if run.id == id)
        if self._run is not None:
            self._console.line()
        verdict = verdict_label(run.verdict) if run.verdict else "not judged"
        name = plain(f"Run {run.id}  {run.scenario or ''}  ", "bold")
        say_whole(self._console, name, verdict, plain(f"  {run.workflow}, {to_iso(run.started)}", "dim"))
        return run


async def _find_run(store: Store, prefix: str) -> str:
    found = await store.runs(prefix) if prefix else []
    if len(found) == 1 or any(run.id == prefix for run in found):
        return prefix if len(found) > 1 else found[0].id
    if found:
        raise InputError(f"More than one run begins with {prefix!r}. Give more of the id:\n{_listed(found)}")
    latest = await store.runs()
    hint = did_you_mean(prefix[:100], (run.id for run in latest))
    listing = f"The latest runs are:\n{_listed(latest)}" if latest else "None is stored yet."
    raise InputError(f"There is no run {prefix!r}.{hint} {listing}")


def _listed(runs: list[Run]) -> str:
    return "\n".join(f"  {run.id}  {to_iso(run.started)}  {plain(run.scenario or '')}" for run in runs[:5])


def _require_known(what: str, name: str | None, known: Iterable[str]) -> None:
    if name is not None and name not in known:
        raise InputError(f"There is no {what} {name!r}.{did_you_mean(name, known)} The {what}s are {', '.join(known)}.")
