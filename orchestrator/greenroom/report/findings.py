"""What a report says of a run that did not hold. It is gathered while the trace is at hand, and is small."""

from collections.abc import Sequence
from dataclasses import dataclass

from greenroom.judge.results import CheckResult, Judgement
from greenroom.report.text import clip, printable_lines
from greenroom.report.timeline import Gap, Moment, excerpt
from greenroom_core.trace import Entry

OUTPUT_LINES = 15


@dataclass(frozen=True)
class Violation:
    check: CheckResult
    timeline: list[Moment | Gap]


@dataclass(frozen=True)
class Doubt:
    """One reason for not knowing, and the checks that it left open."""

    reason: str
    checks: list[str]


@dataclass(frozen=True)
class Findings:
    """`output` is the app's last lines, where they may explain the verdict."""

    violations: list[Violation]
    doubts: list[Doubt]
    output: list[str]


def findings(entries: Sequence[Entry], judgement: Judgement, output: str) -> Findings:
    violations = [
        Violation(check, excerpt(entries, judgement.keys, check.evidence))
        for check in judgement.checks
        if check.verdict == "violated"
    ]
    open_checks: dict[str, list[str]] = {}
    for check in judgement.checks:
        if check.verdict == "inconclusive":
            open_checks.setdefault(check.reason, []).append(check.name)
    helps = judgement.verdict != "held" and (
        any(check.failure == "stall" for check in judgement.checks) or any(map(_app_in_trouble, entries))
    )
    lines = printable_lines(output)[-OUTPUT_LINES:] if helps and output.strip() else []
    return Findings(violations, [Doubt(*item) for item in open_checks.items()], [clip(line, 500) for line in lines])


def _app_in_trouble(entry: Entry) -> bool:
    if entry.kind == "app":
        return entry.data.get("event") in ("never_ready", "exited")
    return entry.kind == "step" and entry.data.get("outcome") in ("stalled", "unknown")
