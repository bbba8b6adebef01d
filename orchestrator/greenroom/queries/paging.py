"""Reading every page of a query."""

from collections.abc import AsyncIterator

from greenroom.store import Query, Row, Store


async def all_rows(store: Store, query: Query) -> AsyncIterator[Row]:
    after = None
    while True:
        page = await store.entries(query, after=after)
        for row in page.rows:
            yield row
        if (after := page.next) is None:
            return
