"""Dispatching a world's outbox and timers."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from itertools import takewhile
from typing import Any, TypeVar

import aiohttp

from greenroom_core.outbox import MAIL, OUTBOX
from greenroom_core.records import Record
from greenroom_core.trace import HEAD_KINDS, Entry
from greenroom_relay.courier import Courier
from greenroom_relay.faults.webhooks import WEBHOOK_FAULTS
from greenroom_relay.tenant import Closed, Tenant

T = TypeVar("T")


class Pump:
    """A service's deliveries go one at a time and in order, but for those whose courier has stepped aside."""

    def __init__(self, tenant: Tenant, session: aiohttp.ClientSession) -> None:
        self._tenant = tenant
        self._world = tenant.world
        self._session = session
        self._outbox = self._world.tables.of(OUTBOX).records
        self._couriers: dict[str, Courier] = {}
        self._hurried: set[str] = set()
        self._tasks: set[asyncio.Task[Any]] = set()
        self._timer: Record | None = None
        self._wake = asyncio.Event()
        self._world.listen(self._on_entry, *HEAD_KINDS)
        self._spawn(self._run())

    @property
    def busy(self) -> bool:
        """Whether a delivery is under way or due."""
        now = self._world.clock.now()
        under_way = any(not courier.resting for courier in self._couriers.values())
        return under_way or any(self._is_due(item, now) for item in self._waiting())

    @property
    def holding(self) -> bool:
        """Whether a fault keeps back a delivery, which it will release by itself."""
        return any(courier.holding for courier in self._couriers.values())

    def hurry(self) -> bool:
        """The app is quiet: send what waited for that or, failing any, for its retry. Says whether there was any."""
        if any(courier.tell_quiet() for courier in self._couriers.values()):
            return True
        retries = [item["id"] for item in self._waiting()]
        self._hurried.update(retries)
        self._wake.set()
        return bool(retries)

    async def stop(self) -> None:
        tasks = list(self._tasks)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def _on_entry(self, entry: Entry) -> None:
        if entry.kind == "clock" or (
            "internal" in entry.data and (self._outbox or self._world.next_timer() is not self._timer)
        ):
            self._wake.set()

    def _waiting(self) -> list[Record]:
        return [item for id, item in self._outbox.items() if id not in self._couriers]

    def _is_due(self, item: Record, now: float) -> bool:
        return item["due"] <= now or item["id"] in self._hurried

    async def _run(self) -> None:
        with suppress(Closed):
            while True:
                self._wake.clear()
                with self._tenant.working():
                    pause = self._dispatch()
                with suppress(TimeoutError):
                    async with asyncio.timeout(pause):
                        await self._wake.wait()

    def _dispatch(self) -> float | None:
        """Start what is due, and return the seconds until the running clock makes more due."""
        now = self._world.clock.now()
        self._timer = timer = self._world.next_timer()
        coming = [timer["at"]] if timer else []
        taken = {courier.item["service"] for courier in self._couriers.values() if not courier.aside}
        for item in self._waiting():
            if not self._is_due(item, now):
                coming.append(item["due"])
            elif item["prompt"] or item["service"] not in taken:
                taken.update([] if item["prompt"] else [item["service"]])
                self._couriers[item["id"]] = Courier(self._tenant, self._session, item, self._wake.set, self._spawn)
                self._spawn(self._deliver(self._couriers[item["id"]]))
        return None if self._world.clock.pinned or not coming else max(min(coming) - now, 0.001)

    async def _deliver(self, courier: Courier) -> None:
        id = courier.item["id"]
        self._hurried.discard(id)
        try:
            await self._tenant.stored()
            if courier.item["type"] == MAIL:
                courier.post_mail()
            else:
                await self._send_webhook(courier)
        except Closed:
            pass
        except Exception as error:
            self._tenant.halt(error)
        finally:
            del self._couriers[id]
            if courier.urgent and id in self._outbox:
                self._hurried.add(id)
            self._wake.set()

    async def _send_webhook(self, courier: Courier) -> None:
        item, fired = courier.item, None
        if not item["attempts"]:
            with self._tenant.working():
                signed = not self._tenant.sockets.carries(item["service"])
                fired = self._tenant.faults.on_webhook(item["service"], item["type"], item["id"], signed=signed)
        earlier = list(takewhile(lambda id: id != item["id"], self._outbox))
        await (courier.deliver() if fired is None else WEBHOOK_FAULTS[fired.spec.do](courier, fired))
        for other in filter(None, map(self._couriers.get, earlier)):
            other.overtaken += courier.arrived and other.item["service"] == item["service"]
