"""What each listener refuses. A name that is not loopback is only ever one that is refused before any connection."""

import json
import re
from urllib.parse import urlsplit

import pytest
from yarl import URL

from greenroom.play.wiring import inherited
from greenroom.service.api.listener import ROUTES
from greenroom.service.reach import Reach
from greenroom_relay.guards import Hosts
from tests.service.harness import SEED, App, eventually, send

MIB = 1024 * 1024
REFUSED_URLS = [
    "http://app.invalid/hook",
    "http://127.0.0.1.app.invalid/",
    "http://localhost.app.invalid/",
    "http://127.0.0.1@app.invalid/",
    "http://user:password@127.0.0.1:9/",
    "http://app.invalid#@127.0.0.1/",
    "http://app.invalid\\@127.0.0.1/",
    "http://127.0.0.1\\.app.invalid/",
    "http://127.0.0.1:9\t/",
    "http://127.0.0.1:9/\n",
    "http://127.1/",
    "http://2130706433/",
    "http://0x7f.0.0.1/",
    "http://\uff4cocalhost/",
    "http://local%68ost/",
    "http://127.0.0.1:99999/",
    "http://127.0.0.1:0/",
    "http://::1/",
    "ftp://127.0.0.1/",
    "file:///greenroom.invalid",
    "//127.0.0.1/",
    "",
]


def test_every_route_but_the_probes_needs_the_token(service):
    world = service.open()
    wrong = [f"Bearer {value}" for value in world.env.values()]
    wrong += ["", "Bearer", f"Basic {service.token}", f"Bearer {service.token}x", f"Bearer {service.token[:-1]}"]
    for route in ROUTES:
        path = re.sub(r"\{\w+\}", world.id, route.path)
        statuses = {send(service.url, route.method, path, None, {"Authorization": each}).status for each in wrong}
        assert statuses == {200 if route.public else 401}, path
    assert {route.path for route in ROUTES if route.public} == {"/healthz", "/readyz", "/health", "/ready"}
    assert send(service.url, "GET", f"/api/runs?token={service.token}").status == 401
    assert send(service.url, "GET", "/api/other").status == 401
    assert len(world.trace()) == 2


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.invalid"},
        {"Host": "localhost.rebound.invalid:80"},
        {"Host": "rebound.invalid@localhost"},
        {"Origin": "http://page.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused_on_both_ports(service, headers):
    world = service.open()
    assert service.api("DELETE", f"/api/runs/{world.id}", headers=headers).status == 403
    assert world.call("STRIPE_API_KEY", "POST", "/v1/customers", "", headers).status == 403
    assert len(world.trace()) == 2
    assert service.api("GET", "/api/runs", headers={"Origin": service.url}).status == 200
    assert send(service.url, "GET", "/healthz", None, headers).status == 200


def test_a_container_is_set_up_by_variables(start):
    names = {"GREENROOM_ADVERTISE": "greenroom.invalid", "GREENROOM_ALLOWED_HOSTS": "one.invalid, two.invalid"}
    service = start(GREENROOM_TOKEN="ours", GREENROOM_WEBHOOK_HOSTS="app.invalid:3000", GREENROOM_SEED="acme", **names)
    env = service.default.env
    assert service.token == "ours" and "cus_ana" in str(service.default.trace(kind="seed"))
    assert urlsplit(env["STRIPE_BASE_URL"]).hostname == env["SMTP_HOST"] == "greenroom.invalid"
    relay = env["STRIPE_BASE_URL"].replace("greenroom.invalid", "127.0.0.1")
    for host, status in {"greenroom.invalid:1": 200, "TWO.invalid": 200, "three.invalid": 403}.items():
        assert service.api("GET", "/api/runs", headers={"Host": host}).status == status
        assert send(relay, "GET", "/v1/customers", None, {"Host": host, "Authorization": "Bearer x"}).status == status
    for url, status in {"http://app.invalid:3000": 201, "http://app.invalid:3001": 400}.items():
        assert service.api("POST", "/api/runs", {"app_url": url}).status == status
    assert "GREENROOM_TOKEN" not in inherited(service.environment)


def test_urls_are_held_to_the_allow_list(service):
    own = [service.url, service.url.replace("127.0.0.1", "localhost"), service.default.relay]
    before = service.rows("/api/runs")
    for url in [*REFUSED_URLS, *own]:
        for field, fields in {"app_url": {"app_url": url}, "webhooks.stripe": {"webhooks": {"stripe": url}}}.items():
            answer = service.api("POST", "/api/runs", fields)
            assert answer.status == 400 and answer.message.startswith(field), url
    assert service.rows("/api/runs") == before


def test_the_allow_list_is_asked_again_as_a_request_leaves(start, app):
    first = start()
    world = first.open(app_url=app.url, webhooks={"stripe": "/hook"}, settle="40ms")
    first.kill()
    app.close()
    world = world.on(start("--port", app.port))  # the run's URLs now lead to the control API itself
    played = world.api("POST", "/steps", [{"http": {"get": "/healthz"}}]).json["steps"][0]
    assert played["outcome"] == "unknown" and "allow-list" in played["reason"]
    world.play({"call": {"service": "stripe", "post": "/v1/customers"}})
    assert eventually(lambda: world.trace(kind="delivery"))[0]["data"]["failure"] == "connection"


def test_what_the_operator_lists_is_allowed():
    reach = Reach(["App.invalid", "one.invalid:3000"], Hosts([]), control_port=8701, relay_ports=[8700])
    allowed = ["http://app.invalid:8700/a?b=c", "https://one.invalid:3000", "http://[::1]:3000/", "http://localhost"]
    barred = ["http://sub.app.invalid", "http://one.invalid", "http://app.invalid:8701", "http://[::1]:8700"]
    assert all(reach.mistake(url) is None and reach.allows(URL(url)) for url in allowed)
    assert all(reach.mistake(url) and not reach.allows(URL(url)) for url in barred)


def test_no_request_leaves_the_apps_host(service, app):
    other = App()
    app.routes = {path: lambda body: (307, {"Location": other.url}) for path in ("/moved", "/hook")}
    there = f"127.0.0.1:{other.port}"
    world = service.open(app_url=app.url, webhooks={"stripe": "/hook"}, vars={"away": f"@{there}/"})
    try:
        for path in (f"@{there}/", f"//{there}/", other.url, "${away}", "0/"):
            assert world.api("POST", "/steps", [{"http": {"get": path}}]).status == 400, path
        world.checkpoint("hint", state=f"@{there}/")
        world.play({"wait": {"checkpoint": "hint", "save": "hint"}})
        assert not world.api("POST", "/steps", [{"http": {"get": "${hint.state}"}}]).json["ok"]
        world.play({"http": {"get": f"/\\@{there}/"}}, {"http": {"post": "/moved", "expect": 307}})
        world.stripe("POST", "/v1/customers")
        assert eventually(lambda: world.trace(kind="delivery"))[0]["data"]["status"] == 307
        assert other.received.empty()
    finally:
        other.close()


def test_a_seed_is_never_a_path(service, tmp_path):
    file = tmp_path / "seed.yaml"
    file.write_text(json.dumps(SEED))
    for seed in (str(file), {"extends": str(file)}, "../seeds/acme", "acme.yaml"):
        answer = service.api("POST", "/api/runs", {"seed": seed})
        assert answer.status == 400 and "no built-in seed" in answer.message


def test_bodies_have_limits(service):
    world, claim = service.open(), {"Content-Length": str(9 * MIB)}
    assert service.api("POST", "/api/runs", b"", claim).status == 413
    assert world.call("STRIPE_API_KEY", "POST", "/v1/customers", "", claim).status == 413
    assert "nested deeper" in service.api("POST", "/api/runs", b"[" * 100 + b"]" * 100).message
    assert "at most 1,000 steps" in world.api("POST", "/steps", [{"advance": "1s"}] * 1001).message
    with world.smtp() as client:
        client.ehlo()
        assert client.mail("app@example.com", [f"SIZE={17 * MIB}"])[0] == 552


def test_a_bad_checkpoint_names_its_field_and_takes_its_list_with_it(service):
    world, good = service.open(), {"key": "k1", "name": "fine"}
    for bad, status, field in [
        ({"key": "k1"}, 400, "[1].name"),
        (good | {"key": "k" * 256}, 400, "[1].key"),
        (good | {"claims": [{"effect": "refund.isued"}]}, 400, "[1].claims[0]"),
        (good | {"state": "x" * MIB}, 413, "[1].state"),
    ]:
        answer = world.call("GREENROOM_RELAY_TOKEN", "POST", "/checkpoints", [good, bad])
        assert (answer.status, answer.json["error"]["field"]) == (status, field)
    assert world.trace(kind="checkpoint") == []
    assert len(world.call("GREENROOM_RELAY_TOKEN", "POST", "/checkpoints", [good, good]).json) == 2
