"""The receipt's `sweep` section, as a pure function of the plan and the runs. `verify` and `merge` build it again."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import cast

from greenroom.judge.sweep_record import (
    Cell,
    Coverage,
    Finding,
    Gap,
    PointRecord,
    ScheduleRecord,
    Scope,
    SkipRecord,
    Sweep,
)
from greenroom.receipts.reading import SCHEDULES
from greenroom.report.text import count
from greenroom.sweep.faults import COLUMNS, RETRIES
from greenroom.sweep.tried import Tried


def build_section(
    scope: Scope,
    points: list[PointRecord],
    planned: Sequence[Cell],
    skips: list[SkipRecord],
    runs: Sequence[Tried],
    deeper_untried: int,
) -> Sweep:
    """Of `planned`, only what is skipped or cannot be played is taken as it stands."""
    findings = find_causes(runs, planned)
    found_by = {schedule: finding["id"] for finding in findings for schedule in finding["schedules"]}
    tries = {run["schedule"]: run for run in runs if run["role"] in ("try", "shrink")}
    once = {(cell["point"], cell["fault"] + RETRIES): tries.get(cell["schedule"]) for cell in planned}
    cells = [_cell(cell, tries.get(cell["schedule"]), once, found_by) for cell in planned]
    scenarios = {point["id"]: point["scenario"] for point in points}
    gaps = [
        Gap(scenario=scenarios[cell["point"]], point=cell["point"], fault=cell["fault"], reason=cell["reason"] or "")
        for cell in cells
        if cell["state"] == "gap"
    ]
    states, used = Counter(cell["state"] for cell in cells), {cell["fault"] for cell in cells}
    coverage = Coverage(
        points=len(points),
        cells=len(cells),
        tried=len(cells) - states["untried"] - states["gap"] - states["skipped"],
        untried=states["untried"],
        gaps=states["gap"],
        skipped=states["skipped"],
        deeper=sum(len(run["moves"]) > 1 for run in tries.values()),
        deeper_untried=deeper_untried,
    )
    return {
        **cast(Scope, {name: value for name, value in scope.items() if name in Scope.__annotations__}),
        "coverage": coverage,
        "faults": [name for name in COLUMNS if name in used],
        "points": points,
        "cells": cells,
        "schedules": [_schedule(run, found_by) for run in tries.values()],
        "findings": findings,
        "gaps": gaps,
        "skips": skips,
    }


def find_causes(runs: Sequence[Tried], planned: Sequence[Cell]) -> list[Finding]:
    """A finding for each cause, told by its smallest schedule. Harm comes before stalls."""
    places = {cell["schedule"]: place for place, cell in enumerate(planned)}

    def size(run: Tried) -> tuple[int, int, list[int], int, str]:
        lasting = sum(name.endswith(RETRIES) for name in run["faults"])
        columns = [COLUMNS.index(name) for name in run["faults"]]
        return len(run["moves"]), lasting, columns, places.get(run["schedule"], len(places)), run["schedule"]

    causes: dict[str, list[Tried]] = {}
    for run in sorted((run for run in runs if run["role"] != "replay"), key=size):
        if run["broken"] is not None:
            causes.setdefault(_explained_by(run, causes) or run["broken"]["cause"], []).append(run)
    findings = [_finding(cause, group, runs) for cause, group in causes.items()]
    return sorted(findings, key=lambda finding: finding["failure"] != "harm")


def _explained_by(run: Tried, causes: Mapping[str, Sequence[Tried]]) -> str | None:
    """The cause of a shorter schedule that breaks the same check with only some of this one's faults."""
    assert run["broken"] is not None
    for cause, group in causes.items() if len(run["moves"]) > 1 else ():
        for other in group:
            is_part = other["moves"] and all(move in run["moves"] for move in other["moves"])
            if is_part and other["broken"] and run["broken"]["check"] in other["broken"]["checks"]:
                return cause
    return None


def _finding(cause: str, group: Sequence[Tried], runs: Iterable[Tried]) -> Finding:
    first, broken = group[0], group[0]["broken"]
    assert broken is not None
    again = [run for run in runs if run["schedule"] == first["schedule"] and run["run"] != first["run"]]
    reproduced = sum(run["broken"] is not None and broken["check"] in run["broken"]["checks"] for run in again)
    return {
        "id": cause[:8],
        "scenario": first["scenario"],
        "sentence": broken["sentence"],
        "failure": broken["failure"],
        "check": broken["check"],
        "checks": broken["checks"],
        "schedule": first["moves"],
        "run": first["run"],
        "file": f"{SCHEDULES}/{cause[:8]}.yaml",
        "replays": len(again),
        "reproduced": reproduced,
        "flaky": reproduced < len(again),
        "schedules": list(dict.fromkeys(run["schedule"] for run in group)),
    }


def _cell(
    cell: Cell, run: Tried | None, once: Mapping[tuple[str, str], Tried | None], found_by: Mapping[str, str]
) -> Cell:
    if cell["state"] == "skipped" or (cell["state"] == "gap" and cell["run"] is None):
        return {**cell, "run": None, "finding": None}
    if run is not None:
        finding = found_by.get(run["schedule"])
        return {**cell, "state": run["state"], "run": run["run"], "finding": finding, "reason": run["reason"]}
    single = once.get((cell["point"], cell["fault"]))
    if single is None or needs_retries(single):
        return {**cell, "state": "untried", "run": None, "finding": None, "reason": None}
    if single["state"] == "gap":
        return {**cell, "state": "gap", "run": single["run"], "finding": None, "reason": single["reason"]}
    reason = "The single fault already did harm." if single["retried"] else "The app did not repeat the call."
    finding = found_by.get(single["schedule"])
    return {**cell, "state": "same", "run": single["run"], "finding": finding, "reason": reason}


def needs_retries(single: Tried) -> bool:
    """Whether to hit all of a call's retries could show more than to hit it once did."""
    return single["retried"] and (single["broken"] is None or single["broken"]["failure"] != "harm")


def _schedule(run: Tried, found_by: Mapping[str, str]) -> ScheduleRecord:
    return {
        "id": run["schedule"],
        "scenario": run["scenario"],
        "depth": len(run["moves"]),
        "faults": run["moves"],
        "state": run["state"],
        "run": run["run"],
        "finding": found_by.get(run["schedule"]),
    }


def sweep_limits(sweep: Sweep) -> list[str]:
    """What a reader must not conclude from a sweep. They stand before the receipt's other limits."""
    coverage, found = sweep["coverage"], []
    why = {"budget": "its budget ran out", "fail_fast": "it stopped at its first finding"}.get(sweep["stopped"] or "")
    if sweep["shard"] is not None:
        why = why or f"this is shard {sweep['shard'][0]} of {sweep['shard'][1]}"
    if coverage["untried"]:
        left = f"The sweep left {coverage['untried']:,} of its {count(coverage['cells'], 'single fault')} untried"
        found.append(f"{left}: {why or 'the clean plays of its shards differed'}.")
    if coverage["deeper_untried"]:
        left = f"at least {coverage['deeper_untried']:,} untried"
        found.append(f"The sweep tried {count(coverage['deeper'], 'schedule')} of several faults, and left {left}.")
    if coverage["gaps"]:
        found.append(f"{count(coverage['gaps'], 'fault')} never fired or could not be played: see the sweep's gaps.")
    if coverage["skipped"]:
        found.append(f"The file has the sweep skip {count(coverage['skipped'], 'fault')}: see the sweep's skips.")
    if any(point["shared_with"] for point in sweep["points"]):
        found.append("A point that several scenarios share was tried in one of them, under that one's checks.")
    if sweep["resumed"]:
        found.append("The sweep was interrupted and went on. Code outside the file's folder may have changed between.")
    deepest = "one fault" if sweep["depth"] == 1 else f"at most {sweep['depth']} faults"
    return [*found, *sweep["notes"], f"The sweep laid {deepest} on a run. What needs more is not judged."]
