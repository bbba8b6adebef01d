"""The embedded store. One thread owns the connection, so the event loop never waits for the disk."""

import asyncio
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple
from pathlib import Path
from typing import Any, Self, TypeVar

import orjson

from greenroom.judge.results import Attribution, Verdict
from greenroom.store.locks import locked
from greenroom.store.protocol import Page, Query, Row, Run, StoreError
from greenroom.store.sqlite_schema import migrate
from greenroom_core.seeding import seed_digest
from greenroom_core.trace import Entry

T = TypeVar("T")

BUSY_SECONDS = 60
_RUN_COLUMNS = "id, scenario, workflow, workflow_version, started, verdict, receipt"
_DAMAGED = (
    "Move it away, with its -wal and -shm files, and Greenroom starts a new one. Receipt folders do not depend on it."
)
_ADVICE = {
    sqlite3.SQLITE_BUSY: "Another process has kept it locked for too long. Try again.",
    sqlite3.SQLITE_FULL: "Free some disk space.",
    sqlite3.SQLITE_CORRUPT: f"It is damaged. {_DAMAGED}",
    sqlite3.SQLITE_NOTADB: f"It is damaged. {_DAMAGED}",
    sqlite3.SQLITE_ERROR: f"It is damaged, or not Greenroom's. {_DAMAGED}",
}


class SqliteStore:
    """Several processes may have one file open at once."""

    _db: sqlite3.Connection

    def __init__(self, path: Path) -> None:
        self._path = path
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="greenroom-store")

    @classmethod
    async def open(cls, path: Path) -> Self:
        store = cls(path)
        try:
            await store._on_thread(store._connect)
        except BaseException:
            store._thread.shutdown(wait=False)
            raise
        return store

    async def close(self) -> None:
        try:
            await self._on_thread(self._db.close)
        finally:
            self._thread.shutdown(wait=False)

    async def add_run(self, run: Run) -> None:
        await self._write(
            lambda: self._db.execute(f"INSERT INTO runs ({_RUN_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)", astuple(run))
        )

    async def append(self, run: str, entries: Sequence[Entry]) -> None:
        def work() -> None:
            number = self._number(run)
            (start,) = self._db.execute(
                "SELECT coalesce(max(seq) + 1, 0) FROM entries WHERE run = ?", [number]
            ).fetchone()
            if any(entry.seq != seq for seq, entry in enumerate(entries, start)):
                raise ValueError(f"The entries of run {run} must go on from {start}, one by one.")
            if start == 0 and entries:
                self._keep_seed(number, entries[0].data)
            self._db.executemany(
                "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    (number, e.seq, e.at, e.wall, e.kind, e.service, e.cause, orjson.dumps(e.data) if e.seq else None)
                    for e in entries
                ),
            )

        await self._write(work)

    async def set_cases(self, run: str, cases: Sequence[Attribution]) -> None:
        def work() -> None:
            number = self._number(run)
            self._db.execute("DELETE FROM cases WHERE run = ?", [number])
            self._db.executemany(
                "INSERT INTO cases VALUES (?, ?, ?, ?, ?)",
                (
                    (number, seq, case.key, case.via, orjson.dumps(case.candidates) if case.candidates else None)
                    for seq, case in enumerate(cases)
                    if case.via is not None
                ),
            )

        await self._write(work)

    async def set_verdict(self, run: str, verdict: Verdict) -> None:
        await self._write(
            lambda: self._db.execute("UPDATE runs SET verdict = ? WHERE number = ?", [verdict, self._number(run)])
        )

    async def add_receipt(self, receipt: Mapping[str, Any]) -> None:
        def work() -> None:
            values = [receipt["id"], receipt["created"], receipt["verdict"], orjson.dumps(receipt)]
            self._db.execute("INSERT INTO receipts VALUES (?, ?, ?, ?)", values)
            for run in receipt["runs"]:
                self._db.execute(
                    "UPDATE runs SET receipt = ? WHERE number = ?", [receipt["id"], self._number(run["id"])]
                )

        await self._write(work)

    async def receipt(self, id: str) -> dict[str, Any] | None:
        def work() -> dict[str, Any] | None:
            found = self._db.execute("SELECT body FROM receipts WHERE id = ?", [id]).fetchone()
            return orjson.loads(found[0]) if found else None

        return await self._on_thread(work)

    async def runs(self, prefix: str = "", *, limit: int = 1000) -> list[Run]:
        sql = f"SELECT {_RUN_COLUMNS} FROM runs WHERE id >= ? AND id < ? ORDER BY number DESC LIMIT ?"
        values = [prefix, prefix + "\U0010ffff", limit]
        return await self._on_thread(lambda: [Run(*found) for found in self._db.execute(sql, values)])

    async def entries(self, query: Query, *, after: str | None = None, limit: int = 1000) -> Page:
        sql, values = _select(query, after, limit + 1)

        def work() -> Page:
            found = self._db.execute(sql, values).fetchall()
            following = "{}.{}".format(*found[limit - 1][:2]) if len(found) > limit else None
            return Page([_row(*columns[1:]) for columns in found[:limit]], following)

        return await self._on_thread(work)

    def _connect(self) -> None:
        # SQLite does not wait for a lock while it switches to WAL, so two first openers would collide.
        with locked(self._path.parent):
            db = sqlite3.connect(self._path, timeout=BUSY_SECONDS, isolation_level=None)
            try:
                db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")
                migrate(db, self._path)
            except BaseException:
                db.close()
                raise
        self._db = db

    def _number(self, run: str) -> int:
        found = self._db.execute("SELECT number FROM runs WHERE id = ?", [run]).fetchone()
        if found is None:
            raise ValueError(f"There is no run {run!r}.")
        return int(found[0])

    def _keep_seed(self, number: int, seed: dict[str, Any]) -> None:
        digest = seed_digest(seed)
        if self._db.execute("SELECT 1 FROM seeds WHERE sha256 = ?", [digest]).fetchone() is None:
            self._db.execute("INSERT INTO seeds VALUES (?, ?)", [digest, orjson.dumps(seed)])
        self._db.execute("UPDATE runs SET seed = ? WHERE number = ?", [digest, number])

    async def _write(self, work: Callable[[], object]) -> None:
        def transaction() -> None:
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                work()

        await self._on_thread(transaction)

    async def _on_thread(self, work: Callable[[], T]) -> T:
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, work)
        except sqlite3.IntegrityError as error:
            raise ValueError(f"That is already stored: {error}") from error
        except orjson.JSONDecodeError as error:
            raise StoreError(f"{self._path}: the store holds data that is not JSON. {_DAMAGED}") from error
        except (sqlite3.DatabaseError, OSError) as error:
            advice = _ADVICE.get(
                getattr(error, "sqlite_errorcode", 0) & 0xFF,
                "Check that you can write to it and to its folder, or set GREENROOM_HOME to another folder.",
            )
            raise StoreError(f"{self._path}: the store cannot be used ({error}). {advice}") from error


def _select(query: Query, after: str | None, limit: int) -> tuple[str, list[object]]:
    # A query by key walks that key's index, and never the entries of other cases.
    first, tables = ("e", "entries e LEFT JOIN cases c") if query.key is None else ("c", "cases c CROSS JOIN entries e")
    number, seq = (0, -1) if after is None else map(int, after.split("."))
    conditions: dict[str, object] = {"c.key = ?": query.key, "e.service = ?": query.service, "e.kind = ?": query.kind}
    conditions = {condition: value for condition, value in conditions.items() if value is not None}
    if query.run is None:
        place, values = f"({first}.run, {first}.seq) > (?, ?)", list[object]([number, seq])
    else:
        place, values = f"{first}.run = (SELECT number FROM runs WHERE id = ?) AND {first}.seq > ?", [query.run, seq]
    sql = f"""
        SELECT e.run, e.seq, r.id, e.at, e.wall, e.kind, e.service, e.cause,
               coalesce(e.data, (SELECT data FROM seeds WHERE sha256 = r.seed), ''), c.key, c.via, c.candidates
        FROM {tables} ON c.run = e.run AND c.seq = e.seq CROSS JOIN runs r ON r.number = e.run
        WHERE {" AND ".join([place, *conditions])}
        ORDER BY {first}.run, {first}.seq LIMIT ?
    """
    return sql, [*values, *conditions.values(), limit]


def _row(*columns: Any) -> Row:
    seq, run, at, wall, kind, service, cause, data, key, via, candidates = columns
    case = Attribution(key, via, tuple(orjson.loads(candidates)) if candidates else ())
    return Row(run, Entry(seq, at, wall, kind, service, cause, orjson.loads(data)), case)
