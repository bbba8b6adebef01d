"""A SQLite store that an earlier Greenroom wrote."""

import asyncio
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from greenroom.store import Query
from tests.store.corpus import corpus, matches, paged
from tests.store.samples import add, run

DUMP = Path(__file__).with_name("schema_1.sql").read_text(encoding="utf-8")
KEYS = ["a", "a\x00b", "k" * 201]
RECORDS = ["stripe/refund/1", "square/refund/1", "slack/m/\x00é"]


async def test_schema_1_opens_whole_and_its_entries_are_found_by_every_filter(tmp_path, connect_to):
    with closing(sqlite3.connect(tmp_path / "greenroom.db")) as db:
        db.executescript(DUMP)
    store, *_ = await asyncio.gather(*(connect_to(None) for _ in range(3)))

    rows = corpus(runs=2, length=16, keys=KEYS, records=RECORDS)
    queries = [Query(), Query(effect="money.out"), Query(since=2.0, until=12.0), Query(kind="seed")]
    queries += [Query(service="slack"), *(Query(key=key) for key in KEYS)]
    queries += [Query(record=record) for record in [*RECORDS, "1", "\x00é"]]
    for query in queries:
        assert await paged(store, query, 4) == [row for row in rows if matches(row, query)] != []
    assert await store.runs() == [run("run 1"), replace(run("run 2"), verdict="held", receipt="r")]
    assert (await store.receipt("r"))["verdict"] == "held"

    await store.append("run 1", [replace(rows[-1].entry, seq=16)])
    await add(store, "new")
    assert len(await paged(store, Query(), 100)) == len(rows) + 6
