"""The official client, connected once to `greenroom mcp` and once to `greenroom serve`."""

import pytest
from mcp import Client, StdioServerParameters

from tests.agents.client import connected, http_client
from tests.cli.support import GREENROOM, environment
from tests.service.conftest import service  # noqa: F401


@pytest.fixture(scope="module")
def stdio(tmp_path_factory):
    folder, env = tmp_path_factory.mktemp("project"), environment()
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    server = StdioServerParameters(command=GREENROOM[0], args=[*GREENROOM[1:], "mcp"], env=env, cwd=folder)
    with connected(Client(server), folder) as agent:
        yield agent


@pytest.fixture(scope="module")
def http(service):  # noqa: F811
    with connected(http_client(service, "auto"), service.home) as agent:
        yield agent


@pytest.fixture(scope="module")
def http_with_handshake(service):  # noqa: F811
    with connected(http_client(service, "legacy"), service.home) as agent:
        yield agent


@pytest.fixture(params=[pytest.param("stdio", marks=pytest.mark.slow), "http", "http_with_handshake"])
def agent(request):
    return request.getfixturevalue(request.param)
