"""What the pages ask of a store, on both databases."""

from greenroom.judge.results import Attribution
from greenroom.store import Run
from greenroom.store.browsing import Filter
from greenroom_core.trace import Entry


async def fill(store):
    for id, version, verdict in (("a", "1", "held"), ("b", "2", "violated"), ("c", "2", "held")):
        changes = [{"record": f"stripe/charge/ch_{seq % 2}", "note": f"{id}\x00é"} for seq in range(1, 6)]
        entries = [Entry(0, 0, 0, "seed", None, None, {"records": []})]
        entries += [Entry(seq, 0, 0, "change", "stripe", None, data) for seq, data in enumerate(changes, 1)]
        await store.add_run(Run(id, "s", "refunds", version, 0, verdict), entries=entries)
        await store.set_cases(id, [Attribution("k" if id != "b" and e.seq < 4 else "j", "named") for e in entries])
    for id, verdict, runs in (("2026-1", "held", "a"), ("2026-2", "violated", "bc")):
        listed = [{"id": run, "verdict": "violated" if run == "b" else "held"} for run in runs]
        await store.add_receipt(
            {"id": id, "created": "", "verdict": verdict, "workflow": {"name": "r"}, "runs": listed}
        )


async def test_lists_are_filtered_and_paged(store):
    await fill(store)
    first = await store.browse.runs(Filter("held", "refunds"), limit=1)
    rest = await store.browse.runs(Filter("held", "refunds"), after=first.next, limit=1)
    assert ([run.id for run in first.runs + rest.runs], rest.next) == (["c", "a"], None)
    first = await store.browse.runs_with_key("k", limit=1)
    rest = await store.browse.runs_with_key("k", after=first.next, limit=1)
    assert ([run.id for run in first.runs + rest.runs], rest.next) == (["c", "a"], None)
    assert (await store.browse.runs(Filter("open"), limit=9)).runs == []
    (second,) = await store.browse.rehearsals(Filter(version="2"), limit=9)
    assert (second.id, second.verdicts) == ("2026-2", {"held": 1, "violated": 1})
    assert [one.id for one in await store.browse.rehearsals(Filter(), after="2026-2", limit=9)] == ["2026-1"]
    assert await store.browse.workflows() == [("refunds", "2"), ("refunds", "1")]


async def test_entries_are_read_backwards_and_searched(store):
    await fill(store)

    async def before(**only):
        return [row.entry.seq for row in await store.browse.before("a", 5, limit=2, **only)]

    assert [await before(), await before(key="k"), await before(service="slack")] == [[3, 4], [2, 3], []]
    assert await before(record="stripe/charge/ch_1", kind="change") == [1, 3]
    assert [row.entry.seq for row in await store.browse.mentions("a", "/ch_0", limit=9)] == [2, 4]
    assert [len(await store.browse.mentions(run, "a\x00é", limit=9)) for run in "ab"] == [5, 0]
    assert [await store.browse.length(run) for run in ("a", "none")] == [6, 0]
