"""What the commands that look at stored runs share."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from rich.text import Text

from greenroom.errors import InputError
from greenroom.report.style import plain, verdict_label
from greenroom.settings import load_settings
from greenroom.store import Home, Run, Store, open_existing_store
from greenroom_core.clock import to_iso
from greenroom_core.errors import did_you_mean


@asynccontextmanager
async def stored() -> AsyncIterator[Store]:
    store = await open_existing_store(Home(load_settings().home))
    try:
        yield store
    finally:
        await store.close()


async def find_run(store: Store, prefix: str) -> str:
    """The id of the one run that has this id, or one that begins so."""
    if await store.run(prefix) is not None:
        return prefix
    found = await store.runs(prefix, limit=5) if prefix else []
    if len(found) == 1:
        return found[0].id
    if found:
        raise InputError(f"More than one run begins with {prefix!r}. Give more of the id:\n{_listed(found)}")
    latest = await store.runs()
    hint = did_you_mean(prefix[:100], (run.id for run in latest))
    listing = f"The latest runs are:\n{_listed(latest)}" if latest else "None is stored yet."
    raise InputError(f"There is no run {prefix!r}.{hint} {listing}")


def heading(run: Run) -> Text:
    verdict = verdict_label(run.verdict) if run.verdict else "open" if run.open else "not judged"
    name = plain(f"Run {run.id}  {run.scenario or ''}  ", "bold")
    return Text.assemble(name, verdict, plain(f"  {run.workflow}, {to_iso(run.started)}", "dim"))


def run_line(run: Run) -> str:
    return f"  {run.id}  {to_iso(run.started)}  {plain(run.scenario or '')}".rstrip()


def _listed(runs: list[Run]) -> str:
    return "\n".join(map(run_line, runs[:5]))
