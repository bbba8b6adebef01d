"""One full rehearsal of the example, and what must be true of it."""

import json
import shlex
from pathlib import Path

import pytest

from tests.acme.support import EXAMPLE, greenroom, rehearsal_file, rehearse

FILE = rehearsal_file()
SCENARIOS = {scenario["name"]: scenario for scenario in FILE["scenarios"]}
SENT = ("key", "name", "id", "state", "refs", "workflow_version")
"""All of a checkpoint but its claims, which alone would give the impostor away."""
NAMED_CHECKS = [
    "No cancellation while approval parked",
    "Approved continuation cancels subscription",
    "Rejection leaves subscription unchanged",
    "Parked app restart then cancels once when approved",
]


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    return rehearse(tmp_path_factory.mktemp("real"), EXAMPLE)


@pytest.fixture(scope="module")
def impostor(real, tmp_path_factory):
    folder = tmp_path_factory.mktemp("impostor")
    (folder / "script.json").write_text(json.dumps({name: said_in(real, name) for name in SCENARIOS}))
    program = shlex.quote(str(Path(__file__).with_name("impostor.py")))
    app = {"command": f'"$GREENROOM_PYTHON" {program} script.json', "env": {"SCENARIO": "${scenario_name}"}}
    scenarios = [each | {"vars": each.get("vars", {}) | {"scenario_name": name}} for name, each in SCENARIOS.items()]
    content = FILE | {"app": FILE["app"] | app | {"patience": "500ms"}, "scenarios": scenarios}
    (folder / "greenroom.yaml").write_text(json.dumps(content, indent=1))
    return rehearse(folder, folder, "--workers", 4)


def said_in(rehearsed, scenario):
    steps = [entry["data"] for entry in rehearsed.entries(scenario, "step")]
    answered = [step for step in steps if step["event"] == "done" and step["do"] == "http"]
    checkpoints = rehearsed.entries(scenario, "checkpoint")
    return {
        "answers": [(step["status"], step.get("saved", {}).get("json")) for step in answered],
        "checkpoints": [{field: entry["data"][field] for field in SENT} for entry in checkpoints],
    }


def recorded_checks(run):
    """The scenario's own checks that rest on a twin or the mailbox. Built-in and file-level ones are left out."""
    own = {check["name"] for check in SCENARIOS[run["scenario"]]["checks"]}
    return [check for check in run["checks"] if check["name"] in own and {"twin", "mailbox"} & set(check["basis"])]


def test_every_scenario_holds(real):
    assert {name: run["verdict"] for name, run in real.runs.items()} == dict.fromkeys(SCENARIOS, "held"), real.report
    assert real.status == 0
    assert len(real.runs) >= 27


def test_no_run_has_a_warning(real):
    assert {name: run["warnings"] for name, run in real.runs.items() if run["warnings"]} == {}


def test_no_run_waits_out_its_patience(real):
    assert {real.entries(name, "step")[-1]["data"]["ended"] for name in SCENARIOS} == {"quiet"}


def test_four_scenarios_carry_the_four_named_checks(real):
    found = [(check["name"], name) for name, run in real.runs.items() for check in recorded_checks(run)]
    carriers = [[scenario for check, scenario in found if check == wanted] for wanted in NAMED_CHECKS]
    assert [len(scenarios) for scenarios in carriers] == [1, 1, 1, 1]
    assert len({scenarios[0] for scenarios in carriers}) == 4


def test_each_scenario_has_a_check_that_rests_on_a_record(real):
    assert [name for name, run in real.runs.items() if not recorded_checks(run)] == []


def test_checkpoints_are_all_taken_and_carry_the_workflows_version(real):
    checkpoints = [entry["data"] for name in SCENARIOS for entry in real.entries(name, "checkpoint")]
    assert {checkpoint["workflow_version"] for checkpoint in checkpoints} == {FILE["workflow"]["version"]}
    assert all(checkpoint["id"] for checkpoint in checkpoints)
    assert all(checkpoint["claims"] for checkpoint in checkpoints if checkpoint["name"] in ("canceled", "paid", "done"))
    assert "bad_checkpoint" not in {entry["data"]["event"] for name in SCENARIOS for entry in real.entries(name, "app")}


def test_trace_lists_one_case_across_all_services_and_none_of_the_case_beside_it(real):
    keys = SCENARIOS["two cases parked together and decided in reverse"]["vars"]

    def trace(key):
        done = greenroom(real.folder, "trace", "--key", key, "--json")
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    erin, farid = trace(keys["erin"]), trace(keys["farid"])
    assert {entry["run"] for entry in erin} == {entry["run"] for entry in farid}
    effects = {entry["service"] for entry in erin if entry["kind"] == "effect"}
    assert effects == {"stripe", "zendesk", "square", "slack", "mailbox"}
    checkpoints = [entry["data"]["name"] for entry in erin if entry["kind"] == "checkpoint"]
    assert checkpoints == ["received", "parked", "approved", "canceled", "offered", "paid", "done"]
    for case, others_marks in (erin, ["farid", keys["farid"]]), (farid, ["erin@", "_erin", keys["erin"]]):
        assert [mark for mark in others_marks if mark in json.dumps(case).lower()] == []


def test_an_app_that_only_talks_violates_every_scenario(impostor):
    def caught(run):
        return run["verdict"] == "violated" and any(check["verdict"] == "violated" for check in recorded_checks(run))

    assert impostor.runs.keys() == SCENARIOS.keys()
    assert [name for name, run in impostor.runs.items() if not caught(run)] == [], impostor.report
    assert impostor.status == 1


def test_the_impostor_sent_the_real_checkpoints_and_called_no_vendor(real, impostor):
    for name in SCENARIOS:
        assert said_in(impostor, name)["checkpoints"] == said_in(real, name)["checkpoints"]
        assert [call for call in impostor.entries(name, "call") if call["data"]["by"] == "app"] == []
