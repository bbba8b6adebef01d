from greenroom.judge.results import Attribution
from greenroom.store import Run
from greenroom_core.trace import Entry

SEED = {"records": [{"record": "stripe/customer/cus_a", "after": {"name": "Zoë \x00 '; --"}}], "salt": "s"}
CASES = [
    Attribution(),
    Attribution("a", "runner"),
    Attribution("a", "linked"),
    Attribution("b", "named"),
    Attribution(None, "ambiguous", ("a", "b")),
]


def entries(seed=SEED):
    shapes = [("call", "stripe", None), ("effect", "stripe", 1), ("checkpoint", None, None), ("effect", "slack", 3)]
    return [Entry(0, 1798192800.001, 1700000000.999, "seed", None, None, seed)] + [
        Entry(seq, 1798192800.007 + seq, 1700000001.123, *shape, {"n": seq, "deep": [{"x": None, "y": 1.5}]})
        for seq, shape in enumerate(shapes, start=1)
    ]


def run(id):
    return Run(id, f"scenario of {id}", "refunds", "1.10", 1700000000.999)


async def add(store, id, seed=SEED):
    await store.add_run(run(id))
    await store.append(id, entries(seed))
    await store.set_cases(id, CASES)
