"""One small sweep, and all that can be done with its receipt."""

import gzip
import json
import shutil
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from tests.cli.support import greenroom
from tests.sweep.support import FILE, ONCE, REFUND, command, project

SKIPS = """\
sweep:
  skip:
    - {when: slack * /api/*, reason: Not today.}
    - {when: webhook slack *}
    - {when: checkpoint *}
    - {when: step 2, do: [withhold, stranger, twice, twice_at_once, early, kill_before]}
    - do: [slow, timeout_before, timeout_after, fail_later, reset, auth_error, refuse, server_error, kill_before]
"""


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    folder = project(tmp_path_factory.mktemp("swept"), FILE.replace(", reject_button: Reject", "") + SKIPS)
    result = command(folder, "sweep", "--json", "--out", "out", "--junit", "junit.xml", "--workers", 3, bug="new_key")
    assert result.status == 1, result
    return SimpleNamespace(folder=folder, result=result, receipt=result.json, sweep=result.json["sweep"])


@pytest.fixture
def copy(swept, tmp_path):
    return shutil.copytree(swept.folder / "out", tmp_path / "out")


def test_findings_are_grouped_by_cause_and_told_in_a_sentence(swept):
    lost, killed = swept.sweep["findings"]
    harm = "refunded twice, $24.00 for $12.00 approved"
    assert lost["sentence"] == f"the reply to {REFUND} for ch_ana was lost: {harm}"
    assert killed["sentence"] == f"killed after {REFUND} for ch_ana committed: {harm}"
    assert (lost["check"], lost["failure"], lost["reproduced"], lost["flaky"]) == (ONCE, "harm", 2, False)
    assert len(lost["schedules"]) == 2
    assert lost["sentence"] in swept.result.err and "fired: lose_reply" in swept.result.err


def test_the_receipt_accounts_for_every_cell(swept):
    states = {cell["fault"]: cell["state"] for cell in swept.sweep["cells"] if cell["state"] != "skipped"}
    assert states == {
        **dict.fromkeys(["lose_reply", "kill_after", "error_after"], "violated"),
        **dict.fromkeys(["lose_reply+retries", "error_after+retries"], "same"),
        "rate_limit": "held",
        "rate_limit+retries": "excused",
        "reject": "gap",
    }
    assert "reject_button" in swept.sweep["gaps"][0]["reason"]
    assert swept.sweep["skips"][0]["reason"] == "Not today."
    assert sum(skip["cells"] for skip in swept.sweep["skips"]) == swept.sweep["coverage"]["skipped"]
    assert any("skip" in limit for limit in swept.receipt["limits"])


def test_junit_has_a_failure_for_each_finding(swept):
    failures = ElementTree.parse(swept.folder / "junit.xml").findall(".//failure")
    assert len(failures) == 2 and all("--schedule" in failure.text for failure in failures)


def test_a_findings_file_replays_it_and_holds_once_the_app_is_mended(swept):
    file = swept.folder / "out" / swept.sweep["findings"][0]["file"]
    faulty, mended = (greenroom(swept.folder, "run", "--schedule", file, "--json", BUG=bug) for bug in ("new_key", ""))
    assert (faulty.status, mended.status) == (1, 0)
    assert faulty.json["runs"][0]["schedule"] == swept.sweep["findings"][0]["schedule"]


def test_the_seed_is_stored_in_the_clean_plays_alone(swept):
    for run in swept.receipt["runs"]:
        content = (swept.folder / "out" / run["trace"]["file"]).read_bytes()
        content = gzip.decompress(content) if run["trace"]["file"].endswith(".gz") else content
        assert ("records" in json.loads(content.splitlines()[0])["data"]) == (not run["schedule"])
    assert greenroom(swept.folder, "verify", "out").status == 0
    assert not any((swept.folder / ".greenroom" / "sweeps").iterdir())


@pytest.mark.parametrize(
    "edit",
    [
        lambda receipt: receipt["sweep"]["findings"].pop(),
        lambda receipt: receipt["sweep"]["coverage"].update(gaps=0),
        lambda receipt: [c.update(state="skipped") for c in receipt["sweep"]["cells"] if c["state"] == "violated"],
        lambda receipt: receipt["runs"][-1].update(schedule=[]),
        lambda receipt: receipt.update(sweep=[]),
        lambda receipt: receipt.pop("sweep"),
    ],
)
def test_verify_finds_an_edited_sweep(copy, edit):
    receipt = json.loads((copy / "receipt.json").read_text())
    edit(receipt)
    (copy / "receipt.json").write_text(json.dumps(receipt))
    assert greenroom(copy, "verify", ".").status == 1


@pytest.mark.parametrize("pattern", ["traces/*.gz", "schedules/*"])
def test_verify_finds_a_damaged_file(copy, pattern):
    file = next(copy.glob(pattern))
    file.write_bytes(file.read_bytes()[:-9])
    result = greenroom(copy, "verify", ".")
    assert result.status == 1 and file.name in result.out


def test_merge_takes_only_shards(swept):
    result = greenroom(swept.folder, "merge", "out")
    assert result.status == 2 and "not the receipt of a shard" in result.err


def test_an_escalation_that_a_clean_play_makes_is_pointed_out(tmp_path, swept):
    text = (
        FILE.replace("where: {channel: alerts}", "where: {channel: approvals}")
        + "sweep: {skip: [{scenario: approved}]}"
    )
    result = command(project(tmp_path, text), "sweep", "--workers", 2)
    assert "makes the `escalation` effect with no fault" in " ".join(result.out.split()), result
    assert not any("escalation" in note for note in swept.sweep["notes"])
