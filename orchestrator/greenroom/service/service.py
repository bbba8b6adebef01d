"""What the control API acts on, and what keeps it in order meanwhile."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from greenroom.errors import InputError
from greenroom.service.default import Default
from greenroom.service.errors import Refused, no_such_run
from greenroom.service.ownership import LEASE_SECONDS
from greenroom.service.reach import Reach
from greenroom.service.run import ServedRun
from greenroom.service.script import require_same_checks
from greenroom.service.seeds import Seeds
from greenroom.service.setup import Opening, Setup, read_setup
from greenroom.service.worlds import Ground, Worlds
from greenroom.store import Home, OpenRun, Run, StoreError
from greenroom_relay.tenant import Unavailable

log = logging.getLogger("greenroom.service")

DEFAULT = "default"
"""Stands for the default world wherever a run's id is asked for."""
DRAIN_SECONDS = 3.0
_RETRY_EVERY = 0.25


class Service:
    def __init__(self, ground: Ground, default: Default, most_worlds: int) -> None:
        self.store = ground.store
        self.worlds = Worlds(ground, most_worlds)
        self.default = default
        self.stopping = False
        self._ground = ground
        self._seeds = Seeds()
        self._directory = ground.relay.directory
        self._tasks: list[asyncio.Task[None]] = []

    async def start(self, inherited: Sequence[OpenRun]) -> None:
        """Go on with the runs of a service that has ended."""
        self._tasks += [asyncio.create_task(work) for work in (self.worlds.journal.run(), self.worlds.cases.run())]
        for orphan in inherited:
            if await self._ground.ownership.take(orphan):
                await self._resume(orphan)
        self.default.choose(self.worlds)
        await self.default.ensure(self.worlds, self._directory)
        self._directory.serving = True
        self._directory.loaded.set()
        self._tasks.append(asyncio.create_task(self._keep()))

    async def stop(self) -> None:
        """Let what is under way end, store it, and leave the runs open for the next start."""
        self.stopping = True
        self.worlds.tell()
        await self._drain(lambda run: run.lock.locked())
        self._directory.serving = False
        await self._drain(lambda run: run.busy)
        runs = [*self.worlds.open.values()]
        for run in runs:
            run.suspend()
        await self._drain(lambda run: run.lock.locked())
        await asyncio.gather(*(run.close() for run in runs))
        with suppress(StoreError, Unavailable, TimeoutError):
            async with asyncio.timeout(DRAIN_SECONDS):
                for run in runs:
                    await run.tenant.stored()
                await self._ground.ownership.release()
                await self.worlds.cases.refresh()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def require_ready(self) -> None:
        await self.store.ping()
        if self.worlds.in_doubt or self.default.id not in self.worlds.open:
            raise Unavailable

    async def open(self, opening: Opening) -> ServedRun:
        def prepare() -> tuple[Setup, dict[str, Any]]:
            seed = self._seeds.get(opening.seed or {})
            return read_setup(opening, seed, self._ground.reach), seed

        return await self.add(*await asyncio.to_thread(prepare))

    async def add(self, setup: Setup, seed: dict[str, Any]) -> ServedRun:
        served = await self.worlds.add(setup, seed)
        await self._replace_default()
        return served

    @property
    def reach(self) -> Reach:
        return self._ground.reach

    @property
    def home(self) -> Home:
        return self._ground.home

    def id_of(self, given: str) -> str:
        return (self.default.id or given) if given == DEFAULT else given

    async def stored(self, id: str) -> Run:
        run = await self.store.run(id) if id.isascii() and id.isprintable() else None
        if run is None:
            raise no_such_run()
        return run

    async def held(self, id: str) -> ServedRun:
        """An open run of this service's."""
        if (served := self.worlds.open.get(id)) is not None:
            return served
        if (await self.stored(id)).open:
            raise Refused(409, "Another service holds this run. Ask that one, or start it again.")
        raise Refused(409, "This run has finished. Open another.")

    async def receipt(self, id: str) -> dict[str, Any]:
        run = await self.stored(id)
        receipt = None if run.receipt is None else await self.store.receipt(run.receipt)
        if receipt is None:
            raise Refused(409 if run.open else 404, "This run has no receipt. An open one gets it when it is finished.")
        return receipt

    async def finish(self, id: str, checks: object) -> dict[str, Any]:
        judged = False
        if id in self.worlds.open or (await self.stored(id)).open:
            judged = await self.worlds.finish(await self.held(id), checks)
            await self._replace_default()
            if id in self.worlds.open:  # it was rebuilt while this request waited for its turn
                raise Unavailable
        receipt = await self.receipt(id)
        if checks and not judged:
            require_same_checks(await self.store.trace(id), checks)
        return receipt

    async def delete(self, id: str) -> None:
        if (served := self.worlds.open.get(id)) is not None:
            await self.worlds.delete(served)
            await self._replace_default()
        elif not await self.store.delete_run((await self.stored(id)).id, unless_held_at=time.time()):
            raise Refused(409, "Another service holds this run. Delete it there.")

    async def abandon(self, served: ServedRun) -> None:
        """Close a world without judging it. Its trace stays."""
        await self.worlds.abandon(served)
        await self._replace_default()

    async def _resume(self, orphan: OpenRun) -> None:
        try:
            await self.worlds.resume(orphan.run.id, self.default.adapt(Setup.model_validate(orphan.setup)))
        except StoreError:
            raise
        except Exception:  # one run must not keep the service from starting
            log.exception("Run %s could not be resumed", orphan.run.id)

    async def _replace_default(self) -> None:
        with suppress(InputError):  # the keeper tries again
            await self.default.ensure(self.worlds, self._directory)

    async def _keep(self) -> None:
        """Renew the leases, and mend what a failure of the store left."""
        troubled, failure = self.worlds.troubled, None
        while not self.stopping:
            troubled.clear()
            try:
                await self.worlds.mend()
                await self.default.ensure(self.worlds, self._directory)
                await self._ground.ownership.renew()
            except Exception as error:
                if failure != (failure := str(error)):
                    log.warning("The service cannot recover yet: %s", error, exc_info=not isinstance(error, InputError))
                troubled.set()
            else:
                failure = None
            with suppress(TimeoutError):
                async with asyncio.timeout(LEASE_SECONDS / 3):
                    await troubled.wait()
            await asyncio.sleep(_RETRY_EVERY)

    async def _drain(self, busy: Callable[[ServedRun], bool]) -> None:
        deadline = time.monotonic() + DRAIN_SECONDS
        while any(map(busy, self.worlds.open.values())) and time.monotonic() < deadline:  # noqa: ASYNC110
            await asyncio.sleep(0.02)
