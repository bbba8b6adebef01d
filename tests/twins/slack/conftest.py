from functools import partial

import pytest

from tests.twins.slack.helpers import SEED, client_of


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
