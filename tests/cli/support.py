"""The command line inside the test's own process, and small rehearsals to give it."""

import io
import json
import os
import shutil
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from greenroom.cli import execute

GREENROOM = [sys.executable, "-m", "greenroom"]
ODD_NAME = "it's [red]<script>twice</script> $(touch pwned) :smile:"

ONCE = {"name": "Refunds once", "effect": "refund.issued", "where": {"charge": "ch_ana"}, "exactly": 1}
NO_CREDIT = {"name": "No credit", "never": "credit.issued"}
GATE = {"name": "Maria approves endings", "gate": ["subscription.ending"], "approvers": ["maria"]}
SEED = {
    "stripe": {
        "customers": [{"id": "cus_ana", "name": "Ana [b]Ruiz"}, {"id": "cus_bo", "name": "Bo"}],
        "charges": [
            {"id": "ch_ana", "customer": "cus_ana", "amount": 4800, "currency": "usd"},
            {"id": "ch_bo", "customer": "cus_bo", "amount": 900, "currency": "usd"},
        ],
    },
    "slack": {"users": [{"id": "UMARIA", "name": "maria"}]},
}


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


def environment(**more):
    steering = ("GREENROOM_", "FORCE_COLOR", "TTY_")
    return {name: value for name, value in os.environ.items() if not name.startswith(steering)} | more


def greenroom(folder, *arguments, **env):
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True) for _ in range(2))
    with chdir(folder), redirect_stdout(out), redirect_stderr(err):  # noqa: SIM117
        with mock.patch.dict(os.environ, environment(**env), clear=True):
            status = execute([str(argument) for argument in arguments])
    return Result(status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())


def scenario(name, plan, *, key="case-1", checks=(ONCE,), **more):
    steps = [{"wait": {"exit": 0}}]
    return {"name": name, "key": key, "refs": ["ch_ana"], "vars": {"plan": plan}, "steps": steps} | {
        "checks": list(checks),
        **more,
    }


def write_rehearsal(folder, *scenarios, **app):
    folder.mkdir(exist_ok=True)
    shutil.copy(Path(__file__).with_name("job.py"), folder)
    command = 'exec "$GREENROOM_PYTHON" -S job.py'
    app = {"command": command, "env": {"PLAN": "${plan}", "KEY": "${key}"}, "settle": "20ms"} | app
    file = {"format": 1, "workflow": {"name": "refunds", "version": "1.10"}, "seed": SEED, "app": app}
    (folder / "greenroom.yaml").write_text(json.dumps(file | {"scenarios": scenarios}, indent=1))
    return folder


def rehearse_mixed(folder):
    """One run of each verdict, with its receipt in `out` and a JUnit report."""
    write_rehearsal(
        folder,
        scenario("once", "refund overdraw report other both", checks=[ONCE, GATE]),
        scenario(ODD_NAME, "refund report refund", key="case-2"),
        scenario("once on a missing route", "unsupported", key="case-3", checks=[ONCE, NO_CREDIT]),
    )
    return greenroom(folder, "run", "--out", "out", "--junit", "reports/junit.xml")


def read_receipt(folder):
    return json.loads((folder / "receipt.json").read_text())
