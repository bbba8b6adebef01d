"""Holding a receipt's `sweep` section against its runs, for `verify`."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from greenroom.receipts.changes import Change, differences
from greenroom.receipts.reading import file_inside
from greenroom.sweep.schedules import schedule_file
from greenroom.sweep.section import build_section, sweep_limits
from greenroom.sweep.tried import Tried

_WORDING = ("sentence", "reason")


def audit(stated: Any, runs: Sequence[Tried], folder: Path, *, wording: bool) -> tuple[list[Change], list[str]]:
    """What differs from what the runs give, and the sweep's limits. Its points and skips are taken as stated."""
    try:
        untried = stated["coverage"]["deeper_untried"]
        found = build_section(stated, stated["points"], stated["cells"], stated["skips"], runs, untried)
        said, given = (stated, found) if wording else (_unworded(stated), _unworded(found))
        changes = [change.within("its sweep") for change in differences(said, given, given)]
        changes += _lost_cells(stated, runs)
        for finding in found["findings"] if wording else ():
            file = file_inside(folder, finding["file"])
            if file is not None and file.is_file() and file.read_bytes() != schedule_file(finding):
                changes.append(Change(f"{finding['file']}: it is not its finding's schedule.", file=finding["file"]))
        return changes, sweep_limits(found)
    except (LookupError, TypeError, AttributeError, ValueError):
        return [Change("its sweep section was removed, or is not whole.", field="sweep")], []


def _lost_cells(stated: Mapping[str, Any], runs: Sequence[Tried]) -> Iterator[Change]:
    shown = {cell["schedule"] for cell in stated["cells"] if cell["run"] is not None}
    for run in runs:
        if run["role"] == "try" and len(run["moves"]) == 1 and run["schedule"] not in shown:
            yield Change(f"its sweep has no cell for the run {run['run']}.", run=run["run"], field="cells")


def _unworded(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {name: _unworded(item) for name, item in value.items() if name not in _WORDING}
    return [_unworded(item) for item in value] if isinstance(value, list) else value
