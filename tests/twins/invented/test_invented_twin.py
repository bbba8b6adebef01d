"""A twin in a package of its own joins a rehearsal through its entry point alone."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.play.stagehand import write_rehearsal

PACKAGE = Path(__file__).with_name("greenroom-tipjar")

APP = """
    def give_back():
        try:
            send("POST", "/tipjar/tips/tip_1/return", "TIPJAR_KEY")
        except OSError:
            give_back()
    def list_tips(_):
        send("GET", "/tipjar/tips", "TIPJAR_KEY")
    serve(go=lambda _: give_back(), hook=lambda _: checkpoint("told"), list=list_tips)
"""


@pytest.fixture
def installed(tmp_path):
    """The import path of an editable install, whose metadata is written here because a build would need an index."""
    project = tomllib.loads((PACKAGE / "pyproject.toml").read_text())["project"]
    metadata = tmp_path / "site" / "greenroom_tipjar-1.0.dist-info"
    metadata.mkdir(parents=True)
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {project['name']}\nVersion: 1.0\n")
    [(group, points)] = project["entry-points"].items()
    (metadata / "entry_points.txt").write_text("\n".join([f"[{group}]", *map(" = ".join, points.items())]))
    return os.pathsep.join([str(metadata.parent), str(PACKAGE)])


def test_it_is_seeded_wired_faulted_and_judged_like_any_other(tmp_path, installed):
    once = {"name": "once", "effect": "money.out", "where": {"service": "tipjar", "key": "k1"}, "exactly": 1}
    plain = {
        "refs": ["tip_1"],
        "steps": [{"http": {"post": "/go"}}, {"wait": {"checkpoint": "told"}}],
        "checks": [once],
    }
    seed = {"tipjar": {"tips": [{"id": "tip_1", "email": "ana@example.com", "amount": 500}]}}
    path = write_rehearsal(tmp_path, APP, plain, {"webhooks": {"tipjar": "/hook"}}, seed)
    file = json.loads(path.read_text())
    lost = {"name": "lost", "faults": [{"when": "tipjar POST /tipjar/tips/*/return", "do": "lose_reply"}]}
    missing = {"name": "missing", "steps": [{"http": {"get": "/list"}}]}
    file["scenarios"] += [file["scenarios"][0] | other for other in (lost, missing)]
    path.write_text(json.dumps(file))

    def greenroom(*arguments, **env):
        command = [sys.executable, "-m", "greenroom", *arguments]
        env = os.environ | env | {"GREENROOM_HOME": str(tmp_path / "home")}
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    ran = greenroom("run", "--json", "--out", "receipt", PYTHONPATH=installed)
    assert [run["verdict"] for run in json.loads(ran.stdout)["runs"]] == ["held", "violated", "inconclusive"]
    assert greenroom("verify", "receipt").returncode == 0, "a receipt is judged again without the twin"
    assert greenroom("run").returncode == 2
