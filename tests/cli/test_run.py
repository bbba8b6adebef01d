import os
import re
import shlex
import shutil
from xml.etree import ElementTree

import pytest

from tests.cli.support import GATE, ODD_NAME, ONCE, greenroom, read_receipt, scenario, write_rehearsal


def test_each_run_has_a_line_and_the_worst_verdict_is_the_status(mixed):
    out = mixed.result.out
    for verdict, name in (("held", "once"), ("violated", ODD_NAME), ("inconclusive", "once on a missing route")):
        assert re.search(rf"^. {verdict} +\d+\.\ds  {re.escape(name)}$", out, re.MULTILINE)
    assert "1 held, 1 violated, 1 inconclusive" in out
    assert out.endswith("Receipt: out/receipt.html\n")
    assert re.search(r"^Warning: once: .*refused", out, re.MULTILINE)
    assert mixed.result.err == ""


def test_a_violation_shows_expected_recorded_and_its_timeline(mixed):
    out = mixed.result.out
    assert re.search(r"✗ Refunds once  \(harm.*\n.*\n +Expected: .*1.*\n +Recorded: .*2", out)
    (check,) = (check for check in mixed.runs[1]["checks"] if check["name"] == "Refunds once")
    marked = re.findall(r"^ +> +(\d+) .* refund\.issued re_\w+ amount=1200 currency=usd", out, re.MULTILINE)
    assert [int(seq) for seq in marked] == check["evidence"]
    assert "POST /v1/refunds → 200" in out


def test_harm_comes_before_stalls_and_a_stretch_of_timeline_shows_once(tmp_path):
    credit = {"name": "Credits", "effect": "credit.issued", "exactly": 1}
    checks = [credit, ONCE, ONCE | {"name": "Again"}]
    out = greenroom(write_rehearsal(tmp_path, scenario("twice", "refund refund", checks=checks)), "run").out
    assert re.findall(r"^  ✗ (\w+)", out, re.MULTILINE) == ["Refunds", "Again", "Credits"]
    assert out.split("✗ Credits")[0].count("POST /v1/refunds") == 2


def test_users_text_stays_text(mixed):
    assert "[bold]x[/bold] \\x1b[2J" in mixed.result.out
    assert "\x1b" not in mixed.result.out


def test_the_rerun_command_plays_that_scenario_alone(mixed, tmp_path):
    words = shlex.split(re.findall(r"Rerun: (.*)", mixed.result.out)[-1])
    arguments = words[words.index("run") :]
    again = greenroom(mixed.folder, *arguments, "--json", GREENROOM_HOME=str(tmp_path))
    assert (again.status, [run["scenario"] for run in again.json["runs"]]) == (1, [ODD_NAME])
    assert "Only 1 of the file's 3 scenarios ran." in again.json["limits"]


def test_an_inconclusive_run_says_why_once(mixed):
    section = mixed.result.out.split("? inconclusive  once on a missing route")[1].split("Rerun")[0]
    assert section.count("/v1/issuing/cards") == 1
    assert section.count("? ") == 1


def test_the_apps_output_explains_a_stall_and_not_harm(mixed, tmp_path):
    result = greenroom(write_rehearsal(tmp_path, scenario("fails", "report fail")), "run")
    assert result.status == 1
    assert "│ cannot go on [red] \\x1b]0;title\\x07 [redacted]" in result.out
    assert "working on case-2" not in mixed.result.out


def test_an_app_that_never_starts_is_inconclusive_with_its_output(tmp_path):
    write_rehearsal(tmp_path, scenario("fails", "fail", steps=["restart"]), ready="/health")
    result = greenroom(tmp_path, "run")
    assert result.status == 3
    assert "│ cannot go on" in result.out
    assert len(re.findall(r"^  \? ", result.out, re.MULTILINE)) == 1


def test_junit_has_a_case_for_each_run(mixed):
    suite = ElementTree.parse(mixed.folder / "reports/junit.xml").find("testsuite")
    assert [suite.get(name) for name in ("name", "tests", "failures", "errors")] == ["refunds", "3", "1", "1"]
    held, violated, inconclusive = suite.findall("testcase")
    assert [child.tag for child in held] == ["system-out"]
    assert violated.get("name") == ODD_NAME
    assert violated.find("failure").get("message").startswith("Refunds once: ")
    assert "Expected: " in violated.find("failure").text
    assert "/v1/issuing/cards" in inconclusive.find("error").get("message")


def test_json_is_the_receipt_alone_and_it_goes_to_the_home(project):
    result = greenroom(project, "run", "--json")
    assert result.status == 0
    assert result.json == read_receipt(project / ".greenroom/receipts" / result.json["id"])
    assert "✓ held" in result.err


@pytest.mark.parametrize(
    ("text", "names"), [("pay", ["pay"]), ("PAY", ["pay", "Repay Éric"]), ("e\u0301ric", ["Repay Éric"])]
)
def test_k_is_an_exact_name_or_else_a_part_in_any_case(tmp_path, text, names):
    write_rehearsal(tmp_path, *(scenario(name, "refund") for name in ("pay", "Repay Éric", "other")))
    assert [run["scenario"] for run in greenroom(tmp_path, "run", "-k", text, "--json").json["runs"]] == names


def test_k_without_a_match_offers_the_nearest_name(mixed):
    result = greenroom(mixed.folder, "run", "-k", "misssing")
    assert result.status == 2
    assert "Did you mean 'once on a missing route'?" in result.err


def test_scenarios_run_side_by_side_and_keep_their_order(tmp_path):
    write_rehearsal(tmp_path, scenario("left", "meet-left refund"), scenario("right", "meet-right refund"))
    os.mkfifo(tmp_path / "meeting")
    result = greenroom(tmp_path, "run", "--workers", 2, "--json")
    assert [(run["scenario"], run["verdict"]) for run in result.json["runs"]] == [("left", "held"), ("right", "held")]


def test_one_worker_plays_one_run_at_a_time(tmp_path):
    write_rehearsal(tmp_path, scenario("first", "refund"), scenario("second", "refund"))
    runs = greenroom(tmp_path, "run", "--workers", 1, "--json").json["runs"]
    first, second = (greenroom(tmp_path, "trace", run["id"], "--json").lines for run in runs)
    assert first[-1]["wall"] <= second[0]["wall"]


def test_a_gate_says_so_only_if_no_run_met_a_gated_effect(tmp_path):
    money = GATE | {"name": "Maria approves money", "gate": ["money.out"]}
    others = GATE | {"name": "Bo's money", "gate": [{"effect": "money.out", "where": {"customer": "cus_bo"}}]}
    checks = [GATE, money, others]
    write_rehearsal(tmp_path, scenario("idle", "report", checks=checks), scenario("pays", "refund", checks=checks))
    result = greenroom(tmp_path, "run", "--json", "--out", "out")
    for run in result.json["runs"]:
        noted = [check["name"] for check in run["checks"] if "no gated effect in the whole" in check["reason"]]
        assert noted == [GATE["name"], others["name"]]
    assert result.err.count("no gated effect in the whole rehearsal") == 2
    assert greenroom(tmp_path, "verify", "out").status == 0


@pytest.mark.parametrize(
    ("arguments", "env", "cause"),
    [
        (["--out", "job.py"], {}, "job.py: the receipt cannot be written here: Not a directory"),
        (["--out", "job.py/below"], {}, "the receipt cannot be written here"),
        (["--junit", "."], {}, "the JUnit report cannot be written here: Is a directory"),
        (["--junit", "job.py/junit.xml"], {}, "the JUnit report cannot be written here"),
        (["--junit", "greenroom.yaml"], {}, "Give --junit another file"),
        (["--junit", "out/receipt.json", "--out", "out"], {}, "Give --junit another file"),
        (["--junit", "out", "--out", "out/receipt"], {}, "Give --junit another file"),
        (["--workers", "0"], {}, "--workers"),
        (["missing.yaml"], {}, "missing.yaml"),
        ([], {"GREENROOM_HOME": "job.py"}, "home cannot be used: it is not a folder"),
        ([], {"GREENROOM_DATABASE_URL": "mysql://me:hunter2@localhost/x"}, "URL cannot be understood"),
    ],
)
def test_what_cannot_be_used_is_found_before_any_app_starts(project, arguments, env, cause):
    result = greenroom(project, "run", *arguments, **env)
    assert (result.status, result.out) == (2, "")
    assert cause in result.err
    assert "Traceback" not in result.err
    assert "hunter2" not in result.err
    assert not (project / "started").exists()


@pytest.mark.parametrize("name", ["receipt.json", "receipt.html", "traces"])
def test_out_refuses_to_replace_a_file_of_the_users(project, name):
    (project / name).write_text('{"total": 12}')
    result = greenroom(project, "run", "--out", ".")
    assert (result.status, (project / name).read_text()) == (2, '{"total": 12}')
    assert f"{name} is not part of a Greenroom receipt" in result.err
    assert not (project / "started").exists()


def test_out_replaces_an_earlier_receipt_and_nothing_else(project, mixed):
    out = shutil.copytree(mixed.folder / "out", project / "out")
    exported = greenroom(mixed.folder, "trace", mixed.runs[0]["id"], "--json").out
    mine = {"notes.txt": "mine", "traces/mine.jsonl": exported}
    for name, text in mine.items():
        (out / name).write_text(text)
    (out / ".greenroom-draft-killed00/traces").mkdir(parents=True)
    (run,) = greenroom(project, "run", "--out", "out", "--json").json["runs"]
    left = {str(path.relative_to(out)) for path in out.rglob("*")}
    assert left == {"receipt.json", "receipt.html", "traces", run["trace"]["file"], *mine}
    assert greenroom(project, "verify", "out").status == 0


@pytest.mark.parametrize("failure", [KeyError("bug"), EOFError(), BrokenPipeError(32, "x")])
def test_a_crash_is_no_verdict_and_the_trace_was_stored_before_it(project, mixed, monkeypatch, failure):
    def judge(entries):
        raise failure

    monkeypatch.setattr("greenroom.rehearse.judge", judge)
    out = shutil.copytree(mixed.folder / "out", project / "out")
    result = greenroom(project, "run", "--out", "out")
    assert result.status == 3
    assert "Greenroom itself failed" in result.err
    assert "refund.issued" in greenroom(project, "trace").out
    assert sorted(path.name for path in out.iterdir()) == ["receipt.html", "receipt.json", "traces"]
    assert read_receipt(out) == mixed.receipt


def test_a_name_with_control_characters_is_escaped_everywhere(tmp_path):
    write_rehearsal(tmp_path, scenario("a\x1b[2J\nb", "refund refund", checks=[ONCE | {"name": "c\x07"}]))
    result = greenroom(tmp_path, "run", "--junit", "junit.xml")
    assert not re.search("[\x1b\x07]", result.out + result.err)
    assert result.status == 1, result
    assert "-k $'a\\033[2J\\012b'" in result.out
    assert ElementTree.parse(tmp_path / "junit.xml").find(".//testcase").get("name") == "a\\x1b[2J\\nb"
