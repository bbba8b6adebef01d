"""A sweep's cells as grids of points by faults. Points of a kind share their faults, so each kind has its own grid."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from greenroom.judge.sweep_record import Cell, PointRecord, Sweep

_TITLES = {"call": "Calls and mail", "mail": "Calls and mail", "webhook": "Webhooks"}
_REST = "People and checkpoints"


@dataclass(frozen=True)
class Grid:
    title: str
    faults: list[str]
    rows: list[tuple[PointRecord, dict[str, Cell]]]


@dataclass(frozen=True)
class Swept:
    """One scenario. `states` counts its cells."""

    scenario: str
    grids: list[Grid]
    states: Counter[str]


def grids(sweep: Sweep) -> list[Swept]:
    cells: dict[str, dict[str, Cell]] = defaultdict(dict)
    for cell in sweep["cells"]:
        cells[cell["point"]][cell["fault"]] = cell
    groups: dict[str, dict[str, list[PointRecord]]] = defaultdict(lambda: {t: [] for t in (*_TITLES.values(), _REST)})
    for point in sweep["points"]:
        if cells[point["id"]]:
            groups[point["scenario"]][_TITLES.get(point["kind"], _REST)].append(point)

    def grid(title: str, points: list[PointRecord]) -> Grid:
        used = {fault for point in points for fault in cells[point["id"]]}
        return Grid(title, [f for f in sweep["faults"] if f in used], [(p, cells[p["id"]]) for p in points])

    found = []
    for scenario, titled in groups.items():
        own = [grid(title, points) for title, points in titled.items() if points]
        states = Counter[str](cell["state"] for one in own for _, row in one.rows for cell in row.values())
        found.append(Swept(scenario, own, states))
    return sorted(found, key=lambda each: (not each.states["violated"], not each.states["inconclusive"]))


def laid(schedule: Iterable[Mapping[str, Any]]) -> str:
    """A schedule in a few words."""
    return ", then ".join(
        f"{move.get('do')}{' with retries' * ('times' in move)} on {move.get('when')}"
        + (f" #{move['nth']}" if move.get("nth", 1) != 1 else "")
        for move in schedule
    )
