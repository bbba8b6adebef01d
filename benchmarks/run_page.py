"""A run's page for 50,000 entries, against one for 5,000. It may take twice as long.

    .venv/bin/python benchmarks/run_page.py

Both runs repeat one real stretch of trace: refunds and checkpoints for 4 cases, under a check that each refund
violates, so the evidence grows with the run. The time is wall time until the whole page has come from a real service:
the median of rounds that alternate between the two runs. Beside it is the size of the HTML that a browser lays out.
"""

import asyncio
import os
import statistics
import sys
import tempfile
import time
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from greenroom.store import Home, Query, Run, open_store

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.service.harness import Service

SIZES = (5_000, 50_000)
CASES, ROUNDS, TARGET = 4, 15, 2.0
CHARGE = {"customer": "cus_1", "amount": 4800, "currency": "usd"}
SEED = {"stripe": {"customers": [{"id": "cus_1"}], "charges": [CHARGE | {"id": f"ch_{n}"} for n in range(CASES)]}}
VIEWS = {"first page": "", "last evidence": "?check=0&at={last}", "one key": "?key=case-3&from={middle}"}


def rehearse(service: Service) -> dict[str, Any]:
    world = service.open(seed=SEED, settle="10ms")
    for case in range(CASES):
        assert world.stripe("POST", "/v1/refunds", charge=f"ch_{case}", amount=1).status == 200
        world.checkpoint("refunded", key=f"case-{case}", refs=[f"ch_{case}"])
    return world.finish({"name": "No refund", "never": "refund.issued"})


async def repeat(home: Path, receipt: dict[str, Any], size: int) -> tuple[str, int]:
    """Store a run of this size, with its receipt."""
    store, (record,), id = await open_store(Home(home)), receipt["runs"], f"run-{size}"
    rows = (await store.entries(Query(run=record["id"]))).rows
    entries, cases, stretch = [row.entry for row in rows[:2]], [row.case for row in rows[:2]], rows[2:-1]
    for shift in count(0, len(stretch)):
        if len(entries) >= size:
            break
        for row in stretch:
            cause = row.entry.cause and row.entry.cause + shift
            entries.append(replace(row.entry, seq=row.entry.seq + shift, cause=cause))
            cases.append(row.case)
    await store.add_run(Run(id, "long", "refunds", None, entries[0].wall, "violated"), entries=entries)
    await store.set_cases(id, cases)
    evidence = [entry.seq for entry in entries if entry.data.get("name") == "refund.issued"]
    checks = [record["checks"][0] | {"evidence": evidence}, *record["checks"][1:]]
    await store.add_receipt(receipt | {"id": id, "runs": [record | {"id": id, "checks": checks}]})
    await store.close()
    return id, len(entries)


def main() -> int:
    os.environ["GREENROOM_DATABASE_URL"] = ""
    with tempfile.TemporaryDirectory() as home:
        service = Service(Path(home))
        try:
            receipt = rehearse(service)
            runs = [asyncio.run(repeat(Path(home), receipt, size)) for size in SIZES]
            print(f"{'':<16}" + "".join(f"{length:>14,} entries" for _, length in runs) + "   ratio")
            return int(max([measure(service, runs, name, query) for name, query in VIEWS.items()]) > TARGET)
        finally:
            service.stop()


def measure(service: Service, runs: list[tuple[str, int]], name: str, query: str) -> float:
    times: list[list[float]] = [[] for _ in runs]
    sizes = [0] * len(runs)
    for _ in range(ROUNDS):
        for place, (run, length) in enumerate(runs):
            start = time.perf_counter()
            answer = service.api("GET", f"/runs/{run}" + query.format(last=length - 3, middle=length // 2))
            times[place].append(time.perf_counter() - start)
            assert answer.status == 200
            sizes[place] = len(answer.body)
    short, long = map(statistics.median, times)
    cells = (
        f"{seconds * 1000:>10.0f} ms {size / 1024:>4.0f} KiB"
        for seconds, size in zip((short, long), sizes, strict=True)
    )
    print(f"{name:<16}{''.join(cells)}{long / short:>8.2f}")
    return long / short


if __name__ == "__main__":
    sys.exit(main())
