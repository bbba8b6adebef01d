"""The installed twins, found through the entry-point group `greenroom.twins`."""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import entry_points

from greenroom_core.twin import Twin


@cache
def installed_twins() -> Mapping[str, Twin]:
    """Each twin by the name of its service. Twins hold no state, so all worlds share them."""
    twins: list[Twin] = [point.load()() for point in entry_points(group="greenroom.twins")]
    return {twin.service: twin for twin in sorted(twins, key=lambda twin: twin.service)}
