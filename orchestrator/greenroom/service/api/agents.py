"""The door to the MCP tools."""

import asyncio
from importlib import import_module

from aiohttp import web

from greenroom.service.service import Service


async def answer_agent(service: Service, request: web.Request) -> web.StreamResponse:
    """The library is slow to import, so that waits for the first agent, and keeps no app's call waiting."""
    await asyncio.to_thread(import_module, "greenroom.mcp.http")
    from greenroom.mcp.http import answer

    return await answer(service, request)
