"""Production, as a served world with a home of its own: the Acme app works in it, and `greenroom observe` watches.

The observer has the world's vendor credentials and gets its webhooks. It has no other way to it.
"""

import asyncio
import json
import queue
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from greenroom.observe.reading import read_coverage
from greenroom.store import Home, open_existing_store
from tests.acme.support import EXAMPLE, rehearsal_file, variant
from tests.cli.support import GREENROOM, environment, greenroom
from tests.service.harness import Service, eventually, send

SERVICES = ("stripe", "zendesk", "square", "slack")
PLANS = {"month": (2750, "month", {}), "year": (29000, "year", {}), "contract": (41000, "month", {"contract": "true"})}
CHANNELS = {"C0A": "approvals", "C0B": "cancellations", "C0C": "billing-alerts"}
SETTINGS = {
    "ACME_API_TOKEN": "staff",
    "ACME_APPROVERS": "U0KIM",
    "ACME_APPROVALS_CHANNEL": "C0A",
    "ACME_UPDATES_CHANNEL": "C0B",
    "ACME_ALERTS_CHANNEL": "C0C",
    "ACME_MAIL_FROM": "billing@acme.example",
    "SMTP_STARTTLS": "off",
}


def seed(plans):
    """A customer for each key, with two payments behind a monthly plan. Nothing in it is in the rehearsal's seed."""
    prices = [
        {"id": f"price_{plan}", "product": "prod_live", "unit_amount": amount, "currency": "usd"}
        | {"recurring": {"interval": interval}, "metadata": metadata}
        for plan, (amount, interval, metadata) in PLANS.items()
    ]
    customers, subscriptions = [], []
    for n, (key, plan) in enumerate(plans.items()):
        history = ("-9d", [f"ch_{n}"]) if plan == "year" else (f"-{33 + n % 20}d", [f"ch_{n}_first", f"ch_{n}"])
        customers.append({"id": f"cus_{n}", "name": f"Customer {n}", "email": f"{key}@example.net"})
        subscriptions.append(
            {"id": f"sub_{n}", "customer": f"cus_{n}", "items": [{"price": f"price_{plan}"}]}
            | dict(zip(("created", "charges"), history, strict=True))
        )
    stripe = {"products": [{"id": "prod_live", "name": "Acme"}], "prices": prices, "customers": customers}
    channels = [{"id": id, "name": name} for id, name in CHANNELS.items()]
    slack = {"users": [{"id": "U0KIM", "name": "kim"}], "channels": channels}
    return {"stripe": stripe | {"subscriptions": subscriptions}, "slack": slack}


class Hooks(ThreadingHTTPServer):
    """Takes the world's webhooks. Acme gets its own at once, and the observer's wait for the test to pass them on."""

    def __init__(self, app):
        held = self.held = queue.SimpleQueue()

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                service, body = self.path.strip("/"), self.rfile.read(int(self.headers["Content-Length"]))
                headers = {name: value for name, value in self.headers.items() if name.lower() != "host"}
                held.put((service, body, headers))
                is_acmes = service in ("slack", "zendesk")
                self.send_response(send(app, "POST", f"/hooks/{service}", body, headers).status if is_acmes else 200)
                self.send_header("Content-Length", "0")
                self.end_headers()

            def log_message(self, *_):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def take(self):
        return [self.held.get() for _ in range(self.held.qsize())]


class Production:
    def __init__(self, folder, scenarios, plans, stack):
        self.folder, self.tickets = folder, {}
        file = rehearsal_file()
        file["scenarios"] = [each for each in file["scenarios"] if each["name"] in scenarios]
        file["production"] = {service: {} for service in SERVICES} | {"every": "2s", "lag": "0s", "clock_error": "0s"}
        rehearsed = greenroom(variant(folder, file), "run", "--out", "receipt", "--json")
        assert rehearsed.status == 0, rehearsed.err
        self.receipt = rehearsed.json

        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.app = f"http://127.0.0.1:{port}"
        self.hooks, vendors = stack.enter_context(Hooks(self.app)), Service(folder / "vendors")
        stack.callback(self.hooks.shutdown)
        stack.callback(vendors.kill)
        hooks = {service: f"http://127.0.0.1:{self.hooks.server_port}/{service}" for service in SERVICES}
        self.world = vendors.open(seed=seed(plans), webhooks=hooks, patience="60s")
        self.vendors = {name: value for name, value in self.world.env.items() if not name.startswith("GREENROOM_")}

        following = [*GREENROOM, "observe", "--follow", "--port", "0", "--json"]
        observer = self._following = self._start(stack, following, self.vendors | {"GREENROOM_LOG_LEVEL": "warning"})
        ready = json.loads(observer.stdout.readline())
        self.observer = ready["url"]
        own = {"PORT": str(port), "ACME_DATABASE": str(folder / "acme.db"), "PYTHONPATH": str(EXAMPLE)}
        acme = [sys.executable, "-P", str(Path(__file__).with_name("builds.py"))]
        self._start(stack, acme, self.vendors | ready["env"] | SETTINGS | own)
        eventually(self._is_up)

    def _start(self, stack, command, env):
        process = subprocess.Popen(command, cwd=self.folder, env=environment(**env), stdout=subprocess.PIPE)
        stack.enter_context(process)
        stack.callback(process.kill)
        return process

    def _is_up(self):
        with suppress(ConnectionError):
            return send(self.app, "GET", "/health").status == 200

    def reach(self, stage, *keys):
        def is_there(key):
            with closing(sqlite3.connect(self.folder / "acme.db")) as db:
                state = json.loads(db.execute("SELECT state FROM cases WHERE key = ?", [key]).fetchone()[0])
            assert state["stage"] != "handed_over"
            return state["stage"] == stage

        for key in keys:
            eventually(partial(is_there, key))

    def ask(self, *keys, until="offered"):
        for key in keys:
            ticket = {"from": f"{key}@example.net", "subject": "Stop my plan", "body": "No more.", "save": "ticket"}
            self.tickets[key] = self.world.play({"ticket": ticket})[0]["saved"]["id"]
            request = json.dumps({"key": key, "ticket": self.tickets[key]})
            assert send(self.app, "POST", "/cancellations", request, {"Authorization": "Bearer staff"}).status == 202
        self.reach(until, *keys)

    def choose(self, choice, *keys):
        for key in keys:
            self.world.play({"reply": {"from": f"{key}@example.net", "ticket": self.tickets[key], "body": choice}})
        self.reach("done", *keys)

    def click(self, button, key, until):
        self.world.play({"click": {"user": "kim", "button": button, "message": key, "settle": False}})
        self.reach(until, key)

    def pass_on(self, arrange=list):
        """Give the observer the webhooks that have come since the last time. Returns their services."""
        hooks = arrange(self.hooks.take())
        for service, body, headers in hooks:
            assert send(self.observer, "POST", f"/webhooks/{service}", body, headers).status == 200
        return {service for service, _, _ in hooks}

    def observed(self, beyond=4):
        """Wait until every service has been read up to this many seconds from now."""
        mark = time.time() + beyond

        async def read():
            store = await open_existing_store(Home(self.folder / ".greenroom"))
            try:
                coverage = await read_coverage(store, "cancellation")
            finally:
                await store.close()
            return len(coverage) == len(SERVICES) and all((each.until or 0) > mark for each in coverage.values())

        eventually(lambda: asyncio.run(read()))

    def stop(self):
        """What is stored then stays as it is."""
        self._following.terminate()
        assert self._following.wait(60) == 0

    def compare(self, *arguments, **env):
        return greenroom(self.folder, "compare", "receipt", *arguments, **env)

    def result(self, key, *arguments, **env):
        done = self.compare("--key", key, "--json", *arguments, **env)
        assert done.status == {"same": 0, "different": 1, "inconclusive": 3}[done.json["result"]], done.err
        return done.json


@contextmanager
def production(folder, scenarios, plans):
    with ExitStack() as stack:
        yield Production(folder, scenarios, plans, stack)
