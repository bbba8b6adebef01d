"""The manual's commands that rehearse, typed into a shell."""

import re
import sys

import pytest
from ruamel.yaml import YAML

from greenroom.play.file import load_rehearsal
from greenroom_relay.faults.kinds import BEHAVIOURS
from tests.cli.support import greenroom, read_receipt, scenario, write_rehearsal
from tests.docs.manual import copy_example, missing, runs
from tests.docs.terminal import commands
from tests.proxy.sealed import needs_namespace

pytestmark = [pytest.mark.slow, needs_namespace]

FORGETFUL = f"""
seed: acme
app:
  command: python -S app.py
  ready: /health
  webhooks: {{slack: /slack/events}}
  env: {{FORGETFUL: "yes"}}
  settle: 50ms
  patience: 1s
sweep:
  skip:
    - do: {[fault for fault in BEHAVIOURS if fault != "kill_after"] + ["bad_signature"]}
    - when: step *
    - when: slack * **
    - when: checkpoint *
scenarios:
  - name: approved
    key: r-1
    refs: [ch_ana]
    steps:
      - http: {{post: /refunds, json: {{key: "${{key}}"}}}}
      - wait: {{checkpoint: parked}}
      - mark: parked
      - click: {{user: maria, button: Approve, decision: approve, amount: 1200}}
      - wait: {{checkpoint: done}}
    checks: [{{name: Refunds once, effect: refund.issued, exactly: 1}}]
"""


@pytest.fixture
def job(tmp_path):
    return write_rehearsal(tmp_path, scenario("once", "refund"))


@runs("README.md", session="-k park")
def test_the_readmes_rehearsal_prints_what_it_shows(tmp_path, terminal, session):
    copy_example("acme", tmp_path / "examples/acme")
    (tmp_path / ".venv").symlink_to(sys.prefix)
    assert missing(session.text, terminal.follow(session)) == []


@runs("README.md", start="pip install")
def test_init_copies_an_example_that_holds_and_starts_a_file_that_loads(project, terminal, start):
    (project / "own").mkdir()
    (project / "app.py").rename(project / "own/app.py")
    assert "1 held" in terminal.follow(start, {"run demo": "run demo -k 'invalid input'", "path/to/project": "own"})
    assert "app.py" in load_rehearsal(project / "own").app.command


@runs("starting.md", session="$ greenroom init")
def test_init_finds_what_the_page_shows(tmp_path, terminal, session):
    (tmp_path / "app.py").write_text("import stripe\nfrom flask import Flask\napp = Flask(__name__)\n")
    (tmp_path / ".venv").symlink_to(sys.prefix)
    assert missing(session.text, terminal.follow(session)) == []


@runs("starting.md", by_hand="greenroom verify", workflow="runs-on")
@runs("pages.md", summary="GITHUB_STEP_SUMMARY")
@runs("commands.md", prune="greenroom prune")
def test_ci_leaves_a_receipt_a_report_and_a_summary(job, terminal, by_hand, workflow, summary, prune):
    terminal.follow(by_hand)
    read = YAML(typ="safe").load
    steps = read(workflow.text)["jobs"]["rehearse"]["steps"]
    terminal.type("rm -r receipt junit.xml; GITHUB_STEP_SUMMARY=summary.md")
    for step in steps + read(summary.text):
        if step.get("run", "").startswith("greenroom"):
            terminal.type(step["run"])
    assert all((job / path).exists() for path in steps[-1]["with"]["path"].split())
    assert "held" in (job / "summary.md").read_text()
    terminal.follow(prune)
    assert len({entry["run"] for entry in greenroom(job, "trace", "--json").lines}) == 3


@runs("receipts.md", signing="greenroom keygen")
def test_a_signed_receipt_is_trusted(job, terminal, signing):
    terminal.follow(signing)
    assert (
        greenroom(job, "verify", "receipt", "--public-key", "ci.pub", "--json").json["signature"]["status"] == "trusted"
    )


@runs("proxy.md", sealed="unshare")
def test_a_rehearsal_needs_no_network(job, terminal, sealed):
    assert "1 held" in terminal.follow(sealed)


@runs("pytest.md", lines="pytest --greenroom")
def test_pytest_runs_the_rehearsal_file(project, terminal, lines):
    assert terminal.follow(lines, {"-n 4": "-n 0"}).count("1 passed") == 2


@runs("storage.md", setting="GREENROOM_DATABASE_URL")
def test_the_database_url_is_read_and_its_password_is_not_shown(terminal, setting):
    terminal.follow(setting)
    refusal = terminal.type("greenroom trace", status=2)  # no server listens in this network
    assert "localhost:5432/greenroom" in refusal and "PASSWORD" not in refusal


@runs("drafting.md", lines="--customer cus_A", shown="- Exactly 1 refund")
def test_a_brief_is_drafted_as_shown_and_accepted(tmp_path, terminal, lines, shown):
    output = terminal.follow(lines, {"greenroom review": "yes a | greenroom review"})
    assert missing(shown.text, output) == []
    assert len(load_rehearsal(tmp_path).scenarios[0].checks) == shown.text.count("  - ")


@runs("sweep.md", lines="greenroom pin", sentence="refunded twice", pinned="extends:", schedule="format: 1")
def test_a_finding_is_found_replayed_and_pinned(project, terminal, lines, sentence, pinned, schedule):
    (project / "greenroom.yaml").write_text(FORGETFUL)
    sweep, replay, pin = commands(lines)
    assert sentence.text.strip() in terminal.type(sweep, status=1)
    (file,) = project.glob(".greenroom/receipts/*/schedules/*.yaml")
    assert "Refunds once" in terminal.type(replay.replace("RECEIPT/schedules/ID.yaml", str(file)), status=1)
    terminal.type(pin.replace("RECEIPT/schedules/ID.yaml", str(file)))
    assert missing(pinned.text, (project / "greenroom.yaml").read_text()) == []
    (project / "shown.yaml").write_text(schedule.text)
    terminal.type(replay.replace("RECEIPT/schedules/ID.yaml", "shown.yaml"), status=1)


@runs("sweep.md", lines="--shard")
def test_shards_merge(project, terminal, lines):
    (project / "greenroom.yaml").write_text(FORGETFUL.replace("FORGETFUL", "CAREFUL"))
    shard, merge = commands(lines)
    for number in "12":  # two shards show as much as four
        terminal.type(shard.replace("1", number).replace("/4", "/2"))
    terminal.type(merge)
    coverage = read_receipt(project / "sweep")["sweep"]["coverage"]
    assert coverage["tried"] and not coverage["untried"]


@runs("examples/acme/README.md", lines="greenroom trace")
def test_acmes_commands_show_a_case(tmp_path, terminal, lines):
    copy_example("acme", tmp_path)
    assert "subscription.canceled" in terminal.follow(lines)


@runs("examples/bug-gallery/README.md", lines="greenroom run")
def test_the_gallerys_correct_app_holds(tmp_path, terminal, lines):
    copy_example("bug-gallery", tmp_path)
    assert re.search(r"✓ held +\d+ scenarios", terminal.follow(lines))
