"""The store, written once for both databases. `greenroom.store.protocol` says what each method does."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from typing import Any

import orjson

from greenroom.judge.results import Attribution, Verdict
from greenroom.store.browsing import RUN, SELECT_RUNS, Browser, Filter, to_run
from greenroom.store.cursors import MAX_SEQ, read_entry_cursor
from greenroom.store.database import Database, Session
from greenroom.store.observations import Observations
from greenroom.store.protocol import Lease, OpenRun, Page, Query, Run, RunPage
from greenroom.store.search import search
from greenroom.store.terms import is_text
from greenroom.store.writes import add_cases, add_entries, lock_run, lock_runs
from greenroom_core.trace import Entry

_LEASE = "lease_home, lease_instance, lease_port, lease_until"
_NO_LEASE = (None, None, None, None)
_HELD_BY = "lease_instance || '' = ?"  # as an expression, so that the run is found by its id
_NOT_HELD = "(lease_until IS NULL OR lease_until <= ?)"


class SqlStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.observations = Observations(database)
        self.browse = Browser(database)

    async def add_run(
        self,
        run: Run,
        *,
        lease: Lease | None = None,
        setup: Mapping[str, Any] | None = None,
        entries: Sequence[Entry] = (),
    ) -> None:
        held = (*astuple(lease), orjson.dumps(dict(setup or {}))) if lease else (*_NO_LEASE, None)
        values = (*astuple(run)[:7], *held)

        async def work(session: Session) -> None:
            await session.run(f"INSERT INTO runs ({RUN}, {_LEASE}, setup) VALUES ({_marks(values)})", *values)
            await add_entries(session, [(await lock_run(session, run.id), entries)])

        await self._database.write(work)

    async def append(self, run: str, entries: Sequence[Entry]) -> None:
        async def work(session: Session) -> None:
            await add_entries(session, [(await lock_run(session, run), entries)])

        await self._database.write(work)

    async def append_open(self, instance: str, batches: Mapping[str, Sequence[Entry]]) -> set[str]:
        async def work(session: Session) -> set[str]:
            held = await lock_runs(session, f"id IN ({_marks(ids)}) AND {_HELD_BY}", *ids, instance)
            await add_entries(session, [(tail, batches[tail.id]) for tail in held])
            return set(ids) - {tail.id for tail in held}

        ids = list(batches)
        return await self._database.write(work) if ids else set()

    async def open_runs(self, home: str) -> list[OpenRun]:
        async def work(session: Session) -> list[OpenRun]:
            sql = f"SELECT {RUN}, {_LEASE}, setup FROM runs WHERE lease_home = ? ORDER BY number + 0"
            found = await session.run(sql, home)
            return [OpenRun(to_run(row), Lease(*row[7:11]), orjson.loads(row[11])) for row in found]

        return await self._database.read(work)

    async def take_over(self, run: str, instance: str, lease: Lease) -> bool:
        async def work(session: Session) -> bool:
            held = await lock_runs(session, f"id = ? AND {_HELD_BY}", run, instance)
            if held:
                await session.run(f"UPDATE runs SET ({_LEASE}) = (?, ?, ?, ?) WHERE id = ?", *astuple(lease), run)
            return bool(held)

        return await self._database.write(work)

    async def renew(self, instance: str, until: float) -> None:
        async def work(session: Session) -> None:
            held = await lock_runs(session, "lease_instance = ?", instance)
            await session.many("UPDATE runs SET lease_until = ? WHERE number = ?", [(until, t.number) for t in held])

        await self._database.write(work)

    async def close_run(self, run: str) -> None:
        sql = f"UPDATE runs SET ({_LEASE}, setup) = (NULL, NULL, NULL, NULL, NULL) WHERE id = ?"
        await self._database.write(lambda session: session.run(sql, run))

    async def set_cases(self, run: str, cases: Sequence[Attribution]) -> None:
        async def work(session: Session) -> None:
            number = (await lock_run(session, run)).number
            await session.run("DELETE FROM cases WHERE run = ?", number)
            await add_cases(session, number, dict(enumerate(cases)))

        await self._database.write(work)

    async def update_cases(self, run: str, changed: Mapping[int, Attribution]) -> None:
        async def work(session: Session) -> None:
            number = (await lock_run(session, run)).number
            await session.many("DELETE FROM cases WHERE run = ? AND seq = ?", [(number, seq) for seq in changed])
            await add_cases(session, number, changed)

        await self._database.write(work)

    async def set_verdict(self, run: str, verdict: Verdict) -> None:
        async def work(session: Session) -> None:
            number = (await lock_run(session, run)).number
            await session.run("UPDATE runs SET verdict = ? WHERE number = ?", verdict, number)

        await self._database.write(work)

    async def add_receipt(self, receipt: Mapping[str, Any]) -> None:
        async def work(session: Session) -> None:
            values = (receipt["id"], receipt["created"], receipt["verdict"], orjson.dumps(receipt))
            await session.run("INSERT INTO receipts VALUES (?, ?, ?, ?)", *values)
            notes = [(receipt["id"], run["id"]) for run in receipt["runs"]]
            await session.many("UPDATE runs SET receipt = ? WHERE id = ?", notes)

        await self._database.write(work)

    async def receipt(self, id: str) -> dict[str, Any] | None:
        async def work(session: Session) -> dict[str, Any] | None:
            found = await session.run("SELECT body FROM receipts WHERE id = ?", id)
            return orjson.loads(found[0][0]) if found else None

        return await self._database.read(work) if is_text(id) else None

    async def run(self, id: str) -> Run | None:
        found = await self._runs("id = ?", id) if is_text(id) else []
        return found[0] if found else None

    async def runs(self, prefix: str = "", *, limit: int = 1000) -> list[Run]:
        if not prefix:
            return (await self.run_page(limit=limit)).runs
        condition = "id >= ? AND id < ? ORDER BY number + 0 DESC LIMIT ?"
        return await self._runs(condition, prefix, prefix + "\U0010ffff", limit) if is_text(prefix) else []

    async def run_page(self, *, after: str | None = None, limit: int = 1000) -> RunPage:
        return await self.browse.runs(Filter(), after=after, limit=limit)

    async def trace(self, run: str) -> list[Entry]:
        return [row.entry for row in (await self.entries(Query(run=run), limit=MAX_SEQ)).rows]

    async def entries(self, query: Query, *, after: str | None = None, limit: int = 1000) -> Page:
        place = read_entry_cursor(after)
        return await self._database.read(lambda session: search(session, query, place, limit))

    async def delete_run(self, run: str, *, unless_held_at: float | None = None) -> bool:
        async def work(session: Session) -> bool:
            free = await lock_runs(session, f"id = ? AND {_NOT_HELD}", run, _or_never(unless_held_at))
            if free:
                await session.run("DELETE FROM runs WHERE id = ?", run)
            return bool(free)

        return is_text(run) and await self._database.write(work)

    async def old_runs(self, *, before: float | None, keep: int, now: float) -> list[Run]:
        condition = f"""
            number <= (SELECT number FROM runs ORDER BY number DESC LIMIT 1 OFFSET ?)
            AND coalesce(last_wall, started) < ? AND {_NOT_HELD} ORDER BY number
        """
        return await self._runs(condition, keep, _or_never(before), now)

    async def receipt_uses(self) -> dict[str, int]:
        sql = "SELECT id, (SELECT count(*) FROM runs WHERE receipt = receipts.id) FROM receipts"
        return {row[0]: row[1] for row in await self._read(sql)}

    async def delete_unused(self, receipts: Sequence[str]) -> int:
        async def work(session: Session) -> int:
            sql = "DELETE FROM receipts WHERE id = ? AND NOT EXISTS (SELECT 1 FROM runs WHERE receipt = receipts.id)"
            await session.many(sql, [(id,) for id in receipts])
            sql = "SELECT sha256 FROM seeds WHERE NOT EXISTS (SELECT 1 FROM runs WHERE seed = seeds.sha256)"
            unused = [tuple(row) for row in await session.run(sql)]
            await session.many("DELETE FROM seeds WHERE sha256 = ?", unused)
            return len(unused)

        return await self._database.write(work)

    async def ping(self) -> None:
        await self._read("SELECT max(number) FROM runs")

    async def close(self) -> None:
        await self._database.close()

    async def _runs(self, condition: str, *values: object) -> list[Run]:
        return [to_run(row) for row in await self._read(f"{SELECT_RUNS} WHERE {condition}", *values)]

    async def _read(self, sql: str, *values: object) -> Sequence[Any]:
        return await self._database.read(lambda session: session.run(sql, *values))


def _marks(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))


def _or_never(time: float | None) -> float:
    return float("inf") if time is None else time
