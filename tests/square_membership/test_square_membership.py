"""The JavaScript example, copied out as a user would and rehearsed through the command line."""

import json

import pytest

from tests.cli.support import greenroom
from tests.support.node import FOLDER, MODULES, needs_node

pytestmark = needs_node


@pytest.fixture
def demo(tmp_path):
    copied = greenroom(tmp_path, "init", "demo", "--example", "square-membership")
    assert "npm install" in copied.out
    (tmp_path / "demo" / "node_modules").symlink_to(MODULES)
    return tmp_path / "demo"


def test_every_scenario_holds_on_the_sdks_that_the_example_asks_for(demo):
    asked, installed = (json.loads((folder / "package.json").read_text())["dependencies"] for folder in (demo, FOLDER))
    assert asked.items() <= installed.items()
    result = greenroom(demo, "run", "--json")
    assert [run["verdict"] for run in result.json["runs"]] == ["held"] * 6, result.err


@pytest.mark.parametrize(
    ("file", "right", "wrong", "scenario", "check"),
    [
        ("app.js", " && approvers.includes(body.user.id)", "", "stranger", "Nothing happens without Maria"),
        (
            "workflow.js",
            'if (status === "PENDING") return;\n    if (status !== "COMPLETED")',
            "if (false)",
            "fails",
            "A refund is called complete only once it is",
        ),
    ],
    ids=["anyone approves", "pending is taken for done"],
)
def test_a_faulty_build_is_violated(demo, file, right, wrong, scenario, check):
    source, rehearsal = demo / "src" / file, demo / "greenroom.yaml"
    assert right in source.read_text()
    source.write_text(source.read_text().replace(right, wrong))
    rehearsal.write_text(rehearsal.read_text().replace("  ready: socket\n", "  ready: socket\n  patience: 2s\n"))
    [run] = greenroom(demo, "run", "--json", "-k", scenario).json["runs"]
    assert check in [each["name"] for each in run["checks"] if each["verdict"] == "violated"]
