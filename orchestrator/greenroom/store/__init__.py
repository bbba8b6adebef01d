"""Where runs, their traces and receipts are kept: one protocol, with SQLite behind it."""

from greenroom.store.home import Home
from greenroom.store.protocol import Page, Query, Row, Run, Store, StoreError
from greenroom.store.sqlite import SqliteStore

__all__ = ["Home", "Page", "Query", "Row", "Run", "Store", "StoreError", "open_store"]


async def open_store(home: Home) -> Store:
    return await SqliteStore.open(home.database)
