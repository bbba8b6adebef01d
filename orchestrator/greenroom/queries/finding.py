"""The runs that have a business key, or that changed a record or a customer known by an id or an e-mail address."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from greenroom.store import Query, Row, Run, Store
from greenroom.store.browsing import Filter
from greenroom_core.records import mailto

RUNS = 20
SECONDS = 2.0
"""Only keys have an index. Any other search reads the newest runs for this long, then offers the older ones."""
_ROWS = 50
_PARTIES = 10


@dataclass(frozen=True)
class Hit:
    """`rows` are the first entries that matched, and `effects` what came of them."""

    run: Run
    rows: list[Row]
    effects: list[Row]


@dataclass(frozen=True)
class Found:
    """`by` is `key`, `address` or `record`. `next` leads to older runs."""

    by: str
    hits: list[Hit]
    next: str | None


async def find(store: Store, text: str, after: str | None) -> Found:
    if (await store.browse.runs_with_key(text, limit=1)).runs:
        page = await store.browse.runs_with_key(text, after=after, limit=RUNS)
        hits = []
        for run in page.runs:
            effects = (await store.entries(Query(run=run.id, key=text, kind="effect"), limit=_ROWS)).rows
            hits.append(Hit(run, (await store.entries(Query(run=run.id, key=text), limit=1)).rows, effects))
        return Found("key", hits, page.next)
    seeker, deadline, hits = _Seeker(store, text), time.monotonic() + SECONDS, []
    while True:
        page = await store.browse.runs(Filter(), after=after, limit=RUNS)
        hits += [hit for run in page.runs if (hit := await seeker.look(run))]
        if (after := page.next) is None or len(hits) >= RUNS or time.monotonic() > deadline:
            return Found("address" if seeker.address else "record", hits, after)


class _Seeker:
    def __init__(self, store: Store, text: str) -> None:
        self.address = mailto(text.removeprefix("mailto:")) if "@" in text else None
        self._store = store
        self._text = text
        self._seeded: dict[str | None, set[str]] = {}

    async def look(self, run: Run) -> Hit | None:
        rows = await self._mentions(run, self.address or self._text)
        if self.address:
            # A payment names its customer, and only the customer names the address.
            parties = await self._seeded_parties(run) | self._parties(row.entry.data for row in rows)
            for party in sorted(parties)[:_PARTIES]:
                rows += await self._mentions(run, party)
        if not rows:
            return None
        rows = sorted({row.entry.seq: row for row in rows}.values(), key=lambda row: row.entry.seq)
        made = {(row.entry.cause, row.entry.data["record"]) for row in rows}
        later = await self._store.entries(
            Query(run=run.id, kind="effect", after_seq=rows[0].entry.seq), limit=4 * _ROWS
        )
        return Hit(run, rows, [row for row in later.rows if (row.entry.cause, row.entry.data["record"]) in made])

    async def _mentions(self, run: Run, name: str) -> list[Row]:
        def names_it(row: Row) -> bool:
            links = row.entry.data.get("links", {})
            named = (row.entry.data["record"], *links.get("records", ()), *links.get("parties", ()))
            return any(name in (each, each.split("/", 2)[-1]) for each in named)

        whole = await self._store.browse.mentions(
            run.id, name if "/" in name or "@" in name else f"/{name}", limit=_ROWS
        )
        return [row for row in whole if names_it(row)]

    async def _seeded_parties(self, run: Run) -> set[str]:
        seed = await self._store.browse.seed_of(run.id)
        if seed not in self._seeded:
            first = (await self._store.entries(Query(run=run.id), limit=1)).rows
            self._seeded[seed] = self._parties(first[0].entry.data.get("records", ()) if first else ())
        return self._seeded[seed]

    def _parties(self, items: Iterable[dict[str, Any]]) -> set[str]:
        linked = ((item["record"], item.get("links", {})) for item in items)
        return {
            name for name, links in linked if links.get("role") == "party" and self.address in links.get("parties", ())
        }
