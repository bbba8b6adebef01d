"""receipt.html: one file that needs no network and runs no script."""

import json
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import jinja2
import orjson

from greenroom.judge.receipt import Receipt, RunRecord
from greenroom.receipts.lines import to_case, to_entry
from greenroom.report.text import count, printable, tally
from greenroom.report.timeline import Gap, Moment, moment, with_gaps

GENERATOR = "Greenroom"
MAX_ROWS = 1000
"""How many entries of a run the page shows, beside the evidence. The trace file has them all."""
MAX_EVIDENCE = 50
"""How many entries a check links to."""


def render_page(receipt: Receipt, folder: Path) -> Iterator[str]:
    """The page, piece by piece. It reads one trace at a time from the folder."""

    if "sweep" in receipt:
        telling = {finding["run"] for finding in receipt["sweep"]["findings"]}
        receipt = {**receipt, "runs": [run for run in receipt["runs"] if run["id"] in telling or not run["schedule"]]}

    def timeline(run: RunRecord) -> Iterator[Moment | Gap]:
        return with_gaps(_moments(run, folder / run["trace"]["file"]), total=run["trace"]["entries"])

    template = _environment().get_template("receipt.html")
    return template.generate(receipt=receipt, timeline=timeline, generator=GENERATOR, max_evidence=MAX_EVIDENCE)


def _moments(run: RunRecord, file: Path) -> Iterator[Moment]:
    evidence = {seq for check in run["checks"] for seq in check["evidence"][:MAX_EVIDENCE]}
    failed = {seq for check in run["checks"] if check["verdict"] == "violated" for seq in check["evidence"]}
    skipped = range(MAX_ROWS // 2, run["trace"]["entries"] - MAX_ROWS // 2)
    start = 0.0
    with file.open("rb") as trace:
        for seq, encoded in enumerate(trace):
            if seq in evidence or seq not in skipped:
                line = orjson.loads(encoded)
                entry = to_entry(line)
                start = start if seq else entry.wall
                yield moment(entry, to_case(line), start=start, marked=seq in failed)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("greenroom.receipts"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters.update(count=count, tally=tally, json=partial(json.dumps, ensure_ascii=False))
    environment.tests["gap"] = lambda row: isinstance(row, Gap)
    return environment
