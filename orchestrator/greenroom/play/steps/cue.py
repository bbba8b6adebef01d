"""One step as it is being played."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from greenroom.play.file.plan import PlannedStep
from greenroom.play.file.steps import Deciding, Step
from greenroom.play.outcomes import OutOfTime, Stalled, StepFailed
from greenroom.play.stage import Stage
from greenroom_core.transaction import Transaction

T = TypeVar("T")

NOTHING: Any = object()


@dataclass(frozen=True)
class Played:
    """What a step saves, if anything, and what its `done` entry holds besides."""

    saved: Any = NOTHING
    data: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Cue:
    """`seq` is the step's `begin` entry. A `recovering` step is part of a restart, so it does not wait for one.

    An `excused` step is optional, or inside a `together` that is.
    """

    stage: Stage
    planned: PlannedStep
    step: Step
    seq: int
    together: bool = False
    recovering: bool = False
    excused: bool = False

    async def settle(self) -> None:
        """Wait for quiet, unless the step is inside `together` or says `settle: false`."""
        asked = self.step.settle
        if asked is False or (self.together and "settle" not in self.step.model_fields_set):
            return
        await self.quiet(self.stage.app.spec.settle if asked is True else asked)

    async def quiet(self, seconds: float) -> None:
        await self.stage.watch.quiet(seconds, timeout=self.step.timeout, hold=self._held)

    async def until(self, find: Callable[[], T | None], what: str) -> T:
        return await self.stage.watch.until(find, what, timeout=self.step.timeout, hold=self._held)

    async def expect(self, find: Callable[[], T | None], what: str) -> T:
        """Wait for something that the app does only while its case keeps to the scenario's course."""
        brief = self.step.key in self.stage.course.lost and not self.recovering
        return await self.stage.watch.until(find, what, timeout=self.step.timeout, hold=self._held, brief=brief)

    async def repeat_after_restart(self, repeat: Callable[["Cue"], Awaitable[T]]) -> T | None:
        """Repeat a stimulus that a kill cut. If the app stays down for now, that happens after its next start."""
        await self.stage.revived()
        if not self.stage.app.deaf:
            return await repeat(self)

        async def later() -> None:
            try:
                await repeat(replace(self, recovering=True))
            except StepFailed as failure:
                if self.excuses(failure):
                    return
                self.stage.fail(self.planned.number, self.planned.do, failure)
                if self.stage.course.outcome(failure, self.planned.do, self.step.key) != "stalled":
                    self.stage.stop(failure.outcome)

        self.stage.repeats.append(later)
        return None

    def excuses(self, failure: StepFailed) -> bool:
        return self.excused and isinstance(failure, Stalled | OutOfTime)

    def commit_act(self, tx: Transaction, target: str | None) -> None:
        """Commit what a person did."""
        data = {"event": "act", "do": self.planned.do, "key": self.step.key, "target": target}
        with self.stage.tenant.working():
            self.stage.world.commit(tx, "step", data, cause=self.seq)

    def record_decision(self, step: Deciding, person: tuple[str, ...], request: str | None) -> None:
        if step.decision is not None:
            fields = step.model_dump(include={"decision", "user", "key", "amount", "target", "reject_button"})
            self.stage.world.record("decision", fields | {"person": person, "request": request}, cause=self.seq)

    def _held(self) -> bool:
        return not self.recovering and self.stage.reviving()
