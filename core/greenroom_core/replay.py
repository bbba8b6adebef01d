"""What a stored entry did to its world. Reading that takes no twin, so a trace outlives the code that made it."""

from collections.abc import Iterator

from greenroom_core.records import Record
from greenroom_core.trace import Entry


def writes(entry: Entry) -> Iterator[tuple[str, Record | None]]:
    """Each record that the entry wrote, by reference; None for a deletion. Entry 0 is the world's own to read."""
    if entry.kind == "change":
        yield entry.data["record"], entry.data["after"]
    elif entry.kind != "effect":
        yield from entry.data.get("internal", {}).items()


def clock_jump(entry: Entry) -> float:
    return float(entry.data["seconds"]) if entry.kind == "clock" and entry.data["event"] == "advance" else 0.0


def is_timer(entry: Entry) -> bool:
    return entry.kind == "clock" and entry.data["event"] == "timer"
