import subprocess
from importlib.metadata import version

import pytest

from greenroom.receipts.provenance import Checkout
from tests.cli.support import greenroom, read_receipt, scenario, write_rehearsal


def git(folder, *arguments):
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(["git", *settings, *arguments], cwd=folder, text=True).strip()


@pytest.fixture
def flow(tmp_path):
    write_rehearsal(tmp_path / "flow", scenario("once", "refund"))
    (tmp_path / "library.py").write_text("")
    (tmp_path / ".gitignore").write_text("ignored.yaml\n")
    git(tmp_path, "init", "-q")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-qm", "Start")
    return tmp_path / "flow"


def test_a_run_records_its_commit_and_neither_its_own_files_nor_the_apps_make_it_dirty(flow):
    (flow / "out").mkdir()
    (flow / "out/notes.txt").write_text("")
    assert greenroom(flow, "run", "--out", "out").status == 0
    assert read_receipt(flow / "out")["git"] == {"commit": git(flow, "rev-parse", "HEAD"), "dirty": False}


@pytest.mark.parametrize(
    ("written", "rehearsal", "out"),
    [
        ("../library.py", "greenroom.yaml", "out"),
        ("new.py", "greenroom.yaml", "out"),
        ("job.py", "greenroom.yaml", "."),
        ("ignored.yaml", "ignored.yaml", "out"),
    ],
)
def test_whatever_the_commit_lacks_makes_it_dirty(flow, written, rehearsal, out):
    (flow / written).write_text("changed")
    assert Checkout(flow / rehearsal, flow / out).state()["dirty"]


def test_an_edit_or_a_commit_during_the_rehearsal_makes_it_dirty(flow):
    checkout, first = Checkout(flow / "greenroom.yaml", flow / "out"), git(flow, "rev-parse", "HEAD")
    (flow / "job.py").write_text("changed")
    assert checkout.state()["dirty"]
    git(flow, "commit", "-qam", "Change")
    assert checkout.state() == {"commit": first, "dirty": True}


def test_an_edit_outside_the_files_folder_tells_a_sweep_to_start_afresh(flow):
    seen = []
    for content in ("", "", "A = 1", "A = 2"):
        (flow.parent / "library.py").write_text(content)
        seen.append(Checkout(flow / "greenroom.yaml", flow / "out").edits())
    assert seen[0] == seen[1] and len(set(seen)) == 3


def test_without_git_there_is_no_commit(flow, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert Checkout(flow / "greenroom.yaml", flow / "out").state() is None


def test_each_twin_has_its_version_and_fidelity(copy):
    twins = read_receipt(copy)["twins"]
    assert {twin["version"] for twin in twins.values()} == {version("greenroom")}
    assert [service for service, twin in twins.items() if not twin["fidelity"]] == ["mailbox"]
