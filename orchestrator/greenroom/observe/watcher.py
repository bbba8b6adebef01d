"""One workflow's observers, with the checkpoints and hints that feed them."""

import asyncio
import logging
import secrets
import time
from collections.abc import AsyncIterator, Coroutine, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Any

import aiohttp
import orjson

from greenroom.errors import InputError
from greenroom.observe.access import Access
from greenroom.observe.capture import Coverage
from greenroom.observe.client import Reader
from greenroom.observe.leads import CASE, case_terms
from greenroom.observe.passes import NAMED, Passes, queued
from greenroom.observe.privacy import Privacy
from greenroom.observe.progress import Progress
from greenroom.observe.reading import read_coverage
from greenroom.play.file.production import Settings
from greenroom.store import Store, StoreUnavailable
from greenroom.store.observations import Ledger, Report
from greenroom_core.observing import Read
from greenroom_relay.checkpoints import Checkpoint

log = logging.getLogger("greenroom.observe")


class Watcher:
    def __init__(
        self,
        store: Store,
        workflow: str,
        settings: Settings,
        readers: Sequence[tuple[Access, Reader]],
        privacy: Privacy,
    ) -> None:
        self._store = store
        self._workflow = workflow
        self._every = settings.every
        self._privacy = privacy
        self.accesses = {access.service: access for access, _ in readers}
        self.passes = {
            access.service: Passes(store, workflow, access, reader, privacy, bodies="bodies" in settings.keep)
            for access, reader in readers
        }
        self._woken = {service: asyncio.Event() for service in self.passes}

    async def observe(self, since: float | None = None) -> None:
        """One pass over each service. One that fails does not stop the others."""
        await _together(passes.make(since) for passes in self.passes.values())

    async def follow(self, since: float | None = None) -> None:
        """Passes without end. Between two, a checkpoint or a hint has its records read at once."""
        await _together(self._follow(service, since) for service in self.passes)

    async def coverage(self) -> list[Coverage]:
        return list((await read_coverage(self._store, self._workflow)).values())

    async def report(self, checkpoints: Sequence[Checkpoint]) -> list[int]:
        """Keep checkpoints, all or none, and return their numbers."""
        now = time.time()
        reports = [self._report(checkpoint, now) for checkpoint in checkpoints]
        refs = dict.fromkeys(ref for report in reports for ref in report.data["refs"])
        reads = [read for service in self.accesses for read in queued(service, self._reads(service, refs), now)]

        async def keep(ledger: Ledger) -> list[int]:
            await ledger.queue(reads)
            await ledger.add_leads(
                (term, CASE + each.key) for each in reports for term in case_terms(each.key, each.data["refs"])
            )
            return [await ledger.add_report(report) for report in reports]

        numbers = await self._store.observations.write(self._workflow, keep)
        for service in {read.service for read in reads}:
            self._woken[service].set()
        return numbers

    async def hint(self, service: str, records: Iterable[str]) -> None:
        """Have records read again, since a webhook says that they changed."""
        again = (replace(read, once=False) for read in self._reads(service, records))
        if reads := queued(service, again, time.time()):
            await self._store.observations.write(self._workflow, lambda ledger: ledger.queue(reads))
            self._woken[service].set()

    def _reads(self, service: str, records: Iterable[str]) -> list[Read]:
        return [replace(read, place=NAMED) for read in map(self.accesses[service].observer.fetch, records) if read]

    def _report(self, checkpoint: Checkpoint, now: float) -> Report:
        # Claims may quote a message, and no comparison reads them.
        data = self._privacy(checkpoint.to_json() | {"claims": []})
        data["workflow_version"] = checkpoint.workflow_version
        same = data["id"] or checkpoint.at or secrets.token_hex(16)
        identity = orjson.dumps([data["name"], same]).decode()
        return Report(data["key"], identity, now if checkpoint.at is None else checkpoint.at, now, data)

    async def _follow(self, service: str, since: float | None) -> None:
        passes, woken = self.passes[service], self._woken[service]
        while True:
            due = time.monotonic() + self._every
            try:
                healthy = await passes.make(since)
                since = None if healthy else since
                while healthy and await _within(woken, due - time.monotonic()):
                    healthy = await passes.drain()
            except StoreUnavailable as error:
                log.warning("not stored", extra={"service": service, "problem": str(error)})
                healthy = False
            if not healthy:
                await asyncio.sleep(self._every)


async def _within(event: asyncio.Event, seconds: float) -> bool:
    with suppress(TimeoutError):
        if seconds > 0 and await asyncio.wait_for(event.wait(), seconds):
            event.clear()
            return True
    return False


async def _together(work: Iterable[Coroutine[Any, Any, object]]) -> None:
    try:
        async with asyncio.TaskGroup() as group:
            for each in work:
                group.create_task(each)
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None


@asynccontextmanager
async def watching(
    store: Store, workflow: str, settings: Settings, accesses: Sequence[Access]
) -> AsyncIterator[Watcher]:
    async def declare(ledger: Ledger) -> str | None:
        plain = "addresses" in settings.keep
        salt: str | None = ledger.setup.get("salt", None if plain else secrets.token_hex(16))
        if plain != (salt is None):
            raise InputError(
                f"{workflow!r} has been observed {'without' if plain else 'with'} 'keep: [addresses]', and old records "
                "would not join new ones. Set it as it was, or start afresh with `greenroom observe --forget`."
            )
        await ledger.set_up({"salt": salt, "services": [access.service for access in accesses]})
        states = await ledger.states()
        for access in accesses:
            progress = replace(Progress(**states.get(access.service, {})), lag=access.lag)
            await ledger.set_state(access.service, replace(progress, clock_error=settings.clock_error).to_json())
        return salt

    hidden = [secret for access in accesses for secret in (access.token, access.secret) if secret]
    privacy = Privacy(await store.observations.write(workflow, declare), hidden)
    async with aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar()) as session:
        yield Watcher(store, workflow, settings, [(each, Reader(each, session)) for each in accesses], privacy)
