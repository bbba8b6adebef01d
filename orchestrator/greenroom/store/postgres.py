"""PostgreSQL, through asyncpg.

asyncpg's own pool is not used: it talks to the server whenever a connection comes back, and so hangs with it.
"""

import asyncio
import itertools
import re
import secrets
from collections.abc import Callable, Coroutine, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Self, TypeVar

import asyncpg
import orjson

from greenroom.store.database import Work
from greenroom.store.postgres_link import ANSWER_SECONDS, BROKEN, Link
from greenroom.store.postgres_schema import migrate
from greenroom.store.protocol import StoreError, StoreUnavailable

if TYPE_CHECKING:
    from asyncpg import Connection

T = TypeVar("T")
_Body = Callable[["Connection"], Coroutine[Any, Any, T]]

CONNECTIONS = 4
"""For reading, and as many for writing, so that slow queries hold up no write."""
PATIENCE_SECONDS = 1.0
STATEMENT_SECONDS = 60.0
_ROWS_AT_ONCE = 1000
_TRIES = 5

# Each statement is written for one index. Without these, statistics that trail a growing table can pick a scan.
_PLANNER = ("enable_seqscan", "enable_bitmapscan", "enable_sort", "enable_hashjoin", "enable_mergejoin", "jit")
_SETTINGS = "".join(f"SET LOCAL {name} = off; " for name in _PLANNER) + (
    "SET LOCAL search_path = greenroom; SET LOCAL lock_timeout = '30s'; "
    "SET LOCAL idle_in_transaction_session_timeout = '20s'"  # a frozen Greenroom gives up its locks
)
_READ = (
    f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {_SETTINGS}; "
    "SET LOCAL plan_cache_mode = force_custom_plan"  # a kept plan may date from when the tables were empty
)
_WRITE = (
    f"BEGIN ISOLATION LEVEL READ COMMITTED; {_SETTINGS}; "
    "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'"
)
# SQLSTATEs: a lost connection, a rollback, no room, a shutdown, an I/O error, a wait too long, and a standby.
_PASSING = ("08", "40", "53", "57", "58", "55P03", "25P03", "25006")
_REFUSED_LOGIN = ("28", "3D")


class _Session:
    for_update = "FOR NO KEY UPDATE"
    holds = "position(?::bytea IN {}) > 0"

    def __init__(self, connection: "Connection") -> None:
        self._connection = connection

    async def run(self, sql: str, *values: object) -> Sequence[Any]:
        return await self._connection.fetch(_numbered(sql), *values, timeout=STATEMENT_SECONDS)

    async def many(self, sql: str, rows: Sequence[Sequence[object]]) -> None:
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            some = rows[start : start + _ROWS_AT_ONCE]
            await self._connection.executemany(_numbered(sql), some, timeout=STATEMENT_SECONDS)


class Postgres:
    """Any number of processes, on any machines, may share one database."""

    def __init__(self, url: str) -> None:
        self._link = Link(url)
        self._turns = {_READ: asyncio.Semaphore(CONNECTIONS), _WRITE: asyncio.Semaphore(CONNECTIONS)}
        self._idle: list[Connection] = []
        self._in_doubt: set[int] = set()
        """The advisory locks of the writes whose COMMIT got no answer."""
        self._opened = False
        self._closed = False

    @classmethod
    async def open(cls, url: str) -> Self:
        database = cls(url)
        try:
            await database._watched(_WRITE, lambda connection: migrate(connection, database._link.place))
        except BaseException:
            await database.close()
            raise
        database._opened = True
        return database

    async def read(self, work: Work[T]) -> T:
        return await self._watched(_READ, lambda connection: work(_Session(connection)))

    async def write(self, work: Work[T]) -> T:
        return await self._watched(_WRITE, lambda connection: work(_Session(connection)))

    async def close(self) -> None:
        self._closed = True
        while self._idle:
            self._idle.pop().terminate()
        await self._link.close()

    async def _watched(self, begin: str, body: _Body[T]) -> T:
        """A transaction may take long, for as long as the server shows that it is alive."""
        work = asyncio.create_task(self._retried(begin, body))
        watch = asyncio.create_task(self._until_silent())
        try:
            await asyncio.wait([work, watch], return_when=asyncio.FIRST_COMPLETED)
        finally:
            watch.cancel()
            if work.cancel():
                await asyncio.wait([work])
        try:
            if work.cancelled():
                raise TimeoutError
            return work.result()
        except (*BROKEN, asyncpg.PostgresError, orjson.JSONDecodeError) as error:
            raise self._explained(error) from error

    async def _until_silent(self) -> None:
        while True:
            await asyncio.sleep(PATIENCE_SECONDS)
            if not await self._link.answers():
                return

    async def _retried(self, begin: str, body: _Body[T]) -> T:
        async with self._turns[begin]:
            for _ in range(_TRIES - 1):
                try:
                    return await self._transaction(begin, body)
                except (asyncpg.DeadlockDetectedError, asyncpg.ForeignKeyViolationError):
                    continue  # it met another writer, as when a prune removes the seed that a new run has found
            return await self._transaction(begin, body)

    async def _transaction(self, begin: str, body: _Body[T]) -> T:
        lock = secrets.randbits(63) if begin is _WRITE else None
        await self._settle_doubts()
        connection = await self._start(begin if lock is None else f"{begin}; SELECT pg_advisory_xact_lock({lock})")
        committing = False
        try:
            result = await body(connection)
            committing = True
            await connection.execute("COMMIT", timeout=STATEMENT_SECONDS)
        except BaseException:
            connection.terminate()  # which rolls back, and waits for nothing
            if committing and lock is not None:
                self._in_doubt.add(lock)
            raise
        self._keep(connection)
        return result

    async def _settle_doubts(self) -> None:
        """A server that thaws may still act on a COMMIT that was given up on. Wait until it has, or never will."""
        for lock in list(self._in_doubt):
            connection = await self._start("SELECT 1")
            try:
                await connection.execute(f"SELECT pg_advisory_xact_lock({lock})", timeout=ANSWER_SECONDS)
            except BaseException:
                connection.terminate()
                raise
            self._in_doubt.discard(lock)
            self._keep(connection)

    async def _start(self, sql: str) -> "Connection":
        """A connection that has run `sql`. An idle one may have died unnoticed, and then a new one is made."""
        while True:
            reused = bool(self._idle)
            connection = self._idle.pop() if reused else await self._link.connect()
            try:
                await connection.execute(sql, timeout=ANSWER_SECONDS if reused else STATEMENT_SECONDS)
            except BaseException as error:
                connection.terminate()
                if not reused or not isinstance(error, (*BROKEN, asyncpg.PostgresError)):
                    raise
                while self._idle:
                    self._idle.pop().terminate()
            else:
                return connection

    def _keep(self, connection: "Connection") -> None:
        if self._closed:
            connection.terminate()
        else:
            self._idle.append(connection)

    def _explained(self, error: Exception) -> Exception:
        place, state = self._link.place, getattr(error, "sqlstate", None) or ""
        cause = str(error).partition("\n")[0] or "it does not answer"
        if isinstance(error, asyncpg.UniqueViolationError):
            return ValueError(f"That is already stored: {cause}")
        if isinstance(error, orjson.JSONDecodeError):
            return StoreError(f"{place}: the store holds data that is not JSON. Restore it, or use another database.")
        shut_out = self._opened and state.startswith(_REFUSED_LOGIN)
        if isinstance(error, BROKEN) or state.startswith(_PASSING) or shut_out:
            return StoreUnavailable(
                f"{place} is unavailable ({cause}). Check that it is running, and GREENROOM_DATABASE_URL."
            )
        return StoreError(
            f"{place} cannot be used ({cause}). Check GREENROOM_DATABASE_URL: the database must exist, "
            "and the user must own its schema `greenroom` or be allowed to create it."
        )


@lru_cache(maxsize=512)
def _numbered(sql: str) -> str:
    numbers = itertools.count(1)
    return re.sub(r"\?", lambda _: f"${next(numbers)}", sql)
