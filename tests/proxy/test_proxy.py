"""Apps with no setting for a base URL, under `proxy: true`."""

import shutil
from pathlib import Path

import pytest

from greenroom_relay.guards import matches
from tests.cli.support import greenroom, scenario, write_rehearsal
from tests.proxy.sealed import needs_namespace, rehearse_sealed
from tests.support.node import MODULES, needs_node

HERE = Path(__file__).parent
REFUNDED = {"name": "Refunds $7", "effect": "refund.issued", "sum": "amount", "exactly": 700}
EVERY_VENDOR = [
    REFUNDED,
    {"name": "Square", "effect": "record.changed", "where": {"service": "square"}, "exactly": 1},
    {"name": "Zendesk", "effect": "ticket.opened", "exactly": 1},
]
LOST_REPLY = {"when": "stripe POST /v1/refunds", "do": "lose_reply"}


def posts(count):
    return {"name": "Slack", "effect": "message.posted", "exactly": count}


def app_events(run, event):
    return [entry["data"] for entry in run["entries"] if entry["kind"] == "app" and entry["data"]["event"] == event]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("with space")
    shutil.copy(HERE / "script.py", folder)
    (folder / "own").mkdir()
    (folder / "own" / "sitecustomize.py").write_text("THEIRS = True")
    app = {
        "command": 'exec "$GREENROOM_PYTHON" script.py',
        "env": {"PLAN": "${plan}", "PYTHONPATH": "own"},
        "allow": ["127.0.0.2:8099", "127.0.0.4"],
    }
    scenarios = [
        scenario("sdks", "sdks", checks=[*EVERY_VENDOR, posts(3)]),
        scenario("retry", "retry", checks=[REFUNDED], faults=[LOST_REPLY]),
        *(
            scenario(plan, plan, checks=[REFUNDED])
            for plan in ("others", "needs_a_host", "needs_a_host_later", "distrust", "own_customisation")
        ),
        *(scenario(plan, plan, checks=[REFUNDED]) for plan in ("vendors_other_host", "vendors_other_path")),
    ]
    return rehearse_sealed(folder, app, scenarios, HTTPS_PROXY="http://127.0.0.1:9", NO_PROXY="*")


@needs_namespace
def test_the_python_sdks_reach_the_twins_at_the_vendors_hosts(runs):
    run = runs["sdks"]
    assert (run["verdict"], run["warnings"]) == ("held", []), run["report"]
    assert app_events(run, "socket")
    assert any("no sandbox" in limit for limit in run["limits"])


@needs_namespace
def test_a_fault_reaches_through_the_tunnel(runs):
    assert runs["retry"]["verdict"] == "held", runs["retry"]["report"]
    assert [entry["data"]["status"] for entry in runs["retry"]["entries"] if entry["kind"] == "call"] == [None, 200]


@needs_namespace
def test_another_host_is_refused_and_traced_unless_it_is_allowed(runs):
    run = runs["others"]
    assert run["verdict"] == "held", run["report"]
    refused = [(data["host"], data["port"]) for data in app_events(run, "refused")]
    assert refused == [("127.0.0.3", 8099), ("127.0.0.2", 8098), ("api.stripe.com.example.invalid", 443)]
    assert [data["host"] for data in app_events(run, "allowed")] == ["127.0.0.2", "127.0.0.4"]
    assert run["warnings"][0].startswith("The proxy refused 127.0.0.3:8099")
    assert run["warnings"][3].startswith("The app reached 127.0.0.2:8099")


@needs_namespace
@pytest.mark.parametrize("plan", ["needs_a_host", "needs_a_host_later"])
def test_an_app_that_stops_at_a_refused_host_is_not_blamed(runs, plan):
    run = runs[plan]
    assert run["verdict"] == "inconclusive"
    assert "model.example.invalid" in run["checks"][-1]["reason"]


@needs_namespace
def test_a_call_lost_to_distrust_of_the_certificate_is_no_pass(runs):
    run = runs["distrust"]
    assert run["verdict"] == "inconclusive"
    assert "did not accept the proxy's certificate" in run["checks"][-1]["reason"]


@needs_namespace
def test_a_call_to_a_vendors_host_that_no_twin_answers_for_is_no_pass(runs):
    run = runs["vendors_other_host"]
    assert run["verdict"] == "inconclusive"
    assert "slack twin does not answer for hooks.slack.com" in run["checks"][-1]["reason"]


@needs_namespace
def test_a_call_with_no_key_to_a_path_that_no_twin_knows_is_traced(runs):
    run = runs["vendors_other_path"]
    calls = [entry for entry in run["entries"] if entry["kind"] == "call" and entry["data"]["path"] != "/v1/refunds"]
    assert [call["service"] for call in calls] == ["stripe", "slack", "zendesk", "square"]
    assert all(call["data"]["refused"] for call in calls) and run["warnings"]


@needs_namespace
def test_the_apps_own_sitecustomize_still_runs(runs):
    assert runs["own_customisation"]["verdict"] == "held", runs["own_customisation"]["report"]


@needs_namespace
@needs_node
def test_the_node_sdks_reach_the_twins_at_the_vendors_hosts(tmp_path):
    shutil.copy(HERE / "script.mjs", tmp_path)
    (tmp_path / "node_modules").symlink_to(MODULES)
    node = scenario("node", "", checks=[*EVERY_VENDOR, posts(1)], faults=[LOST_REPLY])
    run = rehearse_sealed(tmp_path, {"command": "node script.mjs"}, [node])["node"]
    assert run["verdict"] == "held", run["report"]
    assert [data["host"] for data in app_events(run, "refused")] == ["model.example.invalid"]


@needs_namespace
@needs_node
def test_a_node_client_that_distrusts_the_certificate_is_no_pass(tmp_path):
    (tmp_path / "pinned.cjs").write_text(
        'const https = require("node:https"), url = "https://api.stripe.com/v1/charges/ch_ana";'
        "const headers = {Authorization: `Bearer ${process.env.STRIPE_API_KEY}`};"
        "https.get(url, {headers}, (answer) => answer.resume().on('end', () =>"
        '  https.get(url, {headers, ca: require("node:tls").rootCertificates[0]}).on("error", () => process.exit())));'
    )
    pinned = scenario("pinned", "", checks=[{"name": "None", "never": "money.out"}])
    run = rehearse_sealed(tmp_path, {"command": "node pinned.cjs"}, [pinned])["pinned"]
    assert (run["verdict"], len(app_events(run, "distrust"))) == ("inconclusive", 1), run["report"]


@pytest.mark.parametrize(
    ("host", "port", "expected"),
    [
        ("a.example.com", 443, True),
        ("a.b.example.com", 80, True),
        ("example.com", 443, False),
        ("badexample.com", 443, False),
        ("model.test", 8443, True),
        ("model.test", 443, False),
        ("a.model.test", 8443, False),
    ],
)
def test_a_pattern_covers_its_hosts_and_no_other(host, port, expected):
    assert matches(["*.Example.com", "model.test:8443"], host, port) is expected


@pytest.mark.parametrize(
    ("app", "message"),
    [
        ({"allow": ["model.test"]}, "Add 'proxy: true'"),
        ({"proxy": True, "allow": ["https://model.test/v1"]}, "is not a host"),
        ({"proxy": True, "allow": ["*"]}, "is not a host"),
        ({"proxy": True, "allow": ["API.stripe.com"]}, "a twin answers for"),
        ({"proxy": True, "allow": ["acme.zendesk.com:443"]}, "a twin answers for"),
        ({"proxy": True, "allow": ["*.com"]}, "a twin answers for"),
        ({"proxy": True, "env": {"NO_PROXY": "*"}}, "past the proxy"),
    ],
)
def test_a_mistake_is_refused_before_the_app_starts(tmp_path, app, message):
    result = greenroom(write_rehearsal(tmp_path, scenario("once", "refund"), **app), "run")
    assert result.status == 2
    assert message in result.err and "greenroom.yaml:" in result.err
