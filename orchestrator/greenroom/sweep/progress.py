"""A sweep's progress: a line for each new finding, and how far it has got."""

import time
from typing import Self

from rich.console import Console
from rich.live import Live
from rich.text import Text

from greenroom.report.style import plain, say, verdict_label
from greenroom.report.text import count
from greenroom.sweep.tried import Tried

LOG_EVERY = 15.0
"""The seconds between two lines of progress, where the output is not a terminal."""


class Progress:
    def __init__(self, console: Console) -> None:
        self.done = 0
        self._console = console
        self._began = self._since = self._logged = time.monotonic()
        self._title = "Starting"
        self._total = self._ended = self._played = 0
        self._deadline: float | None = None
        self._causes: set[str] = set()
        self._told_of_recall = False
        self._live = Live(console=console, get_renderable=self._view, transient=True, redirect_stdout=False)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def __enter__(self) -> Self:
        if self._console.is_interactive:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def stage(self, title: str, runs: int, deadline: float | None) -> None:
        self._title, self._total, self._deadline = title, runs, deadline
        self._ended = self._played = 0
        self._since = self._logged = time.monotonic()
        say(self._console, plain(f"{title}: {count(runs, 'run')}", "dim"))

    def finished(self, run: Tried, more: int, *, recalled: bool) -> None:
        if recalled and not self._told_of_recall:
            self._told_of_recall = True
            say(self._console, "Going on from an interrupted sweep. To start again, add --fresh.")
        self.done += 1
        self._ended += 1
        self._played += not recalled
        self._total += more
        if run["broken"] is not None and run["broken"]["cause"] not in self._causes:
            self._causes.add(run["broken"]["cause"])
            say(self._console, verdict_label("violated"), "  ", run["broken"]["sentence"])
        if not self._console.is_interactive and time.monotonic() - self._logged > LOG_EVERY:
            self._logged = time.monotonic()
            say(self._console, self._view())

    def _view(self) -> Text:
        now, left = time.monotonic(), ""
        if self._played > 2:
            seconds = (now - self._since) / self._played * (self._total - self._ended)
            seconds = seconds if self._deadline is None else min(seconds, max(self._deadline - now, 0))
            left = f", about {_rough(seconds)} left"
        found = f", {count(len(self._causes), 'finding')}" if self._causes else ""
        return Text(f"{self._title}: {self._ended:,} of {self._total:,}{found}{left}", style="cyan")


def _rough(seconds: float) -> str:
    if seconds < 90:
        return f"{max(5 * round(seconds / 5), 5)}s"
    return f"{seconds / 60:.0f} min" if seconds < 2 * 3600 else f"{seconds / 3600:.1f} h"
