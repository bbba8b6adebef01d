"""One open world: its place on the relay, and its stage."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from typing import TYPE_CHECKING, Any

from greenroom.play.opening import claim_problem
from greenroom.play.stage import Stage
from greenroom.play.wiring import world_wiring
from greenroom.service.errors import no_such_run
from greenroom.service.importing import import_aside
from greenroom.service.interim import with_an_end
from greenroom.service.journal import Ledger
from greenroom.service.reach import Reach
from greenroom.service.remote import RemoteApp
from greenroom.service.script import Script
from greenroom.service.setup import Setup
from greenroom.telemetry.context import trace_headers
from greenroom.telemetry.logs import entry_logger, log_run
from greenroom_core.trace import Entry
from greenroom_relay.relay import Relay
from greenroom_relay.tenant import Host, Unavailable

if TYPE_CHECKING:
    from greenroom.service.playing import Player

CUT = "The service stopped, or lost its store, while this step was being played."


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
        self.stage = Stage(scenario, relay, self.tenant, self._pump, self._app, self.env, _no_recovery)
        self._playing = False
        self._watchers: dict[object, asyncio.Task[None]] = {}
        self._resume()
        world.listen(self._on_entry, "fault")
        world.listen(entry_logger(self.id))
        log_run("opened", self.id, setup.key, entries=len(world.entries))

    @asynccontextmanager
    async def turn(self) -> AsyncIterator["Player"]:
        async with self.lock:
            await import_aside("greenroom.service.playing")
            from greenroom.service.playing import Player

            try:
                yield Player(self)
            except Unavailable:
                if self.deleted:
                    raise no_such_run() from None
                raise

    def so_far(self, checks: Sequence[Mapping[str, Any]] = (), ended: str = "quiet") -> list[Entry]:
        """The trace as it would be if the run ended now."""
        return with_an_end(self.world.entries, checks, ended, self.script.steps)

    def suspend(self) -> None:
        """Take no more work, at once. Callers are told to try again."""
        self.tenant.suspend()
        self.stage.stop("unknown")

    async def close(self) -> None:
        await self.stage.close()
        await self._pump.stop()
        await self.tenant.sockets.close()

    @property
    def busy(self) -> bool:
        """Whether a call or a delivery is under way."""
        return self.tenant.traffic.in_flight > 0

    def _resume(self) -> None:
        self.stage.names |= self.script.saved
        self.stage.taken |= self.script.taken
        self.tenant.resume()
        self.tenant.open = not (self.script.halted or self.script.ended)
        if not self.script.ended:
            self.script.abandon(CUT)
        self._pump.hurry()  # an attempt may have failed only because the app could not reach the relay

    @contextmanager
    def watched(self) -> Iterator[None]:
        self._playing = True
        self._watch()
        try:
            yield
        finally:
            self._playing = False

    def _watch(self) -> None:
        """The watch ticks only while something waits for quiet, so an idle world costs nothing."""
        self.stage.watch.stir()
        for watcher in (self.stage.watch.run, self._app.look_out):
            if watcher not in self._watchers or self._watchers[watcher].done():
                self._watchers[watcher] = self.stage.spawn(watcher(lambda: self._playing or self._pump.holding))

    def _on_entry(self, entry: Entry) -> None:
        if entry.data["event"] in ("fired", "forging"):
            self._watch()


async def _no_recovery(stage: Stage) -> None:
    """Greenroom never restarts this app."""
