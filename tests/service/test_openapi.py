"""The description is true, and nothing that can be made from it gets a 500."""

import hypothesis
import pytest
import schemathesis
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from greenroom.service.api.listener import ROUTES

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
EXAMPLES = 20


@pytest.fixture(scope="module")
def schema(service):
    return schemathesis.openapi.from_dict(service.api("GET", "/api/openapi.json").json)


def test_the_description_is_valid_and_has_every_route(schema):
    schema.validate()
    described = schema.raw_schema
    listed = {(method.upper(), path) for path, methods in described["paths"].items() for method in methods}
    assert described["openapi"] == "3.1.0" and listed == {(route.method, route.path) for route in ROUTES}


def test_odd_text_troubles_neither_store(start, database_url):
    service, odd = start(database_url=database_url), "a\x00'\"\\ \u202e\U0001f4b8"
    for field in ("name", "workflow", "key", "seed", "app_url", "settle"):
        assert service.api("POST", "/api/runs", {field: odd}).status == 400
    world = service.open(vars={"odd": odd}, seed={"stripe": {"customers": [{"name": odd}]}}, settle="20ms")
    assert world.checkpoint(odd, odd, id=odd, state={odd: odd}).status == 201
    world.play({"mark": {"name": "${odd}", "key": odd}}, {"wait": {"checkpoint": odd, "key": odd, "save": "it"}})
    assert world.trace(key=odd, kind="checkpoint")[0]["data"]["state"] == {odd: odd}
    for path in ("/api/runs/%00", "/api/runs/%ff/trace", "/api/cases/%00%ff", "/api/trace?run=%00&record=%00%ff"):
        assert service.api("GET", path).status in (200, 400, 404)
    assert world.finish({"name": odd, "never": "refund.issued", "after": odd})["verdict"] == "held"


def confined(body, url):
    """Whatever was generated for a URL, only the test's own server is named."""
    if not isinstance(body, dict):
        return body
    own = {"app_url": url} if isinstance(body.get("app_url"), str) else {}
    if isinstance(hooks := body.get("webhooks"), dict):
        own["webhooks"] = {name: url if isinstance(value, str) else value for name, value in hooks.items()}
    return body | own


@pytest.mark.parametrize("route", ROUTES, ids=lambda route: f"{route.method} {route.path}")
def test_schemathesis_finds_no_500(service, schema, app, route):
    operation = schema[route.path][route.method]
    modes = [*schemathesis.GenerationMode][: 2 if route.body or route.query else 1]
    ends_it = route.method == "DELETE" or route.path.endswith(("finish", "stream", "receipt"))

    def real_run():
        world = service.open(app_url=app.url, key="k1", settle="20ms", patience="40ms")
        world.mail("For k1")
        if route.path.endswith(("stream", "receipt")):
            world.finish()  # the stream of an open run has no end
        return world.id

    shared = real_run()

    @hypothesis.settings(
        max_examples=EXAMPLES * (2 if route.body else 1),
        deadline=None,
        derandomize=True,
        database=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(
        case=hypothesis.strategies.one_of([operation.as_strategy(generation_mode=mode) for mode in modes]),
        known=hypothesis.strategies.sampled_from([True, True, False]),
    )
    def ask(case, known):
        nonlocal shared
        if "{id}" in route.path and (known or case.path_parameters["id"] == "default"):
            case.path_parameters["id"] = shared
        case.body = confined(case.body, app.url)
        answer = case.call(base_url=service.url, headers={"Authorization": f"Bearer {service.token}"})
        case.validate_response(answer, checks=CHECKS)
        if ends_it and route.method != "GET" and answer.status_code < 300:
            shared = real_run()

    ask()
