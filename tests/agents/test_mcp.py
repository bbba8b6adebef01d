import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest

from greenroom.play.app.port import reserve_port
from tests.cli.support import GREENROOM, environment, greenroom, scenario, write_rehearsal
from tests.plugin.refund_desk import APPROVE, ASK, GATE, SEED, desk, refund
from tests.service.harness import eventually, send

PACE = {"settle": "20ms", "patience": "200ms"}
ONCE = {"name": "One refund", "effect": "refund.issued", "exactly": 1}


@contextmanager
def desk_world(agent, **flaw):
    with reserve_port() as port:
        place = {"app_url": f"http://127.0.0.1:{port}", "webhooks": {"slack": "/slack"}}
        opened = agent("open_world", seed=SEED, key="r-1", refs=["ch_ana"], **place, **PACE)
        with desk(opened["env"], port, **flaw):
            yield opened["world"]


def verify_three_times(agent, world):
    stages = [("before approval", ASK, {"never": "money.out"}), ("approved", APPROVE, ONCE), ("retried", ASK, ONCE)]
    for mark, step, check in stages:
        assert agent("play_steps", world=world, steps=[step])["ok"]
        yield agent("check_world", world=world, checks=[check], mark=mark)


def test_an_agent_verifies_before_approval_after_it_and_after_a_retry_and_keeps_the_receipt(agent):
    with desk_world(agent) as world:
        assert [answer["verdict"] for answer in verify_three_times(agent, world)] == ["held"] * 3
        assert agent("read_records", world=world)["kinds"]["stripe/refund"] == 1
        (listed,) = agent("read_records", world=world, name="stripe/refund")["records"].values()
        assert (listed["amount"], listed["status"]) == ("1200", "succeeded")
        picked = agent("read_records", world=world, name="ch_ana", fields=["amount_refunded"])["records"]
        assert picked == {"stripe/charge/ch_ana": {"amount_refunded": 1200}}
        assert "still open" in agent.refused("get_receipt", receipt=world)
        finished = agent("finish_world", world=world, checks=[GATE])
    assert (finished["verdict"], finished["checks"]) == ("held", "5 held")
    assert len(json.dumps(finished)) < 500
    kept = agent("get_receipt", receipt=finished["receipt"], full=True)["json"]
    names = [check["name"] for check in kept["runs"][0]["checks"]]
    assert names[:3] == ["before approval: no money.out", "approved: One refund", "retried: One refund"]
    assert agent("get_receipt", receipt=world)["limits"] == kept["limits"]
    assert greenroom(agent.folder, "verify", finished["folder"]).status == 0
    calls = agent("query_trace", run=world, service="stripe", kind="call", limit=1)
    (retry,) = agent("query_trace", run=world, service="stripe", kind="call", after=calls["after"])["entries"]
    assert "[r-1] POST /v1/refunds" in calls["entries"][0] and "replayed" in retry


@pytest.mark.parametrize("transport", [pytest.param("stdio", marks=pytest.mark.slow), "http"])
@pytest.mark.parametrize(("flaw", "verdicts"), [("eager", "vhh"), ("forgetful", "hhv")])
def test_a_flaw_shows_at_its_stage_and_stays_in_the_receipt(request, transport, flaw, verdicts):
    agent = request.getfixturevalue(transport)
    with desk_world(agent, **{flaw: True}) as world:
        answers = [*verify_three_times(agent, world)]
        finished = agent("finish_world", world=world)
    assert "".join(answer["verdict"][0] for answer in answers) == verdicts
    assert finished["verdict"] == "violated"
    for answer in (answers[verdicts.index("v")], finished):
        assert any(line.startswith(">") and "refund.issued" in line for line in answer["timeline"])


def test_an_app_that_was_never_wired_is_no_pass(http):
    world = http("open_world", seed=SEED, **PACE)["world"]
    checked = http("check_world", world=world, checks=[{"never": "money.out"}])
    assert checked["verdict"] == "inconclusive" and "not a pass" in checked["next"] and "base URLs" in checked["wiring"]
    stalled = http("play_steps", world=world, steps=[{"wait": {"checkpoint": "done"}}, {"mark": "later"}])
    assert (stalled["ok"], stalled["played"], stalled["failed"]["outcome"]) == (False, 0, "stalled")
    assert http("finish_world", world=world)["verdict"] == "inconclusive"


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("play_step", {}, "Did you mean 'play_steps'?"),
        ("play_steps", {"step": []}, "Did you mean 'steps'?"),
        ("play_steps", {"world": "nope", "steps": []}, "There is no world 'nope'"),
        ("finish_world", {"world": "no\0pe"}, "There is no world"),
        ("play_steps", {"steps": [{"exec": {"command": "true"}}]}, "'exec' is refused"),
        ("play_steps", {"steps": ["restart"]}, "'restart' is refused"),
        ("check_world", {"checks": [{"never": "refund.isued"}]}, "refund.issued"),
        ("check_world", {"checks": []}, "at least one"),
        ("check_world", {"checks": [ONCE], "mark": "checkpoint:x"}, "one line of plain text"),
        ("read_records", {"name": "stripe/chrge"}, "Did you mean 'stripe/charge'?"),
        ("read_records", {"name": "ch_anna"}, "Did you mean 'ch_ana'?"),
    ],
)
def test_a_mistake_is_explained_and_leaves_the_world_as_it_was(http, tool, arguments, said):
    world = http("open_world", seed=SEED)["world"]
    assert said in http.refused(tool, **{"world": world} | arguments)
    assert len(http("query_trace", run=world)["entries"]) == 2


@pytest.mark.slow
def test_over_http_no_process_is_started_and_no_file_is_read(http, stdio, service, tmp_path):
    write_rehearsal(tmp_path, scenario("once", "refund"))
    local = stdio.tools().keys() - http.tools().keys()
    assert local == {"run_rehearsal", "sweep_rehearsal"}
    for tool in local:
        assert "not served over HTTP" in http.refused(tool, path=str(tmp_path))
    file = str(tmp_path / "greenroom.yaml")
    for seed in (file, {"extends": file}):
        assert "no built-in seed" in http.refused("open_world", seed=seed)
        assert "no built-in seed" in http.refused("draft_checks", brief="Never refund.", seed=seed)
        assert stdio("read_records", world=stdio("open_world", seed=seed)["world"], name="cus_bo")
    assert "not a path" in http.refused("get_receipt", receipt=str(tmp_path))
    assert not (tmp_path / "started").exists() and psutil.Process(service.process.pid).children() == []


def test_over_http_the_control_apis_guards_come_first(service):
    asking = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
    plain = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    good = plain | {"Authorization": f"Bearer {service.token}"}

    def status(headers, body=asking, method="POST"):
        return send(service.url, method, "/mcp", body, headers).status

    assert status(good) == 200
    assert status(plain) == 401
    assert status(plain | {"Authorization": f"Bearer {service.default.env['GREENROOM_RELAY_TOKEN']}"}) == 401
    assert status(good | {"Origin": "http://other.example"}) == status(good | {"Host": "other.example"}) == 403
    assert status(good | {"Content-Length": str(2**24)}, None) == 413
    assert (status(good, "{"), status(good, "[" * 10_000), status(good, None, "GET")) == (400, 400, 405)


@pytest.mark.slow
def test_serve_starts_without_the_library():
    code = "import sys, greenroom.cli.commands, greenroom.cli.serve; assert 'mcp' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.slow
def test_the_tools_are_cheap_to_read(stdio):
    tools = stdio.tools().values()
    assert all(tool.description and tool.input_schema["additionalProperties"] is False for tool in tools)
    assert sum(len(tool.model_dump_json(exclude_none=True)) for tool in tools) < 16_000


@pytest.mark.slow
def test_a_rehearsal_file_is_run_with_progress(stdio):
    write_rehearsal(stdio.folder / "-shop", scenario("once", "refund"), scenario("twice", "refund refund"))
    lines = []

    async def on_progress(progress, total, message):
        lines.append(message)

    answer = stdio.result("run_rehearsal", {"path": "-shop"}, progress_callback=on_progress).structured_content
    assert (answer["verdict"], answer["runs"]) == ("violated", "1 held, 1 violated")
    (failed,) = answer["not_held"]
    assert (failed["scenario"], failed["check"]) == ("twice", "Refunds once") and "made it 2" in answer["report"]
    assert len(stdio("query_trace", run=failed["run"], effect="money.out")["entries"]) == 2
    assert any("twice" in line for line in lines)
    assert "no such file" in stdio.refused("run_rehearsal", path="absent.yaml")


def test_drafted_checks_judge_a_world_only_once_they_are_accepted(http):
    drafted = http("draft_checks", brief="Never refund the same charge twice. Be like water.", seed=SEED)
    assert [each["sentence"] for each in drafted["not_understood"]] == ["Be like water."]
    opened = http("open_world", seed=SEED, **PACE)
    assert (refund(opened["env"]), refund(opened["env"])) == (200, 200)
    assert "is a draft" in http.refused("finish_world", world=opened["world"], checks=drafted["checks"])
    accepted = [{key: value for key, value in check.items() if key != "draft"} for check in drafted["checks"]]
    assert http("finish_world", world=opened["world"], checks=accepted)["verdict"] == "violated"


def test_receipts_are_compared_with_each_other_and_with_production(http):
    def receipt(refunds):
        opened = http("open_world", seed=SEED, key="r-1", refs=["ch_ana"], **PACE)
        for _ in range(refunds):
            refund(opened["env"])
        return http("finish_world", world=opened["world"], checks=[ONCE])["receipt"]

    first, again, twice = map(receipt, (1, 1, 2))
    assert http("compare_receipt", receipt=again, earlier=first)["result"] == "same"
    changed = http("compare_receipt", receipt=twice, earlier=first)
    assert {"scenario": "served", "what": "verdict", "old": "held", "new": "violated"} in changed["differences"]
    unseen = http("compare_receipt", receipt=first, key="r-9")
    assert unseen["result"] == "inconclusive" and unseen["reasons"]
    assert "Give either" in http.refused("compare_receipt", receipt=first)
    assert "not a path" in http.refused("compare_receipt", receipt=first, earlier=f"../receipts/{first}")


@pytest.mark.slow
def test_a_sweeps_finding_can_be_replayed(stdio):
    write_rehearsal(stdio.folder / "swept", scenario("once", "refund"), patience="200ms")
    swept = stdio("sweep_rehearsal", path="swept", fail_fast=True)
    finding = swept["findings"][0]
    assert swept["verdict"] == "violated" and swept["faults"]["tried"] and "refunds" in finding["sentence"]
    assert stdio("run_rehearsal", path="swept", schedule=finding["schedule"])["verdict"] == "violated"
    assert "--budget" in stdio.refused("sweep_rehearsal", path="swept", budget="soon")


@pytest.mark.slow
def test_a_cancelled_rehearsal_leaves_no_process(stdio):
    folder = write_rehearsal(stdio.folder / "hanging", scenario("hangs", "hang"))
    os.mkfifo(folder / "pids")
    calling = stdio.portal.start_task_soon(stdio.client.call_tool, "run_rehearsal", {"path": "hanging"})
    pid = int((folder / "pids").read_text())
    calling.cancel()
    eventually(lambda: not psutil.pid_exists(pid))
    assert stdio("open_world")["world"]


@pytest.mark.slow
@pytest.mark.parametrize("end", ["close", "signal"])
def test_the_server_ends_cleanly_and_keeps_an_open_worlds_trace(tmp_path, end):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*GREENROOM, "mcp"], cwd=tmp_path, env=environment(), text=True, **pipes) as server:

        def ask(method, **params):
            print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=server.stdin)
            server.stdin.flush()
            return json.loads(server.stdout.readline())["result"]

        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "t", "version": "1"})
        assert not (tmp_path / ".greenroom").exists()
        opened = ask("tools/call", name="open_world", arguments={"seed": SEED})["structuredContent"]
        refund(opened["env"])
        server.stdin.close() if end == "close" else server.send_signal(signal.SIGTERM)
        assert (server.wait(60), server.stderr.read()) == (0, "")
    out = greenroom(tmp_path, "trace", opened["world"]).out
    assert "not judged" in out and "refund.issued" in out
