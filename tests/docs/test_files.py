"""The manual's YAML, TOML and Python, and the output that it shows beside them."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path
from textwrap import indent
from unittest import mock

import pytest
import slack_sdk
import square
import stripe
import zenpy

from greenroom.fidelity.files import read_yaml
from greenroom.fidelity.gaps import Gaps
from greenroom.play.file import load_rehearsal
from tests.cli.support import SEED, environment, greenroom, read_receipt, scenario, write_rehearsal
from tests.docs.manual import example, fits, missing, runs
from tests.fidelity.support import install, stripe_with
from tests.support import ROOT

PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

APP = "app: {command: ./app, ready: /health, webhooks: {slack: /slack}}\n"
ONE = "scenarios:\n  - name: one\n    key: case-1\n"
STEPS = "    steps: [{mark: restarted}]\n"
AROUND = {
    "app": ("", ONE),
    "app's keys": ("", "  command: ./app\n" + ONE),
    "file": (APP, ONE + STEPS),
    "scenarios": (APP, ""),
    "scenario": (APP + ONE, ""),
    "steps": (APP + ONE + "    steps:\n", ""),
    "checks": (APP + ONE + "    checks:\n", ""),
}
"""For each place in a rehearsal file, the text before and after it."""
PARTS = [
    (example("apps.md", "npm ci"), "app"),
    (example("apps.md", "celery"), "app's keys"),
    (example("apps.md", "./v2/migrate"), "steps"),
    (example("apps.md", "until: {json.state"), "steps"),
    (example("apps.md", "docker build"), "app"),
    (example("apps.md", "stubs:"), "file"),
    (example("checks.md", "before: restarted"), "file"),
    (example("checks.md", "expr:"), "checks"),
    (example("compare.md", "applies:"), "scenarios"),
    (example("compare.md", "comparable:"), "file"),
    (example("observe.md", "production:"), "file"),
    (example("proxy.md", "allow:"), "app"),
    (example("rehearsal-file.md", "faults:"), "scenario"),
    (example("sweep.md", "escalation:"), "file"),
    (example("telemetry.md", "OTEL_"), "app's keys"),
]


@pytest.mark.parametrize(("part", "place"), PARTS, ids=lambda each: getattr(each, "page", each))
def test_a_part_loads_in_its_place(tmp_path, part, place):
    before, after = AROUND[place]
    text = indent(part.text, "    " if ONE in before else "")
    (tmp_path / "greenroom.yaml").write_text(f"seed: acme\n{before}{text}{after}")
    assert len(load_rehearsal(tmp_path).scenarios) == 1


@runs("apps.md", part="./rows-as-json")
def test_exec_reads_the_apps_table(tmp_path, part):
    (tmp_path / "rows-as-json").write_text('#!/bin/sh\n[ "$2" = sub_ana ] && echo \'[{"status": "active"}]\'\n')
    (tmp_path / "rows-as-json").chmod(0o755)
    made = "steps:\n  - call: {service: stripe, get: /v1/subscriptions/sub_ana, save: made}\n"
    text = indent(part.text.replace("steps:\n", made), "    ")
    app = """app: {command: 'curl -su "$STRIPE_API_KEY:" "$STRIPE_BASE_URL/v1/customers"', settle: 20ms}\n"""
    (tmp_path / "greenroom.yaml").write_text(f"seed: acme\n{app}{ONE}{text}")
    done = greenroom(tmp_path, "run")
    assert done.status == 0, done.out + done.err


@runs("sweep.md", part="skip:")
def test_the_skips_load(tmp_path, part):
    (tmp_path / "greenroom.yaml").write_text(f"{APP}{part.text}scenarios: [{{name: a phone request}}]\n")
    assert len(load_rehearsal(tmp_path).sweep.skip) == 2


@runs("README.md", file="workflow:")
def test_the_readmes_file_holds(project, file):
    (project / "greenroom.yaml").write_text(file.text)
    done = greenroom(project, "run", PATH=PATH)
    assert done.status == 0, done.out + done.err


@runs("rehearsal-file.md", file="format: 1", mistakes="Did you mean")
def test_the_references_file_holds_and_its_mistakes_read_as_shown(project, file, mistakes):
    (project / "greenroom.yaml").write_text(file.text)
    done = greenroom(project, "run", PATH=PATH)
    assert done.status == 0, done.out + done.err
    (project / "greenroom.yaml").write_text(
        file.text.replace("[sub_ana]", "[sub_anna]").replace("- restart", "- restrat")
    )
    done = greenroom(project, "run")
    assert (done.status, missing(mistakes.text, done.err)) == (2, []), done.err


@runs("apps.md", part="trials: {count", shown="trials held")
def test_one_stalled_trial_is_reported_as_shown(tmp_path, part, shown):
    write_rehearsal(tmp_path, scenario("one", "refund"))
    rest = json.loads((tmp_path / "greenroom.yaml").read_text())
    rest["app"]["command"] = f"if mkdir first; then export PLAN=other; fi; {rest['app']['command']}"
    rest |= {key: value for key, value in rest.pop("scenarios")[0].items() if key in ("vars", "checks")}
    head = "".join(f"{key}: {json.dumps(value)}\n" for key, value in rest.items())
    (tmp_path / "greenroom.yaml").write_text(f"{head}{part.text}    key: case-1\n")
    done = greenroom(tmp_path, "run")
    assert (done.status, missing(shown.text, done.out)) == (0, []), done.out + done.err


@runs("starting.md", advice="no call to a twin")
def test_an_app_that_calls_no_twin_gets_the_advice_shown(tmp_path, advice):
    write_rehearsal(tmp_path, scenario("one", ""), command="true")
    (tmp_path / "job.py").write_text('from square import Square\nSquare(token=os.environ["SQUARE_ACCESS_TOKEN"])\n')
    done = greenroom(tmp_path, "run")
    assert missing(advice.text, done.out) == [], done.out


@runs("commands.md", shown='"records"')
def test_a_seed_is_printed_as_shown(tmp_path, shown):
    assert fits(json.loads(shown.text), greenroom(tmp_path, "seed", "show", "acme", "--json").json, unlike=["start"])


@runs("receipts.md", shown='"intact"')
def test_a_changed_verdict_is_reported_as_shown(tmp_path, shown):
    greenroom(write_rehearsal(tmp_path, scenario("twice", "refund refund")), "run", "--out", "out")
    receipt = read_receipt(tmp_path / "out")
    receipt["runs"][0]["checks"][0]["verdict"] = "held"
    (tmp_path / "out/receipt.json").write_text(json.dumps(receipt))
    answer = greenroom(tmp_path, "verify", "out", "--json").json
    assert fits(json.loads(shown.text), answer, unlike=["run"]), answer


@runs("fidelity.md", probes="probes:", gaps="volatile:")
def test_the_probe_agrees_and_the_gaps_load(tmp_path, monkeypatch, probes, gaps):
    (tmp_path / "probes").mkdir()
    (tmp_path / "probes/customers.yaml").write_text(probes.text)
    (tmp_path / "gaps.yaml").write_text(gaps.text)
    install(monkeypatch, stripe_with(tmp_path))
    done = greenroom(tmp_path, "fidelity", "--json")
    assert (done.status, done.json["agree"], done.json["differ"]) == (0, 1, 0)
    assert read_yaml(tmp_path / "gaps.yaml", Gaps).covering("GET /v1/refunds", "error.request_log_url")


@runs("twins.md", shown="entry-points")
def test_the_entry_point_is_that_of_the_twin_which_the_tests_install(shown):
    tipjar = ROOT / "tests/twins/invented/greenroom-tipjar/pyproject.toml"
    assert fits(tomllib.loads(shown.text), tomllib.loads(tipjar.read_text()))


@runs("checkpoints.md", lines="StripeClient")
def test_each_sdk_reaches_its_twin(serve, lines):
    world = serve(SEED)
    names = {"env": world.env, "stripe": stripe, "square": square, "zenpy": zenpy, "slack_sdk": slack_sdk}
    with mock.patch.dict(os.environ, world.env | {"no_proxy": "*"}):
        payments, shop, desk, chat = (eval(line, names) for line in lines.text.splitlines())
        payments.v1.customers.retrieve("cus_ana"), shop.locations.list(), desk.users.me(), chat.auth_test()
    calls = [(call.service, call.data["status"]) for call in world.entries("call")]
    assert calls == [(service, 200) for service in ("stripe", "square", "zendesk", "slack")]


@runs("pytest.md", test="def test_", settings="greenroom_files")
def test_pytest_passes_the_test_and_finds_the_files_that_are_set(tmp_path, test, settings):
    (tmp_path / "test_it.py").write_text(test.text)
    (tmp_path / "pyproject.toml").write_text(settings.text)
    folder = write_rehearsal(tmp_path / "rehearsals", scenario("once", "refund"))
    (folder / "greenroom.yaml").rename(folder / "refunds.yaml")
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, env=environment(), capture_output=True)
    assert b"2 passed" in done.stdout, done.stdout.decode()
