import os
import sqlite3
import stat
import subprocess
import sys
from contextlib import asynccontextmanager, closing

import pytest

from greenroom.errors import InputError
from greenroom.store import Home, Query, StoreError, open_store, sqlite_schema
from tests.store.samples import SEED, add
from tests.support import ROOT


@asynccontextmanager
async def opened(home):
    store = await open_store(home)
    try:
        yield store
    finally:
        await store.close()


@pytest.fixture
async def home(tmp_path):
    home = Home(tmp_path / "a home")
    home.prepare()
    async with opened(home) as store:
        await add(store, "one")
    return home


def sql(home, statement, values=()):
    with closing(sqlite3.connect(home.database, isolation_level=None)) as db:
        return db.execute(statement, values).fetchall()


async def test_a_seed_is_stored_once_for_each_digest(home):
    async with opened(home) as store:
        await add(store, "two")
        await add(store, "three", SEED | {"salt": "other"})
    assert sql(home, "SELECT count(*) FROM seeds") == [(2,)]
    assert sql(home, "SELECT count(data) FROM entries WHERE seq = 0") == [(0,)]
    assert sql(home, "PRAGMA journal_mode") == [("wal",)]


async def test_a_later_migration_keeps_the_data_and_a_failed_one_changes_nothing(home, monkeypatch):
    first = sqlite_schema.MIGRATIONS
    monkeypatch.setattr(sqlite_schema, "MIGRATIONS", (*first, "CREATE TABLE later (x); CREATE TABLE runs (x)"))
    with pytest.raises(StoreError):
        await open_store(home)
    assert sql(home, "PRAGMA user_version") == [(len(first),)]
    monkeypatch.setattr(sqlite_schema, "MIGRATIONS", (*first, "CREATE TABLE later (x)"))
    async with opened(home) as store:
        assert len((await store.entries(Query())).rows) == 5
    assert sql(home, "PRAGMA user_version") == [(len(first) + 1,)]


async def test_a_newer_schema_is_refused(home):
    sql(home, "PRAGMA user_version = 99")
    with pytest.raises(StoreError, match=r"a newer Greenroom made this store \(schema 99.*Upgrade"):
        await open_store(home)


@pytest.mark.parametrize(
    "damage",
    [
        lambda home: home.database.write_bytes(b"not a database" * 100),
        lambda home: home.database.write_bytes(home.database.read_bytes()[:6000]),
        lambda home: sql(home, "DROP TABLE cases"),
        lambda home: sql(home, "DELETE FROM seeds"),
        lambda home: sql(home, "UPDATE entries SET data = '{' WHERE seq = 2"),
    ],
)
async def test_a_damaged_store_says_what_to_do(home, damage):
    damage(home)
    with pytest.raises(StoreError, match=r"greenroom\.db: .*Move it away"):
        async with opened(home) as store:
            await store.entries(Query())


FIRST_USER = """
import asyncio, pathlib, sys
from greenroom.store import Home, open_store
from tests.store.samples import add

async def main():
    home = Home(pathlib.Path(sys.argv[1]))
    print("ready", flush=True)
    sys.stdin.read()
    print(home.prepare().hex())
    store = await open_store(home)
    for n in range(5):
        await add(store, f"{sys.argv[2]}-{n}")
    await store.close()

asyncio.run(main())
"""


def test_processes_that_make_one_home_at_once_share_its_secret_and_store(tmp_path):
    home = Home(tmp_path / "new")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": ROOT}
    users = [subprocess.Popen([sys.executable, "-c", FIRST_USER, home.path, str(n)], **pipes) for n in range(4)]
    assert [user.stdout.readline() for user in users] == ["ready\n"] * 4
    for user in users:
        user.stdin.close()
    assert {user.stdout.read().strip() for user in users} == {home.prepare().hex()}
    assert [user.wait() for user in users] == [0] * 4
    assert sql(home, "SELECT count(*) FROM entries") == [(4 * 5 * 5,)]


def test_the_secret_is_private_and_differs_between_homes(tmp_path):
    one, other = Home(tmp_path / "one").prepare(), Home(tmp_path / "other").prepare()
    assert len(one) == 32
    assert one != other
    assert stat.S_IMODE((tmp_path / "one" / "secret").stat().st_mode) == 0o600
    assert (tmp_path / "one" / ".gitignore").read_text() == "*\n"


def test_a_home_among_the_users_files_hides_only_its_own_from_git(tmp_path):
    (tmp_path / "app.py").touch()
    Home(tmp_path).prepare()
    assert (tmp_path / ".gitignore").read_text().split() == [
        "/.gitignore",
        "/secret",
        "/greenroom.db*",
        "/receipts/",
        "/services/",
        "/sweeps/",
    ]


async def test_a_read_only_store_is_found_when_the_home_is_prepared(home, monkeypatch):
    home.database.chmod(0o444)
    if os.geteuid() == 0:  # root may write anything, so ask the mode as any other owner would have to
        monkeypatch.setattr(os, "access", lambda path, _: bool(path.stat().st_mode & stat.S_IWUSR))
    with pytest.raises(InputError, match="read-only"):
        home.prepare()


def test_a_file_that_is_not_a_secret_is_neither_used_nor_replaced(tmp_path):
    (tmp_path / "secret").write_text("mine")
    with pytest.raises(InputError, match="not a home secret"):
        Home(tmp_path).prepare()
    assert (tmp_path / "secret").read_text() == "mine"
