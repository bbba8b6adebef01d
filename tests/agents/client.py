"""The official client, for tests that are not async."""

import json
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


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
