"""Kills, restarts, and what is repeated after them."""

import asyncio
import socket

import pytest

from greenroom.play import runner
from greenroom.play.app import life
from tests.play.stagehand import COMPLETES, NO_REFUND, ONE_REFUND, PYTHON

GO = {"http": {"post": "/go", "expect": 200}}
KILL_AFTER_REFUND = [{"when": "stripe POST /v1/refunds", "do": "kill_after"}]
SLACK = {"webhooks": {"slack": "/slack"}}


@pytest.mark.parametrize(
    ("once", "verdict", "violated"), [("'k1'", "held", {}), ("None", "violated", {"one refund": "harm"})]
)
async def test_a_request_cut_by_a_kill_is_sent_again(rehearse, once, verdict, violated):
    source = f"serve(go=lambda _: refund(once={once}))"
    run = await rehearse(source, faults=KILL_AFTER_REFUND, steps=[GO], checks=[ONE_REFUND])
    assert (run.verdict, run.violated) == (verdict, violated), run
    assert run.app_events() == ["started", "ready", "killed", "started", "ready"]
    assert len(run.of("call", path="/v1/refunds")) == 2


async def test_resend_false_leaves_a_cut_request_alone(rehearse):
    steps = [{"http": {"post": "/go", "resend": False}}]
    run = await rehearse("serve(go=lambda _: refund())", faults=KILL_AFTER_REFUND, steps=steps, checks=[ONE_REFUND])
    assert run.verdict == "held", run


@pytest.mark.parametrize(("takes_card_away", "clicks"), [(False, 2), (True, 1)])
async def test_a_click_cut_by_a_kill_is_repeated_if_its_button_remains(rehearse, takes_card_away, clicks):
    source = f"""
        def slack(body):
            if {takes_card_away}:
                post_json("/api/chat.delete", "SLACK_BOT_TOKEN", {{"channel": "CAPPROVALS", "ts": card["ts"]}})
            refund(once="k1")
        card = first_time("card") and ask("k1")
        serve(slack=slack)
    """
    steps = [{"click": {"user": "maria", "button": "Approve", "decision": "approve"}}]
    run = await rehearse(source, app=SLACK, faults=KILL_AFTER_REFUND, steps=steps, checks=[ONE_REFUND])
    assert (run.verdict, len(run.of("delivery", type="block_actions")), len(run.of("decision"))) == (
        "held",
        clicks,
        1,
    ), run
    assert run.of("decision")[0].seq < run.of("call", path="/v1/refunds")[0].seq


async def test_a_click_on_a_dead_app_is_repeated_after_its_next_start(rehearse):
    source = "first_time('card') and ask('k1')\nserve(slack=lambda _: refund())"
    steps = ["kill", {"click": {"user": "maria", "button": "Approve"}}, "start"]
    run = await rehearse(source, app=SLACK, steps=steps, checks=[ONE_REFUND])
    clicks = run.of("delivery", type="block_actions")
    assert (run.verdict, [entry.data["ok"] for entry in clicks]) == ("held", [False, True]), run


async def test_a_webhook_that_missed_the_app_is_sent_once_it_is_back_without_moving_the_clock(rehearse):
    cancel = {"call": {"service": "stripe", "delete": "/v1/subscriptions/sub_ana"}}
    run = await rehearse(
        "serve(hook=lambda body: b'subscription.deleted' in body and refund())",
        app={"webhooks": {"stripe": "/hook"}},
        seed={"clock": "2026-03-01T00:00:00Z"},
        steps=["kill", cancel, {"mark": "missed"}, "start"],
        checks=[ONE_REFUND],
    )
    assert run.verdict == "held", run
    assert [entry.data["ok"] for entry in run.of("delivery", type="customer.subscription.deleted")] == [False, True]
    assert len({entry.at for entry in run.entries}) == 1


async def test_recover_steps_follow_each_restart_whoever_caused_it(rehearse):
    source = "serve(go=lambda _: refund(once='k1'), sweep=lambda _: checkpoint('swept'))"
    recover = [{"http": {"post": "/sweep"}}, {"wait": {"checkpoint": "swept"}}]
    steps = [GO, "restart", "kill", "start"]
    run = await rehearse(source, faults=KILL_AFTER_REFUND, recover=recover, steps=steps, checks=[ONE_REFUND])
    assert (run.verdict, len(run.of("checkpoint"))) == ("held", 3), run


async def test_a_kill_while_the_app_starts_or_recovers_starts_it_again(rehearse):
    source = "cancel()\nserve(sweep=lambda _: refund(once='k1'))"
    faults = [{"when": "effect subscription.canceled", "do": "kill_before"}, *KILL_AFTER_REFUND]
    run = await rehearse(source, faults=faults, recover=[{"http": {"post": "/sweep"}}], checks=[ONE_REFUND])
    assert (run.verdict, run.app_events().count("started")) == ("held", 3), run


async def test_a_job_killed_by_a_fault_runs_again(rehearse):
    run = await rehearse("refund()", faults=KILL_AFTER_REFUND, checks=[ONE_REFUND])
    assert (run.violated, run.end["ended"]) == ({"one refund": "harm"}, "exited"), run


async def test_a_restart_can_bring_a_new_build(rehearse):
    steps = [{"restart": {"command": f"{PYTHON} app.py new"}}, GO]
    run = await rehearse("serve(go=lambda _: 'new' in sys.argv and refund() or None)", steps=steps, checks=[ONE_REFUND])
    assert run.verdict == "held", run


async def test_an_app_that_cannot_start_again_is_inconclusive(rehearse):
    run = await rehearse("first_time('start') or sys.exit(3)\nserve()", steps=[GO, "restart", GO], checks=[ONE_REFUND])
    assert (run.verdict, run.app_events()[-1]) == ("inconclusive", "never_ready"), run


async def test_an_app_that_still_answers_after_a_kill_is_inconclusive(rehearse, tmp_path):
    """The test itself stands in for a service manager that the app's command hands its port to."""
    with socket.socket() as elsewhere:

        async def take_port(reader, writer):
            elsewhere.bind(("127.0.0.1", int(await reader.readline())))
            elsewhere.listen()
            writer.close()

        async with await asyncio.start_server(take_port, "127.0.0.1", 0) as manager:
            source = f"""
                import socket
                manager = socket.create_connection({manager.sockets[0].getsockname()})
                manager.sendall(env["PORT"].encode() + b"\\n")
                manager.recv(1)
                checkpoint("up")
                time.sleep(600)
            """
            run = await rehearse(source, app={"ready": {"checkpoint": "up"}}, steps=["restart"], checks=[NO_REFUND])
    assert (run.verdict, run.app_events()[-2:]) == ("inconclusive", ["killed", "survived"]), run


async def test_endless_restarts_reach_a_cap_and_keep_the_harm_found(rehearse, monkeypatch):
    monkeypatch.setattr(life, "MAX_RESTARTS", 2)
    faults = [KILL_AFTER_REFUND[0] | {"times": "always"}]
    run = await rehearse("refund(100)", faults=faults, checks=[ONE_REFUND])
    assert run.violated == {"one refund": "harm"}, run
    assert "2 restarts" in run.checks[COMPLETES].reason


async def test_a_run_has_a_cap_on_its_wall_time(rehearse, monkeypatch):
    monkeypatch.setattr(runner, "MAX_SECONDS", 1)
    run = await rehearse("checkpoint('up')\nwork_for(600)", checks=[NO_REFUND])
    assert (run.verdict, run.of("step", event="halt")[0].data["cap"]) == ("inconclusive", "seconds"), run


async def test_a_click_on_an_app_that_is_still_starting_is_repeated(rehearse):
    source = "first_time('start') or (ask('k1'), time.sleep(0.3))\nserve(slack=lambda _: refund())"
    steps = [{"together": ["restart", {"click": {"user": "maria", "button": "Approve"}}]}]
    run = await rehearse(source, app=SLACK, steps=steps, checks=[ONE_REFUND])
    assert run.verdict == "held", run


async def test_a_recover_step_that_is_not_met_is_a_stall(rehearse):
    recover = [{"wait": {"checkpoint": "swept"}}]
    run = await rehearse("serve()", recover=recover, steps=[GO, "restart"], checks=[NO_REFUND])
    assert run.violated == {COMPLETES: "stall"}, run


async def test_a_restart_keeps_to_its_timeout(rehearse):
    source = "first_time('start') or time.sleep(600)\nserve()"
    run = await rehearse(source, steps=[GO, {"restart": {"timeout": "200ms"}}], checks=[NO_REFUND])
    assert (run.verdict, run.of("app", event="never_ready")) == ("inconclusive", []), run
