"""The pages alone, over a store, for `greenroom open`. It holds no world and has no API."""

import secrets
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from greenroom.errors import InputError
from greenroom.service.api.guard import Guard
from greenroom.service.instance import Notice
from greenroom.service.listening import answering, port_of
from greenroom.service.web.pages import Pages
from greenroom.service.web.visit import MAX_FORM, Given
from greenroom.store import Home, Store
from greenroom_relay.guards import Hosts, origin_of
from greenroom_relay.relay import LOOPBACK


@asynccontextmanager
async def viewing(store: Store, home: Home, port: int, given: Given) -> AsyncIterator[Notice]:
    """Its token is made for this once, and leaves the process only as tickets."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise InputError(f"Cannot listen on port {port}: {cause}. Change --port, or leave it out.") from error
    token = secrets.token_hex(32)
    app = web.Application(client_max_size=MAX_FORM)
    app.router.add_route("*", "/{path:.*}", Pages(Guard(Hosts(()), token), store, home, given=given).answer)
    with listener:
        async with answering(app, listener):
            yield Notice(origin_of(LOOPBACK, port_of(listener)), token)
