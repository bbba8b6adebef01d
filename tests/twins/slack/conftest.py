from functools import partial

import pytest

from tests.twins.slack.helpers import SEED, client_of


@pytest.fixture
def world(serve):
    return serve({"slack": SEED}, ["slack"])


@pytest.fixture
def slack(world):
    return client_of(world)


@pytest.fixture
def post(slack):
    return partial(slack.chat_postMessage, channel="CAPPROVALS", text="Hello")
