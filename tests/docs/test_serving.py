"""The manual's commands and requests that need a served world."""

import json
import re
import shlex
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

from greenroom.play.app.port import reserve_port
from tests.agents.client import connected
from tests.cli.support import environment, greenroom, read_receipt
from tests.docs.manual import copy_example, example, fits, missing, runs
from tests.docs.terminal import commands
from tests.proxy.sealed import needs_namespace

pytestmark = [pytest.mark.slow, needs_namespace]


@pytest.fixture
def port():
    with reserve_port() as reserved:
        yield reserved


def last_json(output):
    """A log line of something in the background may follow it."""
    return json.JSONDecoder().raw_decode(re.findall(r'(?m)^\{".*', output)[-1])[0]


@runs("README.md", lines="greenroom serve")
def test_the_readme_serves_and_wires_a_shell(terminal, lines):
    assert "cancel-1001" in terminal.follow(lines)
    assert '"list"' in terminal.type('curl -sfu "$STRIPE_API_KEY:" "$STRIPE_BASE_URL/v1/customers"')


@runs("service.md", lines="greenroom trace")
@runs("checkpoints.md", checkpoint="/checkpoints", clock='"epoch"')
@runs("fidelity.md", live="--live")
def test_the_default_world_takes_an_app_a_checkpoint_and_a_live_probe(
    project, terminal, lines, checkpoint, clock, live
):
    terminal.follow(lines)
    assert '{"seq":' in terminal.follow(checkpoint)
    (entry,) = greenroom(project, "trace", "--kind", "checkpoint", "--json").lines
    assert entry["data"]["name"] == "canceled"
    now = last_json(
        terminal.type('curl -s "$GREENROOM_RELAY_URL/clock" -H "Authorization: Bearer $GREENROOM_RELAY_TOKEN"')
    )
    assert fits(json.loads(clock.text), now, unlike=["now", "epoch"])
    at_the_twin = {"sk_test_...": "$STRIPE_API_KEY", "--live": '--live --base-url "$STRIPE_BASE_URL" -k deleted --json'}
    assert re.search(r'"agree": ?[1-9]', terminal.follow(live, at_the_twin))


@runs("service.md", lines="api()")
@runs("mcp.md", settings='"url"')
def test_a_rehearsal_through_the_api_holds_and_an_agent_is_let_in(project, terminal, lines, settings):
    terminal.type("export GREENROOM_TOKEN=a-token-for-the-manual")
    terminal.start("greenroom serve", "Greenroom is serving")
    assert last_json(terminal.follow(lines))["verdict"] == "held"
    server = json.loads(settings.text.replace("TOKEN", "a-token-for-the-manual"))["mcpServers"]["greenroom"]
    headers = server["headers"] | {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    words = ["curl", "-s", server["url"], "--data", json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"})]
    words += [word for name, value in headers.items() for word in ("-H", f"{name}: {value}")]
    assert "open_world" in [tool["name"] for tool in last_json(terminal.type(shlex.join(words)))["result"]["tools"]]


@runs("mcp.md", settings='"command"', calls="open_world")
def test_an_agent_verifies_a_change(project, port, settings, calls):
    server = json.loads(settings.text)["mcpServers"]["greenroom"]
    env = environment(PATH=f"{sys.prefix}/bin")
    (_, opening), *later = re.findall(r"(?ms)^(\w+) +(\{.*?\})$(?=\n\w|\n\Z)", calls.text.replace("3000", str(port)))
    with connected(Client(StdioServerParameters(**server, env=env, cwd=project)), project) as agent:
        world = agent("open_world", **json.loads(opening))
        env |= world["env"] | {"PORT": str(port)}
        with subprocess.Popen([sys.executable, "app.py"], cwd=project, env=env, stdout=subprocess.PIPE) as app:
            try:
                app.stdout.readline()
                sent = [(tool, json.loads(text.replace(": W", f': "{world["world"]}"'))) for tool, text in later]
                answers = [agent(tool, **arguments) for tool, arguments in sent]
            finally:
                app.kill()
    assert [answer.get("verdict", answer.get("ok")) for answer in answers] == [True, "held"] * 3 + ["held"]


@pytest.mark.parametrize(
    ("dotenv", "host"),
    [(example("deploy.md", "=host.docker"), "127.0.0.1"), (example("deploy.md", "ADVERTISE"), "greenroom")],
    ids=["the host", "a service"],
)
def test_the_service_takes_composes_variables(terminal, dotenv, host):
    terminal.type("set -a")
    terminal.follow(dotenv)
    ready = last_json(terminal.start("greenroom serve --json", '"url"'))
    assert ready["env"]["STRIPE_BASE_URL"] == f"http://{host}:8700"


@runs("observe.md", section="production:", once="greenroom serve", follow="--follow")
def test_a_served_world_is_observed(tmp_path, terminal, section, once, follow):
    (tmp_path / "greenroom.yaml").write_text(section.text)
    assert "0 cases of cancellation stored" in terminal.follow(once)
    assert "stripe" in terminal.follow(follow)


@runs("pages.md", lines="path/to/receipt")
def test_open_shows_the_home_a_run_and_a_folder(project, terminal, lines):
    terminal.type("greenroom run --out receipt")
    (run,) = read_receipt(project / "receipt")["runs"]
    for command in commands(lines):
        command = command.replace("6991c9", run["id"][:6]).replace("path/to/", "")
        link = terminal.start(command, "/sign-in?").split()[-1]
        assert "cancellation" in terminal.type(f"curl -sfL --cookie '' '{link}'")


@runs("pages.md", lines="greenroom serve")
def test_the_walk_through_acme_parks_a_case(tmp_path, terminal, lines):
    copy_example("acme", tmp_path / "examples/acme")
    terminal.type(f"export GREENROOM_TOKEN=a-token-for-the-manual TMPDIR={tmp_path}")
    terminal.follow(lines)
    click = [{"click": {"user": "maria", "button": "Approve", "timeout": "1m"}}]
    click.append({"wait": {"checkpoint": "offered", "key": "cancel-1", "timeout": "1m"}})
    url = "http://127.0.0.1:8701/api/runs/default/steps"
    assert last_json(
        terminal.type(f"curl -s {url} -H \"Authorization: Bearer $GREENROOM_TOKEN\" -d '{json.dumps(click)}'")
    )["ok"]


@runs("compare.md", rehearse="--out receipt", start="--follow", play="play()", credit="balance_transactions")
@runs("compare.md", session="$ greenroom compare", result='"result"')
@runs("receipts.md", facts='"stripe.refunds"')
def test_a_case_is_same_and_then_different(tmp_path, terminal, rehearse, start, play, credit, session, result, facts):
    copy_example("acme", tmp_path)
    terminal.follow(rehearse)
    (case,) = read_receipt(tmp_path / "receipt")["runs"][0]["facts"]
    assert fits(json.loads(facts.text), case["end"]), case["end"]
    terminal.follow(start)
    assert "✓ same" in terminal.follow(play)
    terminal.follow(credit)
    assert missing(session.text, terminal.follow(session, status=1)) == []
    answer = greenroom(tmp_path, *shlex.split(commands(session)[0])[1:], "--json").json
    assert fits(json.loads(result.text), answer), answer
