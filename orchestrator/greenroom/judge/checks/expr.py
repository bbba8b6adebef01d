"""`expr`: a CEL expression over the effects, the records and the checkpoints."""

import re
from itertools import product
from math import prod
from typing import Any

from greenroom.judge import cel
from greenroom.judge.checks import phrases
from greenroom.judge.checks.context import Context, Finding, Window
from greenroom.judge.forms import Expr
from greenroom.judge.patterns import size_of
from greenroom_core.trace import Entry

MOST_READINGS = 64
"""How many ways of settling the ambiguous keys are tried."""


def expected(check: Expr) -> str:
    return phrases.value(" ".join(check.expr.split()))


def examine(check: Expr, context: Context, window: Window) -> Finding:
    used = cel.variables(check.expr)
    effects = [effect for effect in context.facts.of("effect") if effect.seq in window and "effects" in used]
    keyed = bool(effects) and re.search(r"\bkey\b", check.expr) is not None
    options: list[list[str | None]] = [[*sorted(context.cases.of(effect))] if keyed else [] for effect in effects]
    ambiguous = [effect for effect, keys in zip(effects, options, strict=True) if len(keys) > 1]
    try:
        answers: set[bool] = set()
        if prod(len(keys) for keys in options if keys) <= MOST_READINGS:
            data = _surroundings(used, context, window)
            for keys in product(*(keys or [None] for keys in options)):
                data["effects"] = [_row(effect) | {"key": key} for effect, key in zip(effects, keys, strict=True)]
                context.work.spend(size_of(data))
                answers.add(cel.evaluate(check.expr, data))
    except cel.CelError as error:
        advice = "Guard a field that may be missing with has(). An expression's loops may take 10,000 turns in all."
        return Finding("unsure", "an error", f"The expression could not be worked out: {error}. {advice}")
    if len(answers) != 1:
        return Finding("unsure", "true or false", phrases.uncertain(ambiguous[0]), phrases.seqs(ambiguous))
    if True in answers:
        return Finding("met", "true", f"The expression is true: {expected(check)}")
    reason = f"The expression is false: {expected(check)}"
    if check.failure == "harm" and not context.whole:
        return Finding("unsure", "false so far", f"{reason}. It is judged on a whole run only, and this one broke off.")
    return Finding("harm" if check.failure == "harm" else "short", "false", reason, phrases.seqs(effects))


def _surroundings(used: set[str], context: Context, window: Window) -> dict[str, Any]:
    facts = context.facts
    names = facts.versions if "records" in used else ()
    records = {name: record for name in names if (record := facts.version(name, window.before)[1]) is not None}
    checkpoints = [_row(entry) for entry in facts.of("checkpoint") if entry.seq in window and "checkpoints" in used]
    return {"records": records, "checkpoints": checkpoints}


def _row(entry: Entry) -> dict[str, Any]:
    return entry.data | {"seq": entry.seq, "at": entry.at}
