"""`greenroom observe` and the file's `production` section, as a user meets them."""

import json
import re
import signal
import subprocess
import time

import pytest

from greenroom.observe.reading import read_capture
from greenroom.play.file.load import load_production
from tests.cli.support import GREENROOM, environment, greenroom
from tests.observe.support import SEED, effects
from tests.service.harness import eventually, send
from tests.support import ROOT

FILE = "workflow: cancellation\nproduction:\n  stripe:\n  slack: {channels: [approvals]}\n"


@pytest.fixture
def world(serve, tmp_path):
    (tmp_path / "greenroom.yaml").write_text(FILE)
    return serve(SEED, start=time.time() - 60)


def refund(world, amount):
    headers = {"Authorization": f"Bearer {world.env['STRIPE_API_KEY']}"}
    assert send(world.origin, "POST", "/v1/refunds", f"charge=ch_ana&amount={amount}", headers).status == 200


def test_one_pass_says_what_it_covers_and_what_it_could_not_read(world, tmp_path):
    line = json.dumps({"key": "cancel-1", "name": "parked", "at": time.time(), "refs": ["sub_ana"]})
    (tmp_path / "points.jsonl").write_text(f"\ufeff{line}\r\n\r\n{line}")

    read = greenroom(tmp_path, "observe", "--since", "40d", "--checkpoints", "points.jsonl", **world.env)
    denied = greenroom(tmp_path, "observe", "--json", **world.env | {"SLACK_BOT_TOKEN": "revoked"})
    forgotten = greenroom(tmp_path, "observe", "--forget")

    assert read.status == 0 and "1 case of cancellation stored" in read.out, read.err
    assert re.search(r"stripe  \S+ to \S+  lag 10s, clock error 2s\n +Its lists go back no further", read.out)
    assert denied.status == 3 and denied.json["coverage"]["stripe"]["problem"] is None and denied.json["cases"] == 1
    assert "(invalid_auth). Check SLACK_BOT_TOKEN" in denied.json["coverage"]["slack"]["problem"]
    assert forgotten.status == 0 and greenroom(tmp_path, "observe", "--json", **world.env).json["cases"] == 0
    assert not any(call.data["write"] for call in world.entries("call"))


@pytest.mark.parametrize(
    ("text", "flags", "words"),
    [
        ("workflow: a", (), "greenroom.yaml:1: the file has no 'production'"),
        ("", (), "the file has no 'production'"),
        ("production:", (), "'production' is empty"),
        ("production: [stripe]", (), "must be a mapping"),
        ("production: {every: 1m}", (), "names no service"),
        ("production:\n  strpe:", (), ":2: unknown key 'strpe'. Did you mean 'stripe'?"),
        ("production:\n  slack:\n    chanels: [a]", (), ":3: unknown key 'chanels'. Did you mean 'channels'?"),
        ("production: {stripe: {api_key: hunter2}}", (), "unknown key 'api_key'"),
        ("production: {stripe: {lag: 5}}", (), "is not a duration"),
        ("production: {stripe: {}, every: 0s}", (), "longer than zero"),
        ("production: {stripe: {}, keep: [body]}", (), "'bodies'"),
        (FILE, ("--since", "lately"), "--since cannot be 'lately'"),
        (FILE, ("--since", "2999-01-01"), "in the future"),
        (FILE, ("--port", "0"), "are for --follow"),
        (FILE, ("--forget", "--follow"), "by itself"),
        (FILE, ("--checkpoints", "absent"), "absent: the checkpoints cannot be read"),
        (FILE, ("--checkpoints", "greenroom.yaml"), "greenroom.yaml:1: The body is not JSON"),
        (FILE, ("--checkpoints", "timeless"), "timeless:1: at: A checkpoint in a file has to say when"),
    ],
)
def test_a_mistake_is_named_before_anything_is_read(tmp_path, text, flags, words):
    (tmp_path / "greenroom.yaml").write_text(text)
    (tmp_path / "timeless").write_text('{"key": "k", "name": "n"}')
    env = {f"{name}_BASE_URL": "http://127.0.0.1:1" for name in ("STRIPE", "SLACK")}

    result = greenroom(tmp_path, "observe", *flags, STRIPE_API_KEY="a", SLACK_BOT_TOKEN="b", **env)

    assert result.status == 2 and words in result.err and "hunter2" not in result.err, result.err


def test_a_rehearsal_checks_the_section_too_and_the_docs_example_loads(tmp_path):
    section = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/observe.md").read_text(), re.S)[1]
    rest = "app: {command: 'true'}\nscenarios: [{name: a, checks: [{name: b, never: money.out}]}]\n"
    (tmp_path / "greenroom.yaml").write_text(section)
    assert load_production(tmp_path / "greenroom.yaml")[0].name == "cancellation"
    (tmp_path / "greenroom.yaml").write_text(section.replace("zendesk:", "zendsk:") + rest)
    assert greenroom(tmp_path, "run").err.strip().endswith("unknown key 'zendsk'. Did you mean 'zendesk'?")


@pytest.mark.slow
async def test_a_follower_that_is_killed_in_mid_list_goes_on_from_its_cursor(world, tmp_path, open_at):
    def follow():
        env = environment(**world.env, GREENROOM_HOME=str(tmp_path))
        command = [*GREENROOM, "observe", "--follow", "--port", "0", "--json"]
        started.append(subprocess.Popen(command, cwd=tmp_path, env=env, stdout=subprocess.PIPE))
        with started[-1].stdout as out:
            return json.loads(out.readline())

    def pages():
        return [call.data["params"] for call in world.entries("call") if call.data["path"] == "/v1/events"]

    for _ in range(110):
        refund(world, 1)
    world.arm(when="stripe GET /v1/events", do="timeout_before", nth=2, hold="100s")
    started = []
    try:
        ready = follow()
        headers = {"Authorization": f"Bearer {ready['env']['GREENROOM_RELAY_TOKEN']}"}
        report = json.dumps({"key": "cancel-1", "name": "paid", "refs": ["sub_ana"]})
        assert send(ready["url"], "POST", "/checkpoints", report, headers).status == 201
        eventually(lambda: any(fault.data["event"] == "fired" for fault in world.entries("fault")))
        started[0].kill()
        assert follow()["token"] == ready["token"]
        eventually(lambda: len({page["created"]["gte"] for page in pages()}) == 2)  # its second pass
        started[1].send_signal(signal.SIGTERM)
        assert started[1].wait(60) == 0
    finally:
        for process in started:
            process.kill()
            process.wait()

    capture = await read_capture(await open_at(None), "cancellation", "cancel-1")
    seen = sorted(each.data["id"] for each in effects(capture, "refund.issued"))
    assert seen == sorted(each["id"] for each in world.effects("refund.issued"))
    assert pages().count(pages()[0]) == 1
