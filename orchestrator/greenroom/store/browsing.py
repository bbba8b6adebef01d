"""What the pages ask of a store beyond plain queries: filtered lists, reading backwards, and looking for a name."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import orjson

from greenroom.store.cursors import read_run_cursor
from greenroom.store.database import Database, Session
from greenroom.store.protocol import Row, Run, RunPage
from greenroom.store.search import FROM_CASES, FROM_ENTRIES, to_row
from greenroom.store.terms import is_text, split_record, term

RUN = "id, scenario, workflow, workflow_version, started, verdict, receipt"
SELECT_RUNS = f"SELECT {RUN}, lease_home, number FROM runs"
_ROW = "e.seq, r.id, e.at, e.wall, e.kind, e.service, e.cause, e.data, c.key, c.via, c.candidates"
_REMEMBERED = 5000
_NUMBER = "(SELECT number FROM runs WHERE id = ?)"


@dataclass(frozen=True)
class Filter:
    """`verdict` may also be `open`."""

    verdict: str | None = None
    workflow: str | None = None
    version: str | None = None

    def conditions(self) -> dict[str, tuple[object, ...]]:
        equal = {"runs.workflow = ?": self.workflow, "runs.workflow_version = ?": self.version}
        return {condition: (value,) for condition, value in equal.items() if value is not None}


@dataclass(frozen=True)
class Rehearsal:
    """A receipt in brief. `verdicts` counts its runs. A `partial` one left out scenarios or a sweep's faults."""

    id: str
    created: str
    verdict: str
    workflow: str
    version: str | None
    verdicts: Counter[str]
    swept: bool
    partial: bool


class Browser:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._rehearsals: dict[str, Rehearsal] = {}

    async def runs(self, only: Filter, *, after: str | None = None, limit: int) -> RunPage:
        """Newest first."""
        conditions = {"number < ?": (read_run_cursor(after),)} | only.conditions()
        if only.verdict is not None:
            conditions |= {"lease_home IS NOT NULL": ()} if only.verdict == "open" else {"verdict = ?": (only.verdict,)}
        return await self._run_page(conditions, limit)

    async def runs_with_key(self, key: str, *, after: str | None = None, limit: int) -> RunPage:
        having = "number IN (SELECT DISTINCT run FROM cases WHERE key_term = ? AND run < ? ORDER BY run DESC LIMIT ?)"
        return await self._run_page({having: (term(key), read_run_cursor(after), limit + 1)}, limit)

    async def rehearsals(self, only: Filter, *, after: str | None = None, limit: int) -> list[Rehearsal]:
        """Newest first, since an id begins with its date. `after` is the last id of the page before."""
        of_runs = only.conditions()
        exists = " AND ".join(["runs.receipt = receipts.id", *of_runs])
        values = tuple(value for (value,) in of_runs.values())
        conditions: dict[str, tuple[object, ...]] = {f"EXISTS (SELECT 1 FROM runs WHERE {exists})": values}
        equal = {"receipts.verdict = ?": only.verdict, "receipts.id < ?": after}
        conditions |= {condition: (value,) for condition, value in equal.items() if value is not None}
        found = await self._select("SELECT id FROM receipts", conditions, "id", limit)
        return [rehearsal for row in found if (rehearsal := await self._rehearsal(row[0]))]

    async def stored_runs(self, receipt: str) -> set[str]:
        """Those of a receipt's runs that have not been pruned."""
        return {row[0] for row in await self._read("SELECT id FROM runs WHERE receipt = ?", receipt)}

    async def workflows(self, limit: int = 200) -> list[tuple[str, str | None]]:
        """Each name with each of its versions, the latest used first."""
        sql = "SELECT workflow, workflow_version FROM runs GROUP BY 1, 2 ORDER BY max(number) DESC LIMIT ?"
        return [(row[0], row[1]) for row in await self._read(sql, limit)]

    async def length(self, run: str) -> int:
        """How many entries a run has."""
        found = await self._read("SELECT length FROM runs WHERE id = ?", run)
        return int(found[0][0]) if found else 0

    async def before(
        self,
        run: str,
        seq: int,
        *,
        limit: int,
        key: str | None = None,
        record: str | None = None,
        kind: str | None = None,
        service: str | None = None,
    ) -> list[Row]:
        """The last entries before `seq`, less the seed, in order. The first filter that is given picks the index."""
        record_kind, record_term = split_record(record)
        equal = {
            "c.key_term": key and term(key),
            "e.record_term": record_term,
            "e.service": service,
            "e.kind": kind,
            "e.record_kind": record_kind,
        }
        lead, tables = ("c", FROM_CASES) if key else ("e", FROM_ENTRIES)
        conditions: dict[str, tuple[object, ...]] = {f"{lead}.run = {_NUMBER}": (run,)}
        conditions[f"{lead}.seq > 0 AND {lead}.seq < ?"] = (seq,)
        for order, (column, value) in enumerate(item for item in equal.items() if item[1]):
            conditions[f"{column} || '' = ?" if order else f"{column} = ?"] = (value,)
        select = f"SELECT {_ROW} FROM {tables} JOIN runs r ON r.number = e.run + 0"
        return [to_row(*columns) for columns in reversed(await self._select(select, conditions, f"{lead}.seq", limit))]

    async def mentions(self, run: str, text: str, *, limit: int) -> list[Row]:
        """A run's first changes in whose JSON a string ends with this text."""

        async def work(session: Session) -> list[Row]:
            sql = f"""
                SELECT {_ROW} FROM {FROM_ENTRIES} JOIN runs r ON r.number = e.run + 0
                WHERE e.kind = 'change' AND e.run = {_NUMBER} AND {session.holds.format("e.data")}
                ORDER BY e.seq LIMIT ?
            """
            return [to_row(*columns) for columns in await session.run(sql, run, orjson.dumps(text)[1:], limit)]

        return await self._database.read(work)

    async def seed_of(self, run: str) -> str | None:
        """The digest of a run's entry 0, which many runs share."""
        found = await self._read("SELECT seed FROM runs WHERE id = ?", run)
        return found[0][0] if found else None

    async def _rehearsal(self, id: str) -> Rehearsal | None:
        """A receipt never changes, and a sweep's is large, so each is read once."""
        if id not in self._rehearsals and (found := await self._read("SELECT body FROM receipts WHERE id = ?", id)):
            receipt = orjson.loads(found[0][0])
            name, version = receipt["workflow"]["name"], receipt["workflow"].get("version")
            verdicts = Counter(run["verdict"] for run in receipt["runs"])
            if len(self._rehearsals) == _REMEMBERED:
                self._rehearsals.clear()
            about = (receipt["created"], receipt["verdict"], name, version, verdicts, "sweep" in receipt)
            coverage = receipt.get("sweep", {}).get("coverage", {})
            unplayed = len({run.get("scenario") for run in receipt["runs"]}) < receipt.get("scenarios", 0)
            partial = bool(unplayed or coverage.get("untried") or coverage.get("deeper_untried"))
            self._rehearsals[id] = Rehearsal(id, *about, partial)
        return self._rehearsals.get(id)

    async def _run_page(self, conditions: Mapping[str, tuple[object, ...]], limit: int) -> RunPage:
        found = await self._select(SELECT_RUNS, conditions, "number", limit + 1)
        following = str(found[limit - 1][-1]) if len(found) > limit else None
        return RunPage([to_run(row) for row in found[:limit]], following)

    async def _select(
        self, select: str, conditions: Mapping[str, tuple[object, ...]], newest: str, limit: int
    ) -> Sequence[Any]:
        values = [value for values in conditions.values() for value in values]
        sql = f"{select} WHERE {' AND '.join(conditions)} ORDER BY {newest} DESC LIMIT ?"
        return await self._read(sql, *values, limit)

    async def _read(self, sql: str, *values: object) -> Sequence[Any]:
        if not all(is_text(value) for value in values if isinstance(value, str)):
            return []
        return await self._database.read(lambda session: session.run(sql, *values))


def to_run(row: Any) -> Run:
    """From a row that begins with the columns of `RUN`, and then `lease_home`."""
    return replace(Run(*row[:7]), open=row[7] is not None)
