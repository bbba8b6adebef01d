import pytest

from greenroom.observe.client import Reader
from greenroom.store import Home, open_store
from tests.observe.support import Production
from tests.support.postgres import database_url, postgres_url, private_postgres  # noqa: F401


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The seconds that the client would have waited."""
    waited = []

    async def pause(self, seconds):
        waited.append(seconds)

    monkeypatch.setattr(Reader, "_pause", pause)
    return waited


@pytest.fixture
async def open_at(tmp_path, monkeypatch):
    opened = []

    async def open_at(url):
        monkeypatch.setenv("GREENROOM_DATABASE_URL", url or "")
        opened.append(await open_store(Home(tmp_path)))
        return opened[-1]

    yield open_at
    for store in opened:
        await store.close()


@pytest.fixture
async def store(open_at):
    return await open_at(None)


@pytest.fixture
def production(serve, store, tmp_path, monkeypatch):
    """Opens a world that plays production: `production(section, seed)`."""
    return lambda *args, **more: Production(serve, store, tmp_path, monkeypatch, *args, **more)
