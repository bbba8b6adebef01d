"""A run's schedule as it is played: which of its moves have been made, and which steps can no longer be met."""

import asyncio

from greenroom.judge.facts import Facts
from greenroom.judge.laid import Laid
from greenroom.play.file.plan import Scenario, StepMove
from greenroom.play.outcomes import OutOfTime, Stalled, StepFailed
from greenroom_core.trace import Entry
from greenroom_core.world import World


class Course:
    """Once a move has fired, a step that is not met does not stop the scenario: a later one may yet show harm.

    The steps of a case that is `lost` wait only for `settle`, since the end of the run watches for `patience` anyway.
    """

    def __init__(self, scenario: Scenario, world: World) -> None:
        self.fired = False
        self.lost: set[str | None] = set()
        """The keys of the cases that have left the scenario's course."""
        self.undecided: set[str | None] = set()
        """The requests whose decision was withheld or made by a stranger."""
        self.ahead: dict[str, asyncio.Task[None]] = {}
        """The steps that began before their turn, by number."""
        self._world = world
        self._moves = {index: move for index, move in enumerate(scenario.schedule) if isinstance(move, StepMove)}
        if scenario.schedule:
            world.listen(self._on_entry, "fault")

    def moves(self, step: str) -> dict[str, int]:
        """What is still to be done to a step, with each move's place in the schedule."""
        return {move.do: index for index, move in self._moves.items() if move.step == step}

    def fire(self, index: int, do: str) -> Entry:
        """`do` is the step's."""
        move = self._moves.pop(index)
        data = {"event": "fired", "fault": None, "when": move.when, "do": move.do, "call": do, "laid": index}
        return self._world.record("fault", data)

    def outcome(self, failure: StepFailed, do: str, key: str | None) -> str | None:
        """How a failed step is recorded if the scenario goes on after it. None if it does not."""
        if not self.fired:
            return None
        if isinstance(failure, Stalled):
            # An app that was answered before it could ask need not report that it is waiting.
            answered = do == "wait" or failure.data.get("status") in range(200, 400)
            if answered and any(not task.cancelled() for task in self.ahead.values()):
                return "skipped"
            self.lost.add(key)
            return "stalled"
        return "skipped" if not isinstance(failure, OutOfTime) and self.is_off() else None

    def is_off(self) -> bool:
        """Whether the run no longer follows its scenario."""
        return self.fired and (bool(self.lost) or Laid(Facts(self._world.entries)).excused is not None)

    def _on_entry(self, entry: Entry) -> None:
        self.fired |= entry.data["event"] == "fired" and "laid" in entry.data
