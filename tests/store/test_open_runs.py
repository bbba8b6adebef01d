"""Leases, and the writes of a service that holds runs open."""

import asyncio
from dataclasses import replace

import pytest

from greenroom.judge.results import Attribution
from greenroom.store import Lease, OpenRun, Query, QueryError
from tests.store.samples import CASES, add, entries, run

MINE = Lease("home", "me", 8700, 1700000030.5)
THEIRS = Lease("home", "them", 0, 1700000060.25)


async def hold(store, id, lease=MINE):
    await store.add_run(run(id), lease=lease, setup={"of": id}, entries=entries()[:2])


def held(id, lease=MINE):
    return OpenRun(replace(run(id), open=True), lease, {"of": id})


async def test_open_runs_are_listed_for_their_home_until_they_are_closed(store):
    await hold(store, "z")
    await hold(store, "y", THEIRS)
    await hold(store, "elsewhere", replace(MINE, home="other"))
    await add(store, "played")
    assert await store.open_runs("home") == [held("z"), held("y", THEIRS)]
    assert (await store.run("z")).open is True
    await store.close_run("z")
    assert await store.open_runs("home") == [held("y", THEIRS)]
    assert await store.run("z") == run("z")
    assert await store.trace("z") == entries()[:2]


async def test_a_run_and_its_first_entries_are_added_together_or_not_at_all(store):
    with pytest.raises(ValueError, match="from 0"):
        await store.add_run(run("one"), lease=MINE, entries=entries()[1:])
    assert await store.run("one") is None
    assert await store.trace("one") == []


async def test_only_one_of_many_takes_a_run_over(connect):
    stores = [await connect() for _ in range(4)]
    await hold(stores[0], "one")
    leases = [replace(THEIRS, instance=f"heir {n}") for n in range(4)]
    won = await asyncio.gather(*(s.take_over("one", "me", lease) for s, lease in zip(stores, leases, strict=True)))
    assert sorted(won) == [False, False, False, True]
    assert await stores[0].open_runs("home") == [held("one", leases[won.index(True)])]


async def test_a_closed_or_unknown_run_is_not_taken_over(store):
    await hold(store, "one")
    await store.close_run("one")
    assert not await store.take_over("one", "me", THEIRS)
    assert not await store.take_over("two", "me", THEIRS)


async def test_renewing_moves_only_ones_own_leases(store):
    await hold(store, "one")
    await hold(store, "two", THEIRS)
    await store.renew("me", 5.0)
    assert await store.open_runs("home") == [held("one", replace(MINE, until=5.0)), held("two", THEIRS)]


async def test_a_group_commit_leaves_out_the_runs_that_were_lost(store):
    ids = ["kept", "also kept", "taken", "closed", "deleted"]
    for id in ids:
        await hold(store, id)
    await store.take_over("taken", "me", THEIRS)
    await store.close_run("closed")
    await store.delete_run("deleted")
    assert await store.append_open("me", dict.fromkeys(ids, entries()[2:])) == {"taken", "closed", "deleted"}
    assert [len(await store.trace(id)) for id in ids] == [5, 5, 2, 2, 0]
    assert await store.append_open("me", {}) == set()


async def test_a_gap_in_one_run_fails_the_whole_group(store):
    await hold(store, "one")
    await hold(store, "two")
    with pytest.raises(ValueError, match="run two must go on from 2"):
        await store.append_open("me", {"one": entries()[2:], "two": entries()[3:]})
    assert await store.trace("one") == entries()[:2]


async def test_an_owner_writes_nothing_once_its_run_has_been_taken(connect):
    owner, heir = await connect(), await connect()
    await hold(owner, "one")
    going = asyncio.Event()

    async def write():
        seq = 2
        while not await owner.append_open("me", {"one": [replace(entries()[1], seq=seq)]}):
            seq += 1
            going.set()
            await asyncio.sleep(0.001)  # SQLite's lock is not fair
        return seq

    writer = asyncio.create_task(write())
    await going.wait()
    assert await heir.take_over("one", "me", THEIRS)
    inherited = await heir.trace("one")
    assert await writer == len(inherited)


async def test_some_cases_can_be_changed(store):
    await add(store, "one")
    changed = {0: Attribution("b", "party"), 1: Attribution(), 4: Attribution("b", "named")}
    await store.update_cases("one", changed)
    assert [row.case for row in (await store.entries(Query())).rows] == list(
        (dict(enumerate(CASES)) | changed).values()
    )
    assert [row.entry.seq for row in (await store.entries(Query(key="b"))).rows] == [0, 3, 4]


async def test_pages_of_runs_join_up_while_runs_come_and_go(store):
    for id in "abcde":
        await store.add_run(run(id))
    first = await store.run_page(limit=2)
    assert await store.delete_run("d")
    assert not await store.delete_run("d")
    await store.add_run(run("f"))
    second = await store.run_page(after=first.next, limit=3)
    assert [found.id for found in first.runs + second.runs] == list("edcba")
    assert second.next is None
    with pytest.raises(QueryError, match="not a cursor"):
        await store.run_page(after="e")
