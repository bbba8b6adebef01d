"""Each form's code, and what its verdicts rest on."""

from collections.abc import Callable
from typing import Any, NamedTuple

from greenroom.judge import cel
from greenroom.judge.checks import counts, expr, gate, only, order, states, windows
from greenroom.judge.checks.context import Context, Finding, Window
from greenroom.judge.forms import AnyOf, Check, CheckpointCheck, Count, Expr, Gate, Only, RecordCheck, Saved
from greenroom.judge.results import Basis


class _Form(NamedTuple):
    examine: Callable[[Any, Context, Window], Finding]
    expected: Callable[[Any], str]


_FORMS = {
    "effect": _Form(counts.examine, counts.expected),
    "never": _Form(counts.examine, counts.expected),
    "record": _Form(states.examine_record, states.expected),
    "checkpoint": _Form(states.examine_checkpoint, states.expected),
    "saved": _Form(states.examine_saved, states.expected),
    "gate": _Form(gate.examine, gate.expected),
    "order": _Form(order.examine, order.expected),
    "only": _Form(only.examine, only.expected),
    "expr": _Form(expr.examine, expr.expected),
}


def examine(check: Check, context: Context, window: Window) -> Finding:
    return _FORMS[check.form].examine(check, context, window)


def expected(check: Check) -> str:
    if isinstance(check, AnyOf):
        return ", or ".join(map(expected, check.parts)) + windows.phrase(check)
    return _FORMS[check.form].expected(check) + windows.phrase(check)


def asks_for_progress(check: Check) -> bool:
    """Whether an app can fail the check by doing too little. If not, it is only about absence."""
    if isinstance(check, Count):
        return check.bounds[0] > 0
    if isinstance(check, RecordCheck):
        return check.has is not None
    if isinstance(check, Expr):
        return check.failure == "stall"
    return isinstance(check, CheckpointCheck | Saved)


def harm_side(check: Check) -> Check | None:
    """The check less what it asks to happen, or None if no harm can break it."""
    if not asks_for_progress(check):
        return check
    if isinstance(check, Count) and (most := check.bounds[1]) is not None:
        return check.model_copy(update={"exactly": None, "at_least": None, "at_most": most})
    return None


def basis(check: Check) -> set[Basis]:
    """What a form looks at, whatever the trace holds."""
    if isinstance(check, CheckpointCheck | Saved):
        return {"app-reported"}
    if isinstance(check, RecordCheck):
        return {"mailbox" if check.record.startswith("mailbox/") else "twin"}
    if isinstance(check, Expr):
        used = cel.variables(check.expr)
        rests: dict[Basis, bool] = {
            "twin": bool(used - {"checkpoints"}),
            "mailbox": "mail.sent" in check.expr or "mailbox" in check.expr,
            "app-reported": "checkpoints" in used,
        }
        return {name for name, applies in rests.items() if applies}
    found: set[Basis] = {"mailbox" if pattern.effect == "mail.sent" else "twin" for pattern in check.patterns()}
    if isinstance(check, Only):
        found |= {"twin", "mailbox"}
    return found | {"runner"} if isinstance(check, Gate) else found
