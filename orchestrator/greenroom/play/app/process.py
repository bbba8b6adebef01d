"""One of the app's processes, over all its starts: its own command, or a named one such as a worker."""

import asyncio
import time
from urllib.parse import urlsplit

import aiohttp

from greenroom.play.app.launch import Launch
from greenroom.play.app.port import is_refused
from greenroom.play.app.shell import Shell
from greenroom.play.file.app_parts import MAIN, ReadyCheckpoint
from greenroom_core.trace import Entry
from greenroom_core.values import format_duration
from greenroom_core.world import World
from greenroom_relay.relay import LOOPBACK

KILL_COMMAND_WITHIN = 60.0
_PROBE_EVERY = 0.02


class Process:
    """It is `wanted` while the scenario has it running, so also between a fault's kill and the start that follows.

    One that has a `killer` command lives where its keeper cannot see. Unless it is a job, its command may hand it
    over and exit.
    """

    def __init__(
        self,
        name: str,
        command: str,
        ready: str | ReadyCheckpoint | None,
        killer: str | None,
        shell: Shell,
        world: World,
    ) -> None:
        self.name = name
        self.command = command
        self.ready_by = ready
        self.killer = killer
        self.launch: Launch | None = None
        self.wanted = False
        self.ready = False
        self.starts = 0
        self._shell = shell
        self._world = world
        self._label = None if name == MAIN else name
        self._about = {} if name == MAIN else {"process": name}
        self._may_hand_over = killer is not None and (ready is not None or name != MAIN)
        self._owed_kill = False
        self._launching = False
        self._started: int | None = None
        self._reported_ready = asyncio.Event()
        world.listen(self._on_entry, "checkpoint", "app")

    @property
    def title(self) -> str:
        return "The app" if self.name == MAIN else f"The process {self.name!r}"

    @property
    def down(self) -> bool:
        """Whether the runner has not started it, or has killed it."""
        return self.launch is None or self.launch.killed

    @property
    def alive(self) -> bool:
        """Whether any of it is left, the command's own process or not."""
        return self.launch is not None and not self.down and (self.launch.alive or self._handed_over)

    @property
    def gone(self) -> bool:
        """Whether it has ended by itself, to its last descendant."""
        return not self.down and not self.alive

    @property
    def running(self) -> bool:
        """Whether the command itself is still running, or what it handed over."""
        return self.launch is not None and self.alive and (self.launch.status is None or self._handed_over)

    @property
    def _handed_over(self) -> bool:
        return self._may_hand_over and self.launch is not None and self.launch.status == 0

    def busy_seconds(self) -> float:
        if self._launching:
            return float("inf")
        if self.launch is None or not (self.launch.alive or self.alive):
            return 0.0
        if not self.ready:
            return float("inf")
        return self.launch.load.busy_seconds() if self.launch.alive else 0.0

    async def start(self, cause: int | None) -> None:
        await self.kill()
        self.starts += 1
        self._reported_ready.clear()
        self._started = self.record("started", cause, command=self.command).seq
        self._owed_kill = self.killer is not None
        self._launching = True
        try:
            self.launch = await self._shell.launch(self.command, self._label, self._on_exit)
        finally:
            self._launching = False

    async def await_ready(self, url: str, client: aiohttp.ClientSession, within: float) -> str | None:
        """None once it is ready, or else why it is not. The trace then says so."""
        if self.ready_by is not None:
            if problem := await self._why_not_ready(url, client, within):
                self.record("never_ready", self._started, reason=problem)
                return problem
            self.record("ready", self._started)
        self.ready = True
        return None

    async def kill(self) -> str | None:
        """Kill all of it, off the record. None if it is known to be dead, or else the sign that it is not."""
        self.ready = False
        if self.launch is None:
            return None
        # The command may end with what the killer kills, and that is no exit of its own.
        self.launch.killed = True
        sign = None
        if self._owed_kill and self.killer is not None:
            failure = await self._shell.run(self.killer, "kill", KILL_COMMAND_WITHIN)
            self._owed_kill, sign = False, failure and f"its `kill` command {failure}"
        return sign if await self.launch.kill() else "a process of it could not be killed"

    def record(self, event: str, cause: int | None, **data: object) -> Entry:
        return self._world.record("app", {"event": event, **self._about, **data}, cause=cause)

    async def _why_not_ready(self, url: str, client: aiohttp.ClientSession, within: float) -> str | None:
        began = time.monotonic()
        problem: str | None = "it was never asked"
        while self.alive:
            try:
                async with asyncio.timeout(began + within - time.monotonic()):
                    if (problem := await self._probe(url, client)) is None:
                        return None
                    # To ask often only slows an app that is slow, unless it is not even listening yet.
                    pause = (time.monotonic() - began) / (10 if problem == self._unanswered else 4)
                    await asyncio.sleep(min(max(_PROBE_EVERY, pause), 10 * _PROBE_EVERY))
            except TimeoutError:
                return f"{self.title} was not ready within {format_duration(within)}: {problem}."
        if self._reported_ready.is_set():
            return None
        return f"{self.title} exited with status {self.launch and self.launch.status} before it was ready."

    async def _probe(self, url: str, client: aiohttp.ClientSession) -> str | None:
        ready = self.ready_by
        if ready == "socket":
            return None if self._reported_ready.is_set() else "it opened no Socket Mode connection"
        if isinstance(ready, ReadyCheckpoint):
            return None if self._reported_ready.is_set() else f"it did not report the checkpoint {ready.checkpoint!r}"
        if is_refused(urlsplit(url).port or 0):
            return self._unanswered
        try:
            async with client.get(f"{url}{ready}", allow_redirects=False) as answer:
                return None if 200 <= answer.status < 300 else f"GET {ready} answered {answer.status}"
        except (aiohttp.ClientError, OSError):
            return self._unanswered

    @property
    def _unanswered(self) -> str:
        return f"nothing answered GET {self.ready_by} on {LOOPBACK} at $PORT"

    def _on_entry(self, entry: Entry) -> None:
        ready = self.ready_by
        if entry.kind == "checkpoint" and isinstance(ready, ReadyCheckpoint) and entry.data["name"] == ready.checkpoint:
            self._reported_ready.set()
        if entry.kind == "app" and ready == "socket" and entry.data["event"] == "socket":
            self._reported_ready.set()

    def _on_exit(self, status: int) -> None:
        if status or not self._may_hand_over:
            self.record("exited", None, status=status)
