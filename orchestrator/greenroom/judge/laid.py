"""What a schedule laid on a run, and how much the app still owes under it."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from greenroom.judge.checks import table
from greenroom.judge.definitions import parse_recorded
from greenroom.judge.facts import Facts
from greenroom.judge.forms import Check, Count, Listed, Never, Only
from greenroom.judge.patterns import Pattern
from greenroom_core.trace import Entry

UNDECIDED = {
    "withhold": "the decision was withheld",
    "reject": "the request was rejected instead",
    "stranger": "a stranger made the decision",
}
"""What a schedule may do to a step after which the scenario cannot be expected to go on."""
_FOR_GOOD = ("refuse", "auth_error", "reject")


class Laid:
    """A run without a schedule has nothing `fired`, and is never `excused`."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self.schedule: list[dict[str, Any]] = facts.scenario.get("schedule") or []
        self.swept = "sweep" in facts.scenario
        self.fired = [entry for entry in facts.of("fault:fired") if "laid" in entry.data]

    @property
    def unfired(self) -> list[dict[str, Any]]:
        fired = {entry.data["laid"] for entry in self.fired}
        return [move for index, move in enumerate(self.schedule) if index not in fired]

    @cached_property
    def escalation(self) -> tuple[Pattern, ...]:
        listed = self._facts.scenario.get("escalation")
        return parse_recorded({"name": "escalation", "never": listed}).patterns() if listed else ()

    @property
    def alerts(self) -> list[Entry]:
        """The app's effects that match the file's `escalation`."""
        return [
            effect for effect in self._facts.of("effect") if self._tells(effect.data) and self._facts.by_app(effect)
        ]

    @cached_property
    def escalated(self) -> Entry | None:
        """The first effect by which the app told a person, once a fault had fired."""
        told = self.alerts if self.fired else ()
        return next((effect for effect in told if self._facts.moment(effect) > self.fired[0].seq), None)

    @cached_property
    def excused(self) -> str | None:
        """Why only harm is judged, as a clause."""
        for entry in self.fired:
            if is_on_step(entry.data) and entry.data["do"] in UNDECIDED:
                return UNDECIDED[entry.data["do"]]
            if entry.data["do"] == "drop" and not self._facts.scenario.get("recovers"):
                return "a webhook was dropped, and the scenario has no `recover` steps"
        if self.escalated is not None:
            return f"the app told a person at entry {self.escalated.seq}"
        return "the fault kept the app from telling a person" if self._is_gagged() else None

    def is_void(self, mark: int) -> bool:
        """Whether the scenario had left its course by this mark, which then does not mean what it was set for."""
        return self._left_course is not None and self._left_course < mark

    def as_owed(self, check: Check) -> Check:
        """The check as it binds an app under the schedule."""
        # Without its lower bound, so that an excused shortfall hides no doubt about the upper one.
        if isinstance(check, Count) and self.excused:
            return table.harm_side(check) or check
        # To tell a person of a fault is no harm in itself, whatever a check expects of a run without one.
        if isinstance(check, Only) and self.fired:
            return check.model_copy(update={"only": _listed([*check.patterns(), *self.escalation])})
        return check

    def forbids_escalation(self, check: Check) -> bool:
        """Whether the check is a `never` that every escalation would break."""
        if not self.fired or not isinstance(check, Never):
            return False
        return all(any(_covers(pattern, told) for told in self.escalation) for pattern in check.patterns())

    @cached_property
    def _left_course(self) -> int | None:
        if not self.fired:
            return None
        unmet = [done for done in self._facts.of("step:done") if done.data["outcome"] == "stalled"]
        undecided = [entry for entry in self.fired if is_on_step(entry.data) and entry.data["do"] in UNDECIDED]
        return min((entry.seq for entry in (*unmet, *undecided)), default=None)

    def _tells(self, effect: Mapping[str, Any]) -> bool:
        return any(pattern.matches(effect) for pattern in self.escalation)

    def _is_gagged(self) -> bool:
        """Whether a fault that no retry gets past hit the very call that would have told a person."""
        lasting = {
            entry.seq
            for entry in self.fired
            if entry.data["do"] in _FOR_GOOD or self.schedule[entry.data["laid"]].get("times", 1) != 1
        }
        hit = (call for call in self._facts.of("call") if call.cause in lasting) if lasting else ()
        return any(self._tells(effect) for call in hit for effect in call.data.get("prevented", ()))


def is_on_step(move: Mapping[str, Any]) -> bool:
    return str(move["when"]).startswith("step ")


def _covers(forbidden: Pattern, told: Pattern) -> bool:
    """Whether it forbids the escalation and nothing else."""
    where = {name: value for name, value in forbidden.where.items() if (name, value) != ("by", "app")}
    return forbidden.names == told.names and where == {n: v for n, v in told.where.items() if (n, v) != ("by", "app")}


def _listed(patterns: Sequence[Pattern]) -> list[str | Listed]:
    return [Listed(effect=pattern.effect, where=dict(pattern.where)) for pattern in patterns]
