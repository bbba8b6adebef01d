"""The file's own keys, the app, and scenarios."""

import pickle
import re
from pathlib import Path

import pytest

from greenroom.errors import InputError
from greenroom.play.file import load_rehearsal
from greenroom.play.file.schedule import as_data, as_move
from tests.file.support import APP, scenario
from tests.support import ROOT, SHARED

ONE = "scenarios: [{name: one}]\n"


@pytest.mark.parametrize("page", [ROOT / "docs/rehearsal-file.md", SHARED / "interface.md"])
def test_the_documented_file_loads(folder, page):
    if not page.exists():
        pytest.skip(f"{page.name} is not here")
    rehearsal = folder.load(re.search(r"```yaml\n(format: 1.*?)```", page.read_text(), re.DOTALL)[1])
    (only,) = rehearsal.scenarios
    assert (rehearsal.workflow.version, only.key, only.refs) == (
        "1.4.0",
        "cancel-1001",
        ("stripe/subscription/sub_ana",),
    )
    assert [step.do for step in only.steps] == ["ticket", "http", "wait", "restart", "mark", "click", "wait"]
    assert only.checks[0]["approvers"] == ["maria"] and len(only.checks) == 4
    assert pickle.loads(pickle.dumps(rehearsal)) == rehearsal


@pytest.mark.parametrize("name", ["greenroom.yaml", "greenroom.yml"])
def test_a_folder_gives_its_file_and_the_workflow_its_name(folder, name):
    folder.write(f"refunds/{name}", APP + ONE)
    rehearsal = load_rehearsal(Path("refunds"))
    assert (rehearsal.path, rehearsal.workflow.name) == (Path("refunds", name), "refunds")


@pytest.mark.parametrize(
    ("files", "path", "words"),
    [
        ([], ".", "has no greenroom.yaml"),
        ([], "other.yaml", "other.yaml: there is no such file"),
        ([], "x" * 300, "cannot be read"),
        (["greenroom.yaml", "greenroom.yml"], ".", "holds both"),
    ],
)
def test_a_path_that_gives_no_file(folder, files, path, words):
    for name in files:
        folder.write(name, APP + ONE)
    with pytest.raises(InputError, match=words):
        load_rehearsal(Path(path))


def test_text_fields_keep_their_spelling(folder):
    env = "{V: 1.10, PHONE: +15550100, CODE: 007, TS: 1767225600.000100, DAY: 2026-03-01, A: true, B: TRUE, N: 8}"
    rehearsal = folder.load(
        f"workflow: {{name: 2026, version: 1.10}}\napp: {{command: true, env: {env}, autostart: False}}\n"
        "scenarios: [{name: 1e3, key: 007}]"
    )
    assert (rehearsal.workflow.name, rehearsal.workflow.version, rehearsal.app.command) == ("2026", "1.10", "true")
    written = ["1.10", "+15550100", "007", "1767225600.000100", "2026-03-01", "true", "TRUE", "8"]
    assert list(rehearsal.app.env.values()) == written
    assert (rehearsal.scenarios[0].name, rehearsal.scenarios[0].key, rehearsal.app.autostart) == ("1e3", "007", False)


def test_a_bare_workflow_name_and_empty_parts(folder):
    rehearsal = folder.load(
        f"workflow: refunds\nseed:\nvars:\nchecks:\n{APP}scenarios:\n- name: a\n  steps:\n  checks:"
    )
    assert (rehearsal.workflow.name, rehearsal.scenarios[0].steps, rehearsal.scenarios[0].checks) == ("refunds", (), ())


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("format: 2\nnew: key", "Upgrade Greenroom"),
        ("format: one", "Write 'format: 1'"),
        ("chekcs: []", "Did you mean 'checks'?"),
        ("workflow: {verison: 1}", "Did you mean 'version'?"),
        ("workflow: [a]", "must be a mapping"),
        ("checks: {name: a}", "must be a list"),
        ("vars: [a]", "must be a mapping"),
        ("escalation: mesage.posted", "message.posted"),
    ],
)
def test_a_mistake_at_the_top(folder, line, words):
    folder.refuses(f"{APP}{ONE}{line}", 3, words)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("ready: health", "Write '/health'"),
        ("ready: http://localhost:8000/health", "Leave out the scheme and the host"),
        ("ready:", "remove it for a job"),
        ("ready: {checkpont: up}", "Did you mean 'checkpoint'?"),
        ("ready: [a]", "must be text or a mapping, not a list"),
        ("webhooks: {strip: /a}", "Did you mean 'stripe'?"),
        ("webhooks: {mailbox: /a}", "unknown service"),
        ("webhooks: {slack: slack}", "Write '/slack'"),
        ("webhooks: {slack: '/${key}'}", "not filled in here"),
        ("env: {A=B: c}", "cannot be set"),
        ("env: {A: [b]}", "'env.A' must be text"),
        ("env: {A: '${GREENROOM_APP_DRI}'}", "Did you mean 'GREENROOM_APP_DIR'?"),
        ("settle: 5", "not a duration"),
        ("patience: 0s", "longer than zero"),
        ("clock: wold", "Did you mean 'world'?"),
        ("autostart: maybe", "must be true or false"),
        *((f"{key}:", "has no value") for key in ("build", "setup", "teardown", "kill", "host")),
        ("setup: [a, b]", "must be text"),
        ("build: ' '", "a command for the shell"),
        ("processes: [a]", "must be a mapping"),
        ("processes: {app: ./a}", "the app's own command"),
        ("processes: {a b: ./a}", "is no name"),
        ("processes: {worker: }", "has no value"),
        ("processes: {worker: {comand: ./a}}", "Did you mean 'command'?"),
        ("processes: {worker: {command: ./a, ready: /health}}", "must be 'socket' or a mapping"),
        ("host: http://host.docker.internal", "no scheme and no port"),
        ("host: 172.17.0.1:8700", "no scheme and no port"),
        ("host: 0.0.0.0", "listen: '0.0.0.0'"),
        ("host: {name: a, listen: docker0}", "not an IP address"),
        ("host: a\n  proxy: true", "Remove 'proxy'"),
    ],
)
def test_a_mistake_in_the_app(folder, line, words):
    folder.refuses(f"{ONE}app:\n  command: ./app\n  {line}", 4, words)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (ONE, "has no 'app'"),
        (APP, "has no scenarios"),
        ("app: {ready: /a}\n" + ONE, "'app' needs 'command'"),
        ("app: {comand: a}\n" + ONE, "Did you mean 'command'?"),
        ("app: {command: ' '}\n" + ONE, "a command for the shell"),
        ("scenarios: [{key: a}]\n" + APP, "needs a 'name'"),
        ("scenarios: [a]\n" + APP, "a scenario is a mapping"),
        ("- a", "not a list"),
    ],
)
def test_something_missing(folder, text, words):
    folder.refuses(text, 1, words)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("fualts: []", "Did you mean 'faults'?"),
        ("trials: 0", "from 1 to 1,000"),
        ("trials:", "has no value"),
        ("trials: many", "a whole number"),
        ("trials: {pass: 90%}", "needs 'count'"),
        ("trials: {count: 3, pas: 1}", "Did you mean 'pass'?"),
        *((f"trials: {{count: 20, pass: {share}}}", "90% or 0.9") for share in ("18", "0", "101%", "true", "-1")),
        ("applies: x", "'applies' takes names and values"),
        ("applies: {tier: }", "'tier' has no value"),
        ("applies: {tier: {in: full}}", "`in`"),
        ("key: [a]", "'key' must be some text"),
        ("refs: [sub_ana]", "it has none"),
        ("refs: [sub_anna]\nkey: k", "Did you mean 'sub_ana'?"),
        ("refs: [stripe/customer/sub_ana]\nkey: k", "has no record"),
        ("refs: [[a]]\nkey: k", "one is a list"),
        ("refs: [cus_ana]\nkey: k\nseed: {square: {customers: [{id: cus_ana, given_name: Ana}]}}", "several records"),
    ],
)
def test_a_mistake_in_a_scenario(folder, body, words):
    folder.refuses(scenario(body), 4, words)


def test_refs_become_full_names(folder):
    text = scenario("key: k\nvars: {who: ana}\nrefs: ['sub_${who}', stripe/charge/ch_ana, ch_ana]")
    assert folder.first(text).refs == ("stripe/subscription/sub_ana", "stripe/charge/ch_ana")


def test_two_scenarios_of_one_name(folder):
    folder.refuses(f"{APP}scenarios:\n- name: a\n- name: a", 4, "on line 3 is also named 'a'")


def test_all_mistakes_come_at_once_in_the_order_of_the_file(folder):
    text = "scenarios:\n- name: a\n  steps: [restrat]\napp: {command: a, redy: /}\nseed: acm\n"
    assert [mistake.split(": ")[0] for mistake in folder.mistakes(text)] == [f"greenroom.yaml:{n}" for n in (3, 4, 5)]


@pytest.mark.parametrize(("count", "lines"), [(20, 20), (500, 21)])
def test_at_most_twenty_mistakes_are_listed(folder, count, lines):
    mistakes = folder.mistakes(scenario("steps:\n" + "- restrat\n" * count))
    assert len(mistakes) == lines and ("more mistakes" in mistakes[-1]) == (count > 20)


@pytest.mark.parametrize(("lasts", "written"), [("12d", "1036800s"), ("500ms", "0.5s"), ("100s", "100s")])
def test_a_schedules_fault_is_written_so_that_it_reads_back(lasts, written):
    move = as_move({"when": "stripe POST /v1/refunds", "do": "rate_limit", "times": "always", "lasts": lasts})
    assert as_data(move)["lasts"] == written and as_move(as_data(move)) == move
