"""receipt.html: one file that needs no network and runs no script."""

import base64
import hashlib
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

import orjson
from markupsafe import Markup

from greenroom.judge.receipt import Receipt, RunRecord
from greenroom.pages.beats import Cased
from greenroom.pages.details import Details, details
from greenroom.pages.rendering import asset, environment
from greenroom.pages.swimlane import Swimlane, marks_of, swimlane
from greenroom.receipts.lines import to_case, to_entry
from greenroom.receipts.packing import with_seed
from greenroom.receipts.reading import open_trace
from greenroom_core.records import Record
from greenroom_core.trace import Entry

GENERATOR = "Greenroom"
MAX_ROWS = 1000
"""How many entries of a run the page shows, beside the evidence. The trace file has them all."""
MAX_EVIDENCE = 50
"""How many entries a check links to."""
MAX_RUNS = 100
"""How many runs have their checks and timeline on the page, the worst first. The rest have a row each."""
_BODY = 4000


def render_page(receipt: Receipt, folder: Path) -> Iterator[str]:
    """The page, piece by piece. It reads one trace at a time from the folder."""
    runs = receipt["runs"]
    if "sweep" in receipt:
        telling = {finding["run"] for finding in receipt["sweep"]["findings"]}
        runs = [run for run in runs if run["id"] in telling or run["verdict"] == "inconclusive" or not run["schedule"]]
    runs = worst_first(runs)
    told = {run["id"] for run in runs[:MAX_RUNS]}
    style = asset("base.css") + asset("timeline.css") + asset("results.css")
    return (
        environment()
        .get_template("receipt.html")
        .generate(
            receipt=receipt,
            runs=runs,
            link=lambda run: f"#run-{run}" if run in told else None,
            timeline=lambda run: timeline(run, folder),
            style=Markup(style),
            style_digest=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
            generator=GENERATOR,
            max_evidence=MAX_EVIDENCE,
            max_rows=MAX_ROWS,
        )
    )


def worst_first(runs: Iterable[RunRecord]) -> list[RunRecord]:
    return sorted(runs, key=lambda run: ("violated", "inconclusive", "held").index(run["verdict"]))


def timeline(run: RunRecord, folder: Path, *, every: bool = False) -> tuple[Swimlane, dict[int, Details]]:
    """Also what entries open to, by their head's `seq`: `every` one, or the evidence of checks that did not hold."""
    evidence = {seq for check in run["checks"] for seq in check["evidence"][:MAX_EVIDENCE]}
    unheld = [check for check in run["checks"] if check["verdict"] != "held"]
    wanted = {seq for check in unheld for seq in check["evidence"][:MAX_EVIDENCE]}
    skipped = range(MAX_ROWS // 2, run["trace"]["entries"] - MAX_ROWS // 2)
    rows: list[Cased] = []
    opened: dict[int, Details] = {}
    records: dict[str, Record | None] = {}
    for transaction in _transactions(folder / run["trace"]["file"], folder):
        entries = [entry for entry, _ in transaction]
        if any(entry.seq in evidence or entry.seq not in skipped for entry in entries):
            rows += transaction
            if every or any(entry.seq in wanted for entry in entries):
                opened[entries[0].seq] = details(entries, records, most=_BODY)
        written = [e.data for e in entries if e.kind == "change"] if entries[0].seq else entries[0].data.get("records")
        records.update((item["record"], item["after"]) for item in written or ())
    marks = marks_of(check for check in unheld if check["verdict"] == "violated")
    return swimlane(rows, start=rows[0][0].wall, marks=marks, shown=evidence, gaps=True), opened


def _transactions(file: Path, folder: Path) -> Iterator[list[Cased]]:
    def head(entry: Entry) -> int | None:
        return entry.cause if entry.kind in ("change", "effect") else entry.seq

    with open_trace(file) as trace:
        rows = ((with_seed(to_entry(line), folder), to_case(line)) for line in map(orjson.loads, trace))
        yield from (list(transaction) for _, transaction in groupby(rows, lambda row: head(row[0])))
