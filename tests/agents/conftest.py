"""The official client, connected once to `greenroom mcp` and once to `greenroom serve`."""

import json
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.cli.support import GREENROOM, environment
from tests.service.conftest import service  # noqa: F401


@dataclass
class Agent:
    portal: object
    client: Client
    folder: Path

    def result(self, tool, arguments, **more):
        return self.portal.call(lambda: self.client.call_tool(tool, arguments, **more))

    def __call__(self, tool, /, **arguments):
        result = self.result(tool, arguments)
        assert not result.is_error, result.content[0].text
        assert json.loads(result.content[0].text) == result.structured_content
        assert result.structured_content["next"]
        return result.structured_content

    def refused(self, tool, /, **arguments):
        result = self.result(tool, arguments)
        assert result.is_error, result.structured_content
        return result.content[0].text

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}


@contextmanager
def connected(client, folder):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client) as entered:
        yield Agent(portal, entered, folder)


@asynccontextmanager
async def http_client(running, mode):
    headers = {"Authorization": f"Bearer {running.token}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=90, trust_env=False) as http,
        Client(streamable_http_client(f"{running.url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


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


@pytest.fixture(params=["stdio", "http", "http_with_handshake"])
def agent(request):
    return request.getfixturevalue(request.param)
