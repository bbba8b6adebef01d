"""A query by key in a store of 1,000,000 entries, against the same in one of 100,000. It may take twice as long.

    .venv/bin/python benchmarks/query_by_key.py [sqlite] [postgres]

Each key has 50 entries, spread through a run of 1,000. The time is wall time, since PostgreSQL works in another
process: the median over rounds that alternate between the two stores, each round with keys drawn from the whole store.
"""

import asyncio
import os
import random
import statistics
import sys
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path

from greenroom.judge.results import Attribution
from greenroom.store import Home, Query, Run, Store, open_store
from greenroom_core.trace import Entry, EntryKind

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.support.postgres import fresh_database

SIZES = (100_000, 1_000_000)
RUN_LENGTH, CASES_IN_A_RUN = 1000, 20
ROUNDS, QUERIES = 15, 40
TARGET = 2.0


def key(run: int, case: int) -> str:
    return f"case-{case}-{run}"


async def fill(store: Store, size: int) -> None:
    kinds: tuple[EntryKind, ...] = ("call", "change", "effect")
    for run in range(size // RUN_LENGTH):
        entries = [Entry(0, run, run, "seed", None, None, {"records": []})]
        for seq in range(1, RUN_LENGTH):
            data = {"name": "refund.issued", "record": f"stripe/refund/re_{seq // 3}", "amount": seq, "note": "x" * 200}
            entries.append(Entry(seq, run, run + seq / RUN_LENGTH, kinds[seq % 3], "stripe", None, data))
        await store.add_run(Run(str(run), "benchmark", "refunds", None, run), entries=entries)
        await store.set_cases(str(run), [Attribution(key(run, e.seq % CASES_IN_A_RUN), "linked") for e in entries])


async def seconds_for_a_query(store: Store, size: int, draw: random.Random) -> float:
    keys = [key(draw.randrange(size // RUN_LENGTH), draw.randrange(CASES_IN_A_RUN)) for _ in range(QUERIES)]
    start = time.perf_counter()
    for one in keys:
        page = await store.entries(Query(key=one))
        assert len(page.rows) == RUN_LENGTH // CASES_IN_A_RUN
    return (time.perf_counter() - start) / QUERIES


async def measure(name: str) -> bool:
    async with AsyncExitStack() as stack:
        stores = {}
        for size in SIZES:
            os.environ["GREENROOM_DATABASE_URL"] = stack.enter_context(fresh_database()) if name == "postgres" else ""
            stores[size] = await open_store(Home(Path(stack.enter_context(tempfile.TemporaryDirectory()))))
            stack.push_async_callback(stores[size].close)
            await fill(stores[size], size)
        draw = random.Random(0)
        rounds = [[await seconds_for_a_query(stores[size], size, draw) for size in SIZES] for _ in range(ROUNDS)]
    small, large = (statistics.median(times) for times in zip(*rounds, strict=True))
    print(
        f"{name}: {small * 1000:.2f} ms at {SIZES[0]:,} entries, {large * 1000:.2f} ms at {SIZES[1]:,}: "
        f"{large / small:.2f} times (at most {TARGET:g})",
        flush=True,
    )
    return large / small <= TARGET


if __name__ == "__main__":
    names = sys.argv[1:] or ["sqlite", "postgres"]
    if not set(names) <= {"sqlite", "postgres"}:
        sys.exit(__doc__)
    met = [asyncio.run(measure(name)) for name in names]
    sys.exit(0 if all(met) else 1)
