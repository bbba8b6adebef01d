"""What every store must do."""

import asyncio
from dataclasses import replace

import pytest

from greenroom.judge.results import Attribution
from greenroom.store import Query
from tests.store.samples import CASES, SEED, add, entries, run


async def places(store, **query):
    return [(row.run, row.entry.seq) for row in (await store.entries(Query(**query))).rows]


async def test_a_trace_reads_back_exactly_through_another_connection(connect):
    await add(await connect(), "one")
    rows = (await (await connect()).entries(Query(run="one"))).rows
    assert [row.entry for row in rows] == entries()
    assert [row.case for row in rows] == CASES


async def test_each_run_keeps_its_own_seed(store):
    seeds = {"one": SEED, "two": SEED | {"salt": "other"}, "three": SEED}
    for id, seed in seeds.items():
        await add(store, id, seed)
    assert {row.run: row.entry.data for row in (await store.entries(Query(kind="seed"))).rows} == seeds


async def test_a_trace_is_stored_before_it_is_correlated_or_judged(store):
    await store.add_run(run("one"))
    await store.append("one", entries()[:2])
    await store.append("one", entries()[2:])
    rows = (await store.entries(Query())).rows
    assert [(row.entry, row.case) for row in rows] == [(entry, Attribution()) for entry in entries()]
    assert await store.runs() == [run("one")]
    await store.set_verdict("one", "violated")
    assert await store.runs() == [replace(run("one"), verdict="violated")]


@pytest.mark.parametrize("seqs", [[1], [3], [2, 4], [2, 2]])
async def test_a_gap_or_a_repeat_is_refused_whole(store, seqs):
    await store.add_run(run("one"))
    await store.append("one", entries()[:2])
    with pytest.raises(ValueError, match="from 2"):
        await store.append("one", [entries()[seq] for seq in seqs])
    assert await places(store) == [("one", 0), ("one", 1)]


async def test_a_write_that_fails_half_way_leaves_nothing(store):
    await store.add_run(run("one"))
    with pytest.raises(TypeError):
        await store.append("one", [*entries()[:2], replace(entries()[2], data={"not JSON": object()})])
    assert await places(store) == []


async def test_an_unknown_or_repeated_run_is_refused(store):
    await add(store, "one")
    with pytest.raises(ValueError, match="already stored"):
        await store.add_run(run("one"))
    with pytest.raises(ValueError, match="no run 'two'"):
        await store.append("two", entries())


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"key": "a"}, [("z", 1), ("z", 2), ("y", 1), ("y", 2)]),
        ({"key": "b", "run": "y"}, [("y", 3)]),
        ({"service": "slack"}, [("z", 4), ("y", 4)]),
        ({"run": "z", "kind": "effect"}, [("z", 2), ("z", 4)]),
        ({"key": "a", "service": "stripe", "kind": "effect"}, [("z", 2), ("y", 2)]),
        ({"key": "A"}, []),
        ({"key": "%"}, []),
        ({"key": ""}, []),
        ({"key": "a' OR '1'='1"}, []),
        ({"run": "x"}, []),
    ],
)
async def test_queries(store, query, expected):
    await add(store, "z")
    await add(store, "y")
    assert await places(store, **query) == expected


@pytest.mark.parametrize("limit", [1, 2, 4, 5])
@pytest.mark.parametrize("query", [{}, {"key": "a"}, {"run": "y"}, {"run": "z", "key": "a"}])
async def test_pages_join_up(store, query, limit):
    await add(store, "z")
    await add(store, "y")
    pages = [await store.entries(Query(**query), limit=limit)]
    while pages[-1].next:
        pages.append(await store.entries(Query(**query), after=pages[-1].next, limit=limit))
    assert [(row.run, row.entry.seq) for page in pages for row in page.rows] == await places(store, **query)
    assert all(0 < len(page.rows) <= limit for page in pages)


async def test_correlating_again_replaces_the_index_and_leaves_the_evidence(store):
    await add(store, "one")
    await store.set_cases("one", [Attribution()] * 4 + [Attribution("a", "party")])
    assert await places(store, key="a") == [("one", 4)]
    assert [row.entry for row in (await store.entries(Query())).rows] == entries()


async def test_runs_are_found_by_prefix_newest_first(store):
    for id in ("ab1", "b", "ab2", "a_"):
        await store.add_run(run(id))
    assert [found.id for found in await store.runs("ab")] == ["ab2", "ab1"]
    assert [found.id for found in await store.runs("a_")] == ["a_"]
    assert [found.id for found in await store.runs(limit=2)] == ["a_", "ab2"]


async def test_a_receipt_is_kept_and_noted_on_its_runs(store):
    await add(store, "one")
    await add(store, "two")
    receipt = {"id": "r", "created": "2026-12-25T10:00:00Z", "verdict": "held", "runs": [{"id": "one"}]}
    await store.add_receipt(receipt)
    assert await store.receipt("r") == receipt
    assert await store.receipt("other") is None
    assert {found.id: found.receipt for found in await store.runs()} == {"one": "r", "two": None}


async def test_writers_at_once_lose_nothing(connect):
    stores = await asyncio.gather(*(connect() for _ in range(3)))
    await asyncio.gather(*(add(store, f"{n}-{m}") for n, store in enumerate(stores) for m in range(5)))
    assert len(set(await places(stores[0]))) == 3 * 5 * len(entries())
