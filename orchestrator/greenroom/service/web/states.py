"""The worlds that were looked at lately. Like the API, the pages show only what the store holds."""

import asyncio
from dataclasses import dataclass, field, replace

from greenroom.pages.world.state import State
from greenroom.queries.paging import all_rows
from greenroom.service.errors import Refused
from greenroom.store import Query, Store

_KEPT = 8
_KINDS = ("change", "effect", "fault", "clock")


@dataclass
class _Followed:
    state: State | None = None
    read: dict[str, int] = field(default_factory=dict)
    """For each kind, the last entry that was read."""
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class States:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._followed: dict[str, _Followed] = {}

    async def of(self, run: str) -> State:
        """Reads only the entries that came since the last look."""
        followed = self._followed[run] = self._followed.pop(run, _Followed())
        if len(self._followed) > _KEPT:
            del self._followed[next(iter(self._followed))]
        async with followed.lock:
            query = Query(run=run)
            if followed.state is None:
                if not (first := (await self._store.entries(query, limit=1)).rows):
                    raise Refused(404, "Nothing of this run has been stored yet. Load this page again in a moment.")
                followed.state = State(first[0].entry)
            for kind in _KINDS:
                async for row in all_rows(self._store, replace(query, kind=kind, after_seq=followed.read.get(kind))):
                    followed.state.read(row.entry)
                    followed.read[kind] = row.entry.seq
            return followed.state
