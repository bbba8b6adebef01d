"""Judging a trace: each declared check in its window, then the built-in ones."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from greenroom.judge.cautions import warnings
from greenroom.judge.checks import claims, forgeries, table
from greenroom.judge.checks.context import WORK_PER_CHECK, WORK_PER_RUN, Context, Finding, TooCostly, Window, Work
from greenroom.judge.checks.windows import Bounds
from greenroom.judge.definitions import DefinitionError, parse_recorded
from greenroom.judge.facts import Facts
from greenroom.judge.forms import AnyOf, Check, Expr, Saved, checkpoint_of
from greenroom.judge.outcomes import BY_RUNNER, Outcome, completion, concluded, either, not_owed
from greenroom.judge.results import Attribution, Basis, CheckResult, Judgement, Verdict, worst
from greenroom.judge.standing import Cause, Standing
from greenroom_core.trace import Entry

COMPLETES = "The scenario completes"
CLAIMS = "Claims match the records"
FORGERIES = "A forged webhook changes nothing"
UNFINISHED = "Nothing was wrong so far, but the scenario did not get to its end. Mend that first."
UNREACHED = "was never reached"
OFF_COURSE = "what may be harm, after a mark set off course"
LEFT_OPEN = "what may be harm, in a window that never closed"
GAPS = (OFF_COURSE, LEFT_OPEN, forgeries.CROWDED)
"""What is recorded of a check that a sweep counts as a gap."""
_MAY_TELL = "an app may tell a person of a fault"


def judge(entries: Sequence[Entry]) -> Judgement:
    """Judge a trace by the checks in its `end` entry. One that has none was cut short."""
    try:
        return _Judge(Facts(entries)).judgement()
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        reason = f"The trace could not be read ({error!r}). Run the scenario again."
        result = _completes(Outcome("inconclusive", "a malformed trace", reason, basis=BY_RUNNER))
        return Judgement("inconclusive", (result,), (), (Attribution(),) * len(entries))


class _Judge:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._run = Standing(facts)
        self._context = Context(facts, Work(), whole=not self._run.blockers)
        self._checks: list[Check] = []
        self._causes: list[Cause] = []
        self._may_hide_harm = False

    def judgement(self) -> Judgement:
        keys = self._context.cases.attributions()
        results = [self._declared(raw) for raw in self._run.end.get("checks") or ()]
        if not results:
            advice = "The scenario has no check, so it could show nothing. Add one under `checks`."
            self._causes.append(Cause("no check", advice))
        # These come first, since they too may reach the cap on the cost of judging, which the completion reports.
        built_in = [*self._claims(), *self._forgeries()]
        results += [_completes(completion(self._run, self._causes)), *built_in]
        verdict = worst(result.verdict for result in results)
        return Judgement(verdict, tuple(results), warnings(self._facts, self._checks), keys, self._may_hide_harm)

    def _declared(self, raw: Mapping[str, Any]) -> CheckResult:
        name = str(raw.get("name"))
        if (unresolved := (self._run.end.get("unresolved") or {}).get(name)) is not None:
            if self._run.laid.excused:
                return not_owed(self._run).result(name, raw, "a value for each ${...}")
            reason = f"This check needs a value that the run never got: {str(unresolved).rstrip('.')}."
            return Outcome("inconclusive", "not judged", reason).result(name, raw, "a value for each ${...}")
        try:
            check = parse_recorded(raw)
        except DefinitionError as error:
            reason = f"This check is not valid as it was filled in. {error}"
            return Outcome("inconclusive", "not judged", reason).result(name, raw, "a valid check")
        self._checks.append(check)
        outcome = self._judged(self._run.laid.as_owed(check), Bounds.whole(self._facts))
        self._may_hide_harm |= outcome.suspect and outcome.failure != "harm"
        return outcome.result(name, raw, table.expected(check))

    def _bounds(self, check: Check, outer: Bounds) -> Bounds | None:
        """A `never` of the escalation binds only up to the first fault, so not at all if its window opens later."""
        bounds, laid = outer.narrowed(check, self._facts), self._run.laid
        if not laid.forbids_escalation(check):
            return bounds
        window, fault = bounds.window, laid.fired[0].seq
        return replace(bounds, window=Window(window.after, min(window.before, fault))) if window.after < fault else None

    def _is_moot(self, check: Check, bounds: Bounds) -> bool:
        """Whether the check is about a part of the scenario that the app was excused from reaching."""
        is_empty = bounds.unopened is not None or bounds.window.is_empty
        return bool(self._run.laid.excused) and (self._is_off_course(check) or is_empty or isinstance(check, Saved))

    def _is_off_course(self, check: Check) -> bool:
        """Whether the scenario had left its course by the mark that opens the check's window."""
        return self._run.laid.is_void(self._facts.marks.get(check.after or "", 0))

    def _excused(self, harm: Finding | None, recorded: str, doubt: str) -> Outcome:
        """No excuse covers what may be harm. It is a gap in a sweep, and inconclusive elsewhere."""
        if harm is None or (harm.status == "unsure" and self._run.blockers):
            return not_owed(self._run)
        verdict: Verdict = "held" if self._run.laid.swept and not self._run.blockers else "inconclusive"
        return Outcome(verdict, recorded, f"{harm.reason} {doubt}", harm.evidence, basis=BY_RUNNER, suspect=True)

    def _harm(self, check: Check, outer: Bounds) -> Finding | None:
        """Harm, or a doubt about it. For `any`, that of its first part, if every part has some."""
        bounds = self._bounds(check, outer)
        if bounds is None or bounds.unopened or bounds.window.is_empty:
            return None
        if isinstance(check, AnyOf):
            parts = [self._harm(part, bounds) for part in check.parts]
            return parts[0] if all(parts) else None
        if (side := table.harm_side(check)) is None:
            return None
        finding, _ = self._as_owed(side, bounds.window)
        return None if finding.status == "met" else finding

    def _harm_behind(self, finding: Finding, check: Check, bounds: Bounds) -> Finding | None:
        """A count gives one finding, so what it says of its lower bound may stand before a doubt about the upper."""
        if finding.status == "met":
            return None
        return finding if finding.status == "harm" or table.harm_side(check) is check else self._harm(check, bounds)

    def _forgeries(self) -> Iterator[CheckResult]:
        if not self._facts.of("fault:forging"):
            return
        outcome = concluded(self._guarded(lambda: forgeries.examine(self._facts)), self._run)
        outcome = replace(outcome, basis=frozenset(["twin", "runner"]))
        yield outcome.result(FORGERIES, {"built_in": "forgeries"}, "no write in answer to a forged webhook")

    def _claims(self) -> Iterator[CheckResult]:
        made = [claimed for entry in self._facts.of("checkpoint") if (claimed := entry.data.get("claims"))]
        lost = next((entry for entry in self._facts.of("app:bad_checkpoint") if entry.data.get("claimed")), None)
        if not made and lost is None:
            return
        finding = self._guarded(lambda: claims.examine(self._context))
        if lost is not None and finding.status != "harm":
            reason = f"A checkpoint with claims was refused, so they were not judged. {lost.data['reason']}"
            finding = Finding("unsure", "claims that could not be read", reason, (lost.seq,))
        mailed = any("mail.sent" in str(claimed) for claimed in made)
        basis: set[Basis] = {"twin", "mailbox", "app-reported"} if mailed else {"twin", "app-reported"}
        outcome = replace(concluded(finding, self._run), basis=frozenset(basis))
        yield outcome.result(CLAIMS, {"built_in": "claims"}, "every claim true at its checkpoint")

    def _judged(self, check: Check, outer: Bounds) -> Outcome:
        if (bounds := self._bounds(check, outer)) is None:
            return not_owed(self._run, _MAY_TELL)
        if self._is_moot(check, bounds):
            doubt = (
                f"But the scenario had left its course before the mark {check.after}, so this may be work that the "
                "fault put off. A check without `after` would tell."
            )
            return self._excused(self._harm(check, outer), OFF_COURSE, doubt)
        if self._is_off_course(check):
            reason = f"The scenario had left its course before the mark {check.after}. Mend that first."
            return Outcome("inconclusive", "not judged", reason, basis=BY_RUNNER)
        if isinstance(check, AnyOf):
            known = len(self._causes)
            outcome = either([self._judged(part, bounds) for part in check.parts])
            if outcome.verdict == "held":
                del self._causes[known:]  # a choice that was not needed says nothing about the run
            return outcome
        return self._single(check, bounds)

    def _single(self, check: Check, bounds: Bounds) -> Outcome:
        basis, rests_on_app, harm = table.basis(check), False, None
        if bounds.unopened is not None:
            finding = self._unreached(bounds.unopened)
        elif bounds.window.is_empty:
            reason = "Its `before` came no later than its `after`, so this check could not fail. Check their order."
            finding = Finding("unsure", "an empty window", reason, (bounds.window.before, bounds.window.after))
        else:
            finding, rests_on_app = self._as_owed(check, bounds.window)
            harm = self._harm_behind(finding, check, bounds)
        if finding.status == "short" and harm is not None:
            reason = f"{finding.reason} There may be too much as well: {harm.reason}"
            finding = replace(finding, reason=reason, evidence=tuple(sorted({*finding.evidence, *harm.evidence})))
        if rests_on_app or bounds.by_checkpoint:
            basis.add("app-reported")
        if bounds.unclosed is not None and bounds.unopened is None and not _is_lasting_harm(check, finding):
            if self._run.laid.excused and (finding.status != "unsure" or isinstance(check, Expr)):
                doubt = f"But {bounds.unclosed} {UNREACHED}, so more was to come. A check without `before` would tell."
                return self._excused(harm, LEFT_OPEN, doubt)
            finding = self._unreached(bounds.unclosed)
        if finding.status == "met" and self._run.stopped and not bounds.closed and not table.asks_for_progress(check):
            finding = replace(finding, status="unsure", reason=UNFINISHED)
        return replace(concluded(finding, self._run), basis=frozenset(basis), suspect=harm is not None)

    def _as_owed(self, check: Check, window: Window) -> tuple[Finding, bool]:
        """A part of `any` is examined as it was written, but binds the app no more than it would alone."""
        written, rests_on_app = self._examined(check, window)
        if written.status == "met" or (owed := self._run.laid.as_owed(check)) is check:
            return written, rests_on_app
        finding, owed_rests_on_app = self._examined(owed, window)
        is_same = (finding.status, finding.evidence) == (written.status, written.evidence)
        is_excused = (written.status, finding.status) == ("short", "met")
        return (written, rests_on_app) if is_same or is_excused else (finding, owed_rests_on_app)

    def _examined(self, check: Check, window: Window) -> tuple[Finding, bool]:
        """The finding, and whether it would be another without what the app says of its cases."""
        context = self._context
        context.asked_for_cases, spent = False, context.work.spent
        finding = self._guarded(lambda: table.examine(check, context, window))
        if not context.asked_for_cases or finding.status == "unsure":
            return finding, False
        # A second look that takes much more work is lost among candidates which the app's word had ruled out.
        context.work.next_check(1000 + 4 * (context.work.spent - spent))
        try:
            return finding, table.examine(check, context.independent, window).status != finding.status
        except TooCostly:
            return finding, True

    def _guarded(self, examine: Callable[[], Finding]) -> Finding:
        self._context.work.next_check()
        try:
            return examine()
        except TooCostly:
            reason = (
                f"Judging reached its cap of {WORK_PER_CHECK:,} comparisons for a check, or {WORK_PER_RUN:,} for a "
                "run. Narrow the check, or split the scenario."
            )
            self._causes.append(Cause("the cap on the cost of judging", reason))
            return Finding("unsure", "not judged", reason)
        except Exception as error:
            return Finding("unsure", "not judged", f"Judging this check failed with {error!r}. Please report that.")

    def _unreached(self, point: str) -> Finding:
        if (name := checkpoint_of(point)) is None:
            reason = f"The run never reached the mark {point}. See which step it stopped at."
        else:
            key = f" for {self._facts.key}" if self._facts.key else ""
            reason = f"The app never reported the checkpoint {name}{key}. Check its name and its key."
        self._causes.append(Cause(f"{point} {UNREACHED}", reason))
        return Finding("unsure", f"{point} {UNREACHED}", reason)


def _completes(outcome: Outcome) -> CheckResult:
    return outcome.result(COMPLETES, {"built_in": "completes"}, "every step played")


def _is_lasting_harm(check: Check, finding: Finding) -> bool:
    """An expression is about its whole window, so it shows nothing while that is open."""
    return finding.status == "harm" and not isinstance(check, Expr)
