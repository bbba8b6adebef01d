"""A world on loopback that plays production, and an observer of it whose clock is the world's."""

import json
import time
from contextlib import asynccontextmanager
from types import SimpleNamespace
from urllib.parse import urlencode

from greenroom.observe import client, listener, passes, reading, reports, watcher
from greenroom.observe.access import read_access
from greenroom.play.file.load import load_production
from greenroom_relay.checkpoints import Checkpoint
from tests.service.harness import send

WORKFLOW = "cancellation"
ALL = "{stripe: {}, zendesk: {}, square: {}, slack: {}, lag: 0s, clock_error: 0s}"
PLAN = {
    "type": "SUBSCRIPTION_PLAN_VARIATION",
    "id": "MONTHLY",
    "subscription_plan_variation_data": {
        "name": "Monthly",
        "subscription_plan_id": "CLUB",
        "phases": [
            {"cadence": "MONTHLY", "pricing": {"type": "STATIC", "price_money": {"amount": 900, "currency": "USD"}}}
        ],
    },
}
SEED = {
    "stripe": {
        "products": [{"id": "prod_pro", "name": "Pro"}],
        "prices": [
            {
                "id": "pro",
                "product": "prod_pro",
                "unit_amount": 4800,
                "currency": "usd",
                "recurring": {"interval": "month"},
            }
        ],
        "customers": [
            {"id": f"cus_{name}", "name": f"{name.title()} Ruiz", "email": f"{name}@example.com"}
            for name in ("ana", "ben")
        ],
        "subscriptions": [
            {"id": f"sub_{name}", "customer": f"cus_{name}", "items": [{"price": "pro"}], "charges": [f"ch_{name}"]}
            | {"created": "-20d"}
            for name in ("ana", "ben")
        ],
    },
    "square": {"customers": [{"id": "SQANA", "given_name": "Ana", "email_address": "Ana@example.com"}]},
    "slack": {
        "users": [{"id": "UMARIA", "name": "maria"}],
        "channels": [{"id": "CAPPROVALS", "name": "approvals"}, {"id": "COTHER", "name": "other"}],
    },
}


def only(service, more=""):
    return f"{{{service}: {{{more}}}, lag: 0s, clock_error: 0s}}"


class Production:
    def __init__(self, serve, store, folder, monkeypatch, section=ALL, seed=SEED, **more):
        self.served = serve(seed, **more)
        self.store, self.env, self.file = store, dict(self.served.env), folder / "greenroom.yaml"
        self.configure(section)
        clock = SimpleNamespace(time=self.now, monotonic=time.monotonic)
        for module in (client, listener, passes, reading, reports, watcher):
            monkeypatch.setattr(module, "time", clock)
        self.date = None
        """What the vendors' `Date` header is taken to say. The relay's own is the real time."""
        monkeypatch.setattr(client, "_moment", lambda text: self.date if text else None)
        self.behind = 0.0
        self._keys = 0

    def now(self):
        return self.served.world.clock.now() - self.behind

    def wait(self, seconds=10):
        self.served.advance(seconds)

    def configure(self, section):
        self.file.write_text(f"workflow: {WORKFLOW}\nproduction: {section}\n")

    @asynccontextmanager
    async def watching(self):
        production = load_production(self.file)[1]
        accesses = read_access(production, self.env)
        assert all(access.origin.startswith("http://127.0.0.1:") for access in accesses)
        async with watcher.watching(self.store, WORKFLOW, production.settings, accesses) as opened:
            yield opened

    async def observe(self, since=None):
        """One pass, a little later. Returns the coverage by service."""
        self.wait()
        async with self.watching() as opened:
            await opened.observe(None if since is None else self.now() - since)
            return {each.service: each for each in await opened.coverage()}

    async def checkpoint(self, name, key="cancel-1", **fields):
        self.wait()
        async with self.watching() as opened:
            numbers = await opened.report([Checkpoint(key=key, name=name, **fields)])
        self.wait()
        return numbers[0]

    async def capture(self, key="cancel-1"):
        return await reading.read_capture(self.store, WORKFLOW, key)

    def call(self, variable, method, path, body, media="application/json"):
        headers = {"Authorization": f"Bearer {self.served.env[variable]}", "Content-Type": media}
        answer = send(self.served.origin, method, path, body, headers)
        assert answer.status < 300 and answer.json.get("ok", True), answer.body
        return answer.json

    def stripe(self, method, path, **form):
        form = {name.replace("__", "[", 1) + "]" * ("__" in name): value for name, value in form.items()}
        return self.call("STRIPE_API_KEY", method, f"/v1/{path}", urlencode(form), "application/x-www-form-urlencoded")

    def zendesk(self, method, path, **ticket):
        return self.call("ZENDESK_API_KEY", method, f"/api/v2/{path}", json.dumps({"ticket": ticket}))["ticket"]

    def square(self, path, once=True, method="POST", **body):
        self._keys += 1
        body |= {"idempotency_key": str(self._keys)} if once else {}
        return self.call("SQUARE_API_KEY", method, f"/v2/{path}", json.dumps(body) if body else None)

    def slack(self, method, **body):
        return self.call("SLACK_BOT_TOKEN", "POST", f"/api/{method}", json.dumps(body))

    def ticket(self, email="ana@example.com", **more):
        requester = {"name": "Ana Ruiz", "email": email}
        fields = {"subject": "Please cancel", "comment": {"body": "We are moving."}, "requester": requester}
        return self.zendesk("POST", "tickets", **fields | more)["id"]

    def post(self, key="cancel-1", channel="CAPPROVALS", **more):
        label = {"metadata": {"event_type": "case", "event_payload": {"case": key}}} if key else {}
        return self.slack("chat.postMessage", channel=channel, text="Ana is moving.", **label | more)["ts"]

    def gift_card(self, amount=500):
        location = self.square("locations", False, "GET")["locations"][0]["id"]
        card = self.square("gift-cards", location_id=location, gift_card={"type": "DIGITAL"})["gift_card"]
        self.square(f"gift-cards/{card['id']}/link-customer", False, customer_id="SQANA")
        details = {"amount_money": usd(amount), "buyer_payment_instrument_ids": ["cash"]}
        activity = {"type": "ACTIVATE", "location_id": location, "gift_card_id": card["id"]}
        self.square("gift-cards/activities", gift_card_activity=activity | {"activate_activity_details": details})
        return card

    def reads(self, service=None):
        return [
            call.data
            for call in self.served.entries("call")
            if not call.data["write"] and service in (None, call.service)
        ]


def usd(amount):
    return {"amount": amount, "currency": "USD"}


def story(capture):
    """The case's effects and checkpoints by name, in the capture's order."""
    own = (entry for entry in capture.entries if capture.cases[entry.seq].key == capture.key)
    return [entry.data["name"] for entry in own if entry.kind in ("effect", "checkpoint")]


def effects(capture, name):
    return [entry for entry in capture.entries if entry.kind == "effect" and entry.data["name"] == name]


def seeded(capture, record):
    return next(item for item in capture.entries[0].data["records"] if item["record"] == record)


async def everything(store):
    """All that is stored of observations, as text."""

    async def dump(session):
        tables = ("watches", "watched", "reads", "sightings", "reports", "leads")
        return [list(map(tuple, await session.run(f"SELECT * FROM {table}"))) for table in tables]

    return repr(await store._database.read(dump))
