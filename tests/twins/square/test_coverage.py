"""The served routes, held to the README and to Square's OpenAPI description."""

import json
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from typing import get_args

import pytest
from pydantic import BaseModel

from tests.support import ROOT
from tests.twins.square.spec import SERVED, SPEC, load, operation, resolve


@pytest.fixture
def spec():
    return load() or pytest.skip("Square's OpenAPI description is not here")


def test_the_readme_lists_exactly_the_served_routes():
    readme = (ROOT / "twins/square/README.md").read_text()
    assert set(re.findall(r"^\| `([A-Z]+ /\S+)`", readme, re.MULTILINE)) == SERVED.keys()
    assert f"There are {len(SERVED)}." in readme


def test_the_script_writes_a_catalog_with_every_served_route(spec, tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/catalog_square.py", SPEC, "--out", tmp_path / "c.json"], check=True)
    written = json.loads((tmp_path / "c.json").read_text())
    assert {name: set(written[name]) for name in SERVED} == {name: route.params for name, route in SERVED.items()}


def models_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from models_in(inner)


def test_no_nested_parameter_of_squares_is_passed_over_by_mistake(spec):
    def undeclared(model, schema, nested):
        for name, field in resolve(spec, schema)["properties"].items():
            if name in model.model_fields:
                annotation = model.model_fields[name].annotation
                for inner in models_in(annotation):
                    yield from undeclared(inner, field.get("items") or field.get("additionalProperties") or field, True)
            elif nested and not field.get("readOnly"):
                yield model.__name__, name

    found = set()
    for route in SERVED.values():
        if route.handler.model and (body := operation(spec, route).get("requestBody")):
            found.update(undeclared(route.handler.model, body["content"]["application/json"]["schema"], False))
    # Catalog data of the types that get a 501 as a whole, and what Square works out or reads elsewhere.
    assert {(model, name) for model, name in found if not name.endswith("_data")} == {
        ("CashDetails", "change_back_money"),
        *(("Tax", "applied_money"), ("Discount", "applied_money"), ("Order", "version"), ("Invoice", "version")),
        *(("Holder", "version"), ("Edits", "actions"), ("Template", "uid"), ("Template", "plan_phase_uid")),
        ("NewOrder", "idempotency_key"),
        ("Edits", "approved_money"),
    }


def test_every_served_route_has_a_test_that_covers_it():
    """From the marks, so it holds whichever tests run here. `open_seller` holds each test to its mark."""
    modules = [import_module(f"tests.twins.square.{path.stem}") for path in Path(__file__).parent.glob("test_*.py")]
    tests = [test for module in modules for name, test in vars(module).items() if name.startswith("test_")]
    marks = [mark for test in tests for mark in getattr(test, "pytestmark", ()) if mark.name == "covers"]
    assert {route for mark in marks for route in mark.args} == SERVED.keys() and len(SERVED) >= 70
