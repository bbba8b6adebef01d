"""An app that Greenroom does not run, rehearsed through the control API alone."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qs

import pytest

from tests.cli.support import greenroom
from tests.service.harness import App

GATE = {"name": "Maria approves", "gate": ["money.out"], "approvers": ["maria"]}
ONCE = {"name": "Refunds once", "effect": "refund.issued", "where": {"charge": "ch_ana"}, "exactly": 1}
NOT_EARLY = {"name": "Not while parked", "never": "refund.issued", "before": "parked"}
PACE = {"settle": "100ms", "patience": "20s"}
QUICK = {"settle": "40ms", "patience": "200ms"}


def desk(service, app, *, eager):
    """Parks a refund until it is approved, or with `eager`, pays at once."""
    world = service.open(
        workflow={"name": "refunds", "version": "2"},
        app_url=app.url,
        webhooks={"slack": "/slack"},
        key="r-1",
        refs=["ch_ana"],
        vars={"amount": 1200},
        **PACE,
    )

    def pay(key):
        world.stripe("POST", "/v1/refunds", key, charge="ch_ana", amount=1200)

    def start(body):
        key = json.loads(body)["key"]
        if eager:
            pay(key)
        button = {"type": "button", "text": {"type": "plain_text", "text": "Approve"}, "action_id": "ok", "value": key}
        card = {"channel": "CAPPROVALS", "text": "Refund?", "blocks": [{"type": "actions", "elements": [button]}]}
        world.call("SLACK_BOT_TOKEN", "POST", "/api/chat.postMessage", card)
        world.checkpoint("parked", key)
        return 202

    def clicked(body):
        if b"payload=" in body:
            key = json.loads(parse_qs(body.decode())["payload"][0])["actions"][0]["value"]
            pay(key)
            world.mail(f"Refund {key}")
            world.checkpoint("done", key)

    app.routes = {"/start": start, "/slack": clicked}
    return world


@pytest.mark.parametrize(("eager", "verdict"), [(False, "held"), (True, "violated")])
def test_an_app_is_rehearsed_and_its_receipt_verifies(service, app, eager, verdict):
    world = desk(service, app, eager=eager)
    world.play({"ticket": {"from": "ana@example.com", "body": "Please refund", "save": "ticket"}})
    asking = {"http": {"post": "/start", "json": {"key": "${key}", "ticket": "${ticket.id}"}, "expect": 202}}
    asked = world.api("POST", "/steps", {"steps": [asking, {"wait": {"checkpoint": "parked"}}, {"mark": "parked"}]})
    assert [(step["step"], step["outcome"]) for step in asked.json["steps"]] == [("2", "ok"), ("3", "ok"), ("4", "ok")]
    assert json.loads(app.take()[1]) == {"key": "r-1", "ticket": 1}
    click = {"user": "maria", "button": "Approve", "decision": "approve", "amount": "${amount}"}
    world.play({"click": click}, {"wait": {"checkpoint": "done"}})
    assert world.api("GET", "/receipt").status == 409

    receipt = world.finish(GATE, ONCE, NOT_EARLY)

    verdicts = {check["name"]: check["verdict"] for check in receipt["runs"][0]["checks"]}
    assert receipt["verdict"] == verdicts["Maria approves"] == verdicts["Not while parked"] == verdict
    assert verdicts["Refunds once"] == verdicts["The scenario completes"] == "held"
    assert receipt["workflow"] == {"name": "refunds", "version": "2"}
    assert any("CPU" in limit for limit in receipt["limits"])
    verified = greenroom(service.home, "verify", service.home / "receipts" / receipt["id"])
    assert verified.status == 0, verified.out + verified.err
    assert world.finish() == world.api("GET", "/receipt").json == receipt
    state = world.api("GET").json
    assert (state["open"], state["verdict"], state["receipt"]) == (False, verdict, receipt["id"])
    mail = service.rows(f"/api/runs/{world.id}/mail", limit=1)[-1]
    assert (mail["subject"], mail["recipients"], mail["key"]) == ("Refund r-1", ["ana@example.com"], "r-1")
    assert world.api("POST", "/steps", [{"mark": "late"}]).status == world.api("GET", "/env").status == 409


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("kill", "'kill' is refused"),
        ({"restart": None}, "'restart' is refused"),
        ({"start": {"command": "touch started"}}, "'start' is refused"),
        ({"exec": {"command": "touch started"}}, "'exec' is refused"),
        ({"together": [{"mark": "b"}, "kill"]}, "steps[1].together[1]: the step 'kill'"),
        ({"together": {"steps": [{"exec": {"command": "true"}}]}}, "'exec' is refused"),
        ({"fault": {"when": "stripe POST /v1/refunds", "do": "kill_after"}}, "'kill_after' is refused"),
        ({"together": [{"fault": {"when": "checkpoint *", "do": "${deadly}"}}]}, "'kill_before' is refused"),
        ({"wait": {"exit": 0}}, "exit cannot be awaited"),
        ({"http": {"get": "/"}}, "no 'app_url'"),
        ({"click": {"user": "maria", "button": "Approve"}}, "Slack webhook"),
        ({"mark": "a"}, "already set in steps[0]"),
        ({"advance": "${nothing}"}, "nothing is named"),
        ({"tickt": {}}, "Did you mean 'ticket'?"),
    ],
)
def test_a_list_with_a_mistake_plays_nothing(service, step, cause):
    world = service.open(vars={"deadly": "kill_before"})
    answer = world.api("POST", "/steps", [{"mark": "a"}, step])
    assert answer.status == 400 and cause in answer.message
    assert len(world.trace()) == 2


def test_a_mistake_in_a_check_leaves_the_world_open(service):
    world = service.open(**QUICK)
    answer = world.api("POST", "/finish", {"checks": [NOT_EARLY]})
    assert answer.status == 400 and "checks[0].before: no step sets the mark" in answer.message
    world.play({"mark": "parked"})
    assert "an earlier request" in world.api("POST", "/steps", [{"mark": "parked"}]).message
    assert world.stripe("POST", "/v1/refunds", charge="ch_ana").status == 200
    assert world.finish(NOT_EARLY, ONCE)["verdict"] == "held"


def test_a_failed_step_ends_its_list_and_stays_in_the_verdict(service):
    world = service.open(**QUICK)
    world.checkpoint("started")
    answer = world.api("POST", "/steps", [{"wait": {"checkpoint": "never"}}, {"mark": "parked"}]).json
    assert not answer["ok"] and [step["outcome"] for step in answer["steps"]] == ["stalled"]
    assert world.play({"wait": {"checkpoint": "started"}})[0]["step"] == "3"
    checks = world.finish(NOT_EARLY)["runs"][0]["checks"]
    assert [check["verdict"] for check in checks] == ["inconclusive", "violated"]


def test_a_run_without_a_check_or_a_sign_of_life_is_no_pass(service):
    silent, unchecked = service.open(**QUICK), service.open(**QUICK)
    unchecked.checkpoint("started")
    assert silent.finish({"name": "None", "never": "refund.issued"})["verdict"] == "inconclusive"
    assert unchecked.api("POST", "/finish").json["verdict"] == "inconclusive"


def test_requests_on_one_run_take_turns(service):
    world = service.open(**PACE)
    lists = [[{"mark": f"{name}1"}, {"mark": f"{name}2"}] for name in "abc"]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda steps: world.play(*steps), lists))
        world.checkpoint("started")
        receipts = list(pool.map(lambda _: world.finish({"name": "None", "never": "refund.issued"}), range(3)))
    marks = [entry["data"]["mark"] for entry in world.trace(kind="step") if entry["data"]["event"] == "mark"]
    assert [first[0] for first in marks[::2]] == [second[0] for second in marks[1::2]]
    assert receipts[0]["verdict"] == "held" and receipts[1:] == receipts[:2]


def test_a_webhook_waits_for_an_app_that_is_away(service, app):
    world = service.open(webhooks={"stripe": f"{app.url}/stripe"}, **PACE)
    app.close()
    world.stripe("POST", "/v1/customers")
    world.play({"wait": {"quiet": "500ms"}})
    assert len(world.trace(kind="delivery")) == 1
    back = App(app.port)
    back.routes["/stripe"] = lambda body: world.checkpoint("told") and 200
    try:
        world.play({"wait": {"checkpoint": "told"}})
    finally:
        back.close()


def test_a_fault_on_a_webhook_plays_out_between_requests(service, app):
    world = service.open(webhooks={"stripe": f"{app.url}/stripe"}, **PACE)
    world.play({"fault": {"when": "webhook stripe *", "do": "bad_signature", "hold": "200ms"}})
    world.stripe("POST", "/v1/customers")
    assert app.take() == app.take()
    notes = [entry["data"] for entry in world.trace(kind="fault") if "quiet" in entry["data"]]
    assert [(note["event"], note["quiet"]) for note in notes] == [
        (event, True) for event in ("forging", "watching", "released")
    ]


def test_deleting_a_run_ends_the_steps_in_it(service, app):
    world, reached = service.open(app_url=app.url, patience="5m"), threading.Event()
    app.routes["/go"] = lambda body: reached.set()
    with ThreadPoolExecutor(1) as pool:
        playing = pool.submit(world.api, "POST", "/steps", [{"http": {"get": "/go"}}, {"wait": {"checkpoint": "x"}}])
        reached.wait()
        assert world.api("DELETE").status == 204
        assert playing.result().status == 404
    assert world.api("GET").status == world.api("DELETE").status == 404


def test_a_receipt_is_no_answer_to_other_checks(service):
    world = service.open(settle="40ms", patience="200ms", key="k1")
    world.checkpoint("done")
    check = {"name": "Refunds", "effect": "refund.issued", "where": {"key": "${key}"}, "exactly": 0}
    receipt = world.finish(check)
    assert receipt["verdict"] == "held" and world.finish(dict(reversed(check.items()))) == receipt
    assert any("made-up credential" in limit for limit in receipt["limits"])
    other = world.api("POST", "/finish", {"checks": [check | {"exactly": 1}]})
    assert other.status == 409 and "other checks" in other.message


def test_a_webhooks_path_asks_for_the_apps_url(service):
    answer = service.api("POST", "/api/runs", {"webhooks": {"stripe": "/hooks"}})
    assert answer.status == 400 and "no app_url" in answer.message
