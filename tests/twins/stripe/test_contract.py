"""The twin as a whole, held to its README, its catalog and Stripe's spec."""

import json
import re
from urllib.parse import urlencode

import pytest
from jsonschema import Draft4Validator
from jsonschema.exceptions import best_match

from greenroom_core.errors import Unsupported
from greenroom_core.wire import Request, Site
from greenroom_core.world import World
from greenroom_stripe import StripeTwin
from greenroom_stripe.kinds import KINDS
from greenroom_stripe.wire.routes import SERVED, table
from tests.support import ROOT, SHARED
from tests.support.served import make_seed
from tests.twins.stripe.account import DAY, PERIOD_END, PLAN, SEED, refused

SPEC = SHARED / "data" / "stripe" / "spec3.json"


def test_the_readme_lists_exactly_the_served_routes():
    rows = re.findall(r"^\| `(/v1/\S+)` \| ([A-Z, ]+) \|", (ROOT / "twins/stripe/README.md").read_text(), re.MULTILINE)
    assert {(method, path) for path, methods in rows for method in methods.split(", ")} == set(SERVED)


def test_every_served_parameter_is_stripes():
    served = [route for route in table() if route.handler]
    assert [(str(r), name) for r in served for name in r.handler.model.model_fields if name not in r.params] == []


def test_no_value_of_any_parameter_breaks_the_twin():
    twin, site = StripeTwin(), Site("stripe", "http://127.0.0.1", b"key")
    world = World({"stripe": twin}, make_seed({"stripe": SEED}))
    known = {"customers": "cus_ana", "subscriptions": "sub_ana", "invoices": "in_1", "charges": "ch_1"}
    known |= {"prices": "price_pro", "products": "prod_pro"}
    usual = {"customer": "cus_ana", "invoice": "in_1", "charge": "ch_1", "amount": "100", "unit_amount": "100"}
    usual |= {"currency": "usd", "product": "prod_pro", "name": "N", "query": "created>0", "items": "price_pro"}
    statuses = set()
    for (method, template), endpoint in SERVED.items():
        fields = endpoint.model.model_fields
        path = re.sub(r"\{\w+\}", known.get(template.split("/")[2], "x"), template)
        for name in [*fields, "expand"]:
            base = {"items[0][price]" if n == "items" else n: v for n, v in usual.items() if n in fields and n != name}
            for suffix in ("", "[]", "[0][x]", "[gt]"):
                for value in ("", "0", "-1", "true", "9" * 12, "9" * 5000, "\0\u00e9{x}%"):
                    request = Request(site, method, path, urlencode(base | {name + suffix: value}))
                    twin.describe(request)
                    tx = world.begin("stripe", "app")
                    try:
                        statuses.add(twin.handle(request, tx).status)
                    except Unsupported:
                        continue
                    world.effects(tx)
    assert statuses == {200, 400, 404}


def json_schema(node):
    """OpenAPI's `nullable` in JSON Schema's words."""
    if isinstance(node, list):
        return [json_schema(item) for item in node]
    if not isinstance(node, dict):
        return node
    plain = {key: json_schema(value) for key, value in node.items()}
    return {"anyOf": [plain, {"type": "null"}]} if node.get("nullable") is True else plain


def tour(api):
    """Bring every kind of record into its main states, and read all of it."""
    api.customers.update("cus_ana", {"balance": -800, "address": {"city": "Oslo"}, "source": "tok_visa"})
    api.customers.retrieve("cus_ana", {"expand": ["subscriptions", "tax_ids", "invoice_credit_balance"]})
    line = {"type": "invoice_line_item", "invoice_line_item": api.invoices.line_items.list("in_1").data[0].id}
    api.credit_notes.create({"invoice": "in_1", "lines": [line | {"amount": 300}], "credit_amount": 300})
    api.credit_notes.create({"invoice": "in_1", "amount": 500, "refund_amount": 500})
    payment = {"amount": 100, "currency": "usd", "confirm": True}
    api.refunds.create(
        {"payment_intent": api.payment_intents.create(payment | {"payment_method": "pm_card_refundFail"}).id}
    )
    refused(api.payment_intents.create, payment | {"payment_method": "pm_card_chargeDeclinedExpiredCard"})
    api.prices.create({"product_data": {"name": "Once"}, "unit_amount": 100, "currency": "jpy"})
    api.subscriptions.cancel(api.subscriptions.create(PLAN).id, {"prorate": True})
    api.subscriptions.create(PLAN | {"trial_period_days": 3, "collection_method": "send_invoice", "days_until_due": 1})
    api.subscriptions.update("sub_ana", {"cancel_at": PERIOD_END + 20 * DAY})
    api.use_card("chargeCustomerFail")
    api.world.advance(11 * DAY)
    api.invoices.void_invoice(api.latest_invoice().id, {"expand": ["payments", "confirmation_secret"]})
    api.charges.list({"expand": ["data.refunds"]})
    api.subscription_items.list({"subscription": "sub_ana"})
    api.customers.search({"query": "name:'ana'"})
    for method, template in SERVED:
        if method == "GET" and "{" not in template:
            api.raw("GET", f"{template}?limit=100" if template != "/v1/account" else template)
    api.customers.delete("cus_ana")


@pytest.mark.skipif(not SPEC.exists(), reason="Stripe's spec is not on this machine")
def test_answers_records_and_events_fit_the_spec(api):
    spec = json.loads(SPEC.read_bytes())
    root = Draft4Validator({"components": json_schema(spec["components"])})
    tour(api)
    records = [entry.data["after"] for entry in api.world.entries("change") if entry.data["after"]]
    records += [event["data"]["object"] for event in api.world.world.begin("stripe", "app").scan(KINDS["event"])]
    cases = [({"$ref": f"#/components/schemas/{record['object']}"}, record) for record in records]
    for call in (entry.data for entry in api.world.entries("call")):
        route, _ = table().match(call["method"], call["path"])
        answers = spec["paths"][route.template][call["method"].lower()]["responses"]
        schema = answers["200" if call["status"] == 200 else "default"]["content"]["application/json"]["schema"]
        cases.append((json_schema(schema), call["response"]))
    errors = (best_match(root.evolve(schema=schema).iter_errors(value)) for schema, value in cases)
    assert {f"{error.json_path}: {error.message[:200]}" for error in errors if error} == set()
