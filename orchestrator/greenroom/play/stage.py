"""What the steps of one run share: the world, the app, the watch, and what has been saved."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from contextlib import suppress
from typing import Any, Literal

from greenroom.play.app.life import Unplayable
from greenroom.play.app.presence import Presence
from greenroom.play.course import Course
from greenroom.play.file.plan import Scenario
from greenroom.play.outcomes import Outcome, OutOfTime, Stalled, StepFailed, Unknown
from greenroom.play.watch import Watch
from greenroom_core.trace import Entry
from greenroom_relay.pump import Pump
from greenroom_relay.relay import Relay
from greenroom_relay.tenant import Closed, Tenant


class Stage:
    """`recover` plays the scenario's `recover` steps. `stopped` is set when the scenario cannot go on.

    Whoever sets a stage keeps its `watch` running while steps are played.
    """

    def __init__(
        self,
        scenario: Scenario,
        relay: Relay,
        tenant: Tenant,
        pump: Pump,
        app: Presence,
        wiring: Mapping[str, str],
        recover: Callable[["Stage"], Awaitable[None]],
    ) -> None:
        self.scenario = scenario
        self.client = relay.client
        self.tenant = tenant
        self.world = tenant.world
        self.app = app
        self.watch = Watch(tenant, pump, app)
        self.course = Course(scenario, self.world)
        self.names: dict[str, Any] = {**wiring, **scenario.vars}
        self.taken: set[int] = set()
        """The entries that a `wait` has taken."""
        self.failure: Outcome | None = None
        self.stopped = asyncio.Event()
        self.repeats: list[Callable[[], Awaitable[object]]] = []
        """Stimuli that a kill cut, to be repeated after the next start."""
        self._recover = recover
        self._killing: asyncio.Task[None] | None = None
        self._revival: asyncio.Task[None] | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        if scenario.key is not None:
            self.names["key"] = scenario.key
        self.world.listen(self._on_entry, "fault", "step")

    def reviving(self) -> bool:
        """Whether the app is being killed or started, or its `recover` steps are playing."""
        return any(task is not None and not task.done() for task in (self._killing, self._revival))

    async def revived(self) -> None:
        while self.reviving():
            await asyncio.wait([task for task in (self._killing, self._revival) if task is not None])
        if self.stopped.is_set():
            if self.failure == "stalled":
                raise Stalled("The app did not recover from its restart.")
            raise Unknown("The app could not be started or killed.")

    def kill(self, by: Literal["step", "fault"], cause: int, process: str | None = None) -> None:
        """Kills run in turn, each in a task of its own, so that one always ends, whoever waits for it."""
        earlier = self._killing

        async def kill() -> None:
            if earlier is not None and not earlier.done():
                await asyncio.wait([earlier])
            await self.app.kill(by, cause, process)

        if self._revival is not None:
            self._revival.cancel()
        self._killing = self.spawn(kill())

    def start(self, *, cause: int | None = None) -> None:
        """Start what is wanted of the app once any kill has ended. After a restart, the `recover` steps follow."""
        if self._revival is None or self._revival.done() or self._revival.cancelling():
            self._revival = self.spawn(self._revive(cause))

    async def crash(self, cause: int) -> None:
        """Kill the app for a fault, and start it again."""
        if self.app.killable:
            self.kill("fault", cause)
            self.start(cause=cause)
        if self._killing is not None:
            await asyncio.wait([self._killing])

    def fail(self, step: str, do: str, failure: StepFailed) -> None:
        """Record a failure that came after its step had ended, or that belongs to none."""
        done = {"event": "done", "step": step, "do": do, "outcome": failure.outcome, "reason": str(failure)}
        self.world.record("step", done)

    def stop(self, failure: Outcome) -> None:
        self.failure = self.failure or failure
        self.stopped.set()

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Run work beside the steps. If it fails, the scenario stops."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._on_done)
        return task

    async def unless_stopped(self, work: Coroutine[Any, Any, None]) -> None:
        """Wait for the work, and cancel it if the scenario stops first."""
        task, stopped = self.spawn(work), asyncio.create_task(self.stopped.wait())
        try:
            await asyncio.wait([task, stopped], return_when=asyncio.FIRST_COMPLETED)
        finally:
            stopped.cancel()
            task.cancel()
        await asyncio.wait([task])

    async def close(self) -> None:
        tasks = list(self._tasks)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _revive(self, cause: int | None) -> None:
        if self._killing is not None:
            await asyncio.wait([self._killing])
            if self.failure == "unknown":
                return
        restarted = await self.app.start(cause)
        if self.app.deaf:
            return
        if restarted and not self.stopped.is_set():
            await self._recover(self)
        while self.repeats and not self.stopped.is_set():
            await self.repeats.pop(0)()

    async def _recover_from_drop(self, earlier: asyncio.Task[None] | None) -> None:
        if earlier is not None:
            await asyncio.wait([earlier])
        with suppress(OutOfTime):
            await self.watch.quiet(self.app.spec.settle, timeout=None, hold=lambda: False)
        if not self.app.down:
            await self._recover(self)

    def _on_entry(self, entry: Entry) -> None:
        is_laid = entry.kind == "fault" and entry.data["event"] == "fired" and "laid" in entry.data
        if is_laid and entry.data["do"] == "drop" and self.scenario.recover:
            self._revival = self.spawn(self._recover_from_drop(self._revival))
        if entry.kind == "step" and entry.data["event"] == "halt":
            self.stop("unknown")

    def _on_done(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        self.watch.wake()
        error = None if task.cancelled() else task.exception()
        if isinstance(error, Exception):
            if not isinstance(error, Unplayable | StepFailed | Closed):
                self.tenant.halt(error)
            self.stop("unknown")
