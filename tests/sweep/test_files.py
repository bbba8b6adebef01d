"""Schedule files, the keys of the rehearsal file that go with them, and pinning."""

import codecs
import json

import pytest
from ruamel.yaml import YAML

from greenroom.errors import InputError
from greenroom.play.file import load_rehearsal
from tests.cli.support import greenroom
from tests.sweep.support import FEW, FILE, REFUND, project

SCHEDULE = f"scenario: approved\nschedule:\n  - {{when: {REFUND}, do: reset, times: retries, lasts: 5s}}\n"
PINNED = f"""
  - name: "approved, with reset on {REFUND}"
    extends: approved
    schedule:
      - {{when: {REFUND}, do: reset, times: retries, lasts: 5s}}
"""


@pytest.mark.parametrize(
    ("added", "words"),
    [
        ("sweep: {skip: [{do: lose_replay}]}", "Did you mean 'lose_reply'?"),
        ("sweep: {skip: [{when: stripe POST /v1/refund}]}", "Did you mean '/v1/refunds'?"),
        ("sweep: {skip: [{scenario: aproved}]}", "Did you mean 'approved'?"),
        ("sweep: {skip: [{reason: all}]}", "would skip everything"),
        ("sweep: {skips: []}", "Did you mean 'skip'?"),
        ("sweep: [a]", "must be a mapping"),
        ("  - {name: b, extends: c}", "not the name of a scenario above"),
        ("  - {name: b, extends: approved, schedule: [{when: step 9, do: twice}]}", "has no step 9"),
        ("  - {name: b, extends: approved, schedule: [{when: step 3, do: twice}]}", "step 3 (wait) is none"),
        ("  - {name: b, extends: approved, schedule: [{when: smtp, do: defer, lasts: 1s}]}", "more than once"),
    ],
)
def test_a_mistake_is_refused_with_its_line(tmp_path, added, words):
    with pytest.raises(InputError) as refusal:
        load_rehearsal(project(tmp_path, FILE + added))
    assert f"greenroom.yaml:{FILE.count(chr(10)) + 1}: " in str(refusal.value) and words in str(refusal.value)


def test_an_escalation_is_held_against_the_seed(tmp_path):
    with pytest.raises(InputError, match=r"greenroom.yaml:17: .*Did you mean 'alerts'"):
        load_rehearsal(project(tmp_path, FILE.replace("channel: alerts", "channel: alert")))


@pytest.mark.parametrize(
    ("content", "words"),
    [("", "holds 'scenario' and 'schedule'"), ("scenario: other\nschedule: []", "unknown scenario 'other'")],
)
def test_a_bad_schedule_file_plays_nothing(tmp_path, content, words):
    (project(tmp_path) / "s.yaml").write_text(content)
    result = greenroom(tmp_path, "run", "--schedule", "s.yaml")
    assert result.status == 2 and "s.yaml:1: " in result.err and words in result.err


@pytest.mark.parametrize(
    "arguments", [("--shard", "3/2"), ("--shard", "0/2"), ("--budget", "soon"), ("--budget", "0s"), ("--depth", "0")]
)
def test_a_bad_option_is_refused(tmp_path, arguments):
    result = greenroom(project(tmp_path), "sweep", *arguments)
    assert result.status == 2 and arguments[0] in result.err


@pytest.mark.parametrize(
    ("rest", "encode"),
    [
        ("", str.encode),
        ("\n# What to leave out.\n" + FEW, str.encode),
        (FEW, lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()),
    ],
)
def test_pinning_adds_its_lines_and_changes_no_other(tmp_path, rest, encode):
    file = project(tmp_path) / "greenroom.yaml"
    file.write_bytes(encode(FILE + rest))
    (tmp_path / "s.yaml").write_text(SCHEDULE)
    for said in ("Added", "already there"):
        assert said in greenroom(tmp_path, "pin", "s.yaml").out
        assert file.read_bytes() == encode(FILE + PINNED + rest)
    base, pinned = load_rehearsal(file).scenarios
    assert (pinned.steps, pinned.key, pinned.schedule[0].lasts) == (base.steps, "k1", 5)


def test_pinning_into_json_and_under_a_name_that_is_taken(tmp_path):
    file = project(tmp_path, json.dumps(YAML(typ="safe").load(FILE))) / "greenroom.yaml"
    (tmp_path / "s.yaml").write_text(SCHEDULE)
    assert greenroom(tmp_path, "pin", "s.yaml", "--name", "approved").status == 2
    assert greenroom(tmp_path, "pin", "s.yaml", "--name", "no: #1").status == 0
    assert [scenario["name"] for scenario in json.loads(file.read_text())["scenarios"]] == ["approved", "no: #1"]


def test_the_same_schedule_is_pinned_again_for_a_scenario_with_other_data(tmp_path):
    file = project(tmp_path, FILE + "  - {name: other, extends: approved, key: k2}\n") / "greenroom.yaml"
    for name in ("approved", "other"):
        (tmp_path / "s.yaml").write_text(SCHEDULE.replace("approved", name))
        assert "Added" in greenroom(tmp_path, "pin", "s.yaml").out
    assert [scenario.key for scenario in load_rehearsal(file).scenarios if scenario.schedule] == ["k1", "k2"]
