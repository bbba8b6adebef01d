"""Opening a PostgreSQL database."""

import asyncio
import traceback
from urllib.parse import quote

import pytest

from greenroom.store import StoreError, StoreUnavailable, postgres_schema
from tests.store.samples import add, entries
from tests.support.postgres import PASSWORD, fresh_database, sql

CURRENT = len(postgres_schema.MIGRATIONS)


def shown(error):
    return "".join(line for line in traceback.format_exception(error) if not line.startswith("  "))


async def test_first_openers_at_once_migrate_once_and_leave_other_tables_alone(postgres_url, connect_to):
    sql(postgres_url, "CREATE TABLE public.runs AS SELECT 'theirs' AS id")
    stores = await asyncio.gather(*(connect_to(postgres_url) for _ in range(6)))
    await asyncio.gather(*(add(store, str(n)) for n, store in enumerate(stores)))
    assert sql(postgres_url, "SELECT count(*) FROM migrations") == [(CURRENT,)]
    assert sql(postgres_url, "SELECT count(*), count(DISTINCT seed) FROM runs") == [(6, 1)]
    assert sql(postgres_url, "SELECT * FROM public.runs") == [("theirs",)]


async def test_a_later_migration_keeps_the_data_and_a_failed_one_changes_nothing(postgres_url, connect_to, monkeypatch):
    await add(await connect_to(postgres_url), "one")
    first = postgres_schema.MIGRATIONS
    monkeypatch.setattr(postgres_schema, "MIGRATIONS", (*first, "CREATE TABLE later (x int); CREATE TABLE runs ()"))
    with pytest.raises(StoreError, match="already exists"):
        await connect_to(postgres_url)
    monkeypatch.setattr(postgres_schema, "MIGRATIONS", (*first, "CREATE TABLE later (x int)"))
    assert await (await connect_to(postgres_url)).trace("one") == entries()

    monkeypatch.setattr(postgres_schema, "MIGRATIONS", first)
    with pytest.raises(StoreError, match=rf"a newer Greenroom made this store \(schema {CURRENT + 1}.*Upgrade"):
        await connect_to(postgres_url)


async def test_a_database_that_cannot_hold_all_text_is_refused(postgres_url, connect_to):
    with fresh_database("ENCODING 'LATIN1' LOCALE 'C'") as url, pytest.raises(StoreError, match="encoding is LATIN1"):
        await connect_to(url)


async def test_a_damaged_store_says_so(postgres_url, connect_to):
    store = await connect_to(postgres_url)
    await add(store, "one")
    sql(postgres_url, "UPDATE entries SET data = '{' WHERE seq = 2")
    with pytest.raises(StoreError, match="not JSON"):
        await store.trace("one")


async def test_a_wrong_login_or_database_is_no_outage_and_shows_no_password(private_postgres, connect_to):
    url, host = private_postgres.url, f"127.0.0.1:{private_postgres.port}"
    sql(url, "CREATE ROLE guest LOGIN PASSWORD 'hunter2@/#?'")
    guest = f"postgres://guest:{quote('hunter2@/#?', safe='')}@{host}/postgres"
    mistakes = {
        url.replace(PASSWORD, "hunter2"): "password authentication failed",
        f"postgresql://{host}/postgres?user=greenroom&password=hunter2": "password authentication failed",
        url + "_missing": 'database "postgres_missing" does not exist',
        url + "?sslmode=hunter2": "cannot be understood",
        url + "?hunter2": "cannot be understood",
        guest: "permission denied",
        # Passwords that were not percent-encoded.
        f"postgres://greenroom:hunter2/x@{host}/postgres": "cannot be understood",
        f"postgres://greenroom:x@hunter2@{host}/postgres": "cannot be understood",
        f"postgres://greenroom:12?hunter2@{host}/postgres": "cannot be understood",
        f"postgres://greenroom:12#hunter2@{host}/postgres": "cannot be understood",
        f"postgres://greenroom:[hunter2@{host}/postgres": "cannot be understood",
        "postgres://127.0.0.1:hunter2/postgres": "cannot be understood",
        f"host=127.0.0.1 port={private_postgres.port} password=hunter2": "cannot be understood",
    }
    for mistake, cause in mistakes.items():
        with pytest.raises(StoreError, match=cause) as caught:
            await connect_to(mistake)
        assert not isinstance(caught.value, StoreUnavailable)
        assert "hunter2" not in shown(caught.value)
        assert PASSWORD not in shown(caught.value)

    sql(url, "CREATE SCHEMA greenroom AUTHORIZATION guest")
    await add(await connect_to(guest), "the owner of the schema needs no other right")
