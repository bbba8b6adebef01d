"""The listeners, and the worlds that they serve."""

import asyncio
import logging
import ssl
from contextlib import AsyncExitStack
from typing import Self

import aiohttp
from aiohttp import web

from greenroom_core.world import World
from greenroom_relay.directory import Directory
from greenroom_relay.http import HttpListener
from greenroom_relay.pump import Pump
from greenroom_relay.smtp import SmtpListener
from greenroom_relay.tenant import Host, Tenant

LOOPBACK = "127.0.0.1"

# A killed app leaves half-sent requests behind, which aiohttp would report on standard error.
_server_log = logging.getLogger("greenroom.relay.http")
_server_log.addHandler(logging.NullHandler())


async def _send_once(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """aiohttp silently repeats a GET, PUT or DELETE after these errors, and the app would be blamed for both."""
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise aiohttp.ClientConnectionError(str(error)) from error


class Relay:
    """Listens on free ports of the loopback address for as long as its `async with` block lasts."""

    origin: str
    smtp_port: int

    def __init__(self, *, smtp_tls: ssl.SSLContext | None = None) -> None:
        """With `smtp_tls`, the SMTP listener offers STARTTLS."""
        self._smtp_tls = smtp_tls
        self._directory = Directory()
        self._stack = AsyncExitStack()

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            self.origin = f"http://{LOOPBACK}:{await self._listen_http(stack)}"
            self.smtp_port = await self._listen_smtp(stack)
            self.client = await stack.enter_async_context(
                aiohttp.ClientSession(
                    # A fresh connection each time: a pooled one may belong to an app that has since been killed.
                    connector=aiohttp.TCPConnector(force_close=True, limit=0),
                    cookie_jar=aiohttp.DummyCookieJar(),
                    timeout=aiohttp.ClientTimeout(),
                    middlewares=[_send_once],
                )
            )
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    def admit(self, world: World, host: Host) -> tuple[Tenant, Pump]:
        """Serve a world, and dispatch its outbox."""
        tenant = Tenant(world, host, self.origin)
        self._directory.add(tenant)
        pump = Pump(tenant, self.client)
        self._stack.push_async_callback(pump.stop)
        return tenant, pump

    async def _listen_http(self, stack: AsyncExitStack) -> int:
        server = web.Server(HttpListener(self._directory), access_log=None, logger=_server_log, max_line_size=65536)
        runner = web.ServerRunner(server, shutdown_timeout=0.01)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        await web.TCPSite(runner, LOOPBACK, 0).start()
        return int(runner.addresses[0][1])

    async def _listen_smtp(self, stack: AsyncExitStack) -> int:
        listener = SmtpListener(self._directory, self._smtp_tls)
        server = await asyncio.get_running_loop().create_server(listener, LOOPBACK, 0)
        stack.callback(listener.close)
        stack.callback(server.close)
        return int(server.sockets[0].getsockname()[1])
