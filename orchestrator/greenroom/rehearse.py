"""A rehearsal from start to receipt: play the scenarios side by side, then store, judge and write each run."""

import asyncio
import math
import os
import time
import unicodedata
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Protocol, TypeVar

from greenroom.errors import InputError
from greenroom.ids import new_run_id
from greenroom.judge import judge
from greenroom.judge.receipt import JudgedRun, Receipt, build_receipt, judged_run, receipt_id
from greenroom.judge.results import Judgement
from greenroom.play.app.build import build_app
from greenroom.play.file.plan import Rehearsal, Scenario
from greenroom.play.runner import Played, play
from greenroom.play.trials import plays
from greenroom.receipts.folder import ReceiptFolder
from greenroom.receipts.provenance import Checkout
from greenroom.report.findings import Findings, findings
from greenroom.store import Home, Run, Store, open_store
from greenroom.telemetry.export import Exporter
from greenroom.telemetry.logs import log_run
from greenroom.twins import installed_twins
from greenroom_core.clock import to_iso
from greenroom_core.errors import nearest
from greenroom_core.trace import Entry

T = TypeVar("T")


class Watcher(Protocol):
    """Told of a rehearsal's progress, on the event loop. It must be quick."""

    def started(self, run: str, scenario: str) -> None: ...

    def recorded(self, run: str, entry: Entry) -> None: ...

    def finished(self, run: JudgedRun) -> None: ...


class Unwatched:
    def started(self, run: str, scenario: str) -> None:
        pass

    def recorded(self, run: str, entry: Entry) -> None:
        pass

    def finished(self, run: JudgedRun) -> None:
        pass


@dataclass(frozen=True)
class Rehearsed:
    """`findings` are by run id."""

    receipt: Receipt
    folder: Path
    findings: dict[str, Findings]


def select(rehearsal: Rehearsal, texts: list[str] | None) -> list[Scenario]:
    """For each text, the scenario with exactly that name, or else all whose name holds it, in any letter case."""
    names = {scenario.name for text in texts or [""] for scenario in _named(rehearsal, text)}
    return [scenario for scenario in rehearsal.scenarios if scenario.name in names]


def _named(rehearsal: Rehearsal, text: str) -> list[Scenario]:
    scenarios = rehearsal.scenarios
    chosen = [scenario for scenario in scenarios if scenario.name == text]
    chosen = chosen or [scenario for scenario in scenarios if _folded(text) in _folded(scenario.name)]
    if not chosen:
        names = [scenario.name for scenario in scenarios]
        raise InputError(f"{rehearsal.path}: no scenario's name holds {text!r}. {_nearest_name(text, names)}")
    return chosen


def default_workers() -> int:
    """One more than the usable cores, since a run spends part of its time waiting for quiet."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # a container's share of the cores; `max` where it has no limit
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, math.ceil(int(quota) / int(period)))
    return cores + 1


async def rehearse(
    rehearsal: Rehearsal,
    scenarios: Sequence[Scenario],
    *,
    home: Home,
    out: Path | None,
    workers: int,
    watcher: Watcher,
    signing_key: Path | None = None,
) -> Rehearsed:
    """Raises `InputError` before any app starts if the home or `out` cannot be used, or if the build fails.

    If it is cancelled or fails, it ends once every app is dead, and writes no receipt.
    """
    planned = {new_run_id(): scenario for scenario in plays(scenarios)}
    created = to_iso(time.time())
    secret = home.prepare()
    out = out or home.receipts / receipt_id(created, planned)
    store = await open_store(home)
    try:
        with (
            ReceiptFolder(out, checkout=Checkout(rehearsal.path, out), signing_key=signing_key) as folder,
            ThreadPoolExecutor(1, thread_name_prefix="greenroom-judge") as thread,
            Exporter() as exporter,
        ):
            await build_app(rehearsal)
            stage = _Stage(rehearsal, secret, store, folder, thread, watcher, exporter)
            await stage.play_all(planned, workers)
            receipt = build_receipt(
                [stage.judged[run] for run in planned],
                created=created,
                version=version("greenroom"),
                api_versions={service: twin.api_version for service, twin in installed_twins().items()},
                scenarios=len(rehearsal.scenarios),
            )
            await stage.aside(partial(folder.publish, receipt))
        await store.add_receipt(receipt)
    finally:
        await store.close()
    return Rehearsed(receipt, folder.path, stage.findings)


class _Stage:
    """What the runs of one rehearsal share."""

    def __init__(
        self,
        rehearsal: Rehearsal,
        secret: bytes,
        store: Store,
        folder: ReceiptFolder,
        thread: ThreadPoolExecutor,
        watcher: Watcher,
        exporter: Exporter,
    ) -> None:
        self._exporter = exporter
        self._rehearsal = rehearsal
        self._secret = secret
        self._store = store
        self._folder = folder
        self._thread = thread
        self._watcher = watcher
        self.judged: dict[str, JudgedRun] = {}
        self.findings: dict[str, Findings] = {}

    async def play_all(self, planned: dict[str, Scenario], workers: int) -> None:
        waiting = iter(planned.items())

        async def work() -> None:
            for run, scenario in waiting:
                await self._play(run, scenario)

        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(min(workers, len(planned))):
                    group.create_task(work())
        except ExceptionGroup as failures:
            first = failures.exceptions[0]
            raise first from first.__cause__

    async def aside(self, work: Callable[[], T]) -> T:
        """Do long work off the event loop, where it would keep the other runs' apps waiting."""
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    async def _play(self, run: str, scenario: Scenario) -> None:
        workflow = self._rehearsal.workflow
        self._watcher.started(run, scenario.name)
        log_run("started", run, scenario.key, scenario=scenario.name)
        on_entry = partial(self._watcher.recorded, run)
        played = await play(self._rehearsal, scenario, run_id=run, secret=self._secret, on_entry=on_entry)
        stored = Run(run, scenario.name, workflow.name, workflow.version, played.entries[0].wall)
        await self._store.add_run(stored, entries=played.entries)
        judgement = await self.aside(partial(judge, played.entries))
        await self._store.set_cases(run, judgement.keys)
        await self._store.set_verdict(run, judgement.verdict)
        log_run("judged", run, scenario.key, scenario=scenario.name, verdict=judgement.verdict)
        self._exporter.export(run, played.entries, judgement)
        self.judged[run], self.findings[run] = await self.aside(partial(self._write, run, played, judgement))
        self._watcher.finished(self.judged[run])

    def _write(self, run: str, played: Played, judgement: Judgement) -> tuple[JudgedRun, Findings]:
        trace = self._folder.add_trace(run, played.entries, judgement.keys)
        return judged_run(run, played.entries, judgement, trace), findings(played.entries, judgement, played.output)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _nearest_name(text: str, names: Sequence[str]) -> str:
    """The text may be a slip for a whole name, or for a few words of one."""
    length = max(1, len(text.split()))
    parts = {
        " ".join(words[start : start + length]): name
        for name in reversed(names)
        for words in [name.split()]
        for start in range(len(words))
    } | {name: name for name in names}
    close = nearest(text[:200], parts)
    if close is not None:
        return f"Did you mean {parts[close]!r}?"
    return f"It has {', '.join(map(repr, names[:5]))}{' and more' if len(names) > 5 else ''}."
