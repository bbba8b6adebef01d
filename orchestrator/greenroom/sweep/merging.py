"""One receipt from those of a sweep's shards."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, cast

from greenroom.errors import InputError
from greenroom.judge import judge
from greenroom.judge.receipt import Receipt, judged_run
from greenroom.judge.sweep_record import Cell, Scope, SkipRecord, Sweep
from greenroom.receipts.packing import load_trace
from greenroom.receipts.reading import find_receipt
from greenroom.receipts.verify import verify
from greenroom.sweep.section import build_section
from greenroom.sweep.sweeping import sweep_receipt
from greenroom.sweep.tried import tried

_ALIKE: dict[str, Callable[[Any], object]] = {
    "rehearsal file": lambda receipt: receipt["sweep"]["file_sha256"],
    "choice of scenarios": lambda receipt: receipt["sweep"]["selected"],
    "--depth": lambda receipt: receipt["sweep"]["depth"],
    "number of shards": lambda receipt: receipt["sweep"]["shard"][1],
    "git commit": lambda receipt: (receipt.get("git") or {}).get("commit"),
    "version of Greenroom": lambda receipt: receipt["greenroom_version"],
}


def merge(paths: Sequence[Path], public_key: Path | None) -> tuple[Receipt, dict[str, Path]]:
    """The whole sweep's receipt, and the folder that holds each run's trace. Raises InputError."""
    shards = _read_shards(paths, public_key)
    judged, runs, sources = [], [], {}
    for folder, shard in shards:
        for run in shard["runs"]:
            entries, _ = load_trace(folder, run["trace"]["file"])
            judgement = judge(entries)
            judged.append(judged_run(run["id"], entries, judgement, run["trace"]))
            runs.append(tried(run["id"], entries, judgement))
            sources[run["id"]] = folder
    receipts = [shard for _, shard in shards]
    sweeps = [receipt["sweep"] for receipt in receipts]
    points = {point["id"]: point for sweep in sweeps for point in sweep["points"]}
    untried = sum(sweep["coverage"]["deeper_untried"] for sweep in sweeps)
    section = build_section(_scope(sweeps), list(points.values()), _cells(sweeps), _skips(sweeps), runs, untried)
    receipt = sweep_receipt(judged, section, max(each["created"] for each in receipts), receipts[0]["scenarios"])
    commits = [git for each in receipts if (git := each.get("git"))]
    receipt["git"] = max(commits, key=lambda git: git["dirty"], default=None)
    return receipt, sources


def _read_shards(paths: Sequence[Path], public_key: Path | None) -> list[tuple[Path, Receipt]]:
    found: dict[int, tuple[Path, Receipt]] = {}
    for path in paths:
        verified = verify(path, public_key)
        if verified.changes:
            raise InputError(f"{path}: this receipt does not verify. {verified.changes[0].message}")
        receipt = cast(Receipt, verified.receipt)
        if "sweep" not in receipt or (shard := receipt["sweep"]["shard"]) is None:
            raise InputError(f"{path}: this is not the receipt of a shard. Give those of 'greenroom sweep --shard'.")
        for folder, other in list(found.values())[:1]:
            if differing := next((what for what, read in _ALIKE.items() if read(receipt) != read(other)), None):
                raise InputError(f"{path}: it has another {differing} than {folder}. Give the shards of one sweep.")
        if shard[0] in found:
            raise InputError(f"{path}: shard {shard[0]}/{shard[1]} is also in {found[shard[0]][0]}. Give each once.")
        found[shard[0]] = find_receipt(path).parent, receipt
    assert shard is not None
    if missing := [f"{number}/{shard[1]}" for number in range(1, shard[1] + 1) if number not in found]:
        listed = ", ".join(missing[:10]) + " and more" * (len(missing) > 10)
        raise InputError(f"No receipt is that of shard {listed}, so the sweep has no verdict. Give all {shard[1]}.")
    return [found[number] for number in sorted(found)]


def _scope(sweeps: Sequence[Sweep]) -> Scope:
    return {
        **cast(Scope, sweeps[0]),
        "shard": None,
        "stopped": next((sweep["stopped"] for sweep in sweeps if sweep["stopped"]), None),
        "resumed": any(sweep["resumed"] for sweep in sweeps),
        "notes": list(dict.fromkeys(note for sweep in sweeps for note in sweep["notes"])),
    }


def _cells(sweeps: Sequence[Sweep]) -> list[Cell]:
    cells: dict[str, Cell] = {}
    for cell in (cell for sweep in sweeps for cell in sweep["cells"]):
        if cell["schedule"] not in cells or cell["run"] is not None:
            cells[cell["schedule"]] = cell
    return list(cells.values())


def _skips(sweeps: Sequence[Sweep]) -> list[SkipRecord]:
    found = {(skip["scenario"], repr(skip["rule"])): skip for sweep in reversed(sweeps) for skip in sweep["skips"]}
    return list(found.values())
