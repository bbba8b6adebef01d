"""Rehearses the billing agent, or a variant of it, through the command line."""

import json
import shlex
from pathlib import Path

from ruamel.yaml import YAML

from tests.acme.support import rehearse
from tests.support import ROOT

EXAMPLE = ROOT / "examples" / "billing-agent"
FILE = json.loads(json.dumps(YAML(typ="safe").load(EXAMPLE / "greenroom.yaml")))


def rehearse_variant(folder, content, *options, fault=None):
    """Rehearse another file. The job, or the faulty one of that name, leaves what it prints for `summary`."""
    program = f"{shlex.quote(str(Path(__file__).with_name('faulty.py')))} {fault}" if fault else "-m billing_agent"
    app = {
        "command": f'"$GREENROOM_PYTHON" {program} > "$GREENROOM_RUN.txt"',
        "env": content["app"]["env"] | {"PYTHONPATH": str(EXAMPLE)},
    }
    (folder / "greenroom.yaml").write_text(json.dumps(content | {"app": content["app"] | app}, indent=1))
    return rehearse(folder, folder, *options)


def summary(rehearsed, scenario):
    return (rehearsed.folder / f"{rehearsed.runs[scenario]['id']}.txt").read_text()


def effects(rehearsed, scenario, name, field):
    """That field of each such effect, in order."""
    return [each["data"][field] for each in rehearsed.entries(scenario, "effect") if each["data"]["name"] == name]


def not_held(run):
    return {check["name"]: check["verdict"] for check in run["checks"] if check["verdict"] != "held"}
