import os
import re
import subprocess
import sys

from greenroom.play.file.schedule import all_steps
from tests.acme.test_independence import imported_by
from tests.cli.support import greenroom
from tests.gallery.kinds import PINS
from tests.gallery.support import EXAMPLE, gallery


def imports(folder):
    return {name for path in (EXAMPLE / folder).glob("*.py") for name in imported_by(path)} - sys.stdlib_module_names


def test_the_desk_needs_the_standard_library_alone_and_knows_no_bug():
    assert imports("desk") == {"desk"}
    assert imports("bugs") == {"bugs", "desk"}


def test_each_of_the_28_kinds_has_a_file_a_pin_and_a_row_in_the_readme():
    files = {path.stem.replace("_", "-") for path in (EXAMPLE / "bugs").glob("[a-z]*.py")}
    rows = dict(re.findall(r"^\| `([a-z-]+)` \|.*\| (.*) \|$", (EXAMPLE / "README.md").read_text(), re.MULTILINE))
    assert len(files) == 28
    assert files == PINS.keys()
    assert rows == {kind: pin.check for kind, pin in PINS.items()}


def test_the_file_names_no_fault_and_no_kill_and_skips_nothing():
    assert not gallery().sweep.skip
    for scenario in gallery().scenarios:
        assert not scenario.faults
        assert not scenario.schedule
        steps = {step.do for step in all_steps([*scenario.steps, *scenario.recover])}
        assert steps.isdisjoint({"fault", "kill", "start", "restart"})


def test_a_misspelt_bug_is_refused_and_not_taken_for_the_correct_desk(tmp_path):
    env = os.environ | gallery().app.env | {"DESK_STATE": str(tmp_path / "desk.json"), "GALLERY_BUG": "bcc-exposd"}
    done = subprocess.run([sys.executable, "-S", "start.py"], cwd=EXAMPLE, env=env, capture_output=True, text=True)
    assert done.returncode == 1
    assert "there is no bug 'bcc-exposd'" in done.stderr


def test_init_copies_the_gallery_and_asks_for_no_sdk(tmp_path, monkeypatch):
    monkeypatch.setattr("greenroom.cli.init.missing_sdks", lambda: ["stripe"])
    result = greenroom(tmp_path, "init", "demo", "--example", "bug-gallery")
    assert (result.status, "SDK" in result.out) == (0, False)
    assert len(list((tmp_path / "demo" / "bugs").glob("[a-z]*.py"))) == 28
    assert "SDK" in greenroom(tmp_path, "init", "other", "--example", "acme").out
