"""The numbered list of all that happened in one world. docs/trace.md gives each kind's `data`."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

EntryKind = Literal[
    "seed", "step", "call", "change", "effect", "delivery", "checkpoint", "decision", "fault", "app", "clock"
]
ENTRY_KINDS: tuple[str, ...] = get_args(EntryKind)
HEAD_KINDS: tuple[EntryKind, ...] = tuple(kind for kind in get_args(EntryKind) if kind not in ("change", "effect"))
"""The kinds that a commit may begin with. Its changes and effects follow."""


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
