import json
import re

import pytest

from greenroom_zendesk.wire.dispatch import table
from greenroom_zendesk.wire.routes import SERVED
from scripts import catalog_zendesk
from tests.support import ROOT, SHARED

README = ROOT / "twins/zendesk/README.md"
DATA = SHARED / "data/zendesk"
needs_data = pytest.mark.skipif(not DATA.exists(), reason="Zendesk's spec and recordings are not here")


def test_the_readme_lists_exactly_the_served_routes():
    listed = re.findall(
        r"`((?:GET|POST|PUT|PATCH|DELETE) /[^`]*)`", README.read_text().split("## Routes")[1].split("##")[0]
    )
    assert sorted(listed) == sorted(f"{s.method} {s.template.removeprefix('/api/v2')}" for s in SERVED)
    assert sum(route.handler is not None for route in table()) == len(SERVED)


@needs_data
def test_the_catalog_is_what_the_script_makes():
    spec = json.loads((DATA / "openapi.json").read_text())
    assert json.loads(catalog_zendesk.CATALOG.read_text()) == catalog_zendesk.catalog(spec)


@needs_data
def test_answers_have_every_field_that_zendesks_recorded_ones_have(desk):
    calls = [json.loads(line) for line in (DATA / "recorded.jsonl").read_text().splitlines()]

    def recorded(method, path):
        fitting = (c for c in calls if c["method"] == method and re.fullmatch(f"/api/v2{path}.json", c["path"]))
        return next(call["response"] for call in fitting if call["cassette"].startswith("zenpy"))

    made, real = desk.create().json(), recorded("POST", "/tickets")
    pairs = [
        (made["ticket"], real["ticket"]),
        (made["audit"], real["audit"]),
        (made["audit"]["events"][-1], real["audit"]["events"][-1]),
        (desk.get("/tickets/1/comments")["comments"][0], recorded("GET", r"/tickets/\d+/comments")["comments"][0]),
        (desk.call("POST", "/users", {"user": {"name": "Cy"}}).json()["user"], recorded("POST", "/users")["user"]),
        (desk.get("/groups")["groups"][0], recorded("GET", "/groups")["groups"][0]),
    ]
    assert [theirs.keys() - ours.keys() for ours, theirs in pairs] == [set()] * len(pairs)
