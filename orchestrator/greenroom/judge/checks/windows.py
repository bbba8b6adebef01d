"""`after`, `before` and `at`: the stretch of the trace that a check looks at."""

from dataclasses import dataclass, replace

from greenroom.judge.checks.context import Window
from greenroom.judge.facts import Facts
from greenroom.judge.forms import Check, RecordCheck, checkpoint_of


@dataclass(frozen=True)
class Bounds:
    """`unopened` and `unclosed` are points that were never reached. Without the latter, the window runs to the end."""

    window: Window
    closed: bool = False
    unopened: str | None = None
    unclosed: str | None = None
    by_checkpoint: bool = False

    @classmethod
    def whole(cls, facts: Facts) -> "Bounds":
        return cls(Window(0, len(facts.entries)))

    @property
    def missing(self) -> str | None:
        return self.unopened or self.unclosed

    def narrowed(self, check: Check, facts: Facts) -> "Bounds":
        bounds = self
        for point, opens in ((check.after, True), (_end(check), False)):
            if point is None:
                continue
            window, seq = bounds.window, _find(point, facts)
            if checkpoint_of(point) is not None:
                bounds = replace(bounds, by_checkpoint=True)
            if seq is None:
                bounds = replace(bounds, unopened=point) if opens else replace(bounds, unclosed=point)
            elif opens:
                bounds = replace(bounds, window=Window(max(window.after, seq), window.before))
            else:
                bounds = replace(bounds, window=Window(window.after, min(window.before, seq)), closed=True)
        return bounds


def points(check: Check) -> dict[str, str]:
    """The check's own bounds, by the key that gives each."""
    given = {"after": check.after, "before": check.before, "at": check.at if isinstance(check, RecordCheck) else None}
    return {word: point for word, point in given.items() if point is not None}


def phrase(check: Check) -> str:
    """The check's own bounds, to end a phrase with."""
    return "".join(f" {word} {point}" for word, point in points(check).items())


def _end(check: Check) -> str | None:
    return check.at if isinstance(check, RecordCheck) and check.at is not None else check.before


def _find(point: str, facts: Facts) -> int | None:
    name = checkpoint_of(point)
    if name is None:
        return facts.marks.get(point)
    return next((each.seq for each in facts.checkpoints.get(name, ()) if facts.key in (None, each.data["key"])), None)
