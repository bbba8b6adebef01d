"""Square's OpenAPI description, to which every answer and event of every test is held."""

import json
import re
from functools import cache

from jsonschema import Draft4Validator

from greenroom_square import SquareTwin
from tests.support import SHARED

SPEC = SHARED / "data/square/openapi.json"
ROUTES = SquareTwin().routes
SERVED = {str(route): route for route in ROUTES if route.handler}


@cache
def load():
    """The description, closed to unknown fields and corrected where the README says. None if it is not here."""
    if not SPEC.exists():
        return None
    spec = json.loads(SPEC.read_text())
    schemas = spec["components"]["schemas"]
    for schema in schemas.values():
        schema["additionalProperties"] = "properties" not in schema
    # It contradicts itself: it requires a property that it lacks, and its examples have more.
    del schemas["RiskEvaluation"]["required"]
    schemas["CustomerDeletedEventData"]["properties"]["deleted"] = {"type": "boolean"}
    schemas["ErrorCode"]["enum"].append("VERSION_MISMATCH")
    # Recordings contradict it.
    schemas["Card"]["properties"]["created_at"] = {"type": "string", "readOnly": True}
    # The SDKs, which are newer, have these.
    schemas["SubscriptionStatus"]["enum"].append("COMPLETED")
    schemas["Subscription"]["properties"]["completed_date"] = {"type": "string", "readOnly": True}
    return spec


def resolve(spec, schema):
    return spec["components"]["schemas"][schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def operation(spec, route):
    return spec["paths"][route.template][route.method.lower()]


def problems(schema, value):
    errors = Draft4Validator(schema | {"components": load()["components"]}).iter_errors(value)
    return [f"{error.json_path}: {error.message[:200]}" for error in errors]


def answer_problems(method, path, body):
    found = ROUTES.match(method, path)
    if load() is None or found is None or found[0].handler is None:
        return []
    schema = operation(load(), found[0])["responses"]["200"]["content"]["application/json"]["schema"]
    return problems(schema, body)


def event_problems(event):
    name = re.sub("[._]", "", event["type"].title()) + "Event"
    return problems({"$ref": f"#/components/schemas/{name}"}, event) if load() else []
