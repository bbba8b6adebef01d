"""Storing the entries of all open worlds, a group to a commit."""

import asyncio
import logging
from collections.abc import Callable

from greenroom.store import Store, StoreError
from greenroom_core.world import World
from greenroom_relay.tenant import Unavailable

log = logging.getLogger("greenroom.service")


class Ledger:
    """How much of one world's trace is stored. Once it has `failed`, no more ever is."""

    def __init__(self, run: str, world: World) -> None:
        self.run = run
        self.world = world
        self.safe = len(world.entries)
        self.failed = False
        self._moved = asyncio.Event()

    async def stored(self, seq: int) -> None:
        while not self.failed and self.safe <= seq:
            await self._moved.wait()
        if self.safe <= seq:
            raise Unavailable

    def move(self, count: int) -> None:
        self.safe += count
        self._ring()

    def fail(self) -> None:
        self.failed = True
        self._ring()

    def _ring(self) -> None:
        self._moved.set()
        self._moved.clear()


class Journal:
    """`on_stored` and `on_failed` are told of each world in a commit, before anything that waits for it."""

    def __init__(
        self, store: Store, instance: str, on_stored: Callable[[Ledger], None], on_failed: Callable[[Ledger], None]
    ) -> None:
        self._store = store
        self._instance = instance
        self._on_stored = on_stored
        self._on_failed = on_failed
        self._behind: set[Ledger] = set()
        self._wake = asyncio.Event()

    def follow(self, run: str, world: World) -> Ledger:
        """Store each entry that the world gains from now on."""
        ledger = Ledger(run, world)
        world.listen(lambda _: self._note(ledger))
        return ledger

    async def run(self) -> None:
        """Whatever is recorded during one commit goes into the next."""
        while True:
            await self._wake.wait()
            self._wake.clear()
            ledgers, self._behind = [ledger for ledger in self._behind if not ledger.failed], set()
            if ledgers:
                await self._commit(ledgers)

    def _note(self, ledger: Ledger) -> None:
        self._behind.add(ledger)
        self._wake.set()

    async def _commit(self, ledgers: list[Ledger]) -> None:
        batches = {ledger.run: ledger.world.entries[ledger.safe :] for ledger in ledgers}
        try:
            lost = await self._store.append_open(self._instance, batches)
        except Exception as error:
            log.warning("A commit failed: %s", error, exc_info=not isinstance(error, StoreError))
            lost = set(batches)
        for ledger in ledgers:
            if ledger.run in lost:
                ledger.fail()
                self._on_failed(ledger)
            else:
                ledger.move(len(batches[ledger.run]))
                self._on_stored(ledger)
