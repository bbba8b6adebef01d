"""Runs whose times overlap, and what any query should find in them, worked out without a database."""

import random

from greenroom.judge.results import Attribution
from greenroom.store import Row
from greenroom_core.effects import members
from greenroom_core.trace import Entry
from tests.store.samples import run

LONG = "".join(map(chr, random.Random(0).choices(range(0x10000, 0x20000), k=1500)))  # 6,000 bytes that do not compress
KEYS = ["a", "a\x00", "a\x00b", "a\x01\x01", "", LONG, LONG + "!"]
RECORDS = ["stripe/refund/1", "square/refund/1", "stripe/refund/x/y/1", "x/y/1", "slack/m/\x00é", f"stripe/r/{LONG}"]
EFFECTS = ["refund.issued", "credit.issued", "mail.sent"]
KINDS = ["call", "change", "effect", "effect", "checkpoint"]
SERVICES = ["stripe", "slack", None]


def corpus(*, runs=8, length=25, keys=KEYS, records=RECORDS):
    """Always the same rows: schema_1.sql holds some of them."""
    choose = random.Random(1)
    rows = []
    for number in range(runs):
        id, pace = f"run {runs - number}", choose.choice([0.2, 0.2, 3])
        rows.append(Row(id, Entry(0, 0.0, 10.0 * number, "seed", None, None, {"salt": "s"}), Attribution()))
        for seq in range(1, length):
            wall = 10.0 * number + int(seq * pace) - choose.choice([0, 0, 0, 4])  # a clock can be set back
            data = {"name": choose.choice(EFFECTS), "record": choose.choice(records)}
            entry = Entry(seq, 0.0, wall, choose.choice(KINDS), choose.choice(SERVICES), None, data)
            cases = [Attribution(), Attribution(None, "ambiguous", ("a", "a\x00"))]
            case = choose.choice(cases + [Attribution(choose.choice(keys), "named")] * 6)
            rows.append(Row(id, entry, case))
    return rows


async def store_rows(store, rows):
    for id in dict.fromkeys(row.run for row in rows):
        own = [row for row in rows if row.run == id]
        await store.add_run(run(id))
        await store.append(id, [row.entry for row in own[:10]])
        await store.append(id, [row.entry for row in own[10:]])
        await store.set_cases(id, [row.case for row in own])


def matches(row, query):
    entry = row.entry
    record = entry.data["record"] if entry.kind in ("change", "effect") else None
    return (
        query.run in (None, row.run)
        and query.key in (None, row.case.key)
        and query.service in (None, entry.service)
        and query.kind in (None, entry.kind)
        and (query.effect is None or (entry.kind == "effect" and entry.data["name"] in members(query.effect)))
        and (query.record is None or (record is not None and query.record in (record, record.split("/", 2)[2])))
        and (query.since is None or entry.wall >= query.since)
        and (query.until is None or entry.wall < query.until)
        and (query.after_seq is None or entry.seq > query.after_seq)
    )


async def paged(store, query, limit):
    pages = [await store.entries(query, limit=limit)]
    while pages[-1].next:
        assert len(pages[-1].rows) == limit
        pages.append(await store.entries(query, after=pages[-1].next, limit=limit))
        assert 0 < len(pages[-1].rows) <= limit
    return [row for page in pages for row in page.rows]
