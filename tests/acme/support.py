"""Rehearses the Acme example, or a variant of it, through the command line."""

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from ruamel.yaml import YAML

from tests.cli.support import environment
from tests.support import ROOT

EXAMPLE = ROOT / "examples" / "acme"


def rehearsal_file():
    """The example's file as plain data, with its anchors resolved."""
    return json.loads(json.dumps(YAML(typ="safe").load(EXAMPLE / "greenroom.yaml")))


def variant(folder, content):
    """A copy of the app with another rehearsal file."""
    shutil.copytree(EXAMPLE / "acme", folder / "acme")
    (folder / "greenroom.yaml").write_text(json.dumps(content, indent=1))
    return folder


def greenroom(folder, *arguments):
    env = environment(GREENROOM_HOME=str(folder / "home"))
    command = [sys.executable, "-m", "greenroom", *map(str, arguments)]
    return subprocess.run(command, env=env, cwd=folder, capture_output=True, text=True, check=False)


@dataclass
class Rehearsed:
    folder: Path
    status: int
    report: str
    receipt: dict

    @property
    def runs(self):
        return {run["scenario"]: run for run in self.receipt["runs"]}

    def entries(self, scenario, kind):
        lines = (self.folder / "receipt" / self.runs[scenario]["trace"]["file"]).read_text().splitlines()
        return [entry for entry in map(json.loads, lines) if entry["kind"] == kind]


def rehearse(folder, path, *options):
    done = greenroom(folder, "run", path, "--json", "--out", folder / "receipt", *options)
    assert done.stdout, done.stderr
    return Rehearsed(folder, done.returncode, done.stderr, json.loads(done.stdout))
