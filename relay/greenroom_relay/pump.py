"""Dispatching a world's outbox and timers."""

import asyncio
import time
from contextlib import suppress
from typing import Any

import aiohttp

from greenroom_core.outbox import MAIL, OUTBOX, unpack_mail
from greenroom_core.records import Record
from greenroom_core.trace import Entry
from greenroom_core.wire import Outcome, Signed, Webhook
from greenroom_relay.tenant import Closed, Tenant

ANSWER_WITHIN = 30.0
"""Seconds that the app has for a delivery. It is far above the vendors' own, so that a slow machine changes nothing."""


class Pump:
    def __init__(self, tenant: Tenant, session: aiohttp.ClientSession) -> None:
        self._tenant = tenant
        self._world = tenant.world
        self._session = session
        self._outbox = self._world.tables.of(OUTBOX).records
        self._lanes: dict[str, asyncio.Task[None]] = {}
        self._hurried: set[str] = set()
        self._wake = asyncio.Event()
        self._world.listen(self._on_entry)
        self._task = asyncio.create_task(self._run())

    @property
    def busy(self) -> bool:
        """Whether a delivery is under way or due."""
        now = self._world.clock.now()
        return bool(self._lanes) or any(self._is_due(item, now) for item in self._outbox.values())

    def hurry(self) -> bool:
        """Send at once each delivery that awaits its retry, and say whether there is any."""
        self._hurried.update(self._outbox)
        self._wake.set()
        return bool(self._outbox)

    async def stop(self) -> None:
        tasks = [self._task, *self._lanes.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _on_entry(self, entry: Entry) -> None:
        if "internal" in entry.data or entry.kind == "clock":
            self._wake.set()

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
        timer = self._world.next_timer()
        coming = [timer["at"]] if timer else []
        for item in self._outbox.values():
            lane = item["id"] if item["prompt"] else item["service"]
            if not self._is_due(item, now):
                coming.append(item["due"])
            elif lane not in self._lanes:
                self._lanes[lane] = asyncio.create_task(self._deliver(lane, item))
        return None if self._world.clock.pinned or not coming else max(min(coming) - now, 0.001)

    async def _deliver(self, lane: str, item: Record) -> None:
        try:
            await self._tenant.stored()
            if item["type"] == MAIL:
                self._post_mail(item)
            else:
                await self._send_webhook(item)
        except Closed:
            pass
        except Exception as error:
            self._tenant.halt(error)
        finally:
            self._hurried.discard(item["id"])
            del self._lanes[lane]
            self._wake.set()

    def _post_mail(self, item: Record) -> None:
        mailbox = self._tenant.mailbox
        with self._tenant.working():
            tx = self._world.begin(mailbox.service, item["by"])
            call = mailbox.receive(tx, unpack_mail(item["payload"]))
            tx.delete(OUTBOX, item["id"])
            data = _attempt(item, Outcome(250), None) | {"payload": call.params, "ok": True}
            self._world.commit(tx, "delivery", data, cause=item["cause"])

    async def _send_webhook(self, item: Record) -> None:
        twin, site = self._tenant.apis[item["service"]], self._tenant.sites[item["service"]]
        last = Outcome(**item["last"]) if item["last"] else None
        webhook = Webhook(item["id"], item["type"], item["payload"], item["created"], item["attempts"] + 1, last)
        outcome = await self._post(site.webhook_url or "", twin.sign(webhook, site, time.time()))
        with self._tenant.working():
            tx = self._world.begin(item["service"], item["by"])
            retry_in = None if outcome.ok else twin.retry_after(webhook, outcome)
            if retry_in is None:
                tx.delete(OUTBOX, item["id"])
            else:
                ended = {"status": outcome.status, "failure": outcome.failure}
                tx.replace(OUTBOX, item, attempts=webhook.attempt, due=tx.now + retry_in, last=ended)
            self._world.commit(tx, "delivery", _attempt(item, outcome, retry_in), cause=item["cause"])

    async def _post(self, url: str, signed: Signed) -> Outcome:
        try:
            async with (
                asyncio.timeout(ANSWER_WITHIN),
                self._session.post(url, data=signed.body, headers=signed.headers, allow_redirects=False) as answer,
            ):
                async for _ in answer.content.iter_any():
                    pass
                return Outcome(answer.status, {name.lower(): value for name, value in answer.headers.items()})
        except TimeoutError:
            return Outcome(failure="timeout")
        except (aiohttp.ClientError, OSError):
            return Outcome(failure="connection")


def _attempt(item: Record, outcome: Outcome, retry_in: float | None) -> dict[str, Any]:
    sent = {name: item[name] for name in ("id", "type", "payload", "about")}
    ended = {"status": outcome.status, "failure": outcome.failure, "ok": outcome.ok, "retry_in": retry_in}
    return sent | {"attempt": item["attempts"] + 1} | ended
