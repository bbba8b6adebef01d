"""A line for each run as it ends and, on a terminal, a live view of those under way."""

import time
from dataclasses import dataclass
from typing import Self

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from greenroom.judge.receipt import JudgedRun
from greenroom.report.style import plain, say, say_whole, verdict_label
from greenroom.report.summaries import summarize
from greenroom.report.text import clip, count
from greenroom.report.trials import run_name
from greenroom_core.trace import Entry

_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_MAX_LIVE_ROWS = 10


@dataclass
class _Running:
    scenario: str
    since: float
    step: Entry | None = None


class Progress:
    """The live view is drawn on a thread of its own, from copies of what the event loop notes here."""

    def __init__(self, console: Console, *, title: str, total: int, workers: int, unit: str = "scenario") -> None:
        self._console = console
        self._title = title
        self._total = total
        self._unit = unit
        self._workers = min(workers, total)
        self._running: dict[str, _Running] = {}
        self._began = time.monotonic()
        self.done = 0
        self._live = Live(
            console=console, get_renderable=self._view, transient=True, refresh_per_second=6, redirect_stdout=False
        )

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def started(self, run: str, scenario: str) -> None:
        if not self._running and not self.done:
            self._begin()
        self._running[run] = _Running(scenario, time.monotonic())

    def recorded(self, run: str, entry: Entry) -> None:
        if entry.kind == "step" and entry.data.get("event") == "begin":
            self._running[run].step = entry

    def finished(self, run: JudgedRun) -> None:
        record = run.record
        del self._running[record["id"]]
        self.done += 1
        took = plain(f"{record['took']:6.1f}s  ", "dim")
        say_whole(self._console, verdict_label(record["verdict"], 12), took, run_name(record))

    def _begin(self) -> None:
        pace = f", {self._workers} at a time" if self._workers > 1 else ""
        say(self._console, "Rehearsing ", plain(self._title, "bold"), f": {count(self._total, self._unit)}{pace}")
        self._console.line()
        if self._console.is_interactive:
            self._live.start()

    def _view(self) -> Group:
        now = time.monotonic()
        spinner = _SPINNER[int(now * 6) % len(_SPINNER)]
        rows = [
            Text.assemble(
                (f"{spinner} {'running':<12}", "cyan"),
                (f"{now - running.since:6.1f}s  ", "dim"),
                plain(clip(running.scenario, 60)),
                (f"  {summarize(running.step) if running.step else 'starting'}", "dim"),
                no_wrap=True,
                overflow="ellipsis",
            )
            for running in list(self._running.values())[:_MAX_LIVE_ROWS]
        ]
        return Group(*rows, Text(f"\n{self.done} of {self._total} done, {self.seconds:.0f}s", style="dim"))
