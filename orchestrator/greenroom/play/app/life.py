"""Starting and killing the app, and recording both."""

import asyncio
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import aiohttp

from greenroom.play.app.launch import Launch
from greenroom.play.app.port import is_listening
from greenroom.play.file.plan import App, ReadyCheckpoint
from greenroom_core.errors import CapReached
from greenroom_core.trace import Entry
from greenroom_core.values import format_duration
from greenroom_core.world import World
from greenroom_relay.relay import LOOPBACK

MAX_RESTARTS = 50
OUTPUT_KEPT = 64 * 1024
_PROBE_EVERY = 0.02


class Unplayable(Exception):
    """The app never became ready, or outlived a kill. The trace already says so."""


class AppLife:
    def __init__(
        self, spec: App, folder: Path, env: Mapping[str, str], port: int, world: World, client: aiohttp.ClientSession
    ) -> None:
        self.spec = spec
        self.url = f"http://{LOOPBACK}:{port}"
        self.launch: Launch | None = None
        self.ready = False
        self.starts = 0
        self.kills = 0
        self._command = spec.command
        self._folder = folder
        self._env = env
        self._port = port
        self._world = world
        self._client = client
        self._output = bytearray()
        self._reported_ready = asyncio.Event()
        world.listen(self._on_entry)

    @property
    def down(self) -> bool:
        """Whether the runner has not started the app, or has killed it."""
        return self.launch is None or self.launch.killed

    @property
    def gone(self) -> bool:
        """Whether the app has ended by itself, to its last process."""
        return self.launch is not None and not self.launch.killed and not self.launch.alive

    @property
    def running(self) -> bool:
        """Whether the command itself is still running."""
        return self.launch is not None and not self.down and self.launch.alive and self.launch.status is None

    @property
    def output(self) -> str:
        """The last of what the app printed, over all its starts."""
        kept = self._world.scrub(bytes(self._output))
        if len(kept) > OUTPUT_KEPT:
            kept = kept[-OUTPUT_KEPT:]  # cut after scrubbing, or half a secret would go unrecognised
        return kept.decode(errors="replace")

    async def start(self, command: str | None, cause: int | None) -> None:
        """Start the app and wait until it is ready. A new `command` stays for later starts."""
        if self.starts > MAX_RESTARTS:
            raise CapReached("restarts", MAX_RESTARTS)
        await self.close()
        self.starts += 1
        self._command = command or self._command
        self._reported_ready.clear()
        started = self._world.record("app", {"event": "started", "command": self._command}, cause=cause)
        self.launch = await Launch.start(self._command, self._folder, self._env, self._on_output, self._on_exit)
        if not self.spec.is_job:
            if problem := await self._await_ready(self.launch):
                self._world.record("app", {"event": "never_ready", "reason": problem}, cause=started.seq)
                raise Unplayable(problem)
            self._world.record("app", {"event": "ready"}, cause=started.seq)
        self.ready = True

    async def kill(self, by: Literal["step", "fault"], cause: int | None) -> None:
        """Return once every process is dead."""
        launch = self.launch
        if launch is None or self.down or self.gone:
            await self.close()
            return
        self.kills += 1
        self.ready = False
        all_dead = await launch.kill()
        killed = self._world.record("app", {"event": "killed", "by": by}, cause=cause)
        answers = await is_listening(self._port)
        if answers or not all_dead:
            sign = "its port still answers" if answers else "a process of it could not be killed"
            reason = f"The app was killed, but {sign}. Have the command run the app itself, not hand it to a service."
            self._world.record("app", {"event": "survived", "reason": reason}, cause=killed.seq)
            raise Unplayable(reason)

    async def close(self) -> None:
        """Kill what is left, off the record."""
        self.ready = False
        if self.launch is not None:
            await self.launch.kill()

    async def _await_ready(self, launch: Launch) -> str | None:
        """None once the app is ready, or else why it is not."""
        deadline = time.monotonic() + self.spec.ready_timeout
        problem: str | None = "it was never asked"
        while launch.alive:
            try:
                async with asyncio.timeout(deadline - time.monotonic()):
                    if (problem := await self._probe()) is None:
                        return None
                    await asyncio.sleep(_PROBE_EVERY)
            except TimeoutError:
                return f"The app was not ready within {format_duration(self.spec.ready_timeout)}: {problem}."
        if self._reported_ready.is_set():
            return None
        return f"The app exited with status {launch.status} before it was ready."

    async def _probe(self) -> str | None:
        ready = self.spec.ready
        if ready == "socket":
            return None if self._reported_ready.is_set() else "it opened no Socket Mode connection"
        if isinstance(ready, ReadyCheckpoint):
            return None if self._reported_ready.is_set() else f"it did not report the checkpoint {ready.checkpoint!r}"
        try:
            async with self._client.get(f"{self.url}{ready}", allow_redirects=False) as answer:
                return None if 200 <= answer.status < 300 else f"GET {ready} answered {answer.status}"
        except (aiohttp.ClientError, OSError):
            return f"nothing answered GET {ready} on {LOOPBACK} at $PORT"

    def _on_entry(self, entry: Entry) -> None:
        ready = self.spec.ready
        if entry.kind == "checkpoint" and isinstance(ready, ReadyCheckpoint) and entry.data["name"] == ready.checkpoint:
            self._reported_ready.set()
        if entry.kind == "app" and ready == "socket" and entry.data["event"] == "socket":
            self._reported_ready.set()

    def _on_output(self, chunk: bytes) -> None:
        self._output += chunk
        del self._output[: -2 * OUTPUT_KEPT]

    def _on_exit(self, status: int) -> None:
        self._world.record("app", {"event": "exited", "status": status})
