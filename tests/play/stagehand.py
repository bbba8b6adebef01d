"""Writing a small app and its rehearsal file, and playing them."""

import json
import shutil
import textwrap
from dataclasses import dataclass
from pathlib import Path

from greenroom.judge import judge
from greenroom.play.file import load_rehearsal
from greenroom.play.runner import play

APPS = Path(__file__).with_name("apps")
PYTHON = '"$GREENROOM_PYTHON" -S'
COMPLETES = "The scenario completes"

SEED = {
    "stripe": {
        "customers": [{"id": "cus_ana", "email": "ana@example.com"}, {"id": "cus_bob", "email": "bob@example.com"}],
        "products": [{"id": "prod_pro", "name": "Pro"}],
        "prices": [
            {
                "id": "price_pro",
                "product": "prod_pro",
                "unit_amount": 4800,
                "currency": "usd",
                "recurring": {"interval": "month"},
            }
        ],
        "subscriptions": [
            {"id": "sub_ana", "customer": "cus_ana", "items": [{"price": "price_pro"}], "created": "-20d"}
        ],
        "charges": [
            {"id": f"ch_{name}", "customer": f"cus_{name}", "amount": 4800, "currency": "usd", "created": "-2d"}
            for name in ("ana", "bob")
        ],
    },
    "slack": {
        "users": [{"id": "UMARIA", "name": "maria"}, {"id": "UEVE", "name": "eve"}],
        "channels": [{"id": "CAPPROVALS", "name": "approvals"}],
    },
}

ONE_REFUND = {"name": "one refund", "effect": "refund.issued", "exactly": 1}
NO_REFUND = {"name": "no refund", "never": "refund.issued"}


def write_rehearsal(folder, source, scenario, app=None, seed=None):
    """An app that calls `serve(` is a server, and any other a job. JSON is YAML too."""
    shutil.copytree(APPS, folder, dirs_exist_ok=True)
    (folder / "app.py").write_text("import os, sys, time\nfrom kit import *\n" + textwrap.dedent(source))
    spec = {"command": f"{PYTHON} app.py", "settle": "150ms", "patience": "1s"}
    spec |= {"ready": "/health"} if "serve(" in source else {}
    file = {"seed": SEED | (seed or {}), "app": spec | (app or {})}
    file["scenarios"] = [{"name": "it", "key": "k1", "refs": ["sub_ana"]} | scenario]
    (folder / "greenroom.yaml").write_text(json.dumps(file, indent=1))
    return folder / "greenroom.yaml"


@dataclass
class Run:
    entries: list
    output: str

    def __post_init__(self):
        judgement = judge(self.entries)
        self.verdict = judgement.verdict
        self.warnings = judgement.warnings
        self.checks = {check.name: check for check in judgement.checks}
        self.end = self.entries[-1].data

    def __repr__(self):
        return "\n".join([*(f"{c.name}: {c.verdict}: {c.reason}" for c in self.checks.values()), self.output])

    @property
    def violated(self):
        return {name: check.failure for name, check in self.checks.items() if check.verdict == "violated"}

    def of(self, kind, **data):
        return [entry for entry in self.entries if entry.kind == kind and data.items() <= entry.data.items()]

    def app_events(self):
        return [entry.data["event"] for entry in self.of("app")]


async def rehearse(folder, source, *, app=None, seed=None, **scenario):
    rehearsal = load_rehearsal(write_rehearsal(folder, source, scenario, app, seed))
    played = await play(rehearsal, rehearsal.scenarios[0], run_id="run_test", secret=b"secret")
    return Run(played.entries, played.output)
