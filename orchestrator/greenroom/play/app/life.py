"""The app over one run: setting it up, starting and killing its processes, and tearing it down."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Literal

import aiohttp

from greenroom.play.app.launch import Launch, Sink, Standby
from greenroom.play.app.port import is_listening
from greenroom.play.app.process import Process
from greenroom.play.app.shell import Shell, failure_of
from greenroom.play.file.app_parts import MAIN
from greenroom.play.file.plan import App
from greenroom_core.errors import CapReached
from greenroom_core.world import World
from greenroom_relay.relay import LOOPBACK

MAX_RESTARTS = 50
SETUP_WITHIN = 600.0
TEARDOWN_WITHIN = 120.0
_PROBE_EVERY = 0.02


class Unplayable(Exception):
    """The app was not set up, never became ready, or outlived a kill. The trace already says so."""


class AppLife:
    """Where a method takes a `name`, it is one process's, and None is all of them."""

    def __init__(
        self, spec: App, folder: Path, env: Mapping[str, str], port: int, world: World, client: aiohttp.ClientSession
    ) -> None:
        self.spec = spec
        self.url = f"http://{LOOPBACK}:{port}"
        self.kills = 0
        self._port = port
        self._world = world
        self._client = client
        self._shell = shell = Shell(folder, env)
        self.main = Process(MAIN, spec.command, spec.ready, spec.kill, shell, world)
        self._processes = [self.main]
        self._processes += [
            Process(name, p.command, p.ready, p.kill, shell, world) for name, p in spec.processes.items()
        ]
        self._setup: Launch | None = None
        self._commands: set[Launch] = set()
        self._standby: Standby | None = None
        self._owed_teardown = False
        for process in self._processes:
            process.wanted = spec.autostart

    @property
    def down(self) -> bool:
        """Whether the runner has not started the app, or has killed it, and no other process of it is left."""
        return self.main.down and not any(process.alive for process in self._processes)

    @property
    def deaf(self) -> bool:
        """Whether the app's own command, which takes its requests, is down."""
        return self.main.down

    @property
    def ready(self) -> bool:
        """Whether deliveries can reach it."""
        return all(each.ready for each in self._processes if each is self.main or each.ready_by == "socket")

    @property
    def gone(self) -> bool:
        """Whether the app has ended by itself, to its last process."""
        return self.main.gone and not any(process.alive for process in self._processes)

    @property
    def running(self) -> bool:
        """Whether the app's own command is still running."""
        return self.main.running

    @property
    def killable(self) -> bool:
        return not self.down or any(not command.killed for command in self._commands)

    @property
    def lost(self) -> bool:
        """Whether a keeper died before what it kept."""
        launches = [self._setup, *(process.launch for process in self._processes)]
        return any(launch is not None and launch.lost for launch in launches)

    @property
    def left_down(self) -> list[str]:
        """The processes that the steps have left killed, or never started, while others were running."""
        return [] if self.down else [each.name for each in self._processes if each.down and not each.wanted]

    @property
    def output(self) -> str:
        """The last of what the app printed, over all its starts."""
        return self._shell.output(self._world.scrub)

    def named(self, name: str | None) -> list[Process]:
        return [process for process in self._processes if name in (None, process.name)]

    def busy_seconds(self) -> float:
        """The CPU time wanted since the last call, also by what `setup` left running, such as a database."""
        used = [process.busy_seconds() for process in self._processes]
        if self._setup is not None and self._setup.alive:
            used.append(self._setup.load.busy_seconds())
        return float("inf") if self._commands else sum(used)

    async def set_up(self) -> None:
        """What `setup` leaves running stays until the run ends."""
        spec = self.spec
        if last_words := [*filter(None, [*(process.killer for process in self._processes), spec.teardown])]:
            self._standby = await Standby.start(last_words, self._shell.folder, self._shell.env, TEARDOWN_WITHIN)
        self._owed_teardown = True
        if spec.setup is not None:
            self._setup = await self._shell.launch(spec.setup, "setup")
            failure = await failure_of(self._setup, SETUP_WITHIN)
            reason = failure and f"It {failure}."
            self._world.record("app", {"event": "setup", "command": spec.setup, "reason": reason})
            if reason is not None:
                raise Unplayable(reason)

    async def start(self, cause: int | None) -> bool:
        """Start what is wanted and down, and wait until it is ready. Says whether any of that had run before."""
        due = [process for process in self._processes if process.wanted and (process.down or not process.ready)]
        for process in due:
            if process.starts > MAX_RESTARTS:
                raise CapReached("restarts", MAX_RESTARTS)
            await process.start(cause)
        within = self.spec.ready_timeout
        waits = [asyncio.create_task(process.await_ready(self.url, self._client, within)) for process in due]
        try:
            for wait in asyncio.as_completed(waits):
                if problem := await wait:
                    raise Unplayable(problem)
        finally:
            for task in waits:
                task.cancel()
        return any(process.starts > 1 for process in due)

    async def kill(self, by: Literal["step", "fault"], cause: int | None, name: str | None = None) -> None:
        """Return once all of it is dead. Without a name, that includes the commands of `exec` steps."""
        processes = self.named(name)
        commands = [command for command in self._commands if name is None and not command.killed]
        alive = [process for process in processes if process.alive]
        if by == "fault" and (alive or commands):
            processes = alive  # one that has ended has done its work, and the call was another's
        self.kills += bool(alive or commands)
        signs = await asyncio.gather(*(process.kill() for process in processes), *map(_kill_command, commands))
        if not alive and not commands:
            return
        about = {} if name is None else {"process": name}
        killed = self._world.record("app", {"event": "killed", **about, "by": by}, cause=cause)
        found = {process: sign for process, sign in zip(processes, signs, strict=False) if sign and process in alive}
        if self.main in alive and await self._still_answers():
            found[self.main] = "its port still answers"
        for process, sign in found.items():
            fix = "Have the command run it in the foreground, or give it a `kill` command"
            fix = fix if process.killer is None else "Have its `kill` command end it at once, and exit with status 0"
            reason = f"{process.title} was killed, but {sign}. {fix}."
            process.record("survived", killed.seq, reason=reason)
            raise Unplayable(reason)

    @asynccontextmanager
    async def command(self, command: str, on_stdout: Sink) -> AsyncIterator[Launch]:
        """A command that runs beside the app for as long as the block lasts. Its output is whole once that ends."""
        launch = await self._shell.launch(command, "exec", on_stdout=on_stdout)
        self._commands.add(launch)
        try:
            yield launch
        finally:
            try:
                await launch.kill()
            finally:  # even if this wait is cancelled, the keeper has been told
                self._commands.discard(launch)

    async def close(self) -> str | None:
        """Kill what is left and tear down, off the record. Says what went wrong in that, if anything did."""
        alive = [process for process in self._processes if process.alive]
        signs = await asyncio.gather(
            *(process.kill() for process in self._processes), *map(_kill_command, self._commands)
        )
        problems = [
            f"{process.title} may have outlived the run: {sign}."
            for process, sign in zip(self._processes, signs, strict=False)
            if sign and process in alive
        ]
        if self._owed_teardown and self.spec.teardown is not None:
            if failure := await self._shell.run(self.spec.teardown, "teardown", TEARDOWN_WITHIN):
                problems.append(f"The app's teardown {failure}, so what it removes may be left.")
            self._owed_teardown = False
        if self._setup is not None:
            await self._setup.kill()
        if self._standby is not None:
            await self._standby.dismiss()
        return " ".join(problems) or None

    async def _still_answers(self) -> bool:
        """A `kill` command may return a moment before the port closes."""
        deadline = time.monotonic() + (0 if self.main.killer is None else self.spec.patience)
        while await is_listening(self._port):
            if time.monotonic() >= deadline:
                return True
            await asyncio.sleep(_PROBE_EVERY)
        return False


async def _kill_command(command: Launch) -> None:
    await command.kill()
