"""An app of several processes, with a setup and a teardown."""

import asyncio

import psutil
import pytest

from greenroom.play.app.shell import Shell
from tests.play.stagehand import COMPLETES, NO_REFUND, ONE_REFUND, PYTHON

QUEUE = """
    if "worker" in sys.argv:
        checkpoint("up", state={"build": sys.argv[-1]})
        while True:
            if (home / "job").exists():
                work_for(float(env.get("WORK", 0)))
                refund(once=env.get("ONCE"))
                (home / "job").unlink()
                checkpoint("done")
            time.sleep(0.02)
    serve(enqueue=lambda body: (home / "job").touch(), pid=lambda body: [os.getpid()])
"""
WORKER = f"{PYTHON} app.py worker"
APP = {"processes": {"worker": {"command": WORKER, "ready": {"checkpoint": "up"}}}, "patience": "400ms"}
ENQUEUE = {"http": {"post": "/enqueue"}}
DONE = {"wait": {"checkpoint": "done"}}


def events(run):
    found = [(entry.data.get("process"), entry.data["event"]) for entry in run.of("app")]
    return [event for event in found if event[1] != "ready"]


async def test_a_busy_worker_keeps_the_app_from_being_quiet(rehearse):
    app = {"processes": {"worker": WORKER}, "env": {"WORK": "0.5"}}
    run = await rehearse(QUEUE, app=app, steps=[ENQUEUE], checks=[NO_REFUND])
    assert run.violated == {"no refund": "harm"}, run


async def test_the_time_that_a_launch_takes_is_no_quiet(rehearse, monkeypatch):
    launch = Shell.launch

    async def slowly(*arguments):
        await asyncio.sleep(0.4)
        return await launch(*arguments)

    monkeypatch.setattr(Shell, "launch", slowly)
    run = await rehearse("refund()", steps=[{"mark": "booted"}], checks=[NO_REFUND | {"before": "booted"}])
    assert run.violated == {"no refund": "harm"}, run


async def test_one_process_restarts_into_a_new_build_and_the_other_lives_on(rehearse):
    steps = [
        {"http": {"get": "/pid", "save": "before"}},
        {"kill": {"process": "worker"}},
        ENQUEUE,
        {"mark": "queued"},
        {"start": {"process": "worker", "command": f"{WORKER} v2"}},
        DONE,
        {"http": {"get": "/pid", "save": "after"}},
        "restart",
    ]
    same = {"name": "same server", "saved": "after", "has": {"json": "${before.json}"}}
    run = await rehearse(QUEUE, app=APP, steps=steps, checks=[ONE_REFUND, NO_REFUND | {"before": "queued"}, same])
    assert run.verdict == "held", run
    assert [entry.data["state"]["build"] for entry in run.of("checkpoint", name="up")] == ["worker", "v2", "v2"]
    both = [(None, "started"), ("worker", "started")]
    assert events(run) == [*both, ("worker", "killed"), ("worker", "started"), (None, "killed"), *both]


@pytest.mark.slow
async def test_the_worker_goes_on_while_the_server_is_down(rehearse):
    steps = [ENQUEUE, {"kill": {"process": "app"}}, DONE, {"http": {"get": "/"}}]
    run = await rehearse(QUEUE, app=APP | {"env": {"WORK": "0.2"}}, steps=steps, checks=[ONE_REFUND])
    assert [entry.data["outcome"] for entry in run.of("step", event="done")] == ["ok", "ok", "ok", "unknown"]


@pytest.mark.slow
async def test_restarts_that_play_together_both_happen(rehearse):
    steps = [{"together": [{"restart": {"process": name}} for name in ("worker", "app")]}, ENQUEUE, DONE]
    run = await rehearse(QUEUE, app=APP, steps=steps, checks=[ONE_REFUND])
    assert run.verdict == "held", run
    assert events(run)[2:] == [("worker", "killed"), ("worker", "started"), ("app", "killed"), (None, "started")]


async def test_a_fault_kills_the_worker_too(rehearse):
    faults = [{"when": "effect refund.issued", "do": "kill_after"}]
    run = await rehearse(QUEUE, app=APP, faults=faults, steps=[ENQUEUE, DONE], checks=[ONE_REFUND])
    assert run.violated == {"one refund": "harm"}, run


@pytest.mark.slow
async def test_a_fault_does_not_start_what_a_step_killed_and_too_little_is_then_no_verdict(rehearse):
    source = QUEUE.replace("serve(", "serve(look=lambda body: checkpoint('look'), ")
    faults = [{"when": "checkpoint look", "do": "kill_before"}]
    steps = [{"kill": {"process": "worker"}}, {"http": {"get": "/look"}}, ENQUEUE]
    run = await rehearse(source, app=APP, faults=faults, steps=steps, checks=[ONE_REFUND])
    assert events(run)[2:] == [("worker", "killed"), (None, "killed"), (None, "started")]
    assert run.verdict == "inconclusive"
    assert "the process 'worker' was left down" in run.checks["one refund"].reason


@pytest.mark.slow
async def test_a_fault_on_a_workers_call_does_not_run_a_finished_job_again(rehearse):
    source = QUEUE[: QUEUE.index("serve(")] + "checkpoint('job ran')"
    faults = [{"when": "effect refund.issued", "do": "kill_after"}]
    steps = [{"wait": {"exit": 0}}, {"exec": 'touch "$GREENROOM_APP_DIR/job"'}, DONE]
    run = await rehearse(source, app=APP | {"env": {"ONCE": "k"}}, faults=faults, steps=steps, checks=[ONE_REFUND])
    assert run.verdict == "held", run
    assert (len(run.of("checkpoint", name="job ran")), len(run.of("checkpoint", name="up"))) == (1, 2)
    assert "left_down" not in run.end


async def test_a_worker_that_crashes_is_a_stall_and_is_not_the_jobs_exit(rehearse):
    app = {"processes": {"worker": "echo no queue; exit 3"}}
    source = "checkpoint('here'); work_for(0.1)"
    run = await rehearse(source, app=app, steps=[{"wait": {"exit": 0}}], checks=[NO_REFUND])
    assert run.of("step", event="done")[0].data["outcome"] == "ok"
    assert run.violated == {COMPLETES: "stall"}
    assert "The process 'worker' exited with status 3" in run.checks[COMPLETES].reason
    assert "[worker] no queue\n" in run.output


async def test_a_worker_that_is_never_ready_is_named(rehearse):
    app = {"processes": {"worker": {"command": "exit 1", "ready": {"checkpoint": "up"}}}}
    run = await rehearse("serve()", app=app, checks=[NO_REFUND])
    assert run.verdict == "inconclusive"
    assert "The process 'worker' exited with status 1 before it was ready" in run.checks[COMPLETES].reason


@pytest.mark.slow
async def test_without_autostart_each_process_waits_for_its_step(rehearse):
    steps = [{"start": {"process": "app"}}, ENQUEUE, {"mark": "queued"}, "start", DONE, "start"]
    recover = [{"http": {"get": "/recover"}}]
    run = await rehearse(QUEUE, app=APP | {"autostart": False}, steps=steps, recover=recover, checks=[ONE_REFUND])
    assert events(run) == [(None, "started"), ("worker", "started")]
    assert run.of("effect", name="refund.issued")[0].seq > run.of("step", event="mark")[0].seq
    assert not run.of("step", step="recover.1")
    assert "already running" in run.checks[COMPLETES].reason


async def test_what_setup_starts_outlasts_a_restart_and_the_teardown_but_not_the_run(rehearse, tmp_path):
    alive = 'kill -0 "$(cat database.pid)"'
    app = {"setup": "sleep 600 & echo $! > database.pid", "teardown": f'{alive} && echo "$PORT" > torn-down'}
    run = await rehearse("serve()", app=app, steps=["restart", {"exec": alive}, ENQUEUE], checks=[NO_REFUND])
    assert (run.verdict, run.warnings) == ("held", ()), run
    assert (tmp_path / "torn-down").read_text().strip().isdigit()
    assert not psutil.pid_exists(int((tmp_path / "database.pid").read_text()))


async def test_after_a_failed_setup_nothing_starts_and_the_teardown_runs(rehearse):
    run = await rehearse(
        "refund()", app={"setup": "echo no database; exit 4", "teardown": "exit 5"}, checks=[NO_REFUND]
    )
    assert (run.verdict, run.app_events()) == ("inconclusive", ["setup"])
    assert "setup failed. It exited with status 4" in run.checks[COMPLETES].reason
    assert "[setup] no database" in run.output
    assert run.warnings == ("The app's teardown exited with status 5, so what it removes may be left.",)


async def test_a_call_by_setup_meets_no_fault_and_is_no_sign_of_the_apps_life(rehearse):
    source = "if 'setup' in sys.argv: stripe('GET', '/v1/customers'); checkpoint('migrated')"
    faults = [{"when": "stripe GET /v1/customers", "do": "server_error"}]
    run = await rehearse(source, app={"setup": f"{PYTHON} app.py setup"}, faults=faults, checks=[NO_REFUND])
    assert [call.data["status"] for call in run.of("call")] == [200]
    assert "no sign of life" in run.checks[COMPLETES].reason
