"""A figure beside its target."""

import statistics
from collections.abc import Callable, Mapping


def alternating(measures: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    """The median of each, over rounds in which all take their turn."""
    taken = [{name: measure() for name, measure in measures.items()} for _ in range(rounds)]
    return {name: statistics.median(each[name] for each in taken) for name in measures}


def report(what: str, value: float, *, least: float | None = None, most: float | None = None) -> bool:
    met = (least is None or value >= least) and (most is None or value <= most)
    target = f"at least {least:g}" if most is None else f"at most {most:g}"
    print(f"{'met   ' if met else 'MISSED'} {what}: {value:.2f} ({target})", flush=True)
    return met
