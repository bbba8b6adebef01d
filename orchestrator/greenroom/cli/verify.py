"""`greenroom verify`."""

from dataclasses import asdict
from pathlib import Path

from greenroom.cli import streams
from greenroom.cli.exits import OK, VIOLATED
from greenroom.receipts.verify import Verification, verify
from greenroom.report.style import plain, say, verdict_label
from greenroom.report.text import count

_MAX_SHOWN = 50


def verify_receipt(path: Path, *, public_key: Path | None, json: bool) -> int:
    result = verify(path, public_key)
    if json:
        changes = [asdict(change) for change in result.changes]
        notes = [*result.notes, result.signature.sentence]
        answer: dict[str, object] = {
            "intact": not changes,
            "verdict": result.verdict,
            "changes": changes,
            "notes": notes,
        }
        answer["signature"] = result.signature.summary
        streams.write_json(answer)
    else:
        _print(result)
    return VIOLATED if result.changes else OK


def _print(result: Verification) -> None:
    console = streams.console()
    if result.changes:
        found = f"  {count(len(result.changes), 'difference')} between this receipt and its evidence:"
        say(console, plain("✗ changed", "bold red"), found)
        for change in result.changes[:_MAX_SHOWN]:
            say(console, f"- {change.message}", indent=2)
        if len(result.changes) > _MAX_SHOWN:
            say(console, f"- And {len(result.changes) - _MAX_SHOWN} more, which --json lists.", indent=2)
    else:
        agreed = f"  The digests match, and judging {count(result.runs, 'run')} again gives the same results."
        say(console, plain("✓ intact", "bold green"), agreed)
    if result.verdict is not None:
        say(console, "The traces give the verdict: ", verdict_label(result.verdict))
    for note in result.notes:
        say(console, plain(note, "dim"))
    say(console, plain(result.signature.sentence, "green" if result.signature.status == "trusted" else "yellow"))
