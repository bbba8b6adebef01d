"""A fresh world behind a relay of its own."""

import os
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any

from greenroom.fidelity.client import Client, NoAnswer, connect
from greenroom.fidelity.subject import Subject
from greenroom.play.seeds import build_inline
from greenroom.twins import installed_twins
from greenroom_core.clock import to_iso
from greenroom_core.fidelity import Answer, Ask
from greenroom_core.world import World
from greenroom_relay.relay import Relay
from greenroom_relay.tenant import Closed, Host, Tenant


class Sandbox:
    def __init__(self, tenant: Tenant, client: Client) -> None:
        self._tenant = tenant
        self._client = client

    def now(self) -> float:
        return self._tenant.world.clock.now()

    async def wait(self, seconds: float) -> None:
        with suppress(Closed), self._tenant.working():  # the next call reports a halt
            self._tenant.world.advance(seconds)

    async def send(self, ask: Ask) -> Answer:
        try:
            return await self._client.send(ask)
        finally:
            if not self._tenant.open:
                halts = (entry.data for entry in self._tenant.world.entries if entry.kind == "step")
                raise NoAnswer(next(data["reason"] for data in halts if data["event"] == "halt"))


@asynccontextmanager
async def sandbox(subject: Subject, seed: Mapping[str, Any], start: float) -> AsyncIterator[Sandbox]:
    """The clock is pinned to `start`, unless the seed pins it."""
    twins = {**installed_twins(), subject.service: subject.twin}
    world = World(twins, build_inline({"clock": to_iso(start), **seed}))
    async with Relay() as relay:
        tenant, _ = relay.admit(world, Host(os.urandom(32)))
        token = subject.twin.credentials(tenant.sites[subject.service])[0]
        async with connect(relay.origin, {"authorization": f"Bearer {token}"}) as client:
            yield Sandbox(tenant, client)
