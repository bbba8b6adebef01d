"""The worlds that this process holds open: opening, rebuilding and letting go of them."""

import asyncio
import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from greenroom.ids import new_run_id
from greenroom.play.opening import record_scenario, run_key
from greenroom.service.cases import CaseIndex
from greenroom.service.errors import Refused
from greenroom.service.importing import import_aside
from greenroom.service.journal import Journal, Ledger
from greenroom.service.ownership import Ownership
from greenroom.service.reach import Reach
from greenroom.service.run import ServedRun
from greenroom.service.setup import Setup
from greenroom.store import Home, Run, Store, StoreUnavailable
from greenroom.telemetry.export import Exporter
from greenroom.twins import installed_twins
from greenroom_core.trace import Entry
from greenroom_core.twin import scrubber_for
from greenroom_core.world import Caps, World
from greenroom_relay.relay import Relay
from greenroom_relay.tenant import Unavailable

log = logging.getLogger("greenroom.service")

CAPS = Caps(entries=5_000_000, bytes=4 * 2**30, timers=1_000_000)


@dataclass(frozen=True)
class Ground:
    """What every world of a service stands on."""

    home: Home
    secret: bytes
    store: Store
    relay: Relay
    reach: Reach
    ownership: Ownership
    exporter: Exporter
    wiring: Mapping[str, str]
    """The variables that are the same for every world."""


class Worlds:
    """A run is `in_doubt` once a write for it has failed. Only the store can then say what became of it."""

    def __init__(self, ground: Ground, most: int) -> None:
        self.open: dict[str, ServedRun] = {}
        self.in_doubt: set[str] = set()
        self.troubled = asyncio.Event()
        """Set when there is something to mend."""
        self.cases = CaseIndex(ground.store)
        self.journal = Journal(ground.store, ground.ownership.instance, self._on_stored, self._on_failed)
        self._ground = ground
        self._store = ground.store
        self._most = most
        self._opening = 0
        self._news: dict[str, asyncio.Event] = {}
        self._listeners = Counter[str]()

    async def add(self, setup: Setup, seed: dict[str, Any]) -> ServedRun:
        if setup.default is None and len(self.open) + self._opening >= self._most:
            raise Refused(429, f"This service holds its limit of {self._most:,} open worlds. Finish or delete some.")
        id = new_run_id()
        self._opening += 1
        try:
            setup, entries = await asyncio.to_thread(_first_entries, setup, seed)
            run = Run(id, setup.name, setup.workflow.name, setup.workflow.version, entries[0].wall)
            lease = self._ground.ownership.lease()
            await self._store.add_run(run, lease=lease, setup=setup.model_dump(mode="json"), entries=entries)
            return await self._serve(id, setup, entries)
        except StoreUnavailable:
            self._doubt(id)
            raise
        finally:
            self._opening -= 1

    async def resume(self, id: str, setup: Setup) -> None:
        """Serve a run of this instance's from its stored trace. One that had ended gets its receipt."""
        served = await self._serve(id, setup, await self._store.trace(id))
        if served.script.ended:
            with suppress(Refused):  # the next `finish` says why
                await self.finish(served, None)

    async def finish(self, served: ServedRun, checks: object) -> bool:
        """False if another request had finished it, or it was rebuilt, while this one waited for its turn."""
        async with served.turn() as player:
            if self.open.get(served.id) is not served:
                return False
            await player.end(checks)
            await self._close(served)
            return True

    async def delete(self, served: ServedRun) -> None:
        if served.id in self.in_doubt:
            raise Unavailable
        served.deleted = True
        served.suspend()
        served.ledger.fail()
        try:
            async with served.lock:
                await self.cases.forget(served.id)
                await self._store.delete_run(served.id)
        except BaseException:
            served.deleted = False
            self._doubt(served.id)
            raise
        await self._drop(served)

    async def abandon(self, served: ServedRun) -> None:
        served.suspend()
        async with served.lock:
            with suppress(Unavailable):
                await served.ledger.stored(len(served.world.entries) - 1)
            await self.cases.refresh(served.id)
            await self._store.close_run(served.id)
            await self._drop(served)

    async def mend(self) -> None:
        """Rebuild the runs in doubt, as after a crash. Raises StoreError while the store is away."""
        if not self.in_doubt:
            return
        doubted = [*self.in_doubt]
        held = await self._ground.ownership.held()
        for id in doubted:
            if id not in self.open:  # nobody was told of it, so nobody would ever finish it
                if id in held:
                    await self._store.delete_run(id)
            elif id in held:
                await self.resume(id, self.open[id].setup)
                log.warning("Run %s was rebuilt from its stored trace", id, extra={"run": id})
            else:
                await self._drop(self.open[id])
            if id not in self.open:
                self.in_doubt.discard(id)

    async def news(self, id: str, within: float) -> None:
        """Return once more of a run is stored or it is let go of, and at the latest after that many seconds."""
        self._listeners[id] += 1
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(within):
                    await self._news.setdefault(id, asyncio.Event()).wait()
        finally:
            self._listeners -= Counter([id])
            if id not in self._listeners:
                self._news.pop(id, None)

    def tell(self, id: str | None = None) -> None:
        """Wake those who wait for `news` of a run, or of any."""
        for told in [*self._news] if id is None else [id]:
            if (event := self._news.pop(told, None)) is not None:
                event.set()

    async def _serve(self, id: str, setup: Setup, entries: Sequence[Entry]) -> ServedRun:
        ground = self._ground
        world = await asyncio.to_thread(World.restore, installed_twins(), entries, subscribed=setup.webhooks, caps=CAPS)
        # With no `await` between them, no call finds the run's credentials unknown.
        earlier = self.open.get(id)
        ledger = self.journal.follow(id, world)
        key = run_key(ground.secret, id)
        self.open[id] = served = ServedRun(setup, ledger, key, ground.relay, ground.reach, ground.wiring)
        self.in_doubt.discard(id)
        self.cases.follow(ledger)
        if earlier is not None:
            await earlier.close()
        self.tell(id)
        return served

    async def _close(self, served: ServedRun) -> None:
        await import_aside("greenroom.service.closing")
        from greenroom.service.closing import close_run

        await self.cases.forget(served.id)
        try:
            await close_run(self._store, self._ground.home, served.id, served.world.entries, self._ground.exporter)
        except StoreUnavailable:
            served.suspend()
            self._doubt(served.id)
            raise
        await self._drop(served)

    async def _drop(self, served: ServedRun) -> None:
        if self.open.get(served.id) is served:
            del self.open[served.id]
            self._ground.relay.directory.remove(served.tenant)
            self.troubled.set()  # it may have been the default world
            self.tell(served.id)
            await self.cases.forget(served.id)
        await served.close()

    def _doubt(self, id: str) -> None:
        self.in_doubt.add(id)
        self.troubled.set()

    def _on_stored(self, ledger: Ledger) -> None:
        self.cases.wake()
        self.tell(ledger.run)

    def _on_failed(self, ledger: Ledger) -> None:
        served = self.open.get(ledger.run)
        if served is not None and served.ledger is ledger and not served.tenant.suspended:
            served.suspend()
            self._doubt(ledger.run)


def _first_entries(setup: Setup, seed: dict[str, Any]) -> tuple[Setup, list[Entry]]:
    """Also the set-up, less any real credential that was put in it."""
    twins = installed_twins()
    world = World(twins, seed)
    world.scrub = scrubber_for(twins.values())
    setup = Setup.model_validate_json(world.scrub(setup.model_dump_json().encode()))
    record_scenario(world, setup.scenario(world.entries[0].data), setup.workflow, setup.app, remote=True)
    return setup, world.entries
