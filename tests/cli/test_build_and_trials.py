import asyncio
import json
import shutil
from xml.etree import ElementTree

import pytest

from greenroom.play.app.build import build_app
from greenroom.play.file import load_rehearsal
from tests.cli.support import greenroom, read_receipt, scenario, write_rehearsal

# Each play takes the next line of `plans`, as an agent that acts differently each time would.
IN_TURN = 'echo >> played; PLAN=$(sed -n "$(wc -l < played)p" plans) exec "$GREENROOM_PYTHON" -S job.py'


def rehearse(folder, plans, trials, *options):
    write_rehearsal(folder, scenario("agent", "", **({"trials": trials} if trials else {})), command=IN_TURN)
    (folder / "plans").write_text("\n".join(plans))
    result = greenroom(folder, "run", "--workers", 1, "--out", "out", "--junit", "junit.xml", *options)
    return result, read_receipt(folder / "out"), ElementTree.parse(folder / "junit.xml").getroot()


@pytest.fixture(scope="module")
def tolerated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tolerated")
    return folder, *rehearse(folder, ["refund", "report", "refund", "refund"], {"count": 4, "pass": "75%"})


def test_a_stall_within_the_pass_rate_is_tolerated(tolerated):
    folder, result, receipt, junit = tolerated
    assert (result.status, receipt["verdict"]) == (0, "held"), result.out
    assert [(run["trial"], run["verdict"]) for run in receipt["runs"]] == [
        *[(1, "held"), (2, "violated"), (3, "held"), (4, "held")]
    ]
    (trials,) = receipt["trials"]
    assert (trials["held"], trials["stalled"], trials["rate"], trials["interval"]) == (3, 1, 0.75, [0.3006, 0.9544])
    said = "3 of 4 trials held (75%; 95% interval 30.1% to 95.4%)."
    assert said in " ".join(result.out.split())
    assert said in (folder / "out/receipt.html").read_text()
    assert "1 scenario in" in result.out
    assert (junit.get("tests"), junit.get("failures"), junit.findall(".//failure")) == ("1", "0", [])
    assert greenroom(folder, "verify", "out", "--json").json["verdict"] == "held"


@pytest.mark.parametrize(
    "edit",
    [
        lambda receipt: receipt["trials"][0].update(held=4),
        lambda receipt: receipt["trials"][0].update(interval=[0.9, 1.0]),
        lambda receipt: receipt["trials"][0].update({"pass": 0.5}),
        lambda receipt: receipt.pop("trials"),
        lambda receipt: receipt.update(trials=[7]),
        lambda receipt: receipt["runs"][1].update(trial=3),
    ],
)
def test_verify_works_the_rates_out_again(tolerated, tmp_path, edit):
    shutil.copytree(tolerated[0] / "out", tmp_path / "out")
    receipt = read_receipt(tmp_path / "out")
    edit(receipt)
    (tmp_path / "out/receipt.json").write_text(json.dumps(receipt))
    result = greenroom(tmp_path, "verify", "out")
    assert result.status == 1
    assert "trial" in result.out


def test_harm_is_never_tolerated_and_the_option_keeps_the_files_pass(tmp_path):
    plans = ["refund", "refund refund", "refund refund"]
    result, receipt, junit = rehearse(tmp_path, plans, {"count": 50, "pass": 0.1}, "--trials", 3)
    assert result.status == 1
    assert {"count": 3, "pass": 0.1, "harmed": 2, "verdict": "violated"}.items() <= receipt["trials"][0].items()
    assert result.out.count("Rerun:") == 1
    assert "--trials 3" in result.out
    assert "never tolerated" in junit.find(".//failure").get("message")
    assert greenroom(tmp_path, "verify", "out", "--json").json["verdict"] == "violated"


def test_without_a_pass_every_trial_must_hold(tmp_path):
    result, receipt, _ = rehearse(tmp_path, ["refund", "report"], None, "--trials", 2)
    assert (result.status, receipt["trials"][0]["pass"]) == (1, 1)


def test_the_build_runs_once_before_all_runs_and_without_real_credentials(tmp_path):
    build = 'echo "built$LIVE" >> log; test -x "$GREENROOM_PYTHON"'
    write_rehearsal(tmp_path, scenario("a", "refund"), scenario("b", "refund"), build=build, setup="echo set up >> log")
    assert greenroom(tmp_path, "run", LIVE="sk_live_" + "a" * 24).status == 0
    assert (tmp_path / "log").read_text() == "built\nset up\nset up\n"


def test_a_failed_build_shows_its_output_and_rehearses_nothing(tmp_path):
    write_rehearsal(tmp_path, scenario("a", "refund"), build=r"printf 'no \033[2Jcompiler'; exit 9", setup="touch ran")
    result = greenroom(tmp_path, "run", "--out", "out")
    assert result.status == 2
    assert "app.build exited with status 9" in result.err
    assert r"no \x1b[2Jcompiler" in result.err
    assert not (tmp_path / "ran").exists()
    assert not (tmp_path / "out/receipt.json").exists()


async def test_two_builds_in_one_folder_take_turns(tmp_path):
    write_rehearsal(tmp_path, scenario("a", "refund"), build="echo in >> log; sleep 0.2; echo out >> log")
    rehearsal = load_rehearsal(tmp_path)
    await asyncio.gather(build_app(rehearsal), build_app(rehearsal))
    assert (tmp_path / "log").read_text().split() == ["in", "out", "in", "out"]


def test_a_stub_answers_and_is_in_the_limits_beside_a_kill_command(tmp_path):
    call = {"call": {"service": "stripe", "get": "/v1/tax_codes/txcd_1", "save": "code"}}
    check = {"name": "stubbed", "saved": "code", "has": {"json.name": "General", "status": 200}}
    write_rehearsal(tmp_path, scenario("a", "report", steps=[call], checks=[check]), kill="true")
    file = json.loads((tmp_path / "greenroom.yaml").read_text())
    file["stubs"] = [{"when": "stripe GET /v1/tax_codes/*", "json": {"name": "General"}}]
    (tmp_path / "greenroom.yaml").write_text(json.dumps(file))
    result = greenroom(tmp_path, "run", "--out", "out")
    assert result.status == 0, result
    limits = " ".join(read_receipt(tmp_path / "out")["limits"])
    assert "stripe GET /v1/tax_codes/* had a stub" in limits
    assert "rest on its `kill` command" in limits
    assert greenroom(tmp_path, "verify", "out").status == 0
