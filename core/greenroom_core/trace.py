"""The numbered list of all that happened in one world. docs/trace.md gives each kind's `data`."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

EntryKind = Literal[
    "seed", "step", "call", "change", "effect", "delivery", "checkpoint", "decision", "fault", "app", "clock"
]
ENTRY_KINDS: tuple[str, ...] = get_args(EntryKind)


@dataclass(slots=True)  # not frozen only because that is slow
class Entry:
    """Evidence only. `at` is the world's time and `wall` the real one, both in seconds, to the millisecond."""

    seq: int
    at: float
    wall: float
    kind: EntryKind
    service: str | None
    cause: int | None
    data: dict[str, Any]
