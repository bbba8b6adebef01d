"""A trace as a file. A sweep has thousands, so most are compressed, and their entry 0 names a trace with the seed."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import orjson

from greenroom.judge.receipt import TraceFile
from greenroom.judge.results import Attribution
from greenroom.receipts.lines import line_digest, to_case, to_entry, to_line
from greenroom.receipts.reading import file_inside, open_trace
from greenroom_core.seeding import seed_digest
from greenroom_core.trace import Entry


def encode_trace(
    run: str, entries: Sequence[Entry], cases: Sequence[Attribution], *, seed_in: str | None = None
) -> Iterator[bytes]:
    """`seed_in` is the file of another trace of the receipt, whose entry 0 has the same data."""
    for entry, case in zip(entries, cases, strict=True):
        if entry.seq == 0 and seed_in is not None:
            entry = replace(entry, data={"same_as": seed_in, "sha256": seed_digest(entry.data)})
        line = to_line(run, entry, case)
        yield orjson.dumps(line | {"digest": line_digest(line)}) + b"\n"


def trace_file(name: str, content: bytes, entries: int) -> TraceFile:
    return {"file": name, "sha256": hashlib.sha256(content).hexdigest(), "entries": entries}


def with_seed(entry: Entry, folder: Path) -> Entry:
    """Entry 0 with its own data. `folder` is the receipt's. Raises ValueError."""
    if entry.kind != "seed" or "same_as" not in entry.data:
        return entry
    name = entry.data["same_as"]
    file = file_inside(folder, name) if isinstance(name, str) else None
    if file is None or not file.is_file():
        raise ValueError(f"the trace that holds its seed, {name!r}, is not in the receipt")
    stat = file.stat()
    seed, digest = _seed_of(file, stat.st_mtime_ns, stat.st_size)
    if digest != entry.data.get("sha256"):
        raise ValueError(f"the seed in {name} is not the one that it names")
    return replace(entry, data=seed.data)


def load_trace(folder: Path, name: str) -> tuple[list[Entry], list[Attribution]]:
    """The entries and cases of a trace that is known to be intact. Raises OSError or ValueError."""
    with open_trace(folder / name) as file:
        lines = [orjson.loads(line) for line in file]
    return [with_seed(to_entry(line), folder) for line in lines], [to_case(line) for line in lines]


@lru_cache(maxsize=8)
def _seed_of(file: Path, *_version: int) -> tuple[Entry, str]:
    with open_trace(file) as lines:
        line = orjson.loads(lines.readline())
    seed = to_entry(line if isinstance(line, dict) else {})
    return seed, seed_digest(seed.data)
