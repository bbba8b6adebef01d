"""Mixed load on one service. Its memory, sockets, threads and processes must stay flat.

    .venv/bin/python -m benchmarks.endurance [MINUTES]

Three clients open worlds, call all four twins and the mailbox, send checkpoints and bad requests, suffer a fault, take
webhooks, query traces, and then finish or delete each run. At the end of each tenth of the time they stop, and the
service is measured at rest. The last reading is held against the second, by when every import has been made.
"""

import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path

import psutil

from benchmarks.speed.target import report
from tests.service.harness import App, Service

CLIENTS, READINGS = 3, 10
ONCE = {"name": "Refunds once", "effect": "refund.issued", "exactly": 1}


def one_run(service: Service, app: App, number: int) -> None:
    key = f"case-{number}"
    world = service.open(key=key, refs=["ch_ana"], settle="20ms", webhooks={"stripe": f"{app.url}/stripe"})
    world.play({"fault": {"when": "stripe POST /v1/refunds", "do": "lose_reply"}})
    with suppress(ConnectionError):
        world.stripe("POST", "/v1/refunds", "once", charge="ch_ana")
    answers = [
        world.stripe("POST", "/v1/refunds", "once", charge="ch_ana"),
        *(world.stripe("POST", "/v1/customers", name=f"{key} {each}") for each in range(5)),
        world.call("ZENDESK_API_KEY", "POST", "/api/v2/tickets", {"ticket": {"comment": {"body": key}}}),
        world.call("SQUARE_API_KEY", "POST", "/v2/customers", {"given_name": key}),
        world.call("SLACK_BOT_TOKEN", "POST", "/api/chat.postMessage", {"channel": "CAPPROVALS", "text": key}),
        world.checkpoint("done", key),
        service.api("GET", f"/api/cases/{key}"),
    ]
    assert all(answer.status < 300 for answer in answers)
    assert world.call("SQUARE_API_KEY", "POST", "/v2/customers", "{" + key).status == 400
    world.mail(key)
    assert world.trace(effect="mail.sent")
    if number % 2:
        assert world.finish(ONCE)["verdict"] == "held"
    else:
        assert world.api("DELETE").status < 300


def at_rest(process: psutil.Process) -> dict[str, float]:
    time.sleep(2)
    return {
        "MiB": process.memory_info().rss / 2**20,
        "files and sockets": process.num_fds(),
        "threads": process.num_threads(),
        "processes": 1 + len(process.children(recursive=True)),
    }


def main(minutes: float) -> bool:
    app, numbers, readings = App(), count(), []

    def work(until: float) -> None:
        while time.monotonic() < until:
            one_run(service, app, next(numbers))

    with tempfile.TemporaryDirectory() as home, ThreadPoolExecutor(CLIENTS) as clients:
        service = Service(Path(home))
        try:
            for _ in range(READINGS):
                list(clients.map(work, [time.monotonic() + minutes * 60 / READINGS] * CLIENTS))
                readings.append(at_rest(psutil.Process(service.process.pid)))
                shown = ", ".join(f"{value:.0f} {name}" for name, value in readings[-1].items())
                print(f"       after {next(numbers):,} runs: {shown}", flush=True)
        finally:
            service.stop()
    early, last = readings[1], readings[-1]
    met = [report(f"{name}, last reading over the second", last[name] / early[name], most=1.1) for name in last]
    return all(met) and "Traceback" not in service.log


if __name__ == "__main__":
    sys.exit(0 if main(float(sys.argv[1]) if sys.argv[1:] else 30) else 1)
