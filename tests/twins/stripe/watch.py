"""What holds across this whole folder: answers and events fit Stripe's spec, and an SDK calls every served route."""

import json
import re
from functools import cache

import jsonschema_rs

from greenroom_core.clock import from_iso
from greenroom_stripe import StripeTwin
from greenroom_stripe.kinds import EVENTS
from greenroom_stripe.wire.routes import SERVED, table
from greenroom_stripe.wire.versions import before
from tests.support import SHARED

SPEC = SHARED / "data" / "stripe" / "spec3.json"
SPEC_DAY = "2026-05-27"

OWNERS = {
    "versions": r"invoices/upcoming",
    "revisions": r"subscription_items|subscriptions/\S+/(pause|resume)|invoices/create_preview",
    "discounts": r"coupons|promotion_codes|subscriptions/\S+/discount",
    "one_off_invoices": r"invoiceitems|invoices/\S+/(\w+_lines|lines/|send)|credit_notes/(preview|\S+/void)",
    "card_flows": r"setup_|disputes|balance|tokens|\S+/capture",
    "checkout": r"checkout|billing_portal",
    "clocks": r"test_helpers",
    "settings": r"webhook_endpoints|account|plans|products/\S+/features|customers/\S+/tax_ids",
    "reads_and_updates": r"",
}
"""The file that must call a route through the SDK with success, by the first pattern that its path starts with."""


def owner(method, template):
    return next((name for name, pattern in OWNERS.items() if re.match(pattern, template.removeprefix("/v1/"))), None)


def uncalled(name, called):
    return sorted(route for route, endpoint in SERVED.items() if owner(*route) == name and id(endpoint) not in called)


def _json_schema(node):
    """OpenAPI's `nullable` in JSON Schema's words."""
    if isinstance(node, list):
        return [_json_schema(item) for item in node]
    if not isinstance(node, dict):
        return node
    plain = {key: _json_schema(value) for key, value in node.items()}
    return {"anyOf": [plain, {"type": "null"}]} if node.get("nullable") is True else plain


@cache
def _spec():
    """One validator for all: it takes `{NAME: value}`, where NAME is a route or the name of a schema."""
    spec = json.loads(SPEC.read_bytes())
    named = {name: {"$ref": f"#/components/schemas/{name}"} for name in spec["components"]["schemas"]}
    for route in table():
        if route.handler and (operation := spec["paths"].get(route.template, {}).get(route.method.lower())):
            named[str(route)] = operation["responses"]["200"]["content"]["application/json"]["schema"]
    root = _json_schema({"components": {"schemas": spec["components"]["schemas"]}, "properties": named})
    return jsonschema_rs.Draft4Validator(root, validate_formats=False), set(named)


def misfits(name, value):
    validator, names = _spec()
    case = {name if name in names else value["object"]: value}  # A few routes are newer than the spec.
    if validator.is_valid(case):
        return []
    return [f"{error.instance_path}: {error.message[-120:]}" for error in validator.iter_errors(case)]


def _has_the_specs_shapes(version, now):
    return not before(version, "clover") and (version >= SPEC_DAY or now >= from_iso(f"{SPEC_DAY}T00:00:00Z"))


class Watch:
    """Sees all that the twin answers and emits. The spec is for clover on, once all of its fields exist."""

    def __init__(self, monkeypatch, called):
        self.seen = []
        self.types = set()
        handle, on_timer = StripeTwin.handle, StripeTwin.on_timer

        def watched_handle(twin, request, tx):
            response = handle(twin, request, tx)
            self._events(tx)
            if response.status == 400 and request.path.endswith("/cancel") and "/refunds/" in request.path:
                called.add(id(SERVED["POST", "/v1/refunds/{id}/cancel"]))  # A refusal is all that it ever answers.
            if response.status != 200:
                self.seen.append(("error", response.body))
                return response
            route, _ = table().match(request.method, request.path)
            if "PythonBindings" in request.headers.get("user-agent", ""):
                called.add(id(route.handler))
            if _has_the_specs_shapes(response.headers["Stripe-Version"], tx.now):
                self.seen.append((str(route), response.body))
            return response

        def watched_timer(twin, tx, timer):
            on_timer(twin, tx, timer)
            self._events(tx)

        monkeypatch.setattr(StripeTwin, "handle", watched_handle)
        monkeypatch.setattr(StripeTwin, "on_timer", watched_timer)

    def _events(self, tx):
        for event in (change.record for change in tx.changes() if change.kind is EVENTS):
            self.types.add(event["type"])
            if _has_the_specs_shapes(event["api_version"], tx.now):
                self.seen += [("event", event), (event["data"]["object"]["object"], event["data"]["object"])]

    def complaints(self):
        found = {f"{type} is not in webhook_types" for type in self.types - set(StripeTwin.webhook_types)}
        return found | {misfit for case in (self.seen if SPEC.exists() else ()) for misfit in misfits(*case)}
