"""Where runs, their traces and receipts are kept: one protocol, with SQLite behind it."""

from greenroom.store.home import Home
from greenroom.store.protocol import (
    Lease,
    OpenRun,
    Page,
    Query,
    QueryError,
    Row,
    Run,
    RunPage,
    Store,
    StoreError,
    StoreUnavailable,
)
from greenroom.store.sql import SqlStore
from greenroom.store.sqlite import Sqlite

__all__ = [
    "Home",
    "Lease",
    "OpenRun",
    "Page",
    "Query",
    "QueryError",
    "Row",
    "Run",
    "RunPage",
    "Store",
    "StoreError",
    "StoreUnavailable",
    "open_store",
]


async def open_store(home: Home) -> Store:
    return SqlStore(await Sqlite.open(home.database))
