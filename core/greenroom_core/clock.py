"""A world's time, in seconds since the epoch."""

import time
from datetime import UTC, datetime


class Clock:
    """Runs with the wall clock, unless it is pinned to a moment. Either kind can be moved."""

    def __init__(self, pinned: float | None = None) -> None:
        self._pinned = pinned
        self._offset = 0.0
        self.imposed = 0.0
        """The seconds that the scenario itself has made pass, by jumps and by slow calls."""

    @property
    def pinned(self) -> bool:
        return self._pinned is not None

    def now(self) -> float:
        return to_millisecond((time.time() if self._pinned is None else self._pinned) + self._offset)

    def jump(self, seconds: float) -> None:
        self._offset += seconds
        self.imposed += seconds


def to_millisecond(moment: float) -> float:
    return round(moment * 1000) / 1000  # several times faster than rounding to three digits


def to_iso(moment: float, timespec: str = "seconds") -> str:
    """`2026-12-25T10:00:00Z`, or with `timespec="milliseconds"`, `2026-12-25T10:00:00.000Z`."""
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec=timespec).replace("+00:00", "Z")


def from_iso(text: str) -> float:
    """Read an ISO 8601 date or time; one without a zone is UTC. Raises ValueError."""
    moment = datetime.fromisoformat(text)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
