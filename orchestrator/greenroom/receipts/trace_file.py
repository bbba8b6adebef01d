"""Reading a receipt's trace file, and naming each line that was edited, removed, added or moved."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import orjson

from greenroom.receipts.changes import Change
from greenroom.receipts.lines import line_digest, to_entry
from greenroom.receipts.reading import open_trace
from greenroom_core.trace import Entry

MOST_UNREADABLE = 1000

Sealed = tuple[int, int]
"""The number and the `seq` of a line that matches its digest."""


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
    """`entries` is how many the receipt says that there are. Raises OSError or InputError."""
    trace = ReadTrace()
    sealed: list[Sealed] = []
    faults: dict[int, str] = {}
    with open_trace(file) as lines:
        for number, encoded in enumerate(lines, start=1):
            try:
                line, entry, matches = _decode(encoded)
            except ValueError as error:
                trace.whole = False
                faults[number] = f"it is not a trace entry: {error}"
                if number - len(trace.entries) > MOST_UNREADABLE:
                    message = f"more than {MOST_UNREADABLE:,} lines are no trace entries, so the rest was not read."
                    return ReadTrace(changes=[Change(message, line=number)], whole=False)
                continue
            if not matches:
                faults[number] = f"entry {entry.seq} ({entry.kind}) does not match its digest"
            elif line.get("run") != run:
                faults[number] = f"it is an entry of the run {line.get('run')!r}"
            elif entry.seq < 0 or (entries is not None and entry.seq >= entries):
                faults[number] = f"the receipt states {entries} entries, and this is entry {entry.seq}"
            else:
                sealed.append((number, entry.seq))
            trace.whole &= entry.seq == len(trace.entries)
            trace.entries.append(entry)
            trace.cases.append(stated_case(line))
    trace.changes = sorted(_locate(sealed, faults, entries), key=lambda change: change.line or 0)
    trace.whole &= len(trace.entries) >= max(1, entries or 0)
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


def _locate(sealed: list[Sealed], faults: dict[int, str], total: int | None) -> Iterator[Change]:
    """Where an entry is missing, a faulty line in its place is an edit. Any other faulty line is an addition."""
    in_place = _longest_in_order(sealed)
    present = {seq for _, seq in in_place}
    for number, seq in sorted(set(sealed) - set(in_place)):
        what = "was added: it repeats" if seq in present else "was moved: it is"
        yield Change(f"this line {what} entry {seq}.", line=number)
        present.add(seq)
    seqs = sorted(present)
    line_of = {seq: number for number, seq in in_place}
    place = 1
    for before, seq in zip([-1, *seqs], [*seqs, total or 0], strict=True):
        missing = before + 1
        while missing < seq and place in faults:
            yield Change(f"this line was edited: {faults.pop(place)}.", line=place)
            missing, place = missing + 1, place + 1
        if missing == seq - 1:
            yield Change(f"a line was removed here: entry {missing} is missing.", line=place)
        elif missing < seq:
            yield Change(f"lines were removed here: entries {missing} to {seq - 1} are missing.", line=place)
        place = line_of.get(seq, place - 1) + 1
    yield from (Change(f"this line was added: {fault}.", line=number) for number, fault in faults.items())


def _longest_in_order(sealed: list[Sealed]) -> list[Sealed]:
    """The most lines that can have stayed where they were. So one moved line is one change, however far it went."""
    ends: list[Sealed] = []
    previous: dict[Sealed, Sealed | None] = {}
    for line in sealed:
        length = bisect_left(ends, line[1], key=lambda end: end[1])
        if length == len(ends) or ends[length][1] != line[1]:
            previous[line] = ends[length - 1] if length else None
            ends[length : length + 1] = [line]
    found, last = [], ends[-1] if ends else None
    while last is not None:
        found.append(last)
        last = previous[last]
    return found[::-1]
