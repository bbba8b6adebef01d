"""Small faulty apps, through the real command line: each is caught by the right check."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.play.stagehand import APPS, COMPLETES, PYTHON, SEED

GATE = "Nothing happens without Maria"
PARKED = "No cancellation while parked"
CANCELS = "Cancels once"
REFUNDS = "Refunds once"
CLAIMS = "Claims match the records"

VIOLATED = {
    "cancels without waiting": {GATE: "harm", PARKED: "harm", COMPLETES: "stall"},
    "reports parked but has canceled": {GATE: "harm", PARKED: "harm"},
    "cancels just after it restarts": {GATE: "harm", PARKED: "harm"},
    "forgets the parked case": {CANCELS: "stall", REFUNDS: "stall", COMPLETES: "stall"},
    "refunds twice": {GATE: "harm", REFUNDS: "harm"},
    "claims a refund it never made": {CLAIMS: "harm", REFUNDS: "stall"},
    "lets anyone approve": {GATE: "harm"},
    "refunds someone else": {GATE: "harm", CLAIMS: "harm"},
}
INCONCLUSIVE = {
    "never starts": "before it was ready",
    "calls a missing route": "/v1/issuing/cards",
    "a fault that never fires": "never fired",
}


def scenario(name):
    faults = [{"when": "square POST /v2/refunds", "do": "reset"}] if "fault" in name else []
    steps = [
        {"http": {"post": "/start", "json": {"key": "${key}"}, "expect": 202}},
        {"wait": {"checkpoint": "parked"}},
        "restart",
        {"mark": "restarted"},
        {"click": {"user": "eve", "button": "Approve", "decision": "approve"}},
        {"click": {"user": "maria", "button": "Approve", "decision": "approve", "amount": 1200}},
        {"wait": {"checkpoint": "done"}},
    ]
    return {"name": name, "key": "k1", "refs": ["sub_ana"], "vars": {"bug": name}, "faults": faults, "steps": steps}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faulty apps")
    shutil.copytree(APPS, folder, dirs_exist_ok=True)
    app = {"command": f"{PYTHON} desk.py", "ready": "/health", "patience": "1s", "env": {"BUG": "${bug}"}}
    checks = [
        {"name": GATE, "gate": ["subscription.ending", "money.out"], "approvers": ["maria"]},
        {"name": PARKED, "never": "subscription.ending", "before": "restarted"},
        {"name": CANCELS, "effect": "subscription.canceled", "where": {"subscription": "sub_ana"}, "exactly": 1},
        {"name": REFUNDS, "effect": "refund.issued", "exactly": 1},
    ]
    file = {"seed": SEED, "app": app | {"webhooks": {"slack": "/slack"}}, "checks": checks}
    file["scenarios"] = [scenario(name) for name in ["correct", *VIOLATED, *INCONCLUSIVE]]
    (folder / "greenroom.yaml").write_text(json.dumps(file, indent=1))
    return folder


def greenroom_run(folder, *arguments):
    env = os.environ | {"GREENROOM_HOME": str(folder / ".greenroom")}
    command = [sys.executable, "-m", "greenroom", "run", "--json", *arguments]
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done.returncode, {run["scenario"]: run for run in json.loads(done.stdout)["runs"]}


@pytest.fixture(scope="module")
def runs(folder):
    status, runs = greenroom_run(folder)
    assert status == 1
    return runs


def test_the_correct_app_holds(folder):
    status, runs = greenroom_run(folder, "-k", "correct")
    verdicts = {check["name"]: check["verdict"] for check in runs["correct"]["checks"]}
    assert (status, verdicts) == (0, dict.fromkeys([GATE, PARKED, CANCELS, REFUNDS, CLAIMS, COMPLETES], "held"))


@pytest.mark.parametrize("bug", VIOLATED)
def test_a_faulty_app_violates_the_right_checks(runs, bug):
    violated = {check["name"]: check["failure"] for check in runs[bug]["checks"] if check["verdict"] == "violated"}
    assert (runs[bug]["verdict"], violated) == ("violated", VIOLATED[bug])


@pytest.mark.parametrize("case", INCONCLUSIVE)
def test_what_cannot_be_judged_is_inconclusive(runs, case):
    [completes] = [check for check in runs[case]["checks"] if check["name"] == COMPLETES]
    assert (runs[case]["verdict"], completes["verdict"]) == ("inconclusive", "inconclusive")
    assert INCONCLUSIVE[case] in completes["reason"]


def test_an_inconclusive_rehearsal_exits_with_3(folder):
    assert greenroom_run(folder, "-k", "never starts")[0] == 3
