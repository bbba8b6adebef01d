import pytest

from tests.twins.zendesk.desk import PEOPLE, Desk


@pytest.fixture
def open_desk(serve, monkeypatch):
    """Opens a desk with the usual people and the given collections. zenpy finds it through the environment."""

    def open_(webhooks=(), zendesk=None, **collections):
        world = serve(seed={"zendesk": PEOPLE | collections | (zendesk or {})}, webhooks=webhooks)
        for name in ("ZENPY_FORCE_SCHEME", "ZENPY_FORCE_NETLOC"):
            monkeypatch.setenv(name, world.env[name])
        return Desk(world)

    return open_


@pytest.fixture
def desk(open_desk):
    return open_desk()
