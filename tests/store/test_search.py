"""Every filter, on both stores."""

import random
from dataclasses import replace

import pytest

from greenroom.judge.results import Attribution
from greenroom.store import Lease, Query, QueryError, Run
from greenroom.store.search import search
from tests.store.corpus import EFFECTS, KEYS, LONG, RECORDS, corpus, matches, paged, store_rows
from tests.store.samples import add, entries
from tests.support.postgres import sql

VALUES = {
    "run": ["run 1", "run 5", "run 8", "run"],
    "key": [*KEYS, "b"],
    "service": ["stripe", "slack"],
    "kind": ["seed", "call", "change", "effect"],
    "effect": [*EFFECTS, "money.out", "subscription.ending"],
    "record": [*RECORDS, "1", "\x00é", "\x00", LONG, LONG[:200], "refund/1", "zendesk/refund/1"],
    "since": [-10.0, 0.0, 21.0, 40.0, 72.5, 500.0],
    "until": [-10.0, 10.0, 33.0, 61.0, 500.0],
    "after_seq": [-1, 0, 11, 24, 10**12],
}


async def test_pages_hold_exactly_the_entries_that_match(store):
    rows, choose = corpus(), random.Random(2)
    await store_rows(store, rows)
    await store.delete_run("run 4")
    rows = [row for row in rows if row.run != "run 4"]
    queries = [Query(**{name: value}) for name, values in VALUES.items() for value in values]
    queries += [Query(since=since, until=until) for since in VALUES["since"] for until in VALUES["until"]]
    for _ in range(200):
        names = choose.sample(list(VALUES), choose.choice([2, 2, 3]))
        queries.append(Query(**{name: choose.choice(VALUES[name]) for name in names}))
    found = 0
    for query in queries:
        expected = [row for row in rows if matches(row, query)]
        assert await paged(store, query, len(expected) // choose.randint(1, 5) or 1) == expected, query
        found += bool(expected)
    assert found > 120


async def test_a_cursor_outlives_the_run_that_it_points_into(store):
    for id in ("one", "two"):
        await add(store, id)
    first = await store.entries(Query(key="a"), limit=1)
    await store.delete_run("one")
    await add(store, "three")
    rest = await store.entries(Query(key="a"), after=first.next)
    assert [(row.run, row.entry.seq) for row in rest.rows] == [("two", 1), ("two", 2), ("three", 1), ("three", 2)]


async def test_a_bad_cursor_is_refused(store):
    for after in ("", "1", "1.x", "-1.0", "1.2.3", "9" * 19 + ".0", "1." + "9" * 10, "\u0661.\u0661", "1.2\n"):
        with pytest.raises(QueryError, match="not a cursor") as caught:
            await store.entries(Query(), after=after)
        assert caught.value.field == "after"


async def test_any_text_survives_in_keys_names_and_data(store):
    texts = ["\x00", "\x01", "\x01\x01", "\x01\x02", "x\x00y", "\\x00", "é", "e\u0301", "😀\uffff", "?$1%_'\"", "1e3"]
    for text in texts:
        trace = [replace(entry, data={text: text}) for entry in entries()[:2]]
        lease = Lease(text, text, 0, 1.0)
        await store.add_run(Run(text, text, text, text, 1.0), lease=lease, setup={text: text}, entries=trace)
        await store.set_cases(text, [Attribution(None, "ambiguous", (text, "b")), Attribution(text, "named")])
        await store.add_receipt({"id": text, "created": "now", "verdict": "held", "runs": [{"id": text}]})
    for text in texts:
        (held,) = await store.open_runs(text)
        assert held.run == Run(text, text, text, text, 1.0, None, text, open=True) == await store.run(text)
        assert (held.lease, held.setup) == (Lease(text, text, 0, 1.0), {text: text})
        (row,) = (await store.entries(Query(key=text))).rows
        assert (row.run, row.case.key, row.entry.data) == (text, text, {text: text})
        assert (await store.entries(Query(run=text))).rows[0].case.candidates == (text, "b")
        assert (await store.receipt(text))["id"] == text
        assert {found.id for found in await store.runs(text)} == {other for other in texts if other.startswith(text)}


async def test_bytes_that_are_not_text_name_nothing(store):
    await add(store, "one")
    bad = "\udcff"
    assert [await store.run(bad), await store.receipt(bad), await store.delete_run(bad)] == [None, None, False]
    assert await store.runs(bad) == await store.trace(bad) == (await store.entries(Query(key=bad))).rows == []


class Explaining:
    """A session that notes how the database plans each statement."""

    def __init__(self, session, explain):
        self.session, self.explain, self.plans = session, explain, []

    async def run(self, statement, *values):
        plan = await self.session.run(f"{self.explain} {statement}", *values)
        self.plans.append(" ".join(row[-1] for row in plan))
        return await self.session.run(statement, *values)


INDEXES = [
    ({"key": "k1"}, "cases_by_key"),
    ({"key": "k1", "kind": "effect", "service": "stripe", "record": "7"}, "cases_by_key"),
    ({"record": "stripe/refund/7", "kind": "change"}, "entries_by_record"),
    ({"effect": "subscription.ending", "service": "stripe"}, "entries_by_effect"),
    ({"kind": "decision"}, "entries_by_kind"),
    ({"service": "square"}, "entries_by_service"),
    ({"since": 35.0}, "runs_by_last_wall entries_by_wall"),
    ({"until": 1.0}, "runs_by_first_wall entries_by_wall"),
    ({"after_seq": 3}, ""),
]


async def test_each_filter_walks_its_index_and_sorts_nothing(store, database_url):
    keys, records = [f"k{n}" for n in range(50)], [f"stripe/refund/{n}" for n in range(50)]
    await store_rows(store, corpus(length=300, keys=keys, records=records))

    async def plans(query):
        async def work(session):
            explaining = Explaining(session, "EXPLAIN" if database_url else "EXPLAIN QUERY PLAN")
            await search(explaining, query, (1, 2), 100)
            return " ".join(explaining.plans)

        return await store._database.read(work)

    for analyzed in (False, True) if database_url else (False,):
        if analyzed:
            sql(database_url, "ANALYZE")
        for filters, indexes in INDEXES:
            across, within = await plans(Query(**filters)), await plans(Query(run="run 5", **filters))
            assert all(index in across for index in indexes.split()), (filters, across)
            # Until it has statistics, PostgreSQL takes a run to be so short that any index will do.
            if (analyzed or not database_url) and not filters.keys() & {"since", "until"}:
                assert indexes in within, (filters, within)
            slow = ("SCAN", "TEMP B-TREE", "Seq Scan", "Sort", "Join Filter")
            assert not any(word in across + within for word in slow), f"{filters} {analyzed} {across} {within}"
