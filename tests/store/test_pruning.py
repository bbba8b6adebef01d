import asyncio
from dataclasses import replace

from greenroom.store import Lease, Query
from tests.store.samples import SEED, add, entries, run


def receipt(id, *runs):
    return {"id": id, "created": "2026-12-25T10:00:00Z", "verdict": "held", "runs": [{"id": run} for run in runs]}


async def test_old_runs_go_by_their_last_entry_and_leave_out_live_leases(store):
    for id, wall, until in [
        ("a", 10, None),
        ("busy", 90, None),
        ("lapsed", 10, 99),
        ("held", 10, 101),
        ("e", 10, None),
    ]:
        trace = [replace(entries()[0], wall=1.0), replace(entries()[1], wall=float(wall))]
        await store.add_run(replace(run(id), started=1.0), lease=until and Lease("h", "i", 0, until), entries=trace)
    await store.add_run(replace(run("empty"), started=60.0))

    async def old(before, keep):
        return [found.id for found in await store.old_runs(before=before, keep=keep, now=100.0)]

    assert await old(None, 0) == ["a", "busy", "lapsed", "e", "empty"]
    assert await old(50.0, 0) == ["a", "lapsed", "e"]
    assert await old(50.0, 2) == ["a", "lapsed"]
    assert await old(None, 5) == ["a"]
    assert await old(None, 6) == await old(None, 2**63 - 1) == await old(10.0, 0) == []


async def test_a_run_that_was_taken_up_meanwhile_is_not_deleted(store):
    await store.add_run(run("one"), lease=Lease("h", "i", 0, 99.0))
    await store.renew("i", 101.0)
    assert not await store.delete_run("one", unless_held_at=100.0)
    assert await store.delete_run("one", unless_held_at=102.0)


async def test_only_what_no_run_has_is_removed(store):
    for id, salt in [("one", "shared"), ("two", "shared"), ("three", "own")]:
        await add(store, id, SEED | {"salt": salt})
    await store.add_receipt(receipt("both", "one", "two"))
    await store.add_receipt(receipt("last", "three", "pruned before its receipt"))
    await store.delete_run("one")
    await store.delete_run("three")
    assert await store.receipt_uses() == {"both": 1, "last": 0}
    assert await store.delete_unused(["both", "last"]) == 1
    assert await store.receipt_uses() == {"both": 1}
    assert await store.trace("two") == entries(SEED | {"salt": "shared"})
    assert {row.run for row in (await store.entries(Query(key="a"))).rows} == {"two"}


async def test_a_prune_never_takes_the_seed_of_a_run_that_is_being_added(connect):
    writer, pruner = await connect(), await connect()
    for number in range(30):
        await asyncio.gather(writer.add_run(run(str(number)), entries=entries()), pruner.delete_unused([]))
        assert await writer.trace(str(number)) == entries()
        await writer.delete_run(str(number))
