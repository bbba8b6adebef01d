"""Where runs, their traces and receipts are kept: one protocol, with SQLite or PostgreSQL behind it."""

from greenroom.errors import InputError
from greenroom.settings import load_settings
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
    "open_existing_store",
    "open_store",
]


async def open_store(home: Home) -> Store:
    """PostgreSQL if GREENROOM_DATABASE_URL is set, and otherwise the SQLite file in the home."""
    url = load_settings().database_url
    if url is None:
        return SqlStore(await Sqlite.open(home.database))
    from greenroom.store.postgres import Postgres

    return SqlStore(await Postgres.open(url.get_secret_value()))


async def open_existing_store(home: Home) -> Store:
    """For a command that only looks at earlier runs, and so should not make a home where there is none."""
    if load_settings().database_url is None and not home.has_store():
        raise InputError(
            f"No runs are stored in {home.path}. Rehearse first with `greenroom run`, "
            "or go to the folder where you did, or set GREENROOM_HOME."
        )
    return await open_store(home)
