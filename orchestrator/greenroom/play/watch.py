"""Telling when the app is quiet, and waiting for that or for something to happen."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from greenroom.play.app.presence import Presence
from greenroom.play.leisure import Leisure
from greenroom.play.outcomes import OutOfTime, Stalled, Unknown
from greenroom_core.trace import Entry
from greenroom_core.values import format_duration
from greenroom_relay.pump import Pump
from greenroom_relay.tenant import Tenant

T = TypeVar("T")

TICK = 0.02
LONG_TICK = 0.1
"""Once the app has long been quiet, as while its patience runs out, it is looked at less often."""
MIDDLE_TICK = 0.06
"""For an app that has long had no rest, as while it starts, or whose `settle` is still far off."""
DEFAULT_TIMEOUT = 60.0
"""Seconds that a step may take beyond the quiet that it asks for."""

LEAST_REST = TICK / 4
"""What a tick counts for where Greenroom had no time to spare, so that a crowded world still goes quiet."""

_RUNNERS_OWN = ("begin", "done", "mark", "armed")


class Watch:
    """`idle` is the time since the last activity, less all in which the app was busy, starved or being answered.

    A `hold` is a test for other work of the runner's, such as a restart, during which a wait must not end.
    """

    def __init__(self, tenant: Tenant, pump: Pump, app: Presence) -> None:
        self.idle = 0.0
        self.rested = 0.0
        """All the time so far in which the app wanted no CPU."""
        self.activity = 0
        self._tenant = tenant
        self._pump = pump
        self._app = app
        self._leisure = Leisure()
        self._at_rest = False
        self._news = 0
        self._pulses = tenant.traffic.pulses
        self._bell = asyncio.Event()
        tenant.world.listen(self._on_entry)

    async def run(self, needed: Callable[[], bool] = lambda: True) -> None:
        """Keep `idle` up to date, for as long as it is needed."""
        last = last_rest = time.monotonic()
        while needed():
            activity, tick = self.activity, self._next_tick(last - last_rest)
            await asyncio.sleep(tick)
            if self._pulses != self._tenant.traffic.pulses:
                self._pulses = self._tenant.traffic.pulses
                self.stir()
            if self._app.lost:
                self._tenant.halt(RuntimeError("the process that watches the app was killed"))
            # A late tick means that Greenroom was starved itself, and the app's next call may be waiting unread.
            elapsed = min(time.monotonic() - last, tick + TICK)
            if tick > TICK and self.activity != activity:
                elapsed = 0.0  # most of it may have come before the activity
            last = time.monotonic()
            busy = self._busy_seconds()
            rested = min(elapsed - busy, max(self._leisure.seconds(), LEAST_REST))
            last_rest = last if busy < tick else last_rest
            self._at_rest = rested > 0
            self.idle += max(rested, 0.0)
            self.rested += max(rested, 0.0)
            if self.is_quiet(self._app.spec.settle) and self._app.ready and not self._app.gone and self._pump.hurry():
                self.stir()
            self._ring()

    def stir(self) -> None:
        """Note activity: the quiet starts over."""
        self.activity += 1
        self.idle = 0.0
        self._at_rest = False
        self.wake()

    @contextmanager
    def asking(self) -> Iterator[None]:
        """Give the app all its patience to answer, and then go on with the quiet from before, if nothing happened."""
        idle, activity = self.idle, self.activity
        self.idle = 0.0
        try:
            yield
        finally:
            if self.activity == activity:
                self.idle = max(self.idle, idle)

    def is_quiet(self, seconds: float) -> bool:
        # The relay is asked afresh: a delivery may have come due since the last tick.
        stirred = self._pulses != self._tenant.traffic.pulses
        return self._at_rest and self.idle >= seconds and not stirred and not self._relay_is_busy()

    @property
    def holding(self) -> bool:
        """Whether a fault keeps back a delivery that the app will get shortly."""
        return self._pump.holding

    @property
    def patience_spent(self) -> bool:
        """Whether the app has been quiet for `patience`, and is not just waiting for a vendor's timer about to fire."""
        spec = self._app.spec
        return self.is_quiet(max(spec.patience, spec.settle)) and not self._timer_is_near() and not self._app.down

    @property
    def app_finished(self) -> bool:
        """Whether the app has ended by itself, all that it sent has been dealt with, and no timer is about to fire."""
        return self._app.gone and self.is_quiet(2 * TICK) and not self._timer_is_near()

    async def quiet(self, seconds: float, *, timeout: float | None, hold: Callable[[], bool]) -> None:
        """Wait until the app is quiet for that long, and has had its chance to retry each call that a fault hit."""
        limit = self._limit(timeout, seconds)
        deadline = time.monotonic() + limit
        while hold() or not self._settled(seconds):
            if time.monotonic() > deadline:
                raise OutOfTime(f"The app did not go quiet within {format_duration(limit)}.")
            await self._bell.wait()

    async def until(
        self,
        find: Callable[[], T | None],
        what: str,
        *,
        timeout: float | None,
        hold: Callable[[], bool],
        brief: bool = False,
    ) -> T:
        """Wait for `find`, which is tried whenever there is news. `what` says what did not happen, if it does not.

        With a `timeout` the app has all of that time, however quiet it is. A `brief` wait ends at the first quiet.
        """
        limit = self._limit(timeout, 0)
        deadline = time.monotonic() + limit
        seen = -1
        while True:
            if seen != (seen := self._news) and (found := find()) is not None:
                return found
            late = time.monotonic() > deadline
            if not hold():
                if self.app_finished:
                    raise Stalled(f"{what}, and the app has exited.")
                if brief and self._settled(self._app.spec.settle) and not self._timer_is_near():
                    raise Stalled(f"{what}, as the case had already left its course.")
                if self.patience_spent and (late or timeout is None):
                    raise Stalled(f"{what}, and the app was quiet for {format_duration(self._app.spec.patience)}.")
                if self._app.down and self.is_quiet(self._app.spec.settle):
                    raise Unknown(f"{what}, and the app is not running. Start it first.")
            if late:
                raise OutOfTime(f"{what} within {format_duration(limit)}, but the app may still have been at work.")
            await self._bell.wait()

    def wake(self) -> None:
        """Tell those who wait that there is news outside the trace."""
        self._news += 1
        self._ring()

    def _next_tick(self, restless: float) -> float:
        to_settle = self._app.spec.settle - self.idle
        if to_settle <= -LONG_TICK:
            return LONG_TICK
        is_far_off = self.idle >= TICK and to_settle >= MIDDLE_TICK - TICK / 2 and not self._app.gone
        return MIDDLE_TICK if is_far_off or restless > LONG_TICK else TICK

    def _timer_is_near(self) -> bool:
        world = self._tenant.world
        timer = None if world.clock.pinned else world.next_timer()
        return self.holding or (timer is not None and timer["at"] - world.clock.now() <= self._app.spec.patience)

    def _settled(self, seconds: float) -> bool:
        if self.app_finished:
            return True
        if self._tenant.traffic.retry_owed and not self._app.down:
            if not self.patience_spent:
                return False
            self._tenant.traffic.forgive(len(self._tenant.world.entries))
        return self.is_quiet(seconds)

    def _limit(self, timeout: float | None, seconds: float) -> float:
        return DEFAULT_TIMEOUT + max(seconds, self._app.spec.patience) if timeout is None else timeout

    def _busy_seconds(self) -> float:
        used = self._app.busy_seconds()
        return float("inf") if self._relay_is_busy() else used

    def _relay_is_busy(self) -> bool:
        return self._tenant.traffic.in_flight > 0 or self._pump.busy

    def _on_entry(self, entry: Entry) -> None:
        if entry.data.get("repeat") and entry.kind == "call":
            return
        if entry.kind in ("step", "fault") and entry.data["event"] in _RUNNERS_OWN:
            self.wake()
        else:
            self.stir()

    def _ring(self) -> None:
        self._bell.set()
        self._bell.clear()
