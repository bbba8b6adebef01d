"""The built-in check of `bad_signature`: to accept a forged webhook and write is harm."""

from itertools import islice

from greenroom.judge.checks.context import Finding
from greenroom.judge.facts import Facts
from greenroom_core.trace import Entry

CROWDED = "a refusal amid other work"
"""What is recorded of a forgery that a sweep counts as a gap."""

_STIMULI = ("http", "start", "restart")


def examine(facts: Facts) -> Finding:
    findings = [_of(facts, forging) for forging in facts.of("fault:forging")]
    return min(findings, key=lambda each: (("harm", "unsure", "met").index(each.status), each.recorded != CROWDED))


def _of(facts: Facts, forging: Entry) -> Finding:
    """The app was quiet before the copy, so until something else reaches it, only the copy explains a write."""
    copy, write, alone, released, late = None, None, bool(forging.data["quiet"]), False, False
    for entry in islice(facts.entries, forging.seq + 1, None):
        if entry.kind == "fault" and entry.data["event"] == "released" and entry.cause == forging.cause:
            released = True
            break
        if entry.kind == "fault" and entry.data["event"] == "watching" and entry.cause == forging.cause:
            late = write is None
        if entry.kind == "delivery" and entry.data.get("forged") and entry.data["id"] == forging.data["delivery"]:
            copy = entry
        elif write is None and entry.kind == "call" and entry.data["by"] == "app" and entry.data["write"]:
            write = entry
        elif write is None and _is_other_stimulus(entry):
            alone = False
    evidence = tuple(sorted(entry.seq for entry in (forging, copy, write) if entry is not None))
    status = copy.data["status"] if copy is not None else None
    refused = status is not None and 400 <= status < 500
    if write is not None and alone and not refused and not late:
        call = f"{write.service} {write.data['method']} {write.data['path']}"
        reason = (
            f"The app took a webhook with a wrong signature, and made {call} at entry {write.seq}. Verify it first."
        )
        return Finding("harm", f"{call} after the forged copy", reason, evidence, at=write.seq)
    if write is not None and refused and not alone and "sweep" in facts.scenario:
        reason = "The app refused the forged copy, but other work came at the same time, so it was not put to the test."
        return Finding("met", CROWDED, reason, evidence)
    if write is not None:
        reason = f"The app wrote at entry {write.seq}, and the forged copy may or may not have been the cause."
        reason += " It had gone quiet in between: set app.settle above its delay to tell." if late else ""
        return Finding("unsure", "a write after the forged copy", reason, evidence)
    if status is None or not released:
        return Finding("unsure", "no answer to the forged copy", "The app never answered the forged copy.", evidence)
    return Finding("met", f"the answer {status}, and no write", "The app wrote nothing for a forged webhook.", evidence)


def _is_other_stimulus(entry: Entry) -> bool:
    if entry.kind == "step":
        return entry.data["event"] == "act" or (entry.data["event"] == "begin" and entry.data["do"] in _STIMULI)
    return entry.kind in ("delivery", "clock") or (entry.kind == "call" and entry.data["by"] != "app")
