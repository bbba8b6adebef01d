"""The installed twins, found through the entry-point group `greenroom.twins`."""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import entry_points
from typing import TYPE_CHECKING

from greenroom_core.twin import ApiTwin, Twin

if TYPE_CHECKING:
    from greenroom_core.observing import Observer


@cache
def installed_twins() -> Mapping[str, Twin]:
    """Each twin by the name of its service. Twins hold no state, so all worlds share them."""
    twins: list[Twin] = [point.load()() for point in entry_points(group="greenroom.twins")]
    return {twin.service: twin for twin in sorted(twins, key=lambda twin: twin.service)}


@cache
def installed_observers() -> Mapping[str, "Observer"]:
    """By service, for the twins that have one."""
    offered = {name: twin.observer() for name, twin in installed_twins().items() if isinstance(twin, ApiTwin)}
    return {name: observer for name, observer in offered.items() if observer is not None}
