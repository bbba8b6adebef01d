"""The embedded database. One thread owns the connection, so the event loop never waits for the disk."""

import asyncio
import sqlite3
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self, TypeVar

import orjson

from greenroom.store.database import Work
from greenroom.store.locks import locked
from greenroom.store.protocol import StoreError, StoreUnavailable
from greenroom.store.sqlite_schema import migrate

T = TypeVar("T")

BUSY_SECONDS = 60
_PASSING = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
_DAMAGED = (
    "Move it away, with its -wal and -shm files, and Greenroom starts a new one. Receipt folders do not depend on it."
)
_ADVICE = {
    sqlite3.SQLITE_BUSY: "Another process has kept it locked for too long. Try again.",
    sqlite3.SQLITE_FULL: "Free some disk space.",
    sqlite3.SQLITE_IOERR: "Its disk may be full. Free some space, or set GREENROOM_HOME to another folder.",
    sqlite3.SQLITE_CORRUPT: f"It is damaged. {_DAMAGED}",
    sqlite3.SQLITE_NOTADB: f"It is damaged. {_DAMAGED}",
    sqlite3.SQLITE_ERROR: f"It is damaged, or not Greenroom's. {_DAMAGED}",
}


class _Session:
    """Its methods never suspend, so a whole transaction takes one trip to the thread."""

    for_update = ""  # a writer has the whole file
    holds = "instr({}, ?) > 0"

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    async def run(self, sql: str, *values: object) -> Sequence[Any]:
        return self._db.execute(sql, values).fetchall()

    async def many(self, sql: str, rows: Sequence[Sequence[object]]) -> None:
        self._db.executemany(sql, rows)


class Sqlite:
    """Several processes may have one file open at once."""

    _db: sqlite3.Connection

    def __init__(self, path: Path) -> None:
        self._path = path
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="greenroom-store")

    @classmethod
    async def open(cls, path: Path) -> Self:
        database = cls(path)
        try:
            await database._on_thread(database._connect)
        except BaseException:
            database._thread.shutdown(wait=False)
            raise
        return database

    async def read(self, work: Work[T]) -> T:
        return await self._on_thread(lambda: self._transaction("BEGIN", work))

    async def write(self, work: Work[T]) -> T:
        return await self._on_thread(lambda: self._transaction("BEGIN IMMEDIATE", work))

    async def close(self) -> None:
        try:
            await self._on_thread(self._db.close)
        finally:
            self._thread.shutdown(wait=False)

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

    def _transaction(self, begin: str, work: Work[T]) -> T:
        with self._db:
            self._db.execute(begin)
            try:
                work(_Session(self._db)).send(None)
            except StopIteration as done:
                result: T = done.value
                return result
            raise AssertionError("a transaction awaited something other than its session")

    async def _on_thread(self, work: Callable[[], T]) -> T:
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, work)
        except sqlite3.IntegrityError as error:
            raise ValueError(f"That is already stored: {error}") from error
        except orjson.JSONDecodeError as error:
            raise StoreError(f"{self._path}: the store holds data that is not JSON. {_DAMAGED}") from error
        except (sqlite3.DatabaseError, OSError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            advice = _ADVICE.get(
                code, "Check that you can write to it and to its folder, or set GREENROOM_HOME to another folder."
            )
            failure = StoreUnavailable if code in _PASSING else StoreError
            raise failure(f"{self._path}: the store cannot be used ({error}). {advice}") from error
