"""What `greenroom observe` keeps, written once for both databases. Any number of observers may share a watch."""

import secrets
from collections.abc import Callable, Coroutine, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import orjson

from greenroom.store.database import Database, Session
from greenroom.store.terms import term

T = TypeVar("T")
Json = dict[str, Any]

ONCE_SECONDS = 7 * 86400
"""How long a request to make once counts as made. Shorter than any vendor keeps its changes, so no pause hides one."""


class Queued(NamedTuple):
    """A request to make. `due` is when what led to it was asked for. `ticket` tells one asking from the next."""

    service: str
    id: str
    due: float
    data: Json
    once: bool
    ticket: str = ""


class Sighted(NamedTuple):
    """`terms` are what leads to the record."""

    record: str
    name: str
    first: float
    last: float
    data: Json
    terms: Sequence[str] = ()


class Report(NamedTuple):
    """A checkpoint. One with the `key` and `identity` of an earlier one is not kept."""

    key: str
    identity: str
    at: float
    wall: float
    data: Json
    number: int = 0


class Ledger:
    """One workflow's observations, within one transaction."""

    def __init__(self, session: Session, watch: int, setup: Json) -> None:
        self._session = session
        self._watch = watch
        self.setup = setup

    async def set_up(self, setup: Json) -> None:
        await self._session.run("UPDATE watches SET setup = ? WHERE number = ?", orjson.dumps(setup), self._watch)
        self.setup = setup

    async def forget(self) -> None:
        await self._session.run("DELETE FROM watches WHERE number = ?", self._watch)

    async def states(self) -> dict[str, Json]:
        rows = await self._session.run("SELECT service, state FROM watched WHERE watch = ?", self._watch)
        return {row[0]: orjson.loads(row[1]) for row in rows}

    async def set_state(self, service: str, state: Json) -> None:
        sql = "INSERT INTO watched VALUES (?, ?, ?) ON CONFLICT (watch, service) DO UPDATE SET state = excluded.state"
        await self._session.run(sql, self._watch, service, orjson.dumps(state))

    async def queue(self, reads: Iterable[Queued]) -> None:
        """A request that is already waiting starts again from its first page, unless it is one to make once."""
        insert = """
            INSERT INTO reads VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (watch, service, id) DO UPDATE
            SET due = CASE WHEN reads.data IS NULL OR excluded.due < reads.due THEN excluded.due ELSE reads.due END
        """
        rows: dict[bool, list[Sequence[object]]] = {True: [], False: []}
        for read in reads:
            values = (read.service, term(read.id), read.due, secrets.token_hex(8), orjson.dumps(read.data))
            rows[read.once].append((self._watch, *values))
        stale = f"reads.due < excluded.due - {ONCE_SECONDS}"
        kept = f"data = coalesce(reads.data, excluded.data) WHERE reads.data IS NOT NULL OR {stale}"
        await self._session.many(f"{insert}, {kept}", rows[True])
        await self._session.many(f"{insert}, ticket = excluded.ticket, data = excluded.data", rows[False])

    async def next_read(self, service: str, due_by: float) -> Queued | None:
        sql = """
            SELECT id, due, data, ticket FROM reads WHERE watch = ? AND service = ? AND data IS NOT NULL AND due <= ?
            ORDER BY due LIMIT 1
        """
        for id, due, stored, ticket in await self._session.run(sql, self._watch, service, due_by):
            data = orjson.loads(stored)
            return Queued(service, id, due, data, data["once"], ticket)
        return None

    async def settle(self, read: Queued, next_page: Json | None) -> None:
        """End a request, or move it on. One that was asked for again since it was taken stays as it is."""
        where = "WHERE watch = ? AND service = ? AND id = ? AND ticket = ?"
        own = (self._watch, read.service, read.id, read.ticket)
        if next_page is None and not read.once:
            await self._session.run(f"DELETE FROM reads {where}", *own)
        else:
            data = None if next_page is None else orjson.dumps(next_page)
            await self._session.run(f"UPDATE reads SET data = ?, ticket = ? {where}", data, secrets.token_hex(8), *own)

    async def add_sightings(self, sightings: Sequence[Sighted], asked: float) -> None:
        """One that is known keeps its `first`, and takes the rest from whichever request was `asked` last."""
        sql = """
            INSERT INTO sightings VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (watch, record, name) DO UPDATE
            SET data = excluded.data, asked = excluded.asked, last_seen =
                CASE WHEN excluded.last_seen > sightings.last_seen THEN excluded.last_seen ELSE sightings.last_seen END
            WHERE excluded.asked >= sightings.asked
        """
        rows = [(term(each.record), term(each.name), each.first, each.last, asked) for each in sightings]
        data = (orjson.dumps([each.record, each.name, each.data]) for each in sightings)
        await self._session.many(sql, [(self._watch, *row, blob) for row, blob in zip(rows, data, strict=True)])
        await self.add_leads((name, each.record) for each in sightings for name in each.terms)

    async def sightings(self, record: str, limit: int) -> list[Sighted]:
        sql = "SELECT first_seen, last_seen, data FROM sightings WHERE watch = ? AND record = ? ORDER BY name LIMIT ?"
        rows = await self._session.run(sql, self._watch, term(record), limit)
        return [Sighted(name, own, row[0], row[1], data) for row in rows for name, own, data in [orjson.loads(row[2])]]

    async def add_report(self, report: Report) -> int:
        """Returns its number, or that of the earlier one."""
        own = (self._watch, term(report.key), term(report.identity))
        sql = """
            INSERT INTO reports (watch, key, identity, at, wall, data) VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING
        """
        await self._session.run(sql, *own, report.at, report.wall, orjson.dumps(report.data))
        rows = await self._session.run("SELECT number FROM reports WHERE watch = ? AND key = ? AND identity = ?", *own)
        return int(rows[0][0])

    async def reports(self, key: str, limit: int) -> list[Report]:
        sql = "SELECT identity, at, wall, data, number FROM reports WHERE watch = ? AND key = ? LIMIT ?"
        rows = await self._session.run(sql, self._watch, term(key), limit)
        return [Report(key, row[0], row[1], row[2], orjson.loads(row[3]), row[4]) for row in rows]

    async def keys(self, after: str, since: float, until: float, limit: int) -> list[str]:
        """In order, the keys beyond `after` that have a checkpoint with `since <= at < until`."""
        sql = """
            SELECT data FROM reports JOIN (
                SELECT key AS found, min(number) AS one FROM reports
                WHERE watch = ? AND key > ? AND at >= ? AND at < ? GROUP BY key ORDER BY key LIMIT ?
            ) AS page ON number = one ORDER BY found
        """
        rows = await self._session.run(sql, self._watch, term(after), since, until, limit)
        return [orjson.loads(row[0])["key"] for row in rows]

    async def add_leads(self, leads: Iterable[tuple[str, str]]) -> None:
        """Each is a term, and the record or case that it leads to."""
        rows = [(self._watch, term(name), node) for name, node in dict.fromkeys(leads)]
        await self._session.many("INSERT INTO leads VALUES (?, ?, ?) ON CONFLICT DO NOTHING", rows)

    async def follow(self, terms: Sequence[str], limit: int) -> list[str]:
        """What all of these terms lead to. The rarest should come first."""
        also = " AND EXISTS (SELECT 1 FROM leads WHERE watch = lead.watch AND term = ? AND node = lead.node)"
        sql = f"SELECT node FROM leads AS lead WHERE watch = ? AND term = ?{also * (len(terms) - 1)} LIMIT ?"
        return [row[0] for row in await self._session.run(sql, self._watch, *map(term, terms), limit)]


Work = Callable[[Ledger], Coroutine[Any, Any, T]]
"""A transaction's body. It awaits nothing but its ledger, and may be run on another thread, or again."""


class Observations:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def read(self, workflow: str, work: Work[T]) -> T:
        """A workflow that was never observed has an empty ledger, with an empty `setup`."""

        async def reading(session: Session) -> T:
            return await work(await _open(session, workflow, ""))

        return await self._database.read(reading)

    async def write(self, workflow: str, work: Work[T]) -> T:
        """Whole or not at all, and one at a time for a workflow."""

        async def writing(session: Session) -> T:
            if not (ledger := await _open(session, workflow, session.for_update)).setup:
                sql = "INSERT INTO watches (workflow, setup) VALUES (?, ?) ON CONFLICT DO NOTHING"
                await session.run(sql, term(workflow), b"{}")
                ledger = await _open(session, workflow, session.for_update)
            return await work(ledger)

        return await self._database.write(writing)


async def _open(session: Session, workflow: str, lock: str) -> Ledger:
    rows = await session.run(f"SELECT number, setup FROM watches WHERE workflow = ? {lock}", term(workflow))
    return Ledger(session, rows[0][0], orjson.loads(rows[0][1])) if rows else Ledger(session, 0, {})
