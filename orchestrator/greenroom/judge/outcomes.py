"""What a finding amounts to, given how far the run got."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args

from greenroom.judge.checks.context import Finding
from greenroom.judge.results import Basis, CheckResult, Failure, Verdict
from greenroom.judge.standing import Cause, Standing

BY_RUNNER = frozenset[Basis](["runner"])


@dataclass(frozen=True)
class Outcome:
    """`suspect` is set where the trace shows harm or may hold some, whatever the verdict makes of that."""

    verdict: Verdict
    recorded: str
    reason: str
    evidence: tuple[int, ...] = ()
    failure: Failure | None = None
    basis: frozenset[Basis] = frozenset()
    suspect: bool = False

    def result(self, name: str, definition: Mapping[str, Any], expected: str) -> CheckResult:
        basis = tuple(each for each in get_args(Basis) if each in self.basis)
        return CheckResult(
            name,
            dict(definition),
            self.verdict,
            self.failure,
            basis,
            self.evidence,
            self.reason,
            expected,
            self.recorded,
        )


def concluded(finding: Finding, run: Standing) -> Outcome:
    """Harm stands wherever it was seen. Too little is a stall only once the app has had its chance."""
    outcome = Outcome("inconclusive", finding.recorded, finding.reason, finding.evidence)
    if finding.status == "harm" and finding.at < run.cutoff and run.alive:
        return replace(outcome, verdict="violated", failure="harm")
    if run.blockers:
        return replace(outcome, reason=f"This cannot be judged, because {run.blockers[0].phrase}.")
    if finding.status != "short":
        return replace(outcome, verdict="held") if finding.status == "met" else outcome
    if run.laid.excused:
        return not_owed(run)
    if run.excuse is not None:
        return replace(outcome, reason=f"{finding.reason} That may be because {run.excuse.phrase}.")
    if run.exhausted or finding.final:
        return replace(outcome, verdict="violated", failure="stall")
    note = "The run ended before the app had exited or been quiet for `patience`, so more might have come."
    return replace(outcome, reason=f"{finding.reason} {note}")


def not_owed(run: Standing, why: str | None = None) -> Outcome:
    laid = run.laid
    if run.blockers:
        return concluded(Finding("unsure", "not judged", ""), run)
    evidence = () if laid.escalated is None else (laid.escalated.seq,)
    reason = f"This is not owed, because {why or laid.excused}. Only harm was judged."
    return Outcome("held", "not owed", reason, evidence, basis=BY_RUNNER)


def completion(run: Standing, of_checks: Sequence[Cause]) -> Outcome:
    """Whether the scenario got to its end. `of_checks` is what judging the checks showed to be missing."""
    if run.stalls and not run.blockers and run.excuse is None:
        return Outcome("violated", *run.stalls[0], failure="stall", basis=BY_RUNNER)
    played = f"{run.end.get('played')} of {run.end.get('steps')} steps played"
    causes = [*run.blockers, *run.unfired, *run.stalls, *of_checks]
    if run.stalls and run.excuse is not None:
        causes.append(run.excuse)
    if run.stopped and not causes:
        causes.append(Cause(played, f"The scenario stopped with {played}. Run it again."))
    if not causes and run.laid.excused:
        return not_owed(run)
    if not causes:
        return Outcome("held", played, "Every step was played.", basis=BY_RUNNER)
    evidence = tuple(sorted({seq for cause in causes for seq in cause.evidence}))
    shown = causes[:1] if run.blockers else list(dict.fromkeys(causes))[:5]
    reason = " ".join(cause.reason for cause in shown)
    return Outcome("inconclusive", causes[0].phrase, reason, evidence, basis=BY_RUNNER)


def either(parts: list[Outcome]) -> Outcome:
    """One part that holds is enough. Of several, the best ground leaves no doubt and is not the app's word."""
    if held := [part for part in parts if part.verdict == "held"]:
        return min(held, key=lambda part: (part.suspect, "app-reported" in part.basis))
    violated = all(part.verdict == "violated" for part in parts)
    failure: Failure = "harm" if all(part.failure == "harm" for part in parts) else "stall"
    return Outcome(
        "violated" if violated else "inconclusive",
        "; ".join(part.recorded for part in parts),
        " ".join(["None of the choices holds.", *dict.fromkeys(part.reason for part in parts)]),
        tuple(sorted({seq for part in parts for seq in part.evidence})),
        failure if violated else None,
        frozenset(name for part in parts for name in part.basis),
        all(part.suspect for part in parts),
    )
