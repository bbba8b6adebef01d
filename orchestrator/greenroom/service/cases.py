"""Keeping the `key` and `via` of open runs up to date, away from the calls that the app waits for."""

import asyncio
import logging
import math
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from greenroom.judge import Attribution, correlate
from greenroom.service.journal import Ledger
from greenroom.store import Store, StoreError

log = logging.getLogger("greenroom.service")

_SHORTEST_REST = 0.5
_REST_PER_WORK = 20
"""Correlation reads a whole trace, so unasked it gets this small a share of the time, however long traces grow."""


@dataclass
class _Index:
    ledger: Ledger
    cases: Sequence[Attribution] | None = None
    """What the store holds, where that is known."""
    covered: int = 0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def stale(self) -> bool:
        return self.cases is None or len(self.cases) < self.ledger.safe


class CaseIndex:
    """A query asks for a `refresh`. `run` serves those who read the store itself, such as `greenroom trace`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._indexes: dict[str, _Index] = {}
        self._wake = asyncio.Event()

    def follow(self, ledger: Ledger) -> None:
        earlier = self._indexes.get(ledger.run)
        self._indexes[ledger.run] = _Index(ledger, lock=earlier.lock if earlier else asyncio.Lock())
        self.wake()

    async def forget(self, run: str) -> None:
        """Once this returns, no provisional case of the run is written any more."""
        if (index := self._indexes.get(run)) is not None:
            async with index.lock:
                self._indexes.pop(run, None)

    def covered(self, run: str) -> float:
        """How many of a run's entries have been given their case."""
        index = self._indexes.get(run)
        return math.inf if index is None else index.covered

    def wake(self) -> None:
        self._wake.set()

    async def refresh(self, run: str | None = None) -> None:
        """Of one run, or of all."""
        for id in [*self._indexes] if run is None else [run]:
            if (index := self._indexes.get(id)) is not None and index.stale:
                async with index.lock:
                    if (index := self._indexes.get(id)) is not None and index.stale:
                        with suppress(ValueError):  # the run has been pruned, as its next commit will show
                            await self._update(index)

    async def run(self) -> None:
        rest = _SHORTEST_REST
        while True:
            await self._wake.wait()
            await asyncio.sleep(rest)
            self._wake.clear()
            started = time.monotonic()
            try:
                await self.refresh()
            except StoreError:
                self.wake()
            else:
                rest = max(_SHORTEST_REST, (time.monotonic() - started) * _REST_PER_WORK)

    async def _update(self, index: _Index) -> None:
        run, entries = index.ledger.run, index.ledger.world.entries[: index.ledger.safe]
        try:
            cases = await asyncio.to_thread(correlate, entries)
        except Exception:  # one world's trouble must not fail the queries over all
            log.exception("The entries of run %s could not be tied to their cases", run)
            cases = [Attribution()] * len(entries)
        known, index.cases = index.cases, None
        if known is None:
            await self._store.set_cases(run, cases)
        else:
            before = [*known, *[Attribution()] * (len(cases) - len(known))]
            if changed := {
                seq: case for seq, case in enumerate(cases) if case is not before[seq] and case != before[seq]
            }:
                await self._store.update_cases(run, changed)
        index.cases, index.covered = cases, len(cases)
