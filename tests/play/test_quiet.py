"""When the runner takes the app for quiet. The apps sleep and spin here because that is the behaviour under test."""

import asyncio
import time

import pytest

from greenroom.play import watch
from greenroom.play.app import keepers
from tests.play.stagehand import COMPLETES, NO_REFUND, ONE_REFUND, SEED

GO = {"http": {"post": "/go"}}


async def test_time_in_which_the_app_is_busy_is_not_quiet(rehearse):
    run = await rehearse(
        "serve(go=lambda _: later(0, lambda: (work_for(0.6), refund())))", steps=[GO], checks=[NO_REFUND]
    )
    assert run.violated == {"no refund": "harm"}, run


async def test_a_busy_child_process_counts_too(rehearse):
    source = """
        import subprocess
        child = [sys.executable, "-S", "-c", "import kit; kit.work_for(0.6); kit.refund()"]
        serve(go=lambda _: subprocess.Popen(child, start_new_session=True) and None)
    """
    run = await rehearse(source, steps=[GO], checks=[NO_REFUND])
    assert run.violated == {"no refund": "harm"}, run


async def test_polling_for_an_unchanged_answer_is_quiet(rehearse):
    source = """
        def poll():
            while True:
                stripe("GET", "/v1/subscriptions/sub_ana")
                time.sleep(0.03)
        later(0, poll)
        serve()
    """
    run = await rehearse(source, steps=[GO], checks=[NO_REFUND])
    assert (run.verdict, run.end["ended"]) == ("held", "quiet"), run
    assert run.of("call", repeat=True)


async def test_time_in_which_greenroom_is_too_busy_to_read_the_apps_call_is_not_quiet(rehearse, tmp_path):
    reading = tmp_path / "reading"
    source = f"""
        def work():
            open({str(reading)!r}, "w").close()
            for _ in range(4):
                stripe("GET", "/v1/subscriptions/sub_ana")
            os.remove({str(reading)!r})
            refund()
        serve(go=lambda _: later(0, work))
    """

    async def crowd():
        while True:
            until = time.thread_time() + 0.02 * reading.exists()
            while time.thread_time() < until:
                pass
            await asyncio.sleep(0 if reading.exists() else 0.005)

    crowding = asyncio.create_task(crowd())
    run = await rehearse(source, app={"settle": "100ms"}, steps=[GO], checks=[NO_REFUND])
    crowding.cancel()
    assert run.violated == {"no refund": "harm"}, run


async def test_an_app_that_never_goes_quiet_is_inconclusive(rehearse, monkeypatch):
    monkeypatch.setattr(watch, "DEFAULT_TIMEOUT", 0.1)
    run = await rehearse("serve(go=lambda _: later(0, lambda: work_for(600)))", steps=[GO], checks=[ONE_REFUND])
    assert (run.verdict, run.violated, run.end["ended"]) == ("inconclusive", {}, "cut"), run


async def test_slow_progress_is_awaited_for_as_long_as_patience(rehearse):
    source = "serve(go=lambda _: later(0.6, refund))"
    run = await rehearse(source, app={"patience": "20s"}, steps=[GO], checks=[ONE_REFUND])
    assert (run.verdict, run.end["ended"]) == ("held", "quiet"), run


async def test_no_progress_is_a_stall_only_after_patience(rehearse):
    run = await rehearse("serve()", steps=[GO], checks=[ONE_REFUND])
    assert (run.violated, run.end["ended"]) == ({"one refund": "stall"}, "patience"), run
    assert run.end["watched"] >= 1


async def test_a_timeout_shorter_than_patience_proves_no_stall(rehearse):
    steps = [GO, {"wait": {"checkpoint": "done", "timeout": "100ms"}}]
    run = await rehearse("serve()", app={"patience": "20s"}, steps=steps, checks=[ONE_REFUND])
    assert (run.verdict, run.violated) == ("inconclusive", {}), run


async def test_a_timeout_longer_than_patience_gives_the_app_all_of_it(rehearse):
    steps = [GO, {"wait": {"effect": "refund.issued", "timeout": "30s"}}]
    source = "serve(go=lambda _: later(0.8, refund))"
    run = await rehearse(source, app={"patience": "200ms"}, steps=steps, checks=[ONE_REFUND])
    assert run.verdict == "held", run


async def test_after_a_fault_the_run_waits_for_a_late_retry(rehearse):
    source = """
        def pay():
            try:
                refund()
            except OSError:
                later(0.6, refund)
        serve(go=lambda _: pay())
    """
    faults = [{"when": "effect refund.issued", "do": "lose_reply"}]
    check = {"name": "once", "effect": "refund.issued", "at_most": 1}
    run = await rehearse(source, app={"patience": "20s"}, faults=faults, steps=[GO], checks=[check])
    assert (run.violated, run.end["ended"]) == ({"once": "harm"}, "quiet"), run


async def test_a_met_wait_excuses_the_retry_but_only_if_it_came_after_the_fault(rehearse):
    source = "serve(go=lambda _: (checkpoint('began'), refund(), checkpoint('gave up')) and None)"
    faults = [{"when": "stripe POST /v1/refunds", "do": "auth_error"}]
    for name, ended in [("gave up", "quiet"), ("began", "patience")]:
        run = await rehearse(source, faults=faults, steps=[GO, {"wait": {"checkpoint": name}}], checks=[NO_REFUND])
        assert (run.verdict, run.end["ended"]) == ("held", ended), run


async def test_a_decision_waits_for_quiet_unless_it_says_not_to(rehearse):
    source = "serve(go=lambda _: later(0.5, refund))"
    gate = {"name": "gate", "gate": ["money.out"], "approvers": ["maria"]}
    for settle, verdict in [({}, "violated"), ({"settle": False}, "held")]:
        approve = {"http": {"post": "/approve", "decision": "approve", "user": "maria"} | settle}
        run = await rehearse(source, app={"settle": "1s"}, steps=[GO, approve], checks=[gate])
        assert run.verdict == verdict, run


async def test_a_click_waits_for_its_button_and_then_for_quiet(rehearse):
    source = "serve(go=lambda _: later(0.5, lambda: (ask('k1'), time.sleep(0.05), refund())))"
    steps = [GO, {"click": {"user": "maria", "button": "Approve", "decision": "approve"}}]
    gate = {"name": "gate", "gate": ["money.out"], "approvers": ["maria"]}
    run = await rehearse(source, app={"webhooks": {"slack": "/slack"}, "patience": "20s"}, steps=steps, checks=[gate])
    assert run.violated == {"gate": "harm"}, run


async def test_a_button_that_never_comes_is_a_stall(rehearse):
    steps = [GO, {"click": {"user": "maria", "button": "Approve"}}]
    run = await rehearse("serve()", app={"webhooks": {"slack": "/slack"}}, steps=steps, checks=[NO_REFUND])
    assert run.violated == {COMPLETES: "stall"}, run
    assert "Approve" in run.checks[COMPLETES].reason


@pytest.mark.parametrize(
    ("fault", "meanwhile", "steps"),
    [
        ({"do": "lose_reply"}, "refund(charge='ch_bob')", [GO]),
        ({"do": "lose_reply"}, "pass", [GO, {"wait": {"effect": "refund.issued"}}]),
        ({"do": "slow", "hold": "200ms"}, "pass", [GO]),
    ],
    ids=["another call to the route", "a wait for the call's own effect", "a slow answer that came too late"],
)
async def test_these_do_not_stand_in_for_a_retry(rehearse, fault, meanwhile, steps):
    source = f"""
        import socket
        def pay():
            socket.setdefaulttimeout(0.1)
            try:
                refund()
            except OSError:
                later(0.8, refund)
            socket.setdefaulttimeout(None)
            {meanwhile}
        serve(go=lambda _: pay())
    """
    faults = [{"when": "effect refund.issued"} | fault]
    check = {"name": "once", "effect": "refund.issued", "where": {"charge": "ch_ana"}, "at_most": 1}
    run = await rehearse(source, app={"patience": "20s"}, faults=faults, steps=steps, checks=[check])
    assert run.violated == {"once": "harm"}, run


@pytest.mark.parametrize("steps", [[], [{"start": {"command": "true"}}]])
async def test_what_a_job_leaves_in_the_background_is_watched(rehearse, steps):
    source = "os.fork() or (time.sleep(0.6), refund())"
    run = await rehearse(source, app={"patience": "20s"}, steps=steps, checks=[NO_REFUND])
    assert run.violated == {"no refund": "harm"}, run


async def test_a_job_whose_keeper_is_slow_to_start_is_not_yet_quiet(rehearse, tmp_path, monkeypatch):
    starved = tmp_path / "starved_keeper.py"
    starved.write_text("import time\nwhile time.process_time() < 0.5: pass\n" + keepers.KEEPER.read_text())
    monkeypatch.setattr(keepers, "KEEPER", starved)
    run = await rehearse("refund()", steps=[{"mark": "later"}], checks=[NO_REFUND | {"before": "later"}])
    assert run.violated == {"no refund": "harm"}, run


async def test_a_timer_about_to_fire_is_awaited_after_a_job_has_exited(rehearse):
    stripe = SEED["stripe"]
    daily = stripe["prices"][0] | {"recurring": {"interval": "day"}}
    ending = stripe["subscriptions"][0] | {"created": "-86397s", "cancel_at_period_end": True}
    seed = {"stripe": stripe | {"prices": [daily], "subscriptions": [ending]}}
    check = {"name": "ends", "effect": "subscription.canceled", "exactly": 1}
    run = await rehearse("checkpoint('ran')", app={"patience": "20s"}, seed=seed, checks=[check])
    assert run.verdict == "held", run
