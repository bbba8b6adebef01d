"""Whose open runs are whose, where several services share a store."""

import time

from greenroom.service.instance import home_fingerprint, is_dead, real_ports
from greenroom.store import Home, Lease, OpenRun, Store

LEASE_SECONDS = 60.0
"""A lease only keeps others from deleting a run. Taking one over rests on the lock in the home."""


async def orphans(store: Store, home: Home, secret: bytes, port: int) -> list[OpenRun]:
    """The open runs that a service asked for this relay port inherits, oldest first.

    Credentials derive from the home and the wiring names the port, so no other service could go on with them.
    """
    return [
        found
        for found in await store.open_runs(home_fingerprint(secret))
        if port in (found.lease.port, real_ports(found.lease.instance)[0]) and is_dead(home, found.lease.instance)
    ]


class Ownership:
    """`port` is the relay's, as it was asked for."""

    def __init__(self, store: Store, secret: bytes, instance: str, port: int) -> None:
        self.instance = instance
        self._store = store
        self._home = home_fingerprint(secret)
        self._port = port

    def lease(self) -> Lease:
        return Lease(self._home, self.instance, self._port, time.time() + LEASE_SECONDS)

    async def take(self, orphan: OpenRun) -> bool:
        """False if another service was quicker."""
        return await self._store.take_over(orphan.run.id, orphan.lease.instance, self.lease())

    async def held(self) -> set[str]:
        found = await self._store.open_runs(self._home)
        return {each.run.id for each in found if each.lease.instance == self.instance}

    async def renew(self) -> None:
        await self._store.renew(self.instance, self.lease().until)

    async def release(self) -> None:
        """The runs stay open, for the next start."""
        await self._store.renew(self.instance, time.time())
