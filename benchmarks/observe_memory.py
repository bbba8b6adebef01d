"""The observer's peak memory for 10,000 cases, against that for 1,000. It may be a fifth more.

    .venv/bin/python benchmarks/observe_memory.py [SMALL LARGE]

A world on loopback plays production. Each case has a customer, a refund, a ticket, a Slack message and two checkpoints.
One process runs `greenroom observe` on it, and another then reads every capture and checks it. Needs Linux.
"""

import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SIZES = (1_000, 10_000)
TARGET = 1.2
EFFECTS = ["message.posted", "refund.completed", "refund.issued", "ticket.opened"]


async def read_all(size: int) -> None:
    from greenroom.observe.reading import captured_keys, read_capture
    from greenroom.store import Home, open_store

    store, cases = await open_store(Home(Path(".greenroom"))), 0
    async for key in captured_keys(store, "refunds"):
        capture = await read_capture(store, "refunds", key)
        own = (entry for entry in capture.entries if entry.kind == "effect" and capture.cases[entry.seq].key == key)
        assert sorted(entry.data["name"] for entry in own) == EFFECTS and not capture.gaps, key
        cases += 1
    await store.close()
    assert cases == size


def measured(job: str, size: int) -> None:
    """In a process of its own. `ru_maxrss` would count the memory of the parent that it was forked from."""
    from greenroom.cli import execute

    if job == "observe":
        assert execute(["observe", "--checkpoints", "checkpoints.jsonl"]) == 0
    else:
        asyncio.run(read_all(size))
    print(re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0], time.process_time())


def measure(size: int, folder: Path) -> dict[str, float]:
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    from greenroom_core.world import Caps
    from tests.service.harness import send
    from tests.support.served import Served

    customers = [{"id": f"cus_{n}", "email": f"c{n}@example.com", "created": "-60d"} for n in range(size)]
    paid = {"amount": 900, "currency": "usd", "created": "-50d"}
    charges = [{"id": f"ch_{n}", "customer": f"cus_{n}"} | paid for n in range(size)]
    seed = {"stripe": {"customers": customers, "charges": charges}, "slack": {"channels": [{"name": "refunds"}]}}
    world = Served(seed, start=time.time() - 86400, caps=Caps(10**8, 10**12, 10**8))

    def call(token: str, path: str, body: str, media: str = "application/json") -> None:
        headers = {"Authorization": f"Bearer {world.env[token]}", "Content-Type": media}
        assert send(world.origin, "POST", path, body, headers).status < 300

    with (folder / "checkpoints.jsonl").open("w") as out:
        for n in range(size):
            key, at = f"case-{n}", world.world.clock.now()
            ticket = {"requester": {"name": "C", "email": f"c{n}@example.com"}, "comment": {"body": "Please refund."}}
            label = {"event_type": "case", "event_payload": {"case": key}}
            call("ZENDESK_API_KEY", "/api/v2/tickets", json.dumps({"ticket": ticket}))
            call("STRIPE_API_KEY", "/v1/refunds", f"charge=ch_{n}", "application/x-www-form-urlencoded")
            message = {"channel": "refunds", "text": "Paid.", "metadata": label}
            call("SLACK_BOT_TOKEN", "/api/chat.postMessage", json.dumps(message))
            world.advance(2)
            for name, refs in (("received", [f"zendesk/ticket/{n + 1}"]), ("done", [])):
                print(json.dumps({"key": key, "name": name, "at": at, "refs": refs}), file=out)
    (folder / "greenroom.yaml").write_text("workflow: refunds\nproduction: {stripe: {}, zendesk: {}, slack: {}}\n")
    env = {name: value for name, value in os.environ.items() if not name.startswith("GREENROOM_")} | world.env
    peaks = {}
    for job in ("observe", "read"):
        command = [sys.executable, str(Path(__file__).resolve()), "--measured", job, str(size)]
        kib, seconds = subprocess.check_output(command, cwd=folder, env=env, text=True).split()[-2:]
        peaks[job] = int(kib) / 1024
        print(f"{job}, {size:,} cases: {peaks[job]:.1f} MiB, {float(seconds):.1f} s of CPU", flush=True)
    print(f"store, {size:,} cases: {(folder / '.greenroom/greenroom.db').stat().st_size / 2**20:.1f} MiB", flush=True)
    world.close()
    return peaks


def main(sizes: list[int]) -> int:
    peaks = []
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            peaks.append(measure(size, Path(folder)))
    ratios = {job: peaks[1][job] / peaks[0][job] for job in peaks[0]}
    for job, ratio in ratios.items():
        print(f"{job}: {ratio:.2f} times the memory (at most {TARGET:g})")
    return 0 if max(ratios.values()) <= TARGET else 1


if __name__ == "__main__":
    arguments = sys.argv[1:]
    if arguments[:1] == ["--measured"]:
        measured(arguments[1], int(arguments[2]))
    elif len(arguments) in (0, 2) and all(map(str.isdigit, arguments)):
        sys.exit(main(list(map(int, arguments or SIZES))))
    else:
        sys.exit(__doc__)
