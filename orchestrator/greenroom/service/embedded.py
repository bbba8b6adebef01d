"""The service inside another program, such as pytest: its worlds and its relay, with no control API."""

import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from greenroom.service.default import NewestWorld
from greenroom.service.instance import Instance
from greenroom.service.listening import port_of
from greenroom.service.ownership import Ownership, orphans
from greenroom.service.reach import Reach
from greenroom.service.service import Service
from greenroom.service.worlds import Ground
from greenroom.store import Home, open_store
from greenroom.telemetry.export import Exporter
from greenroom.twins import installed_twins
from greenroom_relay.guards import Hosts
from greenroom_relay.relay import LOOPBACK, Relay, Sharing

MOST_WORLDS = 100
_NO_PORT = -1
"""In a lease, so that no `greenroom serve` takes these worlds for its own."""


@asynccontextmanager
async def embedded(home: Home) -> AsyncIterator[Service]:
    """Its worlds end with it, and their traces stay. Raises InputError if it cannot start."""
    secret = home.prepare()
    async with AsyncExitStack() as stack:
        store = await open_store(home)
        stack.push_async_callback(store.close)
        for orphan in await orphans(store, home, secret, _NO_PORT):
            await store.close_run(orphan.run.id)
        http, smtp = (stack.enter_context(socket.create_server((LOOPBACK, 0), backlog=1024)) for _ in range(2))
        ports, hosts = (port_of(http), port_of(smtp)), Hosts([LOOPBACK])
        reach = Reach((), hosts, _NO_PORT, ports)
        instance = Instance(home, secret, *ports)
        stack.enter_context(instance.alive())
        sharing = Sharing(http, smtp, LOOPBACK, hosts, reach.allows, installed_twins())
        relay = await stack.enter_async_context(Relay(smtp_tls=None, sharing=sharing))
        ownership = Ownership(store, secret, instance.name, _NO_PORT)
        ground = Ground(home, secret, store, relay, reach, ownership, stack.enter_context(Exporter()), {})
        service = Service(ground, NewestWorld(), MOST_WORLDS)
        stack.push_async_callback(service.stop)
        stack.push_async_callback(_abandon_all, service)
        await service.start(())
        yield service


async def _abandon_all(service: Service) -> None:
    for served in [*service.worlds.open.values()]:
        await service.abandon(served)
