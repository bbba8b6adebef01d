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
    """`output` is the app's last lines, where they may explain the verdict.

    `called` is whether the app called a twin, and `started` whether it got far enough to.
    """

    violations: list[Violation]
    doubts: list[Doubt]
    output: list[str]
    called: bool = True
    started: bool = True


def findings(entries: Sequence[Entry], judgement: Judgement, output: str) -> Findings:
    violated = [check for check in judgement.checks if check.verdict == "violated"]
    # Causes before their consequences: harm, then the step that stalled, then all that was left undone.
    violated.sort(key=lambda check: (check.failure != "harm", "built_in" not in check.definition))
    violations = [Violation(check, excerpt(entries, judgement.keys, check.evidence)) for check in violated]
    lines = printable_lines(output)[-OUTPUT_LINES:] if output.strip() and _output_helps(entries, judgement) else []
    called = any(entry.kind == "call" and entry.data["by"] == "app" for entry in entries)
    started = not any(entry.kind == "app" and entry.data["event"] == "never_ready" for entry in entries)
    return Findings(violations, _doubts(judgement), [clip(line, 500) for line in lines], called, started)


def _doubts(judgement: Judgement) -> list[Doubt]:
    """Where the run itself broke off, the checks that only repeat that cause stand under it."""
    unsure = [check for check in judgement.checks if check.verdict == "inconclusive"]
    run = next((check for check in unsure if check.definition.get("built_in") == "completes"), None)
    by_reason: dict[str, list[str]] = {} if run is None else {run.reason: []}
    for check in unsure:
        follows = run is not None and (run.recorded in check.reason or check.reason in run.reason)
        if check is not run:
            by_reason.setdefault(run.reason if run and follows else check.reason, []).append(check.name)
    return [Doubt(reason, checks) for reason, checks in by_reason.items()]


def _output_helps(entries: Sequence[Entry], judgement: Judgement) -> bool:
    """Harm is explained by the trace. The app's own words matter where it did too little."""
    if judgement.verdict != "inconclusive":
        return any(check.failure == "stall" for check in judgement.checks)
    return any(
        entry.data.get("event") in ("setup", "never_ready", "exited", "survived")
        or entry.data.get("outcome") in ("stalled", "unknown")
        for entry in entries
        if entry.kind in ("app", "step")
    )
