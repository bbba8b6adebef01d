"""On which side of each checkpoint a production change fell, where the clocks leave a choice.

One fact's changes get one placement across all the boundaries: what was put before a checkpoint stays before the later
ones. Each boundary takes as little as gives the wanted value, which leaves the most choice to those that follow.
"""

from collections.abc import Sequence
from typing import Protocol

from greenroom.judge.business import Count, State, Value
from greenroom.observe.capture import Span


class Placer(Protocol):
    """Asked about the boundaries in the order in which production reached them."""

    def possible(self, boundary: Span) -> list[Value]:
        """The values that the fact may have there, by the clocks alone, oldest first."""

    def reachable(self, boundary: Span) -> list[Value]:
        """Those that the placement so far still allows. There is at least one."""

    def take(self, boundary: Span, value: Value) -> None:
        """Place the changes so that the fact has this reachable value."""


def placer(track: Count | State, spans: Sequence[Span]) -> Placer:
    return _placer(track, _changes(track, spans))


def sharpened(track: Count | State, spans: Sequence[Span], width: float) -> list[Placer]:
    """What time stamps might have shown of the changes that have none: the first few as early as can be, the rest late.

    A stamped change has a span of at most `width`. With no other, there is nothing to sharpen.
    """
    changes = _changes(track, spans)
    early = [Span(span.earliest, min(span.latest, span.earliest + width)) for span in changes]
    late = [Span(max(span.earliest, span.latest - width), span.latest) for span in changes]
    cuts = [n + 1 for n, span in enumerate(changes) if span.latest - span.earliest > width]
    return [_placer(track, early[:cut] + late[cut:]) for cut in ([0, *cuts] if cuts else ())]


def _changes(track: Count | State, spans: Sequence[Span]) -> list[Span]:
    if isinstance(track, State):
        return [spans[seq] for seq, _ in track.steps[1:]]
    return [spans[event.seq] for event in track.events]


def _placer(track: Count | State, changes: list[Span]) -> Placer:
    return _InOrder([value for _, value in track.steps], changes) if isinstance(track, State) else _InAnyOrder(changes)


class _InOrder:
    """`spans[n]` is when `values[n]` gave way to the next."""

    def __init__(self, values: list[Value], spans: list[Span]) -> None:
        self._values, self._spans, self._at = values, spans, 0

    def _range(self, boundary: Span, start: int) -> range:
        least = max([start, *(n + 1 for n, span in enumerate(self._spans) if span.precedes(boundary))])
        most = next((n for n, span in enumerate(self._spans) if boundary.precedes(span)), len(self._spans))
        return range(least, max(least, most) + 1)

    def possible(self, boundary: Span) -> list[Value]:
        return [self._values[n] for n in self._range(boundary, 0)]

    def reachable(self, boundary: Span) -> list[Value]:
        return [self._values[n] for n in self._range(boundary, self._at)]

    def take(self, boundary: Span, value: Value) -> None:
        self._at = next(n for n in self._range(boundary, self._at) if self._values[n] == value)


class _InAnyOrder:
    def __init__(self, spans: list[Span]) -> None:
        self._spans = spans
        self._waiting = sorted(spans, key=lambda span: span.latest)
        """What can wait least is placed first."""

    def possible(self, boundary: Span) -> list[Value]:
        return _counts(0, self._spans, boundary)

    def reachable(self, boundary: Span) -> list[Value]:
        return _counts(len(self._spans) - len(self._waiting), self._waiting, boundary)

    def take(self, boundary: Span, value: Value) -> None:
        assert isinstance(value, int)
        ready = [n for n, span in enumerate(self._waiting) if not boundary.precedes(span)]
        taken = set(ready[: value - len(self._spans) + len(self._waiting)])
        self._waiting = [span for n, span in enumerate(self._waiting) if n not in taken]


def _counts(placed: int, spans: Sequence[Span], boundary: Span) -> list[Value]:
    least = sum(span.precedes(boundary) for span in spans)
    most = sum(not boundary.precedes(span) for span in spans)
    return list(range(placed + least, placed + most + 1))
