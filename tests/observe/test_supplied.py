"""The observers against the vendors' own specs and recorded traffic, where those are supplied."""

import json
import re
from collections import Counter, defaultdict
from functools import lru_cache
from types import SimpleNamespace

import pytest

from greenroom.observe.assembly import Assembly
from greenroom.observe.privacy import Privacy
from greenroom.store.observations import Sighted
from greenroom.twins import installed_observers
from greenroom_core.observing import Read, Watch
from tests.observe.stories import be_busy, small_pages, whole_case
from tests.support import SHARED

DATA = SHARED / "data"
WATCH = Watch(0, 0, SimpleNamespace(channels=None, threads=0), chosen=["C1"])
pytestmark = pytest.mark.skipif(not DATA.exists(), reason="needs ../shared/data")


@lru_cache(maxsize=1)
def load(name):
    return json.loads((DATA / name).read_text())


def recorded(service):
    calls = map(json.loads, (DATA / service / "recorded.jsonl").read_text().splitlines())
    return [call["response"] for call in calls if call["status"] < 300 and isinstance(call["response"], dict)]


def within(value):
    if isinstance(value, dict):
        yield value
    for child in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from within(child)


def stripe_answers():
    kinds = {kind.name for kind in installed_observers()["stripe"].kinds}
    found = [*within(recorded("stripe")), *load("stripe/fixtures3.json")["resources"].values()]
    for each in (each for each in found if each.get("object") in kinds and each.get("id") and "deleted" not in each):
        yield Read("/v1/any", by_id=True), each
        event = {"id": "evt_1", "type": f"{each['object']}.updated", "created": 1, "data": {"object": each}}
        yield Read("/v1/events"), {"data": [event], "has_more": False}


def zendesk_answers():
    last = {"meta": {"has_more": False}}
    users = [each for each in within(recorded("zendesk")) if {"id", "role", "created_at"} <= each.keys()]
    for body in recorded("zendesk"):
        tickets = [each for each in body.get("tickets") or [body.get("ticket") or {}] if "id" in each]
        yield Read("/api/v2/tickets"), last | {"tickets": tickets, "users": users}
        audits = body.get("audits") or filter(None, [body.get("audit")])
        yield Read("/api/v2/tickets/1/audits"), last | {"audits": list(audits)}


def square_answers():
    for body in recorded("square"):
        for name in ("order", "payment", "refund", "customer"):
            for each in filter(None, [body.get(name), *body.get(f"{name}s", ())]):
                yield Read(f"/v2/{name}s/{each['id']}", by_id=True), {name: each}
    schemas = load("square/openapi.json")["components"]["schemas"]
    examples = {"SearchSubscriptions": "subscriptions/search", "ListInvoices": "invoices"}
    for name, path in (examples | {"ListGiftCardActivities": "gift-cards/activities"}).items():
        yield Read(f"/v2/{path}"), schemas[f"{name}Response"]["example"]


def slack_answers():
    for body in recorded("slack"):
        if named := [each for each in body.get("channels", ()) if "name" in each]:
            yield Read("/api/users.conversations"), {"channels": named}
    methods = load("slack/methods.json")["methods"]
    samples = [
        each["reply"] for name in ("history", "replies") for each in methods[f"conversations.{name}"]["examples"]
    ]
    clicked = load("slack/payloads/block_actions_message.json")["message"]
    for body in [*(each for each in samples if each["ok"]), {"messages": [clicked]}]:
        yield Read("/api/conversations.history", {"channel": "C1"}), body


@pytest.mark.parametrize(
    ("service", "answers", "expected"),
    [
        ("stripe", stripe_answers, {"charge.made", "refund.issued", "subscription.canceled", "invoice.paid"}),
        ("zendesk", zendesk_answers, {"ticket.opened"}),
        ("square", square_answers, {"charge.made", "refund.issued", "subscription.created", "credit.issued"}),
        ("slack", slack_answers, {"message.posted"}),
    ],
)
def test_real_objects_are_read_and_make_effects(service, answers, expected):
    observer, privacy, records = installed_observers()[service], Privacy("salt"), defaultdict(dict)
    for read, body in answers():
        for each in observer.digest(read, body, WATCH).sightings:
            record = each.kind.ref(each.id)
            records[record][each.name] = Sighted(record, each.name, 2e9, 2e9, privacy({"seen": each.data}))
    assembly = Assembly({service: 0}, {service: 0}, 0)

    for record, sightings in records.items():
        assembly.add_record(record, list(sightings.values()))
    assembly.finish([])

    made = Counter(entry.data["name"] for entry in assembly.entries if entry.kind == "effect")
    assert assembly.gaps == [] and made.keys() >= expected, made
    assert set(re.findall(r"@[a-z]+\.[a-z]+", repr(assembly.entries))) <= {"@pseudonym.invalid"}


def allowed(service, method, path):
    """The names of a route's parameters, by the vendor's spec."""
    if service == "slack":
        return set(load("slack/methods.json")["methods"][path.removeprefix("/api/")]["args"])
    spec = load(f"{service}/{'spec3' if service == 'stripe' else 'openapi'}.json")

    def resolved(node):
        return spec["components"][node["$ref"].split("/")[2]][node["$ref"].split("/")[3]] if "$ref" in node else node

    fitting = [name for name in spec["paths"] if re.fullmatch(re.sub(r"\{.*?\}", "[^/]+", name), path)]
    operation = spec["paths"][min(fitting, key=lambda name: name.count("{"))][method.lower()]
    if method == "POST":
        return set(resolved(operation["requestBody"]["content"]["application/json"]["schema"])["properties"])
    return {resolved(each)["name"] for each in operation.get("parameters", ())}


async def test_every_request_has_a_route_and_parameters_of_the_vendors_spec(production, monkeypatch):
    world = production()
    await whole_case(world)
    for service in installed_observers():
        be_busy(world, service, 3)
    before, sent = len(world.reads()), set()
    small_pages(monkeypatch)
    await world.observe()

    for call in world.served.entries("call")[-len(world.reads()) + before :]:
        names = frozenset(name.partition("[")[0] for name in call.data["params"] or ())
        sent.add((call.service, call.data["method"], call.data["path"], names))
        assert not call.data.get("refused") and not call.data["write"]
    assert {service for service, *_ in sent} == set(installed_observers())
    assert [each for each in sorted(sent) if not each[3] <= allowed(*each[:3])] == []
