"""One world as the relay serves it."""

import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from greenroom_core.control import AppControl, Durability
from greenroom_core.errors import CapReached
from greenroom_core.twin import ApiTwin, MailTwin, scrubber_for
from greenroom_core.wire import Site
from greenroom_core.world import World
from greenroom_relay.faults.board import FaultBoard
from greenroom_relay.sockets import Switchboard
from greenroom_relay.stubs import Stub
from greenroom_relay.traffic import Traffic

log = logging.getLogger("greenroom.relay")

ClaimProblem = Callable[[Any], str | None]
"""Says what is wrong with a checkpoint's claim, if anything is."""


class Closed(Exception):
    """The world takes no more work: its run has ended or halted."""


class Unavailable(Closed):
    """What the world records cannot be stored just now. It will be back, as far as it was stored."""


@dataclass(frozen=True)
class Host:
    """Who runs a world. `key` is the source of its credentials, and `webhooks` gives the app's URL for a service."""

    key: bytes = field(repr=False)
    webhooks: Mapping[str, str] = field(default_factory=dict)
    app: AppControl | None = None
    durability: Durability | None = None
    claim_problem: ClaimProblem = lambda claim: None
    trace_headers: Callable[[str], Mapping[str, str]] = lambda span: {}
    """What to add to a request to the app, so that its spans stand under the one of that name."""
    stubs: Sequence[Stub] = ()


class Tenant:
    def __init__(self, world: World, host: Host, origin: str) -> None:
        self.world = world
        self.host = host
        self.origin = origin
        self.traffic = Traffic()
        self._work = _Work(self)
        self.faults = FaultBoard(world, lasting=host.durability is not None)
        self.sockets = Switchboard(world)
        self.open = True
        self.suspended = False
        self.before_reply: Callable[[int], Awaitable[None]] | None = None
        """Awaited between a write's commit and its reply, with the `seq` from which its entries run."""
        self.apis = {service: twin for service, twin in world.twins.items() if isinstance(twin, ApiTwin)}
        self.mailbox = next(twin for twin in world.twins.values() if isinstance(twin, MailTwin))
        self.sites = {service: Site(service, origin, host.key, host.webhooks.get(service)) for service in self.apis}
        own = Site("relay", origin, host.key)
        self.token = "grr_" + own.secret("token", 40)
        self.smtp_user = "app-" + own.secret("smtp user", 12).lower()
        self.smtp_password = own.secret("smtp password", 32)
        world.scrub = scrubber_for(self.apis.values(), self._secrets())

    def working(self) -> "_Work":
        """Guard a piece of work on the world. A cap or a bug halts the run; either way the caller gets `Closed`."""
        return self._work

    def halt(self, error: Exception) -> None:
        """Record why the run cannot go on, and take no more work."""
        if not self.open:
            return
        self.open = False
        if isinstance(error, CapReached):
            self.world.record("step", {"event": "halt", "cap": error.cap, "reason": str(error)})
        else:
            log.debug("The run halted", exc_info=error)
            reason = f"Greenroom itself failed: {type(error).__name__}: {error}"
            self.world.record("step", {"event": "halt", "reason": reason.encode(errors="replace").decode()})

    def suspend(self) -> None:
        """Take no more work, and have callers try again: another tenant will take this one's place."""
        self.open, self.suspended = False, True

    def resume(self) -> None:
        """Take up what the relay knew when the world's trace was recorded."""
        for entry in self.world.entries:
            if entry.kind == "fault":
                self.faults.recall(entry)
            elif entry.kind == "call":
                self.traffic.recall(entry)
            elif entry.kind == "app" and entry.data["event"] == "socket":
                self.sockets.switch_on(entry.service or "")

    async def crash(self, fault: int) -> None:
        """Kill the app for the fault recorded at that entry."""
        if self.host.app is not None:
            await self.host.app.crash(fault)

    async def stored(self) -> None:
        """Wait until all that is recorded so far is safe, where the host keeps the trace as it grows."""
        if self.host.durability is not None:
            await self.host.durability.stored(len(self.world.entries) - 1)

    def _secrets(self) -> list[str]:
        secrets = [self.token, self.smtp_password]
        for service, twin in self.apis.items():
            site = self.sites[service]
            secrets += [*twin.credentials(site), twin.signing_secret(site), site.handout_token]
        return secrets


class _Work:
    """Every call passes this several times, and a generator would cost more than the work of most."""

    __slots__ = ("_tenant",)

    def __init__(self, tenant: Tenant) -> None:
        self._tenant = tenant

    def __enter__(self) -> None:
        tenant = self._tenant
        if not tenant.open:
            raise Unavailable if tenant.suspended else Closed
        try:
            tenant.world.require_room()
            tenant.world.fire_timers()
        except Exception as error:
            self.__exit__(None, error, None)
            raise

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, Exception) and not isinstance(error, Closed):
            self._tenant.halt(error)
            raise Closed from error
