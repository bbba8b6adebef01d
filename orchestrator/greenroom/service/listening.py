"""Opening a port, and answering on it."""

import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from aiohttp import web

from greenroom.errors import InputError
from greenroom_relay.relay import quiet_log


def bind(host: str, port: int, flag: str, former: int | None = None) -> socket.socket:
    """Where any port will do, the `former` one keeps the wiring of resumed worlds true."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if former and not port:
        with suppress(OSError):
            return socket.create_server((host, former), family=family, backlog=1024)
    try:
        return socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise InputError(f"Cannot listen on {host}, port {port}: {cause}. Change --host, or {flag}.") from error


def port_of(listener: socket.socket) -> int:
    return int(listener.getsockname()[1])


@asynccontextmanager
async def answering(app: web.Application, listener: socket.socket) -> AsyncIterator[None]:
    runner = web.AppRunner(app, access_log=None, logger=quiet_log, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.SockSite(runner, listener, backlog=1024).start()
        yield
    finally:
        await runner.cleanup()
