"""What must stand beside a verdict, because without it `held` would say more than was shown."""

from collections.abc import Mapping
from typing import Any

from greenroom.judge.receipt import IDLE_GATE
from greenroom.report.text import count

Json = Mapping[str, Any]

_GATES = 5


def cautions(receipt: Json) -> list[str]:
    """Of a whole rehearsal: what it left out, what it tolerated, and what nothing put to the test."""
    runs, found = receipt["runs"], list[str]()
    if (played := len({run["scenario"] for run in runs})) < receipt["scenarios"]:
        found.append(f"Only {played} of the file's {receipt['scenarios']} scenarios ran.")
    if stalled := sum(one["stalled"] for one in receipt.get("trials", ()) if one["verdict"] == "held"):
        found.append(f"{count(stalled, 'trial')} stalled, which the pass rate allows.")
    idle = [*dict.fromkeys(c["name"] for run in runs for c in run["checks"] if c["reason"].endswith(IDLE_GATE))]
    found += (f"{name}: {IDLE_GATE}" for name in idle[:_GATES])
    if len(idle) > _GATES:
        found.append(f"{count(len(idle) - _GATES, 'more gate')} met none either.")
    return found


def left_untried(sweep: Json) -> str | None:
    """What a sweep that is not whole left out, and how to try it."""
    counts = sweep["coverage"]
    left = [count(counts["untried"], "fault")] if counts["untried"] else []
    if counts["deeper_untried"]:
        left.append(f"at least {count(counts['deeper_untried'], 'schedule')} of several faults")
    why = {
        "budget": " when its budget ran out. Sweep with a larger --budget to try them",
        "fail_fast": " at its first finding. Sweep without --fail-fast to try them",
    }.get(sweep["stopped"], ", for other shards. Merge their receipts" if sweep["shard"] else "")
    return f"It left {' and '.join(left)} untried{why}." if left else None


def run_caution(run: Json, receipt: Json) -> str | None:
    """A sweep's run holds even if its fault never fired."""
    if (tried := qualified_runs(receipt).get(run["id"])) is None:
        return None
    if tried["state"] == "gap":
        return f"This run is a gap in the sweep, and no verdict on its schedule. {tried.get('reason') or ''}".rstrip()
    return str(tried.get("reason") or "Only harm was judged.")


def qualified_runs(receipt: Json) -> dict[str, Json]:
    """By run, the cell or else the schedule of each of a sweep's runs that is a `gap` or was `excused`."""
    sweep = receipt.get("sweep") or {"cells": (), "schedules": ()}
    return {one["run"]: one for one in (*sweep["schedules"], *sweep["cells"]) if one["state"] in ("gap", "excused")}


def check_caution(check: Json) -> str | None:
    """A word or two for a check that held without being put to the test."""
    if check["reason"].endswith(IDLE_GATE):
        return "met nothing to gate"
    return "not owed" if check["reason"].startswith("This is not owed") else None
