"""What a sweep keeps of each run, as a pure function of its trace."""

from collections.abc import Sequence
from typing import TypedDict

from greenroom.judge.facts import Facts
from greenroom.judge.laid import Laid
from greenroom.judge.results import CheckResult, Failure, Judgement
from greenroom.judge.sweep_record import Moves, State
from greenroom.judge.verdicts import GAPS
from greenroom.sweep.faults import RETRIES
from greenroom.sweep.points import short_id
from greenroom.sweep.sentences import sentence
from greenroom_core.trace import Entry

_ASKED = ("method", "path", "params")
_FAMILIES = {
    **dict.fromkeys(("kill_before", "kill_after"), "kill"),
    **dict.fromkeys(("lose_reply", "error_after", "timeout_after"), "no word of a commit"),
    **dict.fromkeys(("rate_limit", "server_error", "reset", "timeout_before", "defer"), "a passing error"),
    **dict.fromkeys(("refuse", "auth_error"), "a refusal"),
    **dict.fromkeys(("twice", "twice_at_once"), "twice"),
    **dict.fromkeys(("duplicate", "duplicate_at_once"), "duplicate"),
    **dict.fromkeys(("delay", "reorder", "reorder_last"), "out of order"),
    **dict.fromkeys(("withhold", "reject"), "no approval"),
}


class Broken(TypedDict):
    """`check` is the one that tells most. Runs with one `cause` are one finding."""

    cause: str
    failure: Failure
    check: str
    checks: list[str]
    sentence: str


class Tried(TypedDict):
    """`role` is `clean`, `try`, `shrink` or `replay`. `retried` says whether the last fault's call came again."""

    run: str
    scenario: str
    role: str
    schedule: str
    moves: Moves
    faults: list[str]
    state: State
    reason: str | None
    retried: bool
    broken: Broken | None


def tried(run: str, entries: Sequence[Entry], judgement: Judgement) -> Tried:
    facts = Facts(entries)
    laid, note = Laid(facts), facts.scenario["sweep"]
    state: State = judgement.verdict
    reason = None
    if state == "inconclusive":
        unsure = [check for check in judgement.checks if check.verdict == "inconclusive"]
        reason = min(unsure, key=lambda check: check.definition.get("built_in") != "completes").reason
    elif state == "held" and laid.unfired:
        state, reason = "gap", "The fault never fired."
    elif state == "held" and (unjudged := [c for c in judgement.checks if c.recorded in GAPS]):
        state, reason = "gap", unjudged[0].reason
    elif state == "held" and laid.excused:
        state, reason = "excused", f"Only harm was judged, because {laid.excused}."
    return {
        "run": run,
        "scenario": facts.scenario["name"],
        "role": note["role"],
        "schedule": note["schedule"],
        "moves": laid.schedule,
        "faults": [point["fault"] for point in note["points"]],
        "state": state,
        "reason": reason,
        "retried": _was_retried(facts, laid),
        "broken": _broken(facts, laid, judgement, note["points"]) if state == "violated" else None,
    }


def _was_retried(facts: Facts, laid: Laid) -> bool:
    """As the relay tells a retry: under the same key, or under another with no decision in between."""

    def repeats(call: Entry, hit: Entry) -> bool:
        if call.service != hit.service or any(call.data[name] != hit.data[name] for name in _ASKED):
            return False
        decided = any(hit.seq < decision.seq < call.seq for decision in facts.of("decision"))
        return call.data["idempotency_key"] == hit.data["idempotency_key"] or not decided

    fired = [entry.seq for entry in laid.fired if entry.data["laid"] == len(laid.schedule) - 1]
    hit = next((call for call in facts.of("call") if call.cause in fired), None)
    return hit is not None and any(call.seq > hit.seq and repeats(call, hit) for call in facts.of("call"))


def _broken(facts: Facts, laid: Laid, judgement: Judgement, points: list[dict[str, str]]) -> Broken:
    def weight(check: CheckResult) -> tuple[bool, bool]:
        return check.failure != "harm", check.definition.get("built_in") == "completes"

    violated = sorted((check for check in judgement.checks if check.verdict == "violated"), key=weight)
    first = violated[0]
    assert first.failure is not None
    fired = {entry.data["laid"] for entry in laid.fired}
    hit = [(point, laid.schedule[index]) for index, point in enumerate(points) if index in fired]
    cause = []
    for point, _ in hit:
        name = point["fault"].removesuffix(RETRIES)
        family = _FAMILIES.get(name, name)
        # What the app has not saved is lost wherever the kill comes.
        cause.append([family, "" if family == "kill" else point["shape"]])
    return {
        "cause": short_id(first.failure, first.name, cause or facts.scenario["name"]),
        "failure": first.failure,
        "check": first.name,
        "checks": [check.name for check in violated],
        "sentence": sentence(facts, laid, [(point["label"], move) for point, move in hit], violated),
    }
