"""Stripe calls in a world of 10,000 customers, against the same in one of 1,000. Each may cost 1.5 times as much.

    .venv/bin/python benchmarks/stripe_scale.py

Each customer has a card and a charge. A call is the twin's answer and its commit to the trace, without HTTP, which
costs the same at any size and would only flatter the ratio. The time is CPU time: the median over rounds that
alternate between the two worlds, each round with customers drawn from the whole world.
"""

import random
import statistics
import sys
import time
from pathlib import Path

from greenroom_core.wire import Request, Site
from greenroom_core.world import World
from greenroom_stripe import StripeTwin

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.support.served import make_seed

SIZES = (1_000, 10_000)
ROUNDS, CALLS = 15, 40
TARGET = 1.5
SITE = Site("stripe", "http://127.0.0.1", b"key")
REQUESTS = {
    "create a customer": ("POST", "/v1/customers", "email=new{n}@example.com"),
    "retrieve a customer": ("GET", "/v1/customers/cus_{n}", ""),
    "list customers by email": ("GET", "/v1/customers", "email=c{n}@example.com"),
    "list a customer's charges": ("GET", "/v1/charges", "customer=cus_{n}"),
}


def world_of(size: int) -> World:
    customers = [{"id": f"cus_{n}", "email": f"c{n}@example.com"} for n in range(size)]
    charges = [{"customer": f"cus_{n}", "amount": 4800, "currency": "usd"} for n in range(size)]
    return World({"stripe": StripeTwin()}, make_seed({"stripe": {"customers": customers, "charges": charges}}))


def seconds_for_a_call(world: World, size: int, name: str, draw: random.Random) -> float:
    method, path, query = REQUESTS[name]
    numbers = [draw.randrange(size) for _ in range(CALLS)]
    start = time.process_time()
    for n in numbers:
        tx = world.begin("stripe", "app")
        answer = world.twins["stripe"].handle(Request(SITE, method, path.format(n=n), query.format(n=n)), tx)
        world.commit(tx, "call", {"response": answer.body})
        assert answer.status == 200
        assert len(answer.body.get("data", [answer.body])) == 1
    return (time.process_time() - start) / CALLS


def measure(worlds: dict[int, World], name: str) -> bool:
    draw = random.Random(0)
    rounds = [[seconds_for_a_call(worlds[size], size, name, draw) for size in SIZES] for _ in range(ROUNDS)]
    small, large = (statistics.median(times) for times in zip(*rounds, strict=True))
    print(
        f"{name}: {small * 1000:.3f} ms at {SIZES[0]:,} customers, {large * 1000:.3f} ms at {SIZES[1]:,}: "
        f"{large / small:.2f} times (at most {TARGET:g})",
        flush=True,
    )
    return large / small <= TARGET


if __name__ == "__main__":
    built = {size: world_of(size) for size in SIZES}
    met = [measure(built, name) for name in REQUESTS]
    sys.exit(0 if all(met) else 1)
