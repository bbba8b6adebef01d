"""The plugin as its users meet it: through its entry point, in a project of their own, under xdist."""

import json
import shutil
import subprocess
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.cli.support import environment, greenroom, scenario, write_rehearsal

pytestmark = pytest.mark.slow


def run_pytest(folder, *arguments, **env):
    others = [word for name in ("hypothesispytest", "schemathesis", "anyio") for word in ("-p", f"no:{name}")]
    env = environment(**env)
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    command = [sys.executable, "-m", "pytest", "-q", "--strict-markers", *others, *arguments]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    write_rehearsal(
        folder,
        *(scenario("once", "refund"), scenario("twice", "refund refund"), scenario("501", "unsupported")),
        build='echo "$PYTEST_XDIST_WORKER" >> built',
    )
    shutil.copy(Path(__file__).with_name("refund_desk.py"), folder)
    shutil.copy(Path(__file__).with_name("cases.py"), folder / "test_cases.py")
    (folder / "seed.yaml").write_text("stripe: {customers: [{id: cus_bo, name: Bo}]}")
    return folder


@pytest.fixture(scope="module")
def results(project):
    assert greenroom(project, "keygen", "ci.key").status == 0
    env = {"REAL_KEY": "sk_live_" + "a" * 24, "GREENROOM_SIGNING_KEY": (project / "ci.key").read_text()}
    ran = run_pytest(project, "-n", "2", "--greenroom", "--junitxml=out.xml", **env)
    assert ran.returncode == 1, ran.stdout + ran.stderr
    return {case.get("name"): case for case in ElementTree.parse(project / "out.xml").iter("testcase")}


def problem(case):
    return next((child for child in case if child.tag in ("failure", "error", "skipped")), None)


PASSING = ["desk[none]", "async", "wiring_alone", "no_world", "made_up_key", "fault_armed_for_later", "seed_file"]


@pytest.mark.parametrize("name", [*(f"test_{name}" for name in PASSING), "once"])
def test_what_holds_passes(results, name):
    assert problem(results[name]) is None, problem(results[name]).text


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("test_desk[eager]", "violated: check 1"),
        ("test_desk[forgetful]", "violated: check 3"),
        ("test_async_harm_after_the_last_line", "violated: No refund"),
        ("test_caught", "violated: check 1"),
        ("test_false_claim", "violated: Claims match"),
        ("test_stall", "violated: step 1 (wait)"),
        ("test_too_little", "violated: check 1"),
        ("test_unawaited", "inconclusive: world.check() was never awaited"),
        ("test_unwired_check", "inconclusive: The app gave no sign of life"),
        ("test_unwired_effects", "inconclusive: The app gave no sign of life"),
        ("test_xfail_inconclusive", "inconclusive: The app gave no sign of life"),
        ("test_unwired_record", "inconclusive: The app gave no sign of life"),
        ("test_checks_without_a_world", "inconclusive: the mark's checks were never judged"),
        ("test_xfail_misspelt_check", "refund.issued"),
        ("test_xfail_misspelt_mark", "Did you mean 'seed'?"),
        ("test_unsupported", "inconclusive: The stripe twin does not support"),
        ("test_unfired", "inconclusive: The fault rate_limit"),
        ("test_misspelt_id", "'ch_ana'"),
        ("test_check_in_a_teardown", "was judged when its test returned"),
        ("test_empty_check", "give at least one"),
        ("test_misspelt_mark", "Did you mean 'seed'?"),
        ("twice", "violated: Refunds once"),
        ("501", "inconclusive: The stripe twin does not support"),
    ],
)
def test_all_else_fails_and_says_why(results, name, said):
    found = problem(results[name])
    assert found is not None and found.tag != "skipped"
    assert said in found.get("message")
    assert "greenroom/" not in found.text.replace(".greenroom/", ""), "a frame of Greenroom's own is shown"


def test_xfail_takes_a_violation(results):
    assert problem(results["test_xfail_violated"]).get("type") == "pytest.xfail"


@pytest.mark.parametrize("name", ["test_own_assert", "test_desk[eager]", "twice"])
def test_a_failure_shows_the_timeline(results, name):
    assert "POST /v1/refunds → 200" in problem(results[name]).text


def test_the_receipt_has_each_check_at_its_point_and_verifies(project, results):
    folder = Path(results["test_desk[none]"].find(".//property[@name='greenroom_receipt']").get("value")).parent
    (run,) = json.loads((folder / "receipt.json").read_text())["runs"]
    bounds = [check["definition"].get("before") for check in run["checks"]]
    assert (run["verdict"], bounds) == ("held", ["check 1", "check 2", "check 3", None, None])
    assert greenroom(project, "verify", folder, "--public-key", next(project.glob("*.pub"))).status == 0


def test_a_failed_tests_trace_can_be_read_and_is_not_left_open(project, results):
    run = problem(results["test_own_assert"]).text.split()[-1]
    out = greenroom(project, "trace", run).out
    assert "not judged" in out and "refund.issued" in out


def test_a_files_scenarios_share_one_build_in_each_worker(results, project):
    builders = (project / "built").read_text().split()
    assert builders and len(builders) == len(set(builders))


def test_a_project_that_does_not_use_it_is_left_alone(tmp_path):
    (tmp_path / "greenroom.yaml").write_text("not: [valid")
    (tmp_path / "test_mine.py").write_text(
        "import sys, pytest\n"
        "@pytest.fixture\n"
        "def world(): return 'mine'\n"
        "def test_mine(world):\n"
        "    assert world == 'mine'\n"
        "    assert {m for m in sys.modules if 'greenroom' in m} == {'greenroom', 'greenroom.pytest_plugin'}\n"
    )
    ran = run_pytest(tmp_path)
    assert ran.returncode == 0 and "1 passed" in ran.stdout, ran.stdout
    assert not (tmp_path / ".greenroom").exists()
    named = run_pytest(tmp_path, "greenroom.yaml")
    assert named.returncode == 2 and "greenroom.yaml:1" in named.stdout and "Traceback" not in named.stdout


def test_greenrooms_own_modules_are_loaded_as_they_are_outside_pytest():
    assert isinstance(sys.modules["greenroom.cli"].__loader__, SourceFileLoader)
