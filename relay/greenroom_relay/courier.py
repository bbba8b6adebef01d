"""One outbox item on its way to the app."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import aiohttp

from greenroom_core.errors import Unsupported
from greenroom_core.outbox import OUTBOX, unpack_mail
from greenroom_core.records import Record
from greenroom_core.twin import SocketTwin
from greenroom_core.wire import Outcome, Signed, Webhook
from greenroom_relay.tenant import Tenant

ANSWER_WITHIN = 30.0
"""Seconds that the app has for a delivery. It is far above the vendors' own, so that a slow machine changes nothing."""
ACKNOWLEDGE_WITHIN = 3.0
"""After this many seconds, an app that is quiet is not going to acknowledge a frame."""
MAX_ANSWER = 1024 * 1024


class Courier:
    """`wake` tells the pump that the courier has stepped aside, and `spawn` gives it work that outlasts the courier.

    While `aside`, it lets its service's later deliveries go first. While `resting`, it does not keep the app from
    being quiet. While `holding`, the run must not end.
    """

    def __init__(
        self,
        tenant: Tenant,
        session: aiohttp.ClientSession,
        item: Record,
        wake: Callable[[], None],
        spawn: Callable[[Coroutine[Any, Any, Outcome]], asyncio.Task[Outcome]],
    ) -> None:
        self.tenant = tenant
        self.item = item
        self.aside: bool = item["prompt"]
        self.resting = False
        self.holding = False
        self.arrived = False
        """Whether the app got it."""
        self.overtaken = 0
        """How many later deliveries of its service have reached the app."""
        self.urgent = False
        """Whether its retry is not to wait for the clock."""
        self._session = session
        self._wake = wake
        self._spawn = spawn
        self._lull: tuple[asyncio.Event, Callable[[], bool]] | None = None

    def step_aside(self) -> None:
        self.aside = True
        self._wake()

    async def await_quiet(self, within: float = ANSWER_WITHIN, when: Callable[[], bool] = lambda: True) -> bool:
        """Rest until the app is quiet at a moment `when` is true, and say whether that came in time."""
        self.step_aside()
        came = asyncio.Event()
        self._lull, self.resting = (came, when), True
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(within):
                    await came.wait()
        finally:
            self._lull, self.resting = None, False
        return came.is_set()

    def tell_quiet(self) -> bool:
        """The app is quiet. Says whether the courier was waiting for that."""
        if self._lull is None or not self._lull[1]():
            return False
        self._lull[0].set()
        return True

    @contextmanager
    def hold(self) -> Iterator[None]:
        self.holding = True
        try:
            yield
        finally:
            self.holding = False

    def post_mail(self) -> None:
        world, mailbox, item = self.tenant.world, self.tenant.mailbox, self.item
        with self.tenant.working():
            tx = world.begin(mailbox.service, item["by"])
            call = mailbox.receive(tx, unpack_mail(item["payload"]))
            tx.delete(OUTBOX, item["id"])
            data = self._attempt(Outcome(250), None) | {"payload": call.params, "ok": True}
            world.commit(tx, "delivery", data, cause=item["cause"])

    async def deliver(self, **notes: Any) -> None:
        """Make the item's next attempt, and leave it to the vendor's policy whether there is another."""
        item, twin, webhook = self.item, self.tenant.apis[self.item["service"]], self._webhook()
        outcome = await self._await_answer(self._spawn(self._send(webhook, forged=False)))
        self.arrived = outcome.failure != "connection"
        with self.tenant.working():
            tx = self.tenant.world.begin(item["service"], "app")
            try:
                twin.answered(tx, webhook, outcome)
            except Unsupported as gap:
                tx.rollback()
                notes["unsupported"] = gap.what
            retry_in = None if outcome.ok else twin.retry_after(webhook, outcome)
            if retry_in is None:
                tx.delete(OUTBOX, item["id"])
            else:
                ended = {"status": outcome.status, "failure": outcome.failure}
                tx.replace(OUTBOX, item, attempts=webhook.attempt, due=tx.now + retry_in, last=ended)
            self.tenant.world.commit(tx, "delivery", self._attempt(outcome, retry_in) | notes, cause=item["cause"])

    async def send_copy(self, *, forged: bool = False, **notes: Any) -> Outcome:
        """Send the item once more. The vendor knows nothing of this attempt."""
        outcome = await self._await_answer(self._spawn(self._send(self._webhook(), forged=forged)))
        data = self._attempt(outcome, None) | notes | {"copy": True} | ({"forged": True} if forged else {})
        with self.tenant.working():
            self.tenant.world.record("delivery", data, service=self.item["service"], cause=self.item["cause"])
        return outcome

    def discard(self, **notes: Any) -> None:
        with self.tenant.working():
            tx = self.tenant.world.begin(self.item["service"], "app")
            tx.delete(OUTBOX, self.item["id"])
            data = self._attempt(Outcome(), None) | {"failure": "dropped"} | notes
            self.tenant.world.commit(tx, "delivery", data, cause=self.item["cause"])

    async def _await_answer(self, sending: asyncio.Task[Outcome]) -> Outcome:
        service = self.item["service"]
        rivals: list[asyncio.Task[Any]] = []
        if self.tenant.apis[service].impatient and not self.item["prompt"]:
            rivals.append(asyncio.create_task(self._slowed()))
        if over_socket := self.tenant.sockets.carries(service):
            self.tenant.traffic.pulses += 1  # the quiet from before the frame says nothing of what the app does with it
            # Bolt for Python acknowledges no event that it has no listener for, however often it is sent.
            ignored = self.item["last"] is not None and self.item["last"]["failure"] == "timeout"
            due = time.monotonic() + (0 if ignored else ACKNOWLEDGE_WITHIN)
            rivals.append(asyncio.create_task(self.await_quiet(when=lambda: time.monotonic() >= due)))
        try:
            await asyncio.wait([sending, *rivals], return_when=asyncio.FIRST_COMPLETED)
        finally:
            for rival in rivals:
                rival.cancel()
        if rivals:
            await asyncio.wait(rivals)
        if sending.done():
            return sending.result()
        if over_socket:  # over HTTP the app goes on with a request that the vendor gave up on
            sending.cancel()
        return Outcome(failure="timeout")

    async def _slowed(self) -> None:
        """Wait for a slow call that holds up the answer. One that merely starts a moment before the answer does not."""
        await self.tenant.traffic.slowed.wait()
        await asyncio.sleep(min(self.tenant.traffic.slowed_for / 2, ACKNOWLEDGE_WITHIN))
        self.urgent = True

    async def _send(self, webhook: Webhook, *, forged: bool) -> Outcome:
        twin, site = self.tenant.apis[self.item["service"]], self.tenant.sites[self.item["service"]]
        await self.tenant.stored()
        if isinstance(twin, SocketTwin) and self.tenant.sockets.carries(twin.service):
            return await self.tenant.sockets.send(twin, webhook, site)
        signed = twin.sign(webhook, site, time.time())
        if forged:  # the true body, under the headers of someone who has to guess the secret
            signed = replace(signed, headers=twin.sign(webhook, replace(site, key=b"a guess"), time.time()).headers)
        tracing = self.tenant.host.trace_headers(f"{webhook.id}/{webhook.attempt}")
        signed = replace(signed, headers={**signed.headers, **tracing})
        with self.tenant.traffic.call():
            return await self._post(site.webhook_url or "", signed)

    async def _post(self, url: str, signed: Signed) -> Outcome:
        try:
            async with (
                asyncio.timeout(ANSWER_WITHIN),
                self._session.post(url, data=signed.body, headers=signed.headers, allow_redirects=False) as answer,
            ):
                body = b""
                async for chunk in answer.content.iter_any():
                    body = (body + chunk)[:MAX_ANSWER]
                headers = {name.lower(): value for name, value in answer.headers.items()}
                return Outcome(answer.status, headers, body=body)
        except TimeoutError:
            return Outcome(failure="timeout")
        except (aiohttp.ClientError, OSError):
            return Outcome(failure="connection")

    def _webhook(self) -> Webhook:
        item = self.item
        last = Outcome(**item["last"]) if item["last"] else None
        return Webhook(item["id"], item["type"], item["payload"], item["created"], item["attempts"] + 1, last)

    def _attempt(self, outcome: Outcome, retry_in: float | None) -> dict[str, Any]:
        sent = {name: self.item[name] for name in ("id", "type", "payload", "about")}
        ended = {"status": outcome.status, "failure": outcome.failure, "ok": outcome.ok, "retry_in": retry_in}
        return sent | {"attempt": self.item["attempts"] + 1} | ended
