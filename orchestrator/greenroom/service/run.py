"""One open world: its place on the relay, and the steps that are played in it."""

import asyncio
from collections.abc import AsyncIterator, Coroutine, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace
from typing import Any

from greenroom.errors import InputError
from greenroom.play.ending import record_end, watch_to_the_end
from greenroom.play.file import Unresolved, resolve_check
from greenroom.play.file.plain import Named, Setting, plan_checks, plan_steps
from greenroom.play.file.templates import literal
from greenroom.play.opening import claim_problem
from greenroom.play.runner import MAX_SECONDS
from greenroom.play.stage import Stage
from greenroom.play.steps import play_steps
from greenroom.play.wiring import world_wiring
from greenroom.service.errors import Refused, no_such_run
from greenroom.service.interim import (
    Checked,
    bounded,
    free_mark,
    judge_so_far,
    watch_for,
    with_an_end,
    with_names,
)
from greenroom.service.journal import Ledger
from greenroom.service.reach import Reach
from greenroom.service.remote import RemoteApp
from greenroom.service.script import Script, digest_of, require_same_checks
from greenroom.service.setup import Setup
from greenroom.telemetry.context import trace_headers
from greenroom.telemetry.logs import entry_logger, log_run
from greenroom_core.errors import CapReached
from greenroom_core.trace import Entry
from greenroom_relay.relay import Relay
from greenroom_relay.tenant import Host, Unavailable

_CUT = "The service stopped, or lost its store, while this step was being played."


class ServedRun:
    """It takes up where the world's trace leaves off. Take a `turn` to play or end it: requests go one at a time."""

    def __init__(
        self, setup: Setup, ledger: Ledger, key: bytes, relay: Relay, reach: Reach, wiring: Mapping[str, str]
    ) -> None:
        self.id = ledger.run
        self.setup = setup
        self.ledger = ledger
        self.world = world = ledger.world
        self.lock = asyncio.Lock()
        self.deleted = False
        self.script = Script(world)
        tracing = trace_headers(self.id)
        host = Host(key, setup.webhooks, durability=ledger, claim_problem=claim_problem, trace_headers=tracing)
        self.tenant, self._pump = relay.admit(world, host)
        self.env = world_wiring(self.tenant, relay.smtp_port) | {**wiring, "GREENROOM_RUN": self.id}
        self._app = RemoteApp(setup.app, setup.app_url or "", world, reach)
        scenario = setup.scenario(world.entries[0].data)
        self._stage = Stage(scenario, relay, self.tenant, self._pump, self._app, self.env, _no_recovery)
        self._playing = False
        self._watchers: dict[object, asyncio.Task[None]] = {}
        self._resume()
        world.listen(self._on_entry)
        world.listen(entry_logger(self.id))
        log_run("opened", self.id, setup.key, entries=len(world.entries))

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self.lock:
            try:
                yield
            except Unavailable:
                if self.deleted:
                    raise no_such_run() from None
                raise

    async def play(self, written: object) -> list[Entry]:
        """Play steps until one fails. Returns the `done` entry of each. Raises InputError before any is played."""
        self._require_open()
        setting, start = self._setting(self.script.played), self.script.steps
        steps, named = await asyncio.to_thread(plan_steps, written, setting, start)
        self._require_open()
        first = len(self.world.entries)
        with self.tenant.working():
            self.script.record_plan(len(steps), named)
        self._stage.stopped.clear()
        await self._attend(self._stage.unless_stopped(play_steps(self._stage, steps)))
        self.script.abandon("The run halted." if self.script.halted else _CUT)
        done = [entry for entry in self.world.entries[first:] if entry.kind == "step" and entry.data["event"] == "done"]
        await self.tenant.stored()
        return done

    async def settle(self) -> None:
        """Wait for quiet, so that what is read next is all that the app is about to do."""
        self._require_open()
        await self._wait_for(())
        await self.tenant.stored()

    async def check(self, written: object, mark: str | None = None) -> Checked:
        """Judge checks on the run so far, and keep them for its receipt. Raises InputError first for a mistake."""
        self._require_open()
        named = self.script.planned
        mark = free_mark(mark, named.marks)
        checks = await self.read_checks(with_names(written))
        ended = await self._wait_for(checks)
        self._require_open()
        with self.tenant.working():
            self.script.record_plan(0, replace(named, marks=[*named.marks, mark]))
            kept = self.world.record("step", {"event": "mark", "mark": mark, "checks": bounded(checks, mark)})
        entries = self.so_far(kept.data["checks"], ended)
        await self.tenant.stored()
        return await asyncio.to_thread(judge_so_far, entries)

    async def read_checks(self, written: object) -> list[dict[str, Any]]:
        """Valid, and filled in with what has been saved so far. Raises InputError."""
        planned = await asyncio.to_thread(plan_checks, written, self._setting(self.script.played))
        try:
            return [resolve_check(check, self._stage.names) for check in planned]
        except Unresolved as error:
            raise InputError(str(error)) from None

    def so_far(self, checks: Sequence[Mapping[str, Any]] = (), ended: str = "quiet") -> list[Entry]:
        """The trace as it would be if the run ended now."""
        return with_an_end(self.world.entries, checks, ended, self.script.steps)

    async def end(self, checks: object) -> None:
        """Watch the app to the end, and store the last entry. Raises InputError first if a check has a mistake."""
        self._require_available()
        if self.script.ended:
            require_same_checks(self.world.entries, checks)
        else:
            planned = await asyncio.to_thread(plan_checks, checks, self._setting(self.script.planned))
            self._require_available()
            stage, planned = self._stage, (*map(literal, self.script.kept), *planned)
            stage.scenario, stage.failure = replace(stage.scenario, checks=planned), self.script.failure
            ended = await self._attend(watch_to_the_end(stage))
            self._require_available()
            self.tenant.open = False
            record_end(stage, ended or "cut", self.script.steps, asked_sha256=digest_of(checks))
        await self.tenant.stored()

    def suspend(self) -> None:
        """Take no more work, at once. Callers are told to try again."""
        self.tenant.suspend()
        self._stage.stop("unknown")

    async def close(self) -> None:
        await self._stage.close()
        await self._pump.stop()
        await self.tenant.sockets.close()

    @property
    def busy(self) -> bool:
        """Whether a call or a delivery is under way."""
        return self.tenant.traffic.in_flight > 0

    def _resume(self) -> None:
        self._stage.names |= self.script.saved
        self._stage.taken |= self.script.taken
        self.tenant.resume()
        self.tenant.open = not (self.script.halted or self.script.ended)
        if not self.script.ended:
            self.script.abandon(_CUT)
        self._pump.hurry()  # an attempt may have failed only because the app could not reach the relay

    def _setting(self, named: Named) -> Setting:
        setup = self.setup
        app = setup.app.model_copy(update={"webhooks": dict.fromkeys(self.world.subscribed, "")})
        known = setup.vars | {"key": setup.key}
        return Setting(app, setup.app_url is not None, known, self.env, dict(self.script.records), named)

    def _require_available(self) -> None:
        if self.tenant.suspended:
            raise Unavailable

    def _require_open(self) -> None:
        self._require_available()
        if self.script.ended:
            raise Refused(409, "This run has finished. Open another.")
        if self.script.halted:
            raise Refused(409, f"This run has halted. {self.script.halted} Finish it or delete it.")

    async def _wait_for(self, checks: Sequence[Mapping[str, Any]]) -> str:
        ended: list[str] = []

        async def watch() -> None:
            ended.append(await watch_for(self._stage, checks))

        self._stage.stopped.clear()
        await self._attend(self._stage.unless_stopped(watch()))
        return ended[0] if ended else "cut"

    async def _attend(self, work: Coroutine[Any, Any, str | None]) -> str | None:
        with self._watched():
            try:
                async with asyncio.timeout(MAX_SECONDS):
                    return await work
            except TimeoutError:
                self.tenant.halt(CapReached("seconds", MAX_SECONDS))
                return None

    @contextmanager
    def _watched(self) -> Iterator[None]:
        self._playing = True
        self._watch()
        try:
            yield
        finally:
            self._playing = False

    def _watch(self) -> None:
        """The watch ticks only while something waits for quiet, so an idle world costs nothing."""
        self._stage.watch.stir()
        for watcher in (self._stage.watch.run, self._app.look_out):
            if watcher not in self._watchers or self._watchers[watcher].done():
                self._watchers[watcher] = self._stage.spawn(watcher(lambda: self._playing or self._pump.holding))

    def _on_entry(self, entry: Entry) -> None:
        if entry.kind == "fault" and entry.data["event"] in ("fired", "forging"):
            self._watch()


async def _no_recovery(stage: Stage) -> None:
    """Greenroom never restarts this app."""
