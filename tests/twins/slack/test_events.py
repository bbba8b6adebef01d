import json

import pytest
from slack_sdk.signature import SignatureVerifier

from greenroom_core.errors import Invalid, NotYet
from greenroom_core.seeding import SeedRefused
from greenroom_slack.events import TYPES
from tests.support import SHARED
from tests.twins.slack.helpers import BOT, SEED, act, client_of


@pytest.fixture
def world(serve):
    return serve({"slack": SEED}, ["slack"])


def say(world, text="Hi", **fields):
    return act(world, "say", **{"channel": "approvals", "text": text} | fields)


def events(world):
    world.drain()
    return [json.loads(received.body)["event"] for received in world.inbox.take_all()]


def test_a_mention_is_two_signed_events_with_one_ts(world):
    acted = say(world, "@bot refund <1> for @sam")
    received = [world.inbox.take(), world.inbox.take()]
    verifier = SignatureVerifier(world.env["SLACK_SIGNING_SECRET"])
    assert all(verifier.is_valid_request(one.body, dict(one.headers)) for one in received)
    message, mention = (json.loads(one.body) for one in received)
    assert (message["event"]["type"], mention["event"]["type"]) == ("message", "app_mention")
    assert message["event"]["ts"] == mention["event"]["ts"] == acted.saved["ts"]
    assert mention["event"]["text"] == f"<@{BOT}> refund &lt;1&gt; for <@USAM>"
    assert message["event_id"] != mention["event_id"]
    assert (acted.delivery, world.effects()[0]["by"]) == (None, "person")


def test_the_app_hears_only_where_the_bot_is_and_no_mention_in_a_direct_message(world, slack):
    say(world, "@bot", channel="outside")
    slack.chat_postEphemeral(channel="CAPPROVALS", user="UMARIA", text="Psst")
    say(world, "@bot", channel="@bot")
    assert [(event["type"], event["channel_type"]) for event in events(world)] == [("message", "im")]


def test_a_reply_waits_for_its_message(world, post):
    with pytest.raises(NotYet, match="cancel-1"):
        say(world, message="cancel-1")
    ts, _ = post(text="About cancel-1")["ts"], post(text="About cancel-10")
    assert say(world, message="cancel-1").saved["thread_ts"] == say(world, thread=ts).saved["thread_ts"] == ts
    for fields in ({"thread": "1.2"}, {"channel": "old"}, {"channel": "nowhere"}, {"text": " "}, {"user": "gone"}):
        with pytest.raises(Invalid):
            say(world, **fields)


def test_the_apps_own_writes_come_back_in_the_shapes_of_slacks_samples(world, slack, post):
    where = {"channel": "CAPPROVALS", "ts": post()["ts"]}
    slack.chat_update(text="New", **where)
    slack.reactions_add(channel="CAPPROVALS", timestamp=where["ts"], name="eyes")
    slack.chat_delete(**where)
    posted, changed, reacted, deleted = got = events(world)
    assert (posted["user"], changed["previous_message"]["text"], changed["message"]["text"]) == (BOT, "Hello", "New")
    assert (reacted["reaction"], deleted["deleted_ts"]) == ("eyes", where["ts"])
    assert posted["ts"] < changed["ts"] < deleted["ts"]
    if SHARED.exists():
        for event, name in zip(
            got, ("message_from_bot", "message_changed", "reaction_added", "message_deleted"), strict=True
        ):
            assert (
                event.keys()
                >= json.loads((SHARED / f"data/slack/payloads/event_{name}.json").read_text())["event"].keys()
            )


def test_an_event_is_retried_three_times_with_its_number_and_reason(world):
    world.inbox.answers += [500] * 4
    say(world)
    for seconds in (1, 60, 300):
        world.drain()
        world.advance(seconds)
    world.drain()
    received = world.inbox.take_all()
    assert [one.headers.get("X-Slack-Retry-Num") for one in received] == [None, "1", "2", "3"]
    assert (received[1].headers["X-Slack-Retry-Reason"], len({one.body for one in received})) == ("http_error", 1)
    world.inbox.answers.append((500, {"X-Slack-No-Retry": "1"}))
    say(world)
    world.drain()
    assert [entry.data["retry_in"] for entry in world.entries("delivery")] == [1, 60, 300, None, None]


def test_a_seed_chooses_the_events(serve):
    world = serve({"slack": SEED | {"apps": [{"bot_events": ["app_mention", "message.im"]}]}}, ["slack"])
    say(world, "@bot")
    say(world, channel="@bot")
    assert [event["type"] for event in events(world)] == ["app_mention", "message"]
    with pytest.raises(SeedRefused, match="Did you mean 'app_mention'"):
        serve({"slack": {"apps": [{"bot_events": ["app_mentions"]}]}})


def test_each_type_of_event_is_sent(serve):
    world = serve({"slack": SEED | {"apps": [{"bot_events": list(TYPES)}]}}, ["slack"])
    slack = client_of(world)
    id = slack.conversations_create(name="one")["channel"]["id"]
    slack.conversations_invite(channel=id, users="UMARIA")
    item = {"channel": id, "timestamp": say(world, "@bot", channel=id).saved["ts"]}
    slack.reactions_add(name="eyes", **item)
    slack.reactions_remove(name="eyes", **item)
    slack.pins_add(**item)
    slack.pins_remove(**item)
    slack.files_upload_v2(content="x", filename="a.txt", channel=id)
    slack.conversations_kick(channel=id, user="UMARIA")
    slack.conversations_rename(channel=id, name="two")
    slack.conversations_archive(channel=id)
    slack.conversations_unarchive(channel=id)
    assert [event["type"] for event in events(world)] == [
        *("channel_created", "member_joined_channel", "member_joined_channel", "message", "app_mention"),
        *("reaction_added", "reaction_removed", "pin_added", "pin_removed", "message", "file_shared"),
        *("member_left_channel", "channel_rename", "channel_archive", "channel_unarchive"),
    ]
