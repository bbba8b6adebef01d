"""Which cassettes share a world. Test suites make an object in one cassette, and use and delete it in others."""

from collections.abc import Iterator, Sequence

from greenroom_core.fidelity import Recorded, Story
from greenroom_core.jsontree import objects
from greenroom_zendesk.fidelity import shapes

Cassette = Sequence[Recorded]


def linked(cassettes: Sequence[Cassette]) -> Iterator[Story]:
    """A cassette goes on in the world of each that made what it names. The order of the file plays no part."""
    made = [shapes.made(calls) for calls in cassettes]
    makers: dict[str, list[int]] = {}
    for number, ids in enumerate(made):
        for id in ids:
            makers.setdefault(id, []).append(number)
    sources: list[set[int]] = []
    for calls, own in zip(cassettes, made, strict=True):
        born = shapes.births(calls)
        # Tickets count from 1 in every account, so one id may be several objects. Their times tell them apart.
        found = (
            [n for n in makers.get(id, ()) if _same_birth(born.get(id), made[n][id])]
            for id in {id for call in calls for id in shapes.named(call)} - own.keys()
        )
        sources.append({numbers[0] for numbers in found if len(numbers) == 1})
    for group in _groups(sources):
        ordered = sorted(group, key=lambda number: _turn(cassettes[number], uses=bool(sources[number])))
        yield Story([call for number in ordered for call in cassettes[number]])


def _same_birth(one: str | None, other: str | None) -> bool:
    return None in (one, other) or one == other


def _groups(sources: Sequence[set[int]]) -> Iterator[list[int]]:
    neighbours = [set(each) for each in sources]
    for number, each in enumerate(sources):
        for source in each:
            neighbours[source].add(number)
    seen: set[int] = set()
    for first in range(len(sources)):
        if first not in seen:
            group = [first]
            seen.add(first)
            for number in group:
                group += neighbours[number] - seen
                seen |= neighbours[number]
            yield group


def _turn(calls: Cassette, *, uses: bool) -> tuple[object, ...]:
    """Makers come first and clean-ups last. The rest go by their times, and within a second a change comes first."""
    ask = calls[0].ask
    changes = any(value for each in objects(ask.json) for value in each.values())
    start = next(filter(None, map(shapes.moment, calls)), 0)
    return uses, ask.method == "DELETE", start, not changes, calls[0].cassette
