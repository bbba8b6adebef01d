"""What changed from one receipt to another."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import orjson

from greenroom.compare.results import END
from greenroom.judge.receipt import RunRecord
from greenroom.judge.snapshots import CaseFacts
from greenroom.receipts.verify import Verification


@dataclass(frozen=True)
class Changed:
    """`old` or `new` is None for what one receipt lacks. `what` is a path within the run, or within the receipt."""

    scenario: str | None
    what: str
    old: Any
    new: Any


def context(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[Changed]:
    """What was rehearsed, and with what. This alone does not make two receipts differ."""
    fields = ("workflow", "git", "greenroom_version", "twins")
    return [change for name in fields for change in _walk(None, name, old.get(name), new.get(name))]


def differences(old: Verification, new: Verification) -> list[Changed]:
    """Ids, times, evidence and wording differ between any two rehearsals, and are left out."""
    before, after = _by_name(old), _by_name(new)
    found: list[Changed] = []
    for name in before | after:
        if name in before and name in after:
            found += _runs(name, before[name], after[name])
        else:
            verdicts = (runs[name]["verdict"] if name in runs else None for runs in (before, after))
            found.append(Changed(name, "scenario", *verdicts))
    return found


def _by_name(side: Verification) -> dict[str, RunRecord]:
    """Which of a scenario's trials fail is chance. So one that ended as the scenario did stands for them all."""
    trials = {each["scenario"]: each["verdict"] for each in side.receipt.get("trials", ())}
    seen, found = Counter[str](), dict[str, RunRecord]()
    for run in side.records:
        if "trial" in run:
            verdict, chosen = trials[run["scenario"]], found.get(run["scenario"])
            if chosen is None or (chosen["verdict"] != verdict == run["verdict"]):
                found[run["scenario"]] = run
            continue
        name = run["scenario"] + (f" under {orjson.dumps(run['schedule']).decode()}" if run["schedule"] else "")
        seen[name] += 1
        found[name if seen[name] == 1 else f"{name} (run {seen[name]})"] = run
    return {name: {**run, "verdict": trials.get(name, run["verdict"])} for name, run in found.items()}


def _runs(name: str, old: RunRecord, new: RunRecord) -> Iterator[Changed]:
    yield from _walk(name, "verdict", old["verdict"], new["verdict"])
    yield from _walk(name, "applies", old["applies"], new["applies"])
    before, after = ({check["name"]: check for check in run["checks"]} for run in (old, new))
    for check in before | after:
        verdicts = (checks[check]["verdict"] if check in checks else None for checks in (before, after))
        yield from _walk(name, f"check {check!r}", *verdicts)
        if check in before and check in after:
            yield from _walk(
                name, f"check {check!r}: definition", before[check]["definition"], after[check]["definition"]
            )
    cases = [{case["key"]: case for case in run["facts"]} for run in (old, new)]
    if len(cases[0]) == len(cases[1]) == 1:  # the key may have been renamed
        yield from _facts(name, "", old["facts"][0], new["facts"][0])
        return
    yield from _walk(name, "cases", sorted(cases[0]), sorted(cases[1]))
    for key in (key for key in cases[0] if key in cases[1]):
        yield from _facts(name, f"{key}: ", cases[0][key], cases[1][key])


def _facts(name: str, case: str, old: CaseFacts, new: CaseFacts) -> Iterator[Changed]:
    """A fact is listed at the first boundary where it has its two values."""
    before, after = ({point["name"]: point["facts"] for point in each["checkpoints"]} for each in (old, new))
    yield from _walk(name, f"{case}checkpoints", list(before), list(after))
    shared = [(point, before[point], after[point]) for point in before if point in after]
    seen = set()
    for point, was, now in [*shared, (END, old["end"], new["end"])]:
        for fact in sorted(was | now):
            nothing = 0 if isinstance(was.get(fact, now.get(fact)), int) else None
            change = (fact, was.get(fact, nothing), now.get(fact, nothing))
            if change[1] != change[2] and change not in seen:
                seen.add(change)
                yield Changed(name, f"{case}{fact} at {point!r}", *change[1:])


def _walk(scenario: str | None, what: str, old: Any, new: Any) -> Iterator[Changed]:
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            if (name in old) != (name in new) and old.get(name) is new.get(name) and scenario is not None:
                yield Changed(scenario, what, old, new)  # in a check, null is a value to match
            yield from _walk(scenario, f"{what}.{name}", old.get(name), new.get(name))
    elif old != new or isinstance(old, bool) != isinstance(new, bool):
        yield Changed(scenario, what, old, new)
