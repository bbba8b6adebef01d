import pytest

from greenroom.store.sqlite import SqliteStore

# Another store joins the contract with a line here: given a scratch folder, it opens the same storage each time.
OPENERS = {"sqlite": lambda folder: SqliteStore.open(folder / "greenroom.db")}


@pytest.fixture(params=OPENERS)
async def connect(request, tmp_path):
    opened = []

    async def connect():
        opened.append(await OPENERS[request.param](tmp_path))
        return opened[-1]

    yield connect
    for store in opened:
        await store.close()


@pytest.fixture
async def store(connect):
    return await connect()
