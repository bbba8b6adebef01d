"""Gathers all that may bear on one case. Whose each record is, the judge's correlation then decides."""

from collections import deque
from collections.abc import Iterable

from greenroom.judge.correlation.tokens import KeyFinder
from greenroom.observe.leads import CASE, bare_ids, key_tokens, tokens
from greenroom.store.observations import Ledger, Report, Sighted

MOST = 20_000
"""Sightings and checkpoints."""


class Neighbourhood:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._met: set[str] = set()
        self._followed: set[str] = set()
        self._waiting: deque[str] = deque()
        self._room = MOST
        self.sightings: dict[str, list[Sighted]] = {}
        self.reports: list[Report] = []

    @property
    def whole(self) -> bool:
        return self._room > 0

    async def gather(self, key: str) -> None:
        await self._add_case(key)
        if not self.reports:
            return
        for name in dict.fromkeys(ref for report in self.reports for ref in report.data["refs"]):
            self._meet([name, *await self._follow(f"id {name}")])
        finder, terms = KeyFinder([key]), [f"carries {token}" for token in key_tokens(key)]
        carriers = await self._ledger.follow(terms, MOST) if terms else []
        self._room -= MOST if len(carriers) == MOST else 0
        for record in carriers:
            if any(finder.find(text) for text in _listed(await self._ledger.sightings(record, MOST), "carries")):
                self._meet([record])
        while self._waiting and self.whole:
            await self._add_record(self._waiting.popleft())

    def _meet(self, records: Iterable[str]) -> None:
        fresh = [record for record in dict.fromkeys(records) if record not in self._met]
        self._met.update(fresh)
        self._waiting += fresh

    async def _follow(self, term: str) -> list[str]:
        if term in self._followed:
            return []
        self._followed.add(term)
        return await self._ledger.follow([term], MOST)

    async def _add_case(self, key: str) -> None:
        if CASE + key not in self._met and self.whole:
            self._met.add(CASE + key)
            reports = await self._ledger.reports(key, self._room)
            self._room -= len(reports)
            self.reports += reports

    async def _add_record(self, record: str) -> None:
        if not (sightings := await self._ledger.sightings(record, self._room)):
            return
        self.sightings[record] = sightings
        self._room -= len(sightings)
        if any(each.data["shared"] for each in sightings):
            return
        self._meet(await self._follow(f"refers {record}"))
        for name in _listed(sightings, "refers"):
            self._meet(await self._follow(f"refers {name}") if name.startswith("mailto:") else [name])
        for name in (record, *bare_ids(record)):
            for case in await self._follow(f"lists {name}"):
                await self._add_case(case.removeprefix(CASE))
        for text in _listed(sightings, "carries"):
            for token in tokens([text]):
                keys = [case.removeprefix(CASE) for case in await self._ledger.follow([f"key {token}"], MOST)]
                for key in sorted(KeyFinder(keys).find(text)):
                    await self._add_case(key)


def _listed(sightings: Iterable[Sighted], name: str) -> list[str]:
    return list(dict.fromkeys(str(value) for each in sightings for value in each.data[name]))
