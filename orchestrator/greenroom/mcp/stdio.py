"""MCP over standard input and output, with worlds of its own."""

import asyncio
import threading
from concurrent.futures import Future
from contextlib import AsyncExitStack

import anyio
from mcp.server.stdio import stdio_server

from greenroom.mcp.server import build_server
from greenroom.service.embedded import embedded
from greenroom.service.service import Service
from greenroom.store import Home


class _Input(anyio.AsyncFile[str]):
    """A read that a signal can cut short. The library's own would wait for the client's next line."""

    async def readline(self) -> str:
        line = Future[str]()
        line.set_running_or_notify_cancel()

        def read() -> None:
            try:
                line.set_result(self.wrapped.readline())
            except OSError:
                line.set_result("")

        threading.Thread(target=read, name="greenroom-stdin", daemon=True).start()
        return await asyncio.wrap_future(line)


async def serve_stdio(home: Home) -> None:
    """Until the client closes standard input."""
    async with AsyncExitStack() as stack:
        started: list[Service] = []
        starting = asyncio.Lock()

        async def start() -> Service:
            async with starting:
                if not started:
                    started.append(await stack.enter_async_context(embedded(home)))
            return started[0]

        # A client starts its servers in every folder that it opens, so the home is made only for a tool's call.
        server = build_server(lambda: asyncio.shield(start()), local=True)
        lines = open(0, encoding="utf-8", errors="replace", closefd=False)  # noqa: ASYNC230, SIM115
        async with stdio_server(stdin=_Input(lines)) as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())
