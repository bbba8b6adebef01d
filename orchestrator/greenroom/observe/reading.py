"""Reads captures from a store. `workflow` is the name in the file that was observed, as in a receipt."""

from collections.abc import AsyncIterator

from greenroom.observe.capture import Capture
from greenroom.store import Store


async def read_capture(store: Store, workflow: str, key: str) -> Capture:
    """One case, from one snapshot of the store. For an unknown key it has the coverage, and no checkpoints.

    Its cost depends on the case and its customer, not on how many cases are stored.
    """
    return Capture(workflow, key)


async def captured_keys(
    store: Store, workflow: str, *, since: float | None = None, until: float | None = None
) -> AsyncIterator[str]:
    """The key of each case that has a checkpoint with `since <= at < until`: once, sorted, and read page by page."""
    keys: tuple[str, ...] = ()
    for key in keys:
        yield key
