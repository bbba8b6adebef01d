import pytest

from greenroom.store import Home, open_store
from tests.support.postgres import database_url, postgres_url, private_postgres  # noqa: F401


@pytest.fixture(autouse=True)
def no_database_of_the_users(monkeypatch):
    monkeypatch.delenv("GREENROOM_DATABASE_URL", raising=False)


@pytest.fixture
async def connect_to(tmp_path, monkeypatch):
    """Opens a store as every command does: at a URL, or with None, in the test's folder."""
    opened = []

    async def connect_to(url):
        monkeypatch.setenv("GREENROOM_DATABASE_URL", url or "")
        opened.append(await open_store(Home(tmp_path)))
        return opened[-1]

    yield connect_to
    for store in opened:
        await store.close()


@pytest.fixture
def connect(database_url, connect_to):  # noqa: F811
    """On SQLite and on PostgreSQL: opens the same storage each time."""
    return lambda: connect_to(database_url)


@pytest.fixture
async def store(connect):
    return await connect()
