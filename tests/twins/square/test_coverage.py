"""The served routes, held to the README and to Square's OpenAPI description."""

import json
import re
import subprocess
import sys
from contextlib import suppress
from typing import get_args

import pytest
from jsonschema import Draft4Validator
from pydantic import BaseModel
from square.core.api_error import ApiError

from greenroom_square import SquareTwin
from tests.support import ROOT, SHARED
from tests.twins.square.seller import usd

SPEC = SHARED / "data/square/openapi.json"
ROUTES = SquareTwin().routes
SERVED = {str(route): route for route in ROUTES if route.handler}


@pytest.fixture(scope="module")
def spec():
    if not SPEC.exists():
        pytest.skip("Square's OpenAPI description is not here")
    spec = json.loads(SPEC.read_text())
    schemas = spec["components"]["schemas"]
    for schema in schemas.values():
        schema["additionalProperties"] = "properties" not in schema
    # The description contradicts itself twice: it requires a property that it lacks, and its example has one more.
    del schemas["RiskEvaluation"]["required"]
    schemas["CustomerDeletedEventData"]["properties"]["deleted"] = {"type": "boolean"}
    return spec


def resolve(spec, schema):
    return spec["components"]["schemas"][schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def operation(spec, route):
    return spec["paths"][route.template][route.method.lower()]


def problems(spec, schema, value):
    return [error.message for error in Draft4Validator(schema | {"components": spec["components"]}).iter_errors(value)]


def test_the_readme_lists_exactly_the_served_routes():
    readme = (ROOT / "twins/square/README.md").read_text()
    assert set(re.findall(r"^\| `([A-Z]+ /\S+)`", readme, re.MULTILINE)) == SERVED.keys()


def test_the_script_writes_a_catalog_with_every_served_route(spec, tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/catalog_square.py", SPEC, "--out", tmp_path / "c.json"], check=True)
    written = json.loads((tmp_path / "c.json").read_text())
    assert {name: set(written[name]) for name in SERVED} == {name: route.params for name, route in SERVED.items()}


def test_no_nested_parameter_of_squares_is_passed_over_by_mistake(spec):
    def undeclared(model, schema, nested):
        for name, field in resolve(spec, schema)["properties"].items():
            if name in model.model_fields:
                annotation = model.model_fields[name].annotation
                for inner in (annotation, *get_args(annotation)):
                    if isinstance(inner, type) and issubclass(inner, BaseModel):
                        yield from undeclared(inner, field, True)
            elif nested and not field.get("readOnly"):
                yield name

    found = set()
    for route in SERVED.values():
        if route.handler.model and (body := operation(spec, route).get("requestBody")):
            found.update(undeclared(route.handler.model, body["content"]["application/json"]["schema"], False))
    assert found == {"change_back_money"}  # read-only, as its description says


def tour(seller):
    api = seller.api
    api.locations.list(), api.locations.get("main"), api.merchants.get("me")
    customer = api.customers.create(given_name="Cy", address={"locality": "Lima"}).customer.id
    api.customers.get(customer), api.customers.update(customer, note="VIP")
    api.customers.list(limit=1, count=True), api.customers.search(), api.customers.delete(customer)
    card = seller.card(1000, "ANA")
    api.gift_cards.get_from_gan(gan=api.gift_cards.get(card).gift_card.gan)
    seller.refund(seller.pay(source_id=card, customer_id="ANA").id, 5)
    api.gift_cards.unlink_customer(card, customer_id="ANA")
    api.payments.cancel(seller.pay(autocomplete=False).id)
    payment = api.payments.complete(seller.pay(autocomplete=False, tip_money=usd(1)).id).payment.id
    seller.pay(source_id="CASH", cash_details={"buyer_supplied_money": usd(2000)})
    seller.pay(source_id="EXTERNAL", external_details={"type": "CHECK", "source": "Bank"})
    with suppress(ApiError):
        seller.pay(source_id="cnon:card-nonce-declined")
    with suppress(ApiError):
        seller.refund(payment, 5000)
    api.refunds.get(seller.refund(payment, 5, reason="Moved").id), api.payments.get(payment)
    seller.world.advance(5)
    api.gift_cards.list(), api.gift_cards.activities.list(), api.payments.list(), api.refunds.list()


def test_every_route_and_event_fits_the_spec(spec, open_seller):
    seller, called = open_seller(webhooks=["square"]), set()
    tour(seller)
    for call in (entry.data for entry in seller.world.entries("call")):
        route, _ = ROUTES.match(call["method"], call["path"])
        schema = operation(spec, route)["responses"]["200"]["content"]["application/json"]["schema"]
        assert problems(spec, schema, call["response"]) == [], route
        called.add(str(route))
    assert called == SERVED.keys()
    seller.world.drain()
    events = [json.loads(received.body) for received in seller.world.inbox.take_all()]
    assert len({event["type"] for event in events}) == 12
    for event in events:
        name = re.sub("[._]", "", event["type"].title()) + "Event"
        assert problems(spec, {"$ref": f"#/components/schemas/{name}"}, event) == [], name
