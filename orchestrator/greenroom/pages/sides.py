"""A comparison's table, with what is worth a look at each boundary set apart from what only repeats."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from greenroom.compare.results import Point, Row
from greenroom.compare.table import NEAR
from greenroom.compare.terms import spelled


@dataclass(frozen=True)
class Side:
    row: Row
    rehearsal: str
    production: str


@dataclass(frozen=True)
class Stop:
    """`result` is how the boundary came out. `telling` differ or have changed since the last one."""

    point: Point
    result: str
    telling: list[Side]
    rest: list[Side]


def stops(table: Sequence[Point]) -> Iterator[Stop]:
    before: dict[str, tuple[object, object]] = {}
    for point in table:
        telling: list[Side] = []
        rest: list[Side] = []
        for row in point.facts:
            unseen = row.outcome == "not judged" and row.note != NEAR
            side = Side(row, spelled(row.rehearsal), "unknown" if unseen else spelled(row.production))
            now = (row.rehearsal, row.production)
            news = point.at is not None and before.get(row.fact, (0, 0) if row.rehearsal == 0 else (None, None)) != now
            (telling if news or row.outcome in ("differs", "accepted") else rest).append(side)
            before[row.fact] = now
        outcomes = {row.outcome for row in point.facts}
        result = "different" if "differs" in outcomes else "same" if outcomes - {"not judged"} else "unjudged"
        yield Stop(point, result, telling, rest)
