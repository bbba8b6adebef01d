"""Reading every page of a query."""

from collections.abc import AsyncIterator
from dataclasses import replace

from greenroom.store import Query, Row, Store


async def all_rows(store: Store, query: Query) -> AsyncIterator[Row]:
    after = None
    while True:
        page = await store.entries(query, after=after)
        for row in page.rows:
            yield row
        if (after := page.next) is None:
            return


async def with_interruptions(
    store: Store, query: Query, *, after: str | None = None, limit: int
) -> tuple[list[Row], int | None]:
    """A page of one run, and the `seq` from which the next goes on.

    Kills, restarts, faults and jumps of the clock belong to no case and matter to each, so a key's page has them too.
    """
    page = await store.entries(query, after=after, limit=limit)
    later = page.rows[-1].entry.seq + 1 if page.next else None
    rows = {row.entry.seq: row for row in page.rows}
    for kind in ("app", "fault", "clock") if query.key and rows and query.kind is None else ():
        for row in (await store.entries(replace(query, key=None, kind=kind), after=after, limit=limit)).rows:
            if row.entry.data.get("event") != "timer" and (later is None or row.entry.seq < later):
                rows[row.entry.seq] = row
    return [rows[seq] for seq in sorted(rows)], later
