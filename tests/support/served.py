"""A world behind a real relay, on a thread of its own, for tests that drive it with blocking clients."""

import asyncio
import os
import queue
import threading
from contextlib import AsyncExitStack
from dataclasses import dataclass

from aiohttp import web
from multidict import CIMultiDict

from greenroom.play.wiring import world_wiring
from greenroom.twins import installed_twins
from greenroom_core.clock import from_iso
from greenroom_core.seeding import SeedItem, build_seed
from greenroom_core.values import parse_duration
from greenroom_core.world import World
from greenroom_relay.faults import FaultSpec
from greenroom_relay.relay import Relay
from greenroom_relay.tenant import Host

START = from_iso("2026-12-01T12:00:00Z")
TIMEOUT = 30


def make_seed(seed, start=START):
    """Entry 0's data for `{"stripe": {"customers": [...]}}`, with the clock pinned. Raises SeedRefused."""
    twins, items = installed_twins(), []
    lag = {name: parse_duration(text) for name, text in seed.get("lag", {}).items()}
    for service, collections in seed.items():
        if service == "lag":
            continue
        for name, given in collections.items():
            for item in given:
                params = {field: value for field, value in item.items() if field != "created"}
                created = start - parse_duration(item["created"].removeprefix("-")) if "created" in item else None
                items.append(SeedItem(service, name, twins[service].collections[name].model(**params), created))
    return build_seed(twins, items, start=start, pinned=True, salt="tests", lag=lag)


@dataclass
class Received:
    url: str
    headers: CIMultiDict
    body: bytes


class Inbox:
    """Stands where the app would, and keeps the webhooks that it gets.

    `answers` are the next ones to give, each a status or `(status, headers[, body])`; after them it answers 200.
    """

    def __init__(self):
        self.answers = []
        self._received = queue.Queue()

    async def __call__(self, request):
        self._received.put(Received(str(request.url), CIMultiDict(request.headers), await request.read()))
        answer = self.answers.pop(0) if self.answers else 200
        parts = answer if isinstance(answer, tuple) else (answer,)
        return web.Response(**dict(zip(("status", "headers", "body"), parts, strict=False)))

    def take(self):
        return self._received.get(timeout=TIMEOUT)

    def take_all(self):
        """What has come so far. Call `drain` first."""
        return [self._received.get() for _ in range(self._received.qsize())]


class Served:
    """`webhooks` lists the services that deliver to `inbox`, or maps services to URLs of the test's own."""

    def __init__(self, seed=None, webhooks=(), start=START, caps=None, **host):
        self.inbox = Inbox()
        self.world = World(installed_twins(), make_seed(seed or {}, start), subscribed=webhooks, caps=caps)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._stack = AsyncExitStack()
        self._await(self._open(webhooks, host))

    async def _open(self, webhooks, host):
        runner = web.ServerRunner(web.Server(self.inbox), shutdown_timeout=0.01)
        await runner.setup()
        self._stack.push_async_callback(runner.cleanup)
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        if not isinstance(webhooks, dict):
            webhooks = {service: f"http://127.0.0.1:{runner.addresses[0][1]}/hooks/{service}" for service in webhooks}
        self.relay = await self._stack.enter_async_context(Relay())
        self.tenant, self.pump = self.relay.admit(self.world, Host(os.urandom(32), webhooks, **host))
        self.origin = self.relay.origin
        self.env = world_wiring(self.tenant, self.relay.smtp_port)
        self._changed = asyncio.Event()
        self.world.listen(lambda entry: self._changed.set())

    def close(self):
        self._await(self._stack.aclose())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def entries(self, kind=None):
        return [entry for entry in self.world.entries if kind in (None, entry.kind)]

    def effects(self, name=None):
        """The data of each effect, or of those with that name."""
        return [entry.data for entry in self.entries("effect") if name in (None, entry.data["name"])]

    def record(self, ref):
        return self.inside(lambda: dict(self.world.tables.items()).get(ref))

    def act(self, service, action, fields):
        """Have a person do something, and return the `Acted`."""

        def perform():
            tx = self.world.begin(service, "person")
            acted = self.world.twins[service].actions[action](tx, fields)
            self.world.commit(tx, "step", {"event": "act", "do": action, "key": None, "target": acted.target})
            return acted

        return self.inside(perform)

    def advance(self, seconds):
        self.inside(lambda: self.world.advance(seconds))

    def arm(self, **fault):
        self.inside(lambda: self.tenant.faults.arm(FaultSpec(**{k: v for k, v in fault.items() if v is not None})))

    def drain(self):
        """Wait until no delivery is due or under way."""

        async def drained():
            while self.pump.busy and self.tenant.open:
                self._changed.clear()
                await self._changed.wait()

        self._await(drained())

    def halted(self):
        """Why the world halted, if it did: a cap, or a bug in a twin."""
        return next((entry.data["reason"] for entry in self.entries("step") if entry.data["event"] == "halt"), None)

    def inside(self, function):
        """Call a function on the world's own thread."""

        async def call():
            return function()

        return self._await(call())

    def _await(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(TIMEOUT)
