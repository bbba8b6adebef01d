"""`greenroom diff`."""

from itertools import groupby
from pathlib import Path
from typing import Any

import orjson

from greenroom.cli import streams
from greenroom.cli.exits import OK, VIOLATED
from greenroom.receipts.diff import Changed, context, differences
from greenroom.receipts.verify import Verification, verified
from greenroom.report.comparison import result_label
from greenroom.report.style import plain, say
from greenroom.report.text import clip, count


def diff_receipts(old: Path, new: Path, *, public_key: Path | None, json: bool) -> int:
    before, after = verified(old, public_key), verified(new, public_key)
    around, found = context(before.receipt, after.receipt), differences(before, after)
    if json:
        sides = {"old": _side(before), "new": _side(after)}
        answer = {"result": "different" if found else "same", **sides, "context": around, "differences": found}
        streams.write_json(answer)
    else:
        _print(before, after, [*around, *found], len(found))
    return VIOLATED if found else OK


def _side(side: Verification) -> dict[str, Any]:
    return {"id": side.receipt["id"], "verdict": side.verdict, "signature": side.signature.summary}


def _print(before: Verification, after: Verification, changes: list[Changed], differing: int) -> None:
    console = streams.console()
    for label, side in (("Old", before), ("New", after)):
        say(console, f"{label}: {side.receipt['id']}, {side.verdict}. ", plain(side.signature.sentence, "dim"))
    for scenario, group in groupby(changes, key=lambda change: change.scenario):
        console.line()
        say(console, plain("Context", "dim") if scenario is None else plain(scenario, "bold"))
        for change in group:
            say(console, f"{change.what}: {_shown(change.old)} → {_shown(change.new)}", indent=2)
    console.line()
    if differing:
        say(console, result_label("different"), f"  {count(differing, 'difference')}")
    else:
        say(console, result_label("same"), "  The scenarios, checks, verdicts and business facts are the same.")


def _shown(value: Any) -> str:
    return "absent" if value is None else clip(value if isinstance(value, str) else orjson.dumps(value).decode(), 200)
