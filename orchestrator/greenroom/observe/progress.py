"""How far one service has been read. It is stored, so its fields are a format."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from greenroom.observe.capture import Coverage
from greenroom_core.observing import Observer

DAY = 86400
_DAYS_OF_SKEW = 400


@dataclass(frozen=True)
class Progress:
    """Every change stamped from `start` to `reached` has been read, by passes of which the last `began` then.

    A pass is under way if there is an `open_began`; it reads from `open_since`. `skews` holds, by day, the most that
    the vendor's clock was seen to be off, where that was more than the declared `clock_error`.
    """

    lag: float = 0.0
    clock_error: float = 0.0
    start: float | None = None
    reached: float | None = None
    began: float | None = None
    channels: list[str] | None = None
    open_since: float | None = None
    open_began: float | None = None
    open_channels: list[str] | None = None
    problem: str | None = None
    account: str | None = None
    skews: dict[str, float] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def first(self) -> float | None:
        """The earliest time that is read, or is being read."""
        return min((each for each in (self.start, self.open_since) if each is not None), default=None)

    def error(self, since: float, until: float) -> float:
        days = (skew for day, skew in self.skews.items() if since - DAY <= int(day) * DAY <= until + DAY)
        return max([self.clock_error, *days])

    def with_skew(self, skew: float, now: float) -> Self:
        today = int(now // DAY)
        if skew <= max(self.clock_error, self.skews.get(str(today), 0)):
            return self
        kept = {day: each for day, each in self.skews.items() if int(day) > today - _DAYS_OF_SKEW}
        return replace(self, skews=kept | {str(today): round(skew, 3)})

    def opened(self, now: float, since: float, *, backfill: bool, retention: float | None) -> Self:
        """With a pass begun. `since` counts for the first one, or to `backfill`."""
        if self.start is not None and self.reached is not None and not (backfill and since < self.start):
            since = self.reached
        if self.open_since is not None:
            since = min(since, self.open_since)
        return replace(self, open_since=max(since, now - retention if retention else 0), open_began=now)

    def closed(self, now: float, retention: float | None) -> Self:
        """With the pass ended. What the vendor had dropped by now may have gone before it was read."""
        assert self.open_since is not None and self.open_began is not None
        start = max(self.open_since, now - retention if retention else 0)
        if self.start is not None and self.reached is not None and start <= self.reached:
            start = min(start, self.start)
        reached = max(self.open_began - self.lag - self.error(self.open_began, now), start)
        ended = replace(self, open_since=None, open_began=None, open_channels=None, problem=None)
        return replace(ended, start=start, reached=reached, began=self.open_began, channels=self.open_channels)

    def coverage(self, service: str, observer: Observer, since: float, until: float) -> Coverage:
        """For a case that lasted from `since` to `until`."""
        error = self.error(since, until)
        return Coverage(
            service,
            since=None if self.start is None else self.start + error,
            until=self.reached,
            lag=self.lag,
            clock_error=error,
            problem=self.problem,
            effects=frozenset(observer.effects),
            kinds=frozenset(map(repr, observer.kinds)),
            channels=None if self.channels is None else frozenset(self.channels),
        )
