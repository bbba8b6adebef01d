"""The listeners, and the worlds that they serve."""

import asyncio
import logging
import socket
import ssl
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import Self

import aiohttp
from aiohttp import web
from aiohttp.http import HttpProcessingError
from yarl import URL

from greenroom_core.twin import ApiTwin, Twin
from greenroom_core.world import World
from greenroom_relay.directory import Directory
from greenroom_relay.guards import Hosts, origin_of
from greenroom_relay.http import HttpListener
from greenroom_relay.pump import Pump
from greenroom_relay.smtp import SmtpListener
from greenroom_relay.tenant import Host, Tenant

LOOPBACK = "127.0.0.1"

# A killed app leaves half-sent requests behind, which aiohttp would report on standard error.
quiet_log = logging.getLogger("greenroom.relay.http")
quiet_log.addHandler(logging.NullHandler())
# What is not HTTP has had its 400. Its traceback would read as a failure of ours, and quote the request's headers.
quiet_log.addFilter(lambda record: not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError)))


async def _send_once(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """aiohttp silently repeats a GET, PUT or DELETE after these errors, and the app would be blamed for both."""
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise aiohttp.ClientConnectionError(str(error)) from error


@dataclass(frozen=True)
class Sharing:
    """How a service shares one relay among its worlds. `name` is the host by which apps reach its two sockets."""

    http: socket.socket
    smtp: socket.socket
    name: str
    hosts: Hosts
    may_reach: Callable[[URL], bool]
    twins: Mapping[str, Twin]

    async def guard(self, request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
        if not self.may_reach(request.url):
            raise aiohttp.InvalidURL(request.url.origin(), "it is not on the allow-list")
        return await send(request)


@dataclass(frozen=True)
class Address:
    """Where a relay of one run listens, and the host by which its app reaches that."""

    name: str = LOOPBACK
    listen: str = LOOPBACK

    @property
    def family(self) -> socket.AddressFamily:
        return socket.AF_INET6 if ":" in self.listen else socket.AF_INET

    def free_port(self) -> socket.socket:
        return socket.create_server((self.listen, 0), family=self.family)


class Relay:
    """Listens for as long as its `async with` block lasts: without `sharing`, on free ports of its `address`."""

    origin: str
    smtp_port: int
    http_protocol: web.Server
    """Serves a connection that came in some other way, as the HTTP listener would."""

    def __init__(
        self, *, smtp_tls: ssl.SSLContext | None = None, sharing: Sharing | None = None, address: Address | None = None
    ) -> None:
        """With `smtp_tls`, the SMTP listener offers STARTTLS."""
        self._smtp_tls = smtp_tls
        self._sharing = sharing
        self._address = address or Address()
        twins = sharing.twins if sharing else {}
        apis = {service: twin for service, twin in twins.items() if isinstance(twin, ApiTwin)}
        self.directory = Directory(apis, shared=sharing is not None)
        self.name = sharing.name if sharing else self._address.name
        self._stack = AsyncExitStack()

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            self.origin = origin_of(self.name, await self._listen_http(stack))
            self.smtp_port = await self._listen_smtp(stack)
            self.client = await stack.enter_async_context(
                aiohttp.ClientSession(
                    # A fresh connection each time: a pooled one may belong to an app that has since been killed.
                    connector=aiohttp.TCPConnector(force_close=True, limit=0),
                    cookie_jar=aiohttp.DummyCookieJar(),
                    timeout=aiohttp.ClientTimeout(),
                    middlewares=[self._sharing.guard, _send_once] if self._sharing else [_send_once],
                )
            )
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    def admit(self, world: World, host: Host) -> tuple[Tenant, Pump]:
        """Serve a world, and dispatch its outbox. On a shared relay, stopping the pump is for the caller."""
        tenant = Tenant(world, host, self.origin)
        self.directory.add(tenant)
        pump = Pump(tenant, self.client)
        if self._sharing is None:
            self._stack.push_async_callback(pump.stop)
        return tenant, pump

    async def _listen_http(self, stack: AsyncExitStack) -> int:
        listener = HttpListener(self.directory, self._sharing.hosts if self._sharing else None)
        self.http_protocol = web.Server(listener, access_log=None, logger=quiet_log, max_line_size=65536)
        runner = web.ServerRunner(self.http_protocol, shutdown_timeout=0.01)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        await web.SockSite(
            runner, self._sharing.http if self._sharing else self._address.free_port(), backlog=1024
        ).start()
        return int(runner.addresses[0][1])

    async def _listen_smtp(self, stack: AsyncExitStack) -> int:
        listener = SmtpListener(self.directory, self._smtp_tls)
        bound = self._sharing.smtp if self._sharing else self._address.free_port()
        server = await asyncio.get_running_loop().create_server(listener, sock=bound)
        stack.callback(listener.close)
        stack.callback(server.close)
        return int(server.sockets[0].getsockname()[1])
