"""The forward proxy, for an app with no setting for a base URL: it answers as the vendors, and refuses other hosts."""

import asyncio
import socket
import ssl
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from yarl import URL

from greenroom_relay.guards import matches, split_authority
from greenroom_relay.tenant import Closed, Tenant

LOCAL = ("127.0.0.1", "localhost", "::1")
"""The hosts that the app is told to reach directly. Some clients ask the proxy for them all the same."""

MAX_HEAD = 64 * 1024
_PATIENCE = 30.0
_TLS_HANDSHAKE = b"\x16"
_HOP_HEADERS = (b"connection:", b"proxy-")


def _domains(hosts: Sequence[str]) -> list[str]:
    """Patterns for all the other hosts of the vendor that has these."""
    return [f"*.{host.partition('.')[2] if host.count('.') > 1 else host}" for host in hosts]


@dataclass(frozen=True)
class _Ask:
    """What a client wants. `request` is None for a tunnel, and else what to send on to the server."""

    host: str
    port: int
    request: bytes | None = None
    secure: bool = False


class Proxy:
    """Listens on loopback for as long as its `async with` block lasts. `serve` makes the relay's HTTP protocol."""

    port: int

    def __init__(
        self, tenant: Tenant, serve: Callable[[], asyncio.Protocol], tls: ssl.SSLContext, allow: Sequence[str]
    ) -> None:
        self._tenant = tenant
        self._serve = serve
        self._tls = tls
        self._allow = allow
        self._vendors = [host for twin in tenant.apis.values() for host in twin.hosts]
        self._relay = URL(tenant.origin)
        self._noted: set[tuple[str, int]] = set()
        self._tasks: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        self._listener = socket.create_server((LOCAL[0], 0), backlog=1024)
        self._listener.setblocking(False)
        self.port = self._listener.getsockname()[1]
        self._tasks.add(asyncio.create_task(self._accept()))
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self._listener.close()

    async def _accept(self) -> None:
        try:
            while True:
                with suppress(ConnectionError):
                    client, _ = await asyncio.get_running_loop().sock_accept(self._listener)
                    self._tasks.add(task := asyncio.create_task(self._attend(client)))
                    task.add_done_callback(self._tasks.discard)
        except OSError as error:
            self._tenant.halt(error)

    async def _attend(self, client: socket.socket) -> None:
        self._tenant.traffic.pulses += 1
        try:
            with client, suppress(OSError, Closed):
                async with asyncio.timeout(_PATIENCE):
                    ask = _parse(await _read_head(client))
                if ask is None:
                    await _answer(client, "400 Bad Request", "This is a proxy. It takes CONNECT, or an absolute URL.")
                else:
                    await self._route(client, ask)
        except Exception as error:  # left off the record, Greenroom's failure would be judged as the app's
            self._tenant.halt(error)

    async def _route(self, client: socket.socket, ask: _Ask) -> None:
        if matches(self._vendors, ask.host, ask.port) or (ask.host in LOCAL and ask.port == self._relay.port):
            if ask.request is None:
                await self._answer_as_vendor(client)
            else:
                await self._pass_on(client, _Ask(self._relay.host or "", self._relay.port or 0, ask.request))
        elif ask.host in LOCAL:
            await self._pass_on(client, ask)
        elif matches(self._allow, ask.host, ask.port):
            self._note("allowed", ask)
            await self._pass_on(client, ask)
        else:
            apis = self._tenant.apis.items()
            owners = [name for name, twin in apis if matches(_domains(twin.hosts), ask.host, ask.port)]
            self._note("refused", ask, **({"vendor": owners[0]} if owners else {}))
            await _answer(client, "403 Refused by Greenroom", f"{ask.host} has no twin and is not in app.allow.")

    def _note(self, event: str, ask: _Ask, **more: str) -> None:
        """Once for each host: a client that retries for ever must not fill the trace."""
        if (ask.host, ask.port) not in self._noted:
            self._noted.add((ask.host, ask.port))
            with self._tenant.working():
                self._tenant.world.record("app", {"event": event, "host": ask.host, "port": ask.port, **more})

    async def _answer_as_vendor(self, client: socket.socket) -> None:
        """Give the tunnel to the relay. Python's Socket Mode client starts TLS even for `ws://`, and others do not."""
        loop = asyncio.get_running_loop()
        await _answer(client, "200 Connection established")
        tls = self._tls if await _peek(client) == _TLS_HANDSHAKE else None
        try:
            with self._tenant.traffic.call():
                await loop.connect_accepted_socket(self._serve, client.dup(), ssl=tls)
        except ssl.SSLError as error:
            with self._tenant.working():
                self._tenant.world.record("app", {"event": "distrust", "reason": error.reason or str(error)})
        self._tenant.traffic.pulses += 1

    async def _pass_on(self, client: socket.socket, ask: _Ask) -> None:
        try:
            with self._tenant.traffic.call():
                async with asyncio.timeout(_PATIENCE):
                    theirs, to_them = await asyncio.open_connection(ask.host, ask.port, ssl=ask.secure or None)
        except (OSError, UnicodeError):
            await _answer(client, "502 Bad Gateway", f"{ask.host}:{ask.port} cannot be reached.")
            return
        try:
            if ask.request is None:
                await _answer(client, "200 Connection established")
            to_them.write(ask.request or b"")
            sending = asyncio.create_task(self._send(client, to_them))
            try:
                while chunk := await theirs.read(65536):
                    self._tenant.traffic.pulses += 1
                    await asyncio.get_running_loop().sock_sendall(client, chunk)
            finally:
                sending.cancel()
                await asyncio.wait([sending])
        finally:
            to_them.close()

    async def _send(self, client: socket.socket, to_them: asyncio.StreamWriter) -> None:
        with suppress(OSError, RuntimeError):  # uvloop raises the second for a transport that has closed
            while chunk := await asyncio.get_running_loop().sock_recv(client, 65536):
                self._tenant.traffic.pulses += 1
                to_them.write(chunk)
                await to_them.drain()
            to_them.write_eof() if to_them.can_write_eof() else to_them.close()


async def _read_head(client: socket.socket) -> bytes:
    """A request's head, and whatever came with it. Empty if it never ends."""
    read = b""
    while b"\r\n\r\n" not in read:
        chunk = await asyncio.get_running_loop().sock_recv(client, 8192)
        if not chunk or len(read) > MAX_HEAD:
            return b""
        read += chunk
    return read


def _parse(read: bytes) -> _Ask | None:
    head, _, rest = read.partition(b"\r\n\r\n")
    line, *headers = head.split(b"\r\n")
    try:
        method, target, version = line.decode("ascii").split(" ")
        url = URL(f"//{target}" if method == "CONNECT" else target, encoded=True)
        host, port = (url.raw_host or "").lower().rstrip("."), url.port
    except ValueError:
        return None
    if port is None or len(host) > 253 or split_authority(host) is None:
        return None
    if method == "CONNECT":
        return _Ask(host, port)
    if url.scheme not in ("http", "https"):
        return None
    # One request for each connection, since the next one on it might be for another host.
    kept = [header for header in headers if not header.lower().startswith(_HOP_HEADERS)]
    lines = [f"{method} {url.raw_path_qs or '/'} {version}".encode(), *kept, b"Connection: close", b"", rest]
    return _Ask(host, port, b"\r\n".join(lines), url.scheme == "https")


async def _peek(client: socket.socket) -> bytes:
    """The first byte that the client sends, left unread."""
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(client.fileno(), readable.set)
    try:
        await readable.wait()
    finally:
        loop.remove_reader(client.fileno())
    return client.recv(1, socket.MSG_PEEK)


async def _answer(client: socket.socket, status: str, text: str | None = None) -> None:
    rest = "\r\n" if text is None else f"Content-Length: {len(text)}\r\nConnection: close\r\n\r\n{text}"
    await asyncio.get_running_loop().sock_sendall(client, f"HTTP/1.1 {status}\r\n{rest}".encode())
