import json
from urllib.parse import urlencode

import pytest
from slack_sdk import WebhookClient

from tests.twins.slack.helpers import card, click, payload_of, section, send, texts


def clicked(world):
    click(world)
    return WebhookClient(payload_of(world.inbox.take())["response_url"])


def outcome(response):
    return response.status_code, response.body


@pytest.fixture
def ts(post):
    return post(**card("k"))["ts"]


@pytest.fixture
def hook(world, ts):
    return clicked(world)


@pytest.fixture
def history(slack):
    return lambda: texts(slack.conversations_history(channel="CAPPROVALS"))


@pytest.mark.parametrize("flag", [True, "true", None])
def test_the_source_is_replaced_by_default(world, hook, ts, flag):
    assert outcome(hook.send(text="Approved", replace_original=flag)) == (200, "ok")
    assert "blocks" not in world.record(f"slack/message/CAPPROVALS:{ts}")
    assert [effect["text"] for effect in world.effects("message.updated")] == ["Approved"]
    assert world.entries("call")[-1].data["write"]


def test_the_source_is_deleted_once(hook, history):
    assert outcome(hook.send(delete_original=True)) == (200, "ok")
    assert history() == []
    assert outcome(hook.send(text="Late")) == (404, "message_not_found")


def test_a_deletion_may_bring_a_new_message(hook, history):
    hook.send(text="Instead", delete_original=True, response_type="in_channel")
    assert history() == ["Instead"]


def test_a_new_message_is_ephemeral_unless_in_channel(world, slack, hook, ts, history):
    hook.send(text="Only you", replace_original="false")
    whisper = world.entries("change")[-1].data
    assert whisper["after"]["ephemeral_for"] == "UMARIA"
    assert whisper["links"]["records"] == [f"slack/message/CAPPROVALS:{ts}"]
    hook.send(text="Everyone", replace_original=False, response_type="in_channel")
    hook.send_dict({"text": "Threaded", "replace_original": False, "response_type": "in_channel", "thread_ts": ts})
    assert history() == ["Everyone", "Cancel k?"]
    assert texts(slack.conversations_replies(channel="CAPPROVALS", ts=ts)) == ["Cancel k?", "Threaded"]


def test_a_replaced_ephemeral_message_stays_ephemeral(world, slack, history):
    slack.chat_postEphemeral(channel="approvals", user="UMARIA", **card("k"))
    clicked(world).send(text="Done", response_type="in_channel")
    assert [effect["text"] for effect in world.effects("message.updated")] == ["Done"]
    assert history() == []


def test_it_works_five_times_and_a_refusal_is_no_use(hook, history):
    assert outcome(hook.send(text="")) == (400, "no_text")
    assert outcome(hook.send(blocks=[section("")])) == (400, "invalid_blocks")
    assert [outcome(hook.send(text=str(n))) for n in range(6)] == [*[(200, "ok")] * 5, (404, "used_url")]
    assert history() == ["4"]


def test_it_expires_by_the_worlds_clock(world, hook):
    world.advance(1800)
    assert outcome(hook.send(text="In time")) == (200, "ok")
    world.advance(1)
    assert outcome(hook.send(text="Late")) == (404, "expired_url")
    assert world.entries("call")[-1].data["refused"] == "expired_url"


def test_it_takes_a_form_and_refuses_what_is_not_json(hook, history):
    assert send(hook.url, urlencode({"payload": json.dumps({"text": "Form"})}).encode()) == (200, "ok")
    assert history() == ["Form"]
    assert {send(hook.url, body) for body in (b"text=x", b"[]", None)} == {(400, "invalid_payload")}


def test_it_opens_nothing_else(world, hook):
    root = hook.url.partition("/actions/")[0]
    for url in (hook.url + "x", f"{root}/api/chat.postMessage"):
        assert send(url, b'{"channel": "approvals", "text": "x"}') == (404, "no_service")
    assert len(world.effects()) == 1


@pytest.mark.parametrize(
    ("do", "code", "expected"),
    [
        ("rate_limit", None, (429, "rate_limited")),
        ("server_error", None, (500, "internal_error")),
        ("auth_error", None, (403, "invalid_token")),
        ("refuse", "channel_is_archived", (410, "channel_is_archived")),
    ],
)
def test_faults_have_real_statuses(world, hook, history, do, code, expected):
    world.arm(when="slack * /actions/**", do=do, code=code)
    assert outcome(hook.send(text="x")) == expected
    assert history() == ["Cancel k?"]
