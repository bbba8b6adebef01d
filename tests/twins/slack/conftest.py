from functools import partial

import pytest

from greenroom_slack import SlackTwin
from tests.twins.slack.helpers import SEED, client_of, methods_named_in


@pytest.fixture(autouse=True)
def _reaches_what_it_names(request, monkeypatch):
    """A method counts as tested by the tests that name it, so each of those must really call it."""
    reached, handle = set(), SlackTwin.handle

    def noting(twin, call, tx):
        reached.add(call.path.removeprefix("/api/"))
        return handle(twin, call, tx)

    monkeypatch.setattr(SlackTwin, "handle", noting)
    yield
    assert not reached or methods_named_in(request.function) <= reached


@pytest.fixture
def world(serve):
    """Its app subscribes to no event, so that the inbox holds only what people did."""
    return serve({"slack": SEED | {"apps": [{"bot_events": []}]}}, ["slack"])


@pytest.fixture
def slack(world):
    return client_of(world)


@pytest.fixture
def post(slack):
    return partial(slack.chat_postMessage, channel="CAPPROVALS", text="Hello")
