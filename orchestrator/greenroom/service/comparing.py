"""Comparing the production cases in a store with a receipt, for the API, the pages and the agents' tools."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from typing import Any

from greenroom.compare.comparing import candidates, compare
from greenroom.compare.loading import from_store
from greenroom.compare.reference import Reference
from greenroom.compare.results import Comparison
from greenroom.compare.terms import Terms
from greenroom.observe.reading import captured_keys, read_capture
from greenroom.store import Store


@dataclass(frozen=True)
class Comparer:
    store: Store
    reference: Reference
    terms: Terms

    def keys(self, since: float | None, until: float | None) -> AsyncIterator[str]:
        return captured_keys(self.store, self.reference.workflow, since=since, until=until)

    async def compare(self, key: str) -> Comparison:
        capture = await read_capture(self.store, self.reference.workflow, key)
        return await asyncio.to_thread(compare, self.reference, capture, self.terms, time.time())


async def comparer_for(
    store: Store, receipt: Mapping[str, Any], terms: Terms, known: Reference | None = None
) -> Comparer:
    """The receipt's runs are read from the store, unless the `known` reference is this receipt's. Raises InputError."""
    reference = known if known is not None and known.receipt == receipt["id"] else await from_store(store, receipt)
    candidates(reference, terms.scenario)  # refuses a scenario that the receipt lacks
    return Comparer(store, reference, terms)
