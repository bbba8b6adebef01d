import pytest

from greenroom.store import Home, open_store

# Another store joins the contract with a line here: given a scratch folder, it opens the same storage each time.
OPENERS = {"sqlite": lambda folder: open_store(Home(folder))}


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
