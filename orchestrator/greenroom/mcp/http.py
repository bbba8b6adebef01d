"""MCP over the control port. The library speaks ASGI, and this hands it a request that has passed the guard."""

import asyncio
from collections.abc import MutableMapping
from typing import Any

from aiohttp import web
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from greenroom.mcp.server import build_server
from greenroom.service.service import Service

Message = MutableMapping[str, Any]


async def answer(service: Service, request: web.Request) -> web.Response:
    """With no session and no stream: worlds are named in each call, so a client outlives a restart of the service."""
    body, response, written = await request.read(), web.Response(), bytearray()
    incoming = asyncio.Queue[Message]()
    incoming.put_nowait({"type": "http.request", "body": body})

    async def send(message: Message) -> None:
        if message["type"] == "http.response.start":
            response.set_status(message["status"])
            response.headers.extend((name.decode(), value.decode()) for name, value in message.get("headers", ()))
        else:
            written.extend(message.get("body", b""))

    async def held() -> Service:
        return service

    headers = [(name.lower(), value) for name, value in request.raw_headers if name.lower() != b"authorization"]
    scope = {"type": "http", "method": request.method, "path": request.path, "query_string": b"", "headers": headers}
    manager = StreamableHTTPSessionManager(
        build_server(held, local=False),
        stateless=True,
        json_response=True,
        max_request_body_size=request.client_max_size,
    )
    async with manager.run():
        await manager.handle_request(scope, incoming.get, send)
    response.body = bytes(written)
    return response
