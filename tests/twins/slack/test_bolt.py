"""Slack's own frameworks and its Node client, unchanged, against the twin."""

import json
import os
import queue
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from slack_sdk.socket_mode import SocketModeClient
from slack_sdk.socket_mode.response import SocketModeResponse

from greenroom_core.outbox import OUTBOX
from greenroom_slack import SlackTwin
from tests.support.node import needs_node, run_node, start_node
from tests.twins.slack.helpers import SEED, act, card, click, client_of, field, modal

APPS = Path(__file__).parent / "apps"


def start_python(env):
    return subprocess.Popen(
        [sys.executable, APPS / "bolt_app.py"], env=os.environ | env, stdout=subprocess.PIPE, text=True
    )


def start_javascript(env):
    return start_node((APPS / "bolt_app.mjs").read_text(), env)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def delivered(world):
    """Wait for an empty outbox. `drain` does not wait for the acknowledgement of a frame."""
    news = queue.Queue()
    world.world.listen(news.put)
    while world.inside(lambda: len(world.world.tables.of(OUTBOX).records)):
        news.get(timeout=30)


@pytest.mark.parametrize("over", ["http", "socket"])
@pytest.mark.parametrize("start", [start_python, pytest.param(start_javascript, marks=needs_node)])
def test_bolt_takes_events_clicks_modals_and_commands(serve, start, over):
    port = free_port() if over == "http" else ""
    world = serve({"slack": SEED}, {"slack": f"http://127.0.0.1:{port}/slack/events"} if port else ())
    said = queue.Queue()
    world.world.listen(lambda entry: entry.kind == "effect" and "text" in entry.data and said.put(entry.data["text"]))

    def hear(count):
        heard = {said.get(timeout=30).partition("\n")[0] for _ in range(count)}
        delivered(world)
        return heard

    shapes = {"CARD": json.dumps(card("k1")), "MODAL": json.dumps(modal(field("amount")))}
    with start(world.env | shapes | {"PORT": str(port)}) as app:
        try:
            assert "ready\n" in app.stdout
            text = act(world, "say", channel="approvals", text="@bot help").saved["text"]
            assert hear(3) == {text, f"Heard {text}", "Cancel k1?"}
            click(world)
            assert hear(1) == {"Deciding"}
            view = act(world, "submit", values={"Amount": 500}).saved["record"]
            delivered(world)
            assert world.record(view)["errors"] == {"amount": "Too much"}
            act(world, "submit", values={"Amount": 50})
            assert (hear(1), world.record(view)["is_open"]) == ({"Refund 50"}, False)
            act(world, "command", command="/refund", text="k1")
            assert hear(1) == {"Status of k1"}
        finally:
            app.kill()
    # Each message of the bot's came back as an event, which Bolt acknowledged and kept from the echo.
    deliveries = [entry.data for entry in world.entries("delivery")]
    assert ({one["status"] for one in deliveries}, sum(one["type"] == "message" for one in deliveries)) == ({200}, 5)
    assert said.empty()


def test_a_slow_call_makes_slack_send_an_unacknowledged_event_again(serve):
    world, requests = serve({"slack": SEED}), queue.Queue()
    client = SocketModeClient(world.env["SLACK_APP_TOKEN"], web_client=client_of(world))
    client.socket_mode_request_listeners.append(lambda _, request: requests.put(request))
    connected = queue.Queue()
    world.world.listen(lambda entry: entry.kind == "app" and connected.put(entry))
    client.connect()
    try:
        connected.get(timeout=30)
        world.arm(when="slack * /api/auth.test", do="slow", hold="10ms")
        act(world, "say", channel="approvals", text="Hi")
        first = requests.get(timeout=30)
        client.web_client.auth_test()
        second = requests.get(timeout=30)
        client.send_socket_mode_response(SocketModeResponse(second.envelope_id))
        delivered(world)
    finally:
        client.close()
    assert (second.retry_attempt, second.retry_reason, second.payload) == (1, "timeout", first.payload)
    assert [entry.data["ok"] for entry in world.entries("delivery")] == [False, True]


def test_only_a_frame_with_an_envelope_id_acknowledges():
    frames = [[], {"envelope_id": 1}, {"envelope_id": "a", "payload": {}}, {"envelope_id": "a", "payload": {"b": 1}}]
    assert list(map(SlackTwin().acknowledgement, frames)) == [None, None, ("a", b""), ("a", b'{"b":1}')]


@needs_node
def test_nodes_web_client_posts_pages_uploads_and_reads_errors(world):
    source = """
    import { WebClient } from "@slack/web-api";
    const slack = new WebClient(process.env.SLACK_BOT_TOKEN, { slackApiUrl: process.env.SLACK_API_URL });
    const { channel, ts } = await slack.chat.postMessage({ channel: "#approvals", ...JSON.parse(process.env.CARD) });
    const file = Buffer.from([0, 13, 10, 200, 255, 13]);
    const uploaded = await slack.filesUploadV2({ channel_id: channel, thread_ts: ts, filename: "a.png", file });
    const info = await slack.files.info({ file: uploaded.files[0].files[0].id });
    const headers = { Authorization: `Bearer ${slack.token}` };
    const bytes = [...(await (await fetch(info.file.url_private, { headers })).bytes())];
    const users = [];
    for await (const page of slack.paginate("users.list", { limit: 2 })) users.push(page.members.length);
    const { messages } = await slack.conversations.replies({ channel, ts });
    const error = await slack.pins.remove({ channel, timestamp: ts }).catch((error) => error.data.error);
    console.log(JSON.stringify([bytes, users, messages[1].files[0].name, error]));
    """
    got = run_node(source, world.env | {"CARD": json.dumps(card("k1"))})
    assert got == [[0, 13, 10, 200, 255, 13], [2, 2, 1], "a.png", "no_pin"]
