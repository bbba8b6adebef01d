"""A reference from a receipt's folder, or from a store."""

import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from greenroom.compare.reference import Reference, Scenarios
from greenroom.errors import InputError
from greenroom.judge import correlate
from greenroom.receipts.signing import Signature
from greenroom.receipts.verify import verified
from greenroom.store import Store
from greenroom_core.trace import Entry


def from_folder(path: Path, public_key: Path | None = None) -> tuple[Reference, Signature]:
    """Raises InputError unless the receipt verifies."""
    scenarios = Scenarios()
    checked = verified(path, public_key, scenarios.add)
    return scenarios.of(checked.receipt), checked.signature


async def from_store(store: Store, receipt: Mapping[str, Any]) -> Reference:
    """Raises InputError if one of its runs has been removed, since another scenario might then be chosen for it."""
    scenarios = Scenarios()

    def add(run: Mapping[str, Any], entries: Sequence[Entry]) -> None:
        scenarios.add(run, entries, correlate(entries))

    for run in (run for run in receipt["runs"] if not run["schedule"]):
        entries = await store.trace(run["id"])
        if len(entries) != run["trace"]["entries"]:
            raise InputError(
                f"The store no longer has the run {run['id']} of this receipt. "
                "Rehearse again, or give the receipt's folder to `greenroom compare`."
            )
        await asyncio.to_thread(add, run, entries)
    return scenarios.of(receipt)
