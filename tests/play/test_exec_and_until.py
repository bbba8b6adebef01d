from types import SimpleNamespace

import pytest

from greenroom.play.file.steps import Exec
from greenroom.play.outcomes import Unknown
from greenroom.play.steps import execute
from greenroom.service.remote import RemoteApp
from tests.play.stagehand import COMPLETES, NO_REFUND, ONE_REFUND, PYTHON

ALIVE = "checkpoint('here')"
QUICK = {"settle": "30ms", "patience": "300ms"}


def outcomes(run):
    return [entry.data["outcome"] for entry in run.of("step", event="done")]


async def test_exec_has_the_wiring_and_saves_standard_output_alone(rehearse, tmp_path):
    command = """echo noise >&2; printf '{"table": "%s", "word": "%s"}\\n' "$(cat "$TABLE")" ${word}"""
    steps = [
        {"exec": {"command": command, "save": "rows"}},
        {"exec": {"command": "echo $STRIPE_API_KEY", "save": "secret"}},
    ]
    word = "a b; touch pwned"
    checks = [{"name": "row", "saved": "rows", "has": {"status": 0, "json": {"table": "late", "word": word}}}]
    app = {"env": {"TABLE": "${GREENROOM_APP_DIR}/table"}}
    source = f"{ALIVE}; work_for(0.3); (home / 'table').write_text('late')"
    run = await rehearse(source, app=app, vars={"word": word}, steps=steps, checks=checks)
    assert run.verdict == "held", run
    assert run.checks["row"].basis == ("app-reported",)
    assert run.of("step", save="secret")[0].data["saved"] == {"status": 0, "json": None, "text": "[redacted]"}
    assert run.output == "[exec] noise\n"
    assert not (tmp_path / "pwned").exists()


@pytest.mark.parametrize(
    ("fields", "has", "verdict", "words"),
    [
        ({"command": "exit 3"}, {"text": ""}, "inconclusive", "say so with 'expect'"),
        ({"command": "exit 3"}, {"status": 3}, "held", ""),
        ({"command": "exit 3", "expect": [1, 3]}, {"text": ""}, "held", ""),
        ({"command": "true", "expect": 3}, {"text": ""}, "violated", "status 0, not 3"),
        ({"command": "./missing", "expect": 0}, {"status": 0}, "inconclusive", "could not run"),
        ({"command": "exit 3", "until": {"text": "a"}}, {"text": ""}, "inconclusive", "status 3"),
        ({"command": "sleep 600", "timeout": "100ms", "settle": False}, {"text": ""}, "inconclusive", "within 100ms"),
        ({"command": "head -c 1001 /dev/zero"}, {"status": 0}, "inconclusive", "more than the limit"),
    ],
)
async def test_a_command_that_fails_is_no_pass(rehearse, monkeypatch, fields, has, verdict, words):
    monkeypatch.setattr(execute, "MAX_ANSWER", 1000)
    checks = [{"name": "empty", "saved": "rows", "has": has}]
    steps = [{"wait": {"exit": 0}}, {"exec": fields | {"save": "rows"}}]
    run = await rehearse(ALIVE, app=QUICK, steps=steps, checks=checks)
    assert run.verdict == verdict, run
    assert words in run.checks[COMPLETES].reason


@pytest.mark.parametrize(("once", "verdict"), [("'k'", "held"), (None, "violated")])
async def test_a_kill_fault_kills_the_command_which_then_runs_again(rehearse, once, verdict):
    faults = [{"when": "effect refund.issued", "do": "kill_after"}]
    steps = [{"exec": f"{PYTHON} app.py"}]
    source = f"refund(once={once}); checkpoint('done')"
    run = await rehearse(source, app={"autostart": False}, faults=faults, steps=steps, checks=[ONE_REFUND])
    assert run.verdict == verdict, run
    assert (run.app_events(), len(run.of("checkpoint"))) == (["killed"], 1)


async def test_what_a_command_leaves_in_the_background_is_watched_and_then_killed(rehearse):
    steps = [{"exec": f"{PYTHON} app.py &"}]
    source = "work_for(0.1); refund(); time.sleep(600)"
    run = await rehearse(source, app=QUICK | {"autostart": False}, steps=steps, checks=[NO_REFUND])
    assert (run.violated, outcomes(run)) == ({NO_REFUND["name"]: "harm"}, ["ok"]), run


POLLED = """
    state = {"state": "pending"}
    def begin(body):
        later(0, lambda: (work_for(0.4), state.update(state="done"), (home / "state").write_text("done")))
    serve(begin=begin, state=lambda body: state)
"""


async def test_until_asks_for_as_long_as_the_app_is_at_work(rehearse):
    http = {"http": {"get": "/state", "until": {"json.state": {"in": ["done"]}}, "expect": 200, "save": "last"}}
    command = {"exec": {"command": 'cat "$GREENROOM_APP_DIR/state"', "until": {"text": "done"}, "settle": False}}
    steps = [{"http": {"post": "/begin"}}, {"together": {"steps": [http, command], "settle": False}}]
    checks = [{"name": "done", "saved": "last", "has": {"json.state": "done"}}]
    run = await rehearse(POLLED, app=QUICK, steps=steps, checks=checks)
    assert run.verdict == "held", run


@pytest.mark.parametrize(
    "step", [{"http": {"get": "/state"}}, {"exec": {"command": """echo '{"state": "pending"}'"""}}]
)
async def test_an_answer_that_never_changes_is_a_stall_once_patience_is_spent(rehearse, step):
    ((do, fields),) = step.items()
    steps = [{"http": {"get": "/"}}, {do: fields | {"until": {"json.state": "done"}}}]
    run = await rehearse(POLLED, app=QUICK, steps=steps, checks=[NO_REFUND])
    assert run.violated == {COMPLETES: "stall"}, run
    assert "never had json.state: done" in run.checks[COMPLETES].reason
    assert "The last one had json.state: pending" in run.checks[COMPLETES].reason


async def test_an_answer_that_keeps_changing_is_no_stall(rehearse):
    steps = [{"http": {"get": "/state", "until": {"json": 0}, "timeout": "1s"}}]
    run = await rehearse("serve(state=lambda body: time.time())", steps=steps, checks=[NO_REFUND])
    assert (run.verdict, outcomes(run)) == ("inconclusive", ["unknown"]), run


async def test_a_stage_whose_app_runs_elsewhere_runs_no_command():
    """The service refuses the step by name. This holds even if one got past that."""
    cue = SimpleNamespace(stage=SimpleNamespace(app=RemoteApp.__new__(RemoteApp)))
    with pytest.raises(Unknown, match="runs no command"):
        await execute.execute(cue, Exec(command="true"))


async def test_until_goes_on_after_a_kill(rehearse):
    faults = [{"when": "checkpoint asked", "do": "kill_after"}]
    steps = [{"http": {"get": "/state", "until": {"json": "done"}}}]
    source = "serve(state=lambda body: checkpoint('asked') and 'done')"
    run = await rehearse(source, faults=faults, steps=steps, checks=[NO_REFUND])
    assert run.verdict == "held", run
    assert "killed" in run.app_events()
