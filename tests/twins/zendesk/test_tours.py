import functools
import json
import re

import pytest
from jsonschema import Draft4Validator

from greenroom_zendesk.wire.dispatch import table
from greenroom_zendesk.wire.routes import SERVED
from tests.support import SHARED
from tests.twins.zendesk.tours import TOURS

DATA = SHARED / "data/zendesk"
needs_data = pytest.mark.skipif(not DATA.exists(), reason="Zendesk's spec and recordings are not here")

# Where the spec's schema refuses what Zendesk was recorded to send, as `field: rule`. A test holds each to a recording.
CONTRADICTED = {
    ": type",
    "POST /api/v2/macros: status 201",
    "attachment.height: null",
    "attachment.width: null",
    "custom_field.value: null",
    "field.value: null",
    "job_status.result: required",
    "request.assignee_id: null",
    "request.due_at: null",
    "request.organization_id: null",
    "request.priority: null",
    "request.type: null",
    "ticket.field: null",
    "ticket.field: type",
    "ticket.forum_topic_id: null",
    "ticket.recipient: null",
    "ticket.satisfaction_rating: null",
    "ticket_field.agent_description: null",
    "trigger.description: null",
    "user.email: null",
    "user.organization_id: null",
    "user.phone: null",
    "user.photo: null",
    "user.shared_phone_number: null",
}

_played = {}


@pytest.fixture
def play(open_desk):
    """The route, status and body of each call of a tour that zenpy made with success. A tour plays once a process."""

    def play_(tour):
        if tour not in _played:
            desk, calls = open_desk(), []

            def note(response, **_):
                path = response.request.path_url.partition("?")[0].removesuffix(".json")
                if response.ok and (found := table().match(response.request.method, path)):
                    calls.append((found[0], response.status_code, response.json() if response.content else None))

            for session in {api.session for api in vars(desk.zenpy).values() if hasattr(api, "session")}:
                session.hooks["response"].append(note)
            tour(desk)
            _played[tour] = calls
        return _played[tour]

    return play_


@pytest.mark.parametrize("tour", TOURS)
def test_zenpy_gets_the_right_results(play, tour):
    assert play(tour)


def test_the_tours_reach_every_served_route(play):
    reached = {route.handler for tour in TOURS for route, _, _ in play(tour)}
    assert [(served.method, served.template) for served in SERVED if served not in reached] == []


@functools.cache
def spec():
    def with_nulls(node):
        if node.get("nullable") is True:
            return {"anyOf": [{"type": "null"}, node | {"nullable": False}]}
        return node

    return json.loads((DATA / "openapi.json").read_text(), object_hook=with_nulls)


def causes(errors):
    """Where a value fits none of some alternatives, what is wrong under the nearest one."""
    for error in errors:
        branches = {}
        for inner in error.context:
            if inner.validator_value != "null":
                branches.setdefault(inner.relative_schema_path[0], []).append(inner)
        yield from causes(min(branches.values(), key=len)) if branches else [error]


def violations(route, status, body):
    """Each `field: rule` that an answer breaks. The spec has nothing on webhooks."""
    answers = spec()["paths"].get(route.template, {}).get(route.method.lower(), {}).get("responses", {})
    schema = answers.get(str(status), {}).get("content", {}).get("application/json", {}).get("schema")
    if answers and str(status) not in answers:
        return {f"{route}: status {status}"}
    if schema is None:
        return set()
    found = set()
    for error in causes(Draft4Validator(schema | {"components": spec()["components"]}).iter_errors(body)):
        names = [part for part in error.absolute_path if isinstance(part, str)]
        place = ".".join(re.sub("(?<=status)es$|(?<!u)s$", "", name) for name in names[-2:])
        found.add(f"{place}: {'null' if error.instance is None else error.validator}")
    return found


@needs_data
def test_answers_fit_the_spec_but_where_a_recording_contradicts_it(play):
    ours = {broken for tour in TOURS for call in play(tour) for broken in violations(*call)}
    recorded = set()
    for call in map(json.loads, (DATA / "recorded.jsonl").read_text().splitlines()):
        if call["status"] < 300 and (found := table().match(call["method"], call["path"].removesuffix(".json"))):
            recorded |= violations(found[0], call["status"], call["response"])
    assert ours == CONTRADICTED
    assert CONTRADICTED - recorded == set()
