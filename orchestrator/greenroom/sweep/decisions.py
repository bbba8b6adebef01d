"""Which of the other ways to make a decision a step allows."""

from greenroom.judge.facts import Facts
from greenroom.judge.forms import checkpoint_of
from greenroom.play.file.plan import PlannedStep, Scenario
from greenroom.play.file.values import leaves
from greenroom.play.steps.early import earliest_step
from greenroom_core.trace import Entry


def decision_gaps(facts: Facts, scenario: Scenario, step: PlannedStep, decision: Entry) -> dict[str, str | None]:
    """The variants that cannot be played: each with why that is a gap, or None where it would mean nothing."""
    gaps: dict[str, str | None] = {}
    if decision.data["decision"] == "reject":
        gaps["reject"] = None
    elif step.do != "click":
        gaps["reject"] = f"Only a click can be turned into a rejection. Add a scenario that rejects by {step.do}."
    elif not decision.data.get("reject_button"):
        gaps["reject"] = "The step names no `reject_button` to click instead."
    if step.do == "submit":
        gaps["stranger"] = None
    elif not any(trail[-1:] == ("approvers",) or trail[-2:-1] == ("approvers",) for trail, _ in _leaves(scenario)):
        gaps["stranger"] = "No gate names its `approvers`, so nobody is a stranger."
    if not _can_come_early(facts, scenario, step, decision):
        gaps["early"] = None
    return gaps


def _leaves(scenario: Scenario) -> list[tuple[tuple[str | int, ...], object]]:
    return list(leaves([dict(check) for check in scenario.checks]))


def _can_come_early(facts: Facts, scenario: Scenario, step: PlannedStep, decision: Entry) -> bool:
    """Whether the button came while the click could have been waiting for it, and no check's window is in the way."""
    if step.do != "click" or "." in step.number or (first := earliest_step(scenario.steps, step)) is None:
        return False
    versions = [seq for seq, _ in facts.versions.get(decision.data["request"], ()) if seq < decision.seq]
    begun = next(entry.seq for entry in facts.of("step:begin") if entry.data["step"] == first.number)
    came = next((seq for seq in versions if seq > begun), None)
    if came is None or (versions[0] < begun and first.do == "wait"):
        return False
    others = {each.data["request"] for each in facts.of("decision")} - {decision.data["request"]}
    rivals = (seq for ref in others for seq, _ in facts.versions.get(ref, ()))
    if "message" not in step.fields and any(begun < seq < came for seq in rivals):
        return False  # the click would take the first button to come, which is another request's
    bounds = {checkpoint_of(leaf) for _, leaf in _leaves(scenario) if isinstance(leaf, str)}
    return not any(came < each.seq < decision.seq and each.data["name"] in bounds for each in facts.of("checkpoint"))
