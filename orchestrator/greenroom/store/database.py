"""What the one SQL store needs from a database."""

from collections.abc import Callable, Coroutine, Sequence
from typing import Any, Protocol, TypeVar

T = TypeVar("T")


class Session(Protocol):
    """One transaction. Statements are in the SQL that SQLite and PostgreSQL share, with `?` for each value."""

    for_update: str
    """Ends a SELECT whose rows no other writer may change until this transaction is over."""
    holds: str
    """The condition that the bytes in the column `{}` hold those of a value."""

    async def run(self, sql: str, *values: object) -> Sequence[Any]:
        """Run a statement, and return its rows."""

    async def many(self, sql: str, rows: Sequence[Sequence[object]]) -> None: ...


Work = Callable[[Session], Coroutine[Any, Any, T]]
"""A transaction's body. It awaits nothing but its session, and may be run on another thread, or again."""


class Database(Protocol):
    """Raises ValueError where a unique value is taken, and `StoreError` for any failure of its own."""

    async def read(self, work: Work[T]) -> T:
        """Run `work` on one snapshot."""

    async def write(self, work: Work[T]) -> T: ...

    async def close(self) -> None: ...
