"""The twin as a whole, held to its README, its catalog and Stripe's spec."""

import re
from urllib.parse import urlencode

import pytest

from greenroom_core.errors import Unsupported
from greenroom_core.wire import Request, Site
from greenroom_core.world import World
from greenroom_stripe import StripeTwin
from greenroom_stripe.wire.routes import CONTROL_PREFIX, CONTROLS, SERVED, table
from tests.support import ROOT
from tests.support.served import make_seed
from tests.twins.stripe.account import SEED
from tests.twins.stripe.watch import OWNERS, SPEC, misfits, owner


def test_the_readme_lists_exactly_the_served_routes():
    rows = re.findall(r"^\| `(/v1/\S+)` \| ([A-Z, ]+) \|", (ROOT / "twins/stripe/README.md").read_text(), re.MULTILINE)
    assert {(method, path) for path, methods in rows for method in methods.split(", ")} == {*SERVED, *CONTROLS}


def test_every_served_parameter_is_stripes():
    served = [route for route in table() if route.handler and not route.template.startswith(CONTROL_PREFIX)]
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


def test_every_served_route_has_a_file_that_must_call_it():
    assert len(SERVED) >= 150
    assert {owner(*route) for route in SERVED} == OWNERS.keys()
    assert all((ROOT / "tests/twins/stripe" / f"test_{name}.py").exists() for name in OWNERS)


@pytest.mark.skipif(not SPEC.exists(), reason="Stripe's spec is not on this machine")
def test_the_watch_objects_to_what_the_spec_forbids(api):
    charge = api.raw("GET", "/v1/charges/ch_1").json
    assert misfits("GET /v1/charges/{charge}", charge) == []
    assert misfits("GET /v1/charges/{charge}", charge | {"status": "refunded"}) != []
    assert misfits("charge", {name: value for name, value in charge.items() if name != "amount"}) != []
