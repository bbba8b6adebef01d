"""Reading one service. A pass is a queue of requests in the store, and ends when none is left.

A page's sightings, the requests that it leads to and the end of its own request are one transaction. So a kill loses
at most one answer, which is asked for again, and a sighting that comes twice is kept once.
"""

import logging
import time
from collections.abc import Iterable
from dataclasses import asdict, replace

import orjson

from greenroom.errors import InputError
from greenroom.observe.access import Access
from greenroom.observe.client import Answer, NotARead, Reader
from greenroom.observe.leads import record_terms
from greenroom.observe.privacy import Privacy
from greenroom.observe.progress import DAY, Progress
from greenroom.store import Store
from greenroom.store.observations import Ledger, Queued, Sighted
from greenroom_core.observing import MALFORMED, Failure, Page, Read, Sighting, Unobservable, Watch

log = logging.getLogger("greenroom.observe")

DEFAULT_SINCE = 7 * DAY
NAMED = {"named": True}
"""The `place` of a read whose id came from outside: from a checkpoint, or a webhook."""


def queued(service: str, reads: Iterable[Read], due: float) -> list[Queued]:
    def name(read: Read) -> str:
        return orjson.dumps([read.path, read.query, read.body], option=orjson.OPT_SORT_KEYS).decode()

    named = {name(read): read for read in sorted(reads, key=lambda read: not read.once)}
    return [Queued(service, id, due, asdict(read), read.once) for id, read in named.items()]


def _finds_nothing(read: Read, failure: Failure) -> bool:
    """An id of a form that the vendor refuses, from a checkpoint say, must not hold up all else."""
    bad_id = failure.code in ("400", "422", "invalid_arguments") and (read.place == NAMED or not read.query)
    return failure.kind == "missing" or (bad_id and not read.cursor)


class Passes:
    def __init__(
        self, store: Store, workflow: str, access: Access, reader: Reader, privacy: Privacy, *, bodies: bool
    ) -> None:
        self._observations = store.observations
        self._workflow = workflow
        self._access = access
        self._service = access.service
        self._observer = access.observer
        self._reader = reader
        self._privacy = privacy
        self._bodies = bodies
        self.requests = 0

    async def make(self, since: float | None = None) -> bool:
        """End any pass that was cut short, and make a new one. A failure is stored as the service's `problem`."""
        if not await self.drain():
            return False
        await self._observations.write(self._workflow, lambda ledger: self._open(ledger, since))
        return await self.drain()

    async def drain(self) -> bool:
        """Make the requests that are waiting by now, and those that they lead to. False if one failed."""
        due_by, restarted = time.time(), set[str]()
        try:
            while (found := await self._next(due_by)) is not None:
                await self._read(*found, restarted)
        except (Unobservable, NotARead) as error:
            problem = self._privacy(str(error))
            log.warning("not read", extra={"service": self._service, "problem": problem})
            await self._observations.write(self._workflow, lambda ledger: self._fail(ledger, problem))
            return False
        return True

    async def _progress(self, ledger: Ledger) -> Progress:
        if (state := (await ledger.states()).get(self._service)) is None:
            raise InputError("All that was observed has been forgotten meanwhile. Start the observer again.")
        return Progress(**state)

    async def _open(self, ledger: Ledger, since: float | None) -> None:
        now, progress = time.time(), await self._progress(ledger)
        first = (now - DEFAULT_SINCE if since is None else since) - progress.clock_error
        progress = progress.opened(now, first, backfill=since is not None, retention=self._observer.retention)
        await ledger.set_state(self._service, progress.to_json())
        await ledger.queue(queued(self._service, self._observer.begin(self._watch(progress)), now))

    async def _fail(self, ledger: Ledger, problem: str) -> None:
        await ledger.set_state(self._service, replace(await self._progress(ledger), problem=problem).to_json())

    async def _next(self, due_by: float) -> tuple[Queued, Watch] | None:
        async def look(ledger: Ledger) -> tuple[Queued | None, Progress]:
            progress = await self._progress(ledger)
            return await ledger.next_read(self._service, max(due_by, progress.open_began or 0)), progress

        async def close(ledger: Ledger) -> tuple[Queued | None, Progress]:
            read, progress = await look(ledger)
            if read is None and progress.open_began is not None:
                await ledger.set_state(self._service, progress.closed(time.time(), self._observer.retention).to_json())
            return read, progress

        read, progress = await self._observations.read(self._workflow, look)
        if read is None and progress.open_began is not None:
            read, progress = await self._observations.write(self._workflow, close)
        return read and (read, self._watch(progress))

    def _watch(self, progress: Progress) -> Watch:
        since = progress.open_since if progress.open_since is not None else progress.reached or time.time()
        start = since if progress.first is None else progress.first
        chosen = progress.channels if progress.open_channels is None else progress.open_channels
        return Watch(since, start, self._access.options, self._bodies, progress.channels or (), chosen or ())

    async def _read(self, waiting: Queued, watch: Watch, restarted: set[str]) -> None:
        read = Read(**waiting.data)
        answer = await self._reader.read(read)
        self.requests += 1
        if answer.failure is None:
            page = self._digest(read, answer, watch)
        elif answer.failure.kind in ("missing", "refused") and read.cursor and waiting.id not in restarted:
            restarted.add(waiting.id)  # A stored cursor may have expired.
            page = Page(next=replace(read, cursor={}, place={}))
        elif read.by_id and _finds_nothing(read, answer.failure):
            page = Page()
        else:
            raise Unobservable(self._explained(read, answer.failure))
        still = answer.sent - (0 if read.by_id else self._access.lag)
        sighted = [self._sighted(each, answer.received, still) for each in page.sightings]
        skew = max([answer.skew, *(each.at - answer.received for each in page.sightings)])

        async def keep(ledger: Ledger) -> None:
            before = await self._progress(ledger)
            progress = replace(before, account=self._access.account)
            if before.account not in (None, progress.account):
                raise Unobservable(
                    f"What is stored was read from {before.account}, and this is {progress.account}. "
                    "Use another GREENROOM_HOME or workflow name, or start afresh with `greenroom observe --forget`."
                )
            await ledger.add_sightings(sighted, answer.sent)
            await ledger.settle(waiting, asdict(page.next) if page.next else None)
            await ledger.queue(queued(self._service, page.reads, waiting.due))
            if page.channels is not None:
                progress = replace(progress, open_channels=list(page.channels))
            if (progress := progress.with_skew(skew, answer.received)) != before:
                await ledger.set_state(self._service, progress.to_json())

        await self._observations.write(self._workflow, keep)

    def _digest(self, read: Read, answer: Answer, watch: Watch) -> Page:
        try:
            return self._observer.digest(read, answer.body, watch)
        except MALFORMED as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else type(error).__name__
            raise Unobservable(
                f"The answer to {read.path} has a shape that Greenroom does not know ({cause[:100]}). "
                f"Check {self._access.prefix}{self._observer.origin_variable}, or upgrade Greenroom."
            ) from error

    def _sighted(self, sighting: Sighting, first: float, last: float) -> Sighted:
        record = sighting.kind.ref(sighting.id)
        links = {"refers": list(sighting.refers), "carries": list(sighting.carries), "shared": sighting.shared}
        data = self._privacy({"seen": sighting.data} | links)
        return Sighted(record, sighting.name, first, last, data, record_terms(record, data["refers"], data["carries"]))

    def _explained(self, read: Read, failure: Failure) -> str:
        prefix, observer = self._access.prefix, self._observer
        advice = {
            "passing": "It was tried several times. The next pass goes on from here.",
            "denied": f"Check {prefix}{observer.token_variable}, and its permissions against docs/observe.md.",
        }.get(failure.kind, f"Check {prefix}{observer.origin_variable}, and that the account has this feature.")
        return f"Reading {read.path} failed ({failure.code[:100]}). {advice}"
