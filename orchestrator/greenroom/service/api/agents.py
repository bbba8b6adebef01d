"""The door to the MCP tools."""

from aiohttp import web

from greenroom.service.importing import import_aside
from greenroom.service.service import Service


async def answer_agent(service: Service, request: web.Request) -> web.StreamResponse:
    await import_aside("greenroom.mcp.http")
    from greenroom.mcp.http import answer

    return await answer(service, request)
