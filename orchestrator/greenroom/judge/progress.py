"""Whether watching an unfinished run for longer could still mend a check."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from greenroom.judge.checks import table
from greenroom.judge.checks.context import Context, Window, Work
from greenroom.judge.checks.windows import Bounds, points
from greenroom.judge.definitions import parse_recorded
from greenroom.judge.facts import Facts
from greenroom.judge.forms import AnyOf, Check, Expr, Saved, checkpoint_of
from greenroom_core.trace import Entry

_Progress = Literal["met", "awaited", "settled"]
"""A check is `settled` where it is not met, and waiting changes nothing."""


def awaits_progress(entries: Sequence[Entry], checks: Iterable[Mapping[str, Any] | Check]) -> bool:
    """Whether to go on watching an unfinished run, because a check has too little so far.

    That includes a shortfall in a window that has closed, since only `patience` can make a verdict of it.
    """
    context = Context(Facts(entries), Work(), whole=True)
    for check in checks:
        context.work.next_check()
        try:
            parsed = check if isinstance(check, Check) else parse_recorded(check)
            if _may_await(parsed) and _progress(parsed, context, Bounds.whole(context.facts)) == "awaited":
                return True
        except Exception:
            continue  # such a check is inconclusive however long the run goes on, and `judge` will say why
    return False


def _may_await(check: Check) -> bool:
    """Whether any trace could leave the check awaited. One that only harm can break need not be examined."""
    if any(checkpoint_of(point) is not None for point in points(check).values()):
        return True
    if isinstance(check, AnyOf):
        return any(map(_may_await, check.parts))
    return isinstance(check, Expr) or _can_lack(check)


def _can_lack(check: Check) -> bool:
    """A saved answer is final, so nothing that comes later adds to it."""
    return table.asks_for_progress(check) and not isinstance(check, Saved)


def _progress(check: Check, context: Context, outer: Bounds) -> _Progress:
    bounds = outer.narrowed(check, context.facts)
    if isinstance(check, AnyOf):
        parts = {_progress(part, context, bounds) for part in check.parts}
        return "met" if "met" in parts else "awaited" if "awaited" in parts else "settled"
    if bounds.missing is not None:
        return "settled" if checkpoint_of(bounds.missing) is None else "awaited"
    finding = table.examine(check, context, bounds.window)
    if finding.status == "met":
        return "met"
    if isinstance(check, Expr) and finding.status == "harm":
        # One that is false before anything has happened asks for something to happen, whatever its `failure`.
        return "settled" if table.examine(check, context, Window(0, 1)).status == "met" else "awaited"
    return "awaited" if finding.status != "harm" and _can_lack(check) else "settled"
