"""Reading a receipt's trace file, and naming each line that was edited, removed, added or moved."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import orjson

from greenroom.receipts.changes import Change
from greenroom.receipts.lines import line_digest, to_entry
from greenroom_core.trace import Entry


@dataclass
class ReadTrace:
    """`whole` says that there is one readable entry for each `seq`, in order, so that they can be judged.

    `cases` has what each line says of its case: `key`, `via`, `candidates`, and the `key` in an effect's data.
    """

    entries: list[Entry] = field(default_factory=list)
    cases: list[tuple[Any, ...]] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    whole: bool = True


def read_trace(file: Path, *, run: str, entries: int | None) -> ReadTrace:
    """`entries` is how many the receipt says that there are. Raises OSError."""
    trace = ReadTrace()
    own: dict[int, int] = {}
    """The line of each entry whose digest matches."""
    others: dict[int, str] = {}
    """What is wrong with each other line."""
    with file.open("rb") as lines:
        for number, encoded in enumerate(lines, start=1):
            try:
                line, entry, intact = _decode(encoded)
            except ValueError as error:
                trace.whole = False
                others[number] = f"it is not a trace entry: {error}"
                continue
            if not intact:
                others[number] = f"entry {entry.seq} ({entry.kind}) does not match its digest"
            elif line.get("run") != run:
                others[number] = f"it is an entry of the run {line.get('run')!r}"
            elif entry.seq in own:
                others[number] = f"it repeats entry {entry.seq}"
            else:
                own[entry.seq] = number
            trace.whole &= entry.seq == len(trace.entries)
            trace.entries.append(entry)
            trace.cases.append(stated_case(line))
    trace.changes = _locate(own, others, entries)
    trace.whole &= bool(trace.entries)
    return trace


def stated_case(line: dict[str, Any]) -> tuple[Any, ...]:
    in_data = line["data"].get("key") if line["kind"] == "effect" else None
    return line.get("key"), line.get("via"), line.get("candidates"), in_data


def _decode(encoded: bytes) -> tuple[dict[str, Any], Entry, bool]:
    try:
        line = orjson.loads(encoded)
        if not isinstance(line, dict):
            raise ValueError("it is not a JSON object")
        return line, to_entry(line), line.get("digest") == line_digest(line)
    except (orjson.JSONDecodeError, orjson.JSONEncodeError) as error:
        raise ValueError("it is not JSON") from error


def _locate(own: dict[int, int], others: dict[int, str], total: int | None) -> list[Change]:
    """Between two intact entries, a faulty line is an edit while an entry is missing there, and else an addition."""
    changes = [
        Change(f"this line was added: it is entry {seq} of {total}.", line=number)
        for seq, number in own.items()
        if total is not None and not 0 <= seq < total
    ]
    own = {seq: number for seq, number in own.items() if total is None or 0 <= seq < total}
    changes += [
        Change(f"lines were moved: entry {seq} comes after entry {before}.", line=own[seq])
        for before, seq in zip(own, list(own)[1:], strict=False)
        if seq < before
    ]
    last_line = max([0, *own.values(), *others])
    previous_seq, previous_line = -1, 0
    end = max([-1, *own]) + 1 if total is None else total
    for seq, number in [*sorted(own.items()), (end, last_line + 1)]:
        missing, place = previous_seq + 1, previous_line + 1
        while missing < seq and place < number and place in others:
            changes.append(Change(f"this line was edited: {others.pop(place)}.", line=place))
            missing, place = missing + 1, place + 1
        if missing < seq:
            gone = (
                f"a line was removed here: entry {missing} is"
                if missing == seq - 1
                else (f"lines were removed here: entries {missing} to {seq - 1} are")
            )
            changes.append(Change(f"{gone} missing.", line=place))
        previous_seq, previous_line = seq, number
    changes += [Change(f"this line was added: {wrong}.", line=number) for number, wrong in others.items()]
    return sorted(changes, key=lambda change: change.line or 0)
