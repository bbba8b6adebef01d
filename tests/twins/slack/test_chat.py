import pytest

from tests.twins.slack.helpers import BOT, card, error, section, texts

LABEL = {"event_type": "case", "event_payload": {"key": "cancel-1", "more": {"ticket": 7, "urgent": True}}}


def said(world):
    return [(effect["name"], effect.get("thread"), effect.get("text")) for effect in world.effects()]


@pytest.mark.parametrize("channel", ["CAPPROVALS", "approvals", "#approvals"])
def test_a_post_is_recorded(world, slack, channel):
    reply = slack.chat_postMessage(channel=channel, text="Hello")
    assert (reply["channel"], reply["message"]["ts"]) == ("CAPPROVALS", reply["ts"])
    assert reply["message"].keys().isdisjoint(["subtype", "channel"])
    [effect] = world.effects()
    assert effect["record"] == f"slack/message/CAPPROVALS:{reply['ts']}"
    assert (effect["name"], effect["channel"], effect["thread"]) == ("message.posted", "approvals", None)
    assert world.record(effect["record"])["text"] == "Hello"


def test_ts_rises_under_a_pinned_clock_and_follows_the_clock(world, post):
    stamps = [post()["ts"], post()["ts"]]
    world.advance(60)
    assert [*stamps, post()["ts"]] == ["1796126400.000100", "1796126400.000200", "1796126460.000100"]


def test_a_post_to_a_user_opens_one_direct_message(world, post):
    first, second = post(channel="UMARIA"), post(channel="@maria")
    assert first["channel"] == second["channel"]
    assert first["channel"].startswith("D")
    assert [effect["channel"] for effect in world.effects()] == ["maria", "maria"]


@pytest.mark.filterwarnings("ignore:The top-level")
@pytest.mark.parametrize(
    ("sent", "code"),
    [
        ({"channel": "nowhere"}, "channel_not_found"),
        ({"channel": "secret"}, "channel_not_found"),
        ({"channel": "UGONE"}, "channel_not_found"),
        ({"channel": "outside"}, "not_in_channel"),
        ({"channel": "old"}, "is_archived"),
        ({"channel": "UMARIA", "text": "", "blocks": []}, "no_text"),
        ({"markdown_text": "x"}, "markdown_text_conflict"),
        ({"markdown_text": "x" * 12_001, "text": None}, "msg_blocks_too_long"),
        ({"attachments": [{"fallback": "x"}] * 101}, "too_many_attachments"),
        ({"attachments": "7"}, "invalid_attachments"),
        ({"metadata": "[]"}, "invalid_metadata_format"),
        ({"metadata": {"event_type": "case"}}, "invalid_metadata_schema"),
    ],
)
def test_a_refused_post_changes_nothing(world, post, sent, code):
    assert error(post, **sent) == code
    assert world.entries("change") == []
    assert "state" not in world.entries("call")[0].data


def test_text_is_stored_as_slack_does_and_read_as_a_person_does(world, post):
    text = "Moss & Co > 5, see https://x.test/a?b=1&c=2. <@UMARIA> <https://x.test|here>"
    stored = "Moss &amp; Co &gt; 5, see <https://x.test/a?b=1&amp;c=2>. <@UMARIA> <https://x.test|here>"
    assert post(text=text)["message"]["text"] == post(text=stored)["message"]["text"] == stored
    assert [effect["text"] for effect in world.effects()] == [text, text]
    assert post(text="https://x.test", parse="none")["message"]["text"] == "https://x.test"
    linked = post(text="@here #approvals #7", link_names=True)["message"]["text"]
    assert linked == "<!here> <#CAPPROVALS|approvals> #7"
    assert len(post(text="x" * 40_001)["message"]["text"]) == 40_000
    assert post(text=None, markdown_text="**Hi**")["message"]["blocks"][0]["text"] == "**Hi**"


def test_a_post_under_another_name_is_still_the_bots(slack, post):
    message = post(username="Billing", icon_emoji=":bank:")["message"]
    assert (message["subtype"], message["username"], message["icons"]) == (
        "bot_message",
        "Billing",
        {"emoji": ":bank:"},
    )
    post(thread_ts=message["ts"])
    assert slack.chat_update(channel="CAPPROVALS", ts=message["ts"], text="New")["text"] == "New"


def test_replies_count_on_their_parent_and_belong_to_it(world, slack, post):
    parent = post(text="Parent")["ts"]
    first = post(text="One", thread_ts=parent)["message"]
    second = post(text="Two", thread_ts=first["ts"], reply_broadcast=True)["message"]
    post(text="Lost", thread_ts="1.000000")
    assert (first["parent_user_id"], second["thread_ts"], second["subtype"]) == (BOT, parent, "thread_broadcast")
    assert texts(slack.conversations_history(channel="CAPPROVALS")) == ["Lost", "Two", "Parent"]
    thread = slack.conversations_replies(channel="CAPPROVALS", ts=parent)
    assert texts(thread) == ["Parent", "One", "Two"]
    head = thread["messages"][0]
    assert (head["reply_count"], head["reply_users"], head["latest_reply"]) == (2, [BOT], second["ts"])
    threads = [(None, "Parent"), (parent, "One"), (parent, "Two"), (None, "Lost")]
    assert said(world) == [("message.posted", *one) for one in threads]
    reply, counted = (entry.data["links"] for entry in world.entries("change")[1:3])
    assert (reply, counted) == ({"role": "case", "records": [f"slack/message/CAPPROVALS:{parent}"]}, {"role": "case"})


def test_only_metadata_and_button_values_carry_keys(world, post):
    post(**card("cancel-2") | {"text": "cancel-3"}, metadata=LABEL)
    assert world.entries("change")[0].data["links"] == {"role": "case", "carries": ["cancel-1", "7", "cancel-2"]}


def test_an_update_keeps_and_clears_what_slack_does(world, slack, post):
    ts = post(**card("k"), metadata=LABEL, attachments=[{"fallback": "f", "text": "Note"}])["ts"]

    def update(**sent):
        return slack.api_call("chat.update", json={"channel": "CAPPROVALS", "ts": ts} | sent)["message"]

    assert {"blocks", "metadata", "edited"} <= update(attachments=[{"text": "Later"}]).keys()
    assert update(blocks=[section("Working")])["text"] == "Cancel k?"
    bare = update(text="Approved")
    assert ("blocks" in bare, bare["metadata"]) == (False, LABEL)
    assert said(world)[-1] == ("message.updated", None, "Approved\nLater")
    assert update(attachments=[], metadata={}).keys().isdisjoint(["attachments", "metadata"])
    world.advance(5)
    update(text="Approved")
    assert [effect["name"] for effect in world.effects()] == ["message.posted", *["message.updated"] * 4]
    assert error(update, text="") == "no_text"


def test_updates_that_slack_refuses(slack, post):
    ts = post()["ts"]
    for channel, at, text, code in [
        ("approvals", ts, "x", "channel_not_found"),
        ("CAPPROVALS", ts[:-2], "x", "message_not_found"),
        ("CAPPROVALS", ts, "x" * 4001, "msg_too_long"),
        ("CFINANCE", "1790000000.000100", "x", "cant_update_message"),
        ("COLD", "1790000000.000200", "x", "is_inactive"),
    ]:
        assert error(slack.chat_update, channel=channel, ts=at, text=text) == code


def test_an_update_can_broadcast_a_reply(slack, post):
    parent = post()["ts"]
    reply = post(text="Reply", thread_ts=parent)["ts"]

    def broadcast(ts, **more):
        return slack.api_call("chat.update", json={"channel": "CAPPROVALS", "ts": ts, "reply_broadcast": True} | more)

    assert error(broadcast, parent) == "cant_broadcast_message"
    assert error(broadcast, reply, text="x") == "no_dual_broadcast_content_update"
    broadcast(reply)
    assert texts(slack.conversations_history(channel="CAPPROVALS")) == ["Reply", "Hello"]


def test_a_message_is_deleted_once_and_only_by_its_author(world, slack, post):
    ts = post()["ts"]
    assert slack.chat_delete(channel="CAPPROVALS", ts=ts).data == {"ok": True, "channel": "CAPPROVALS", "ts": ts}
    assert world.record(f"slack/message/CAPPROVALS:{ts}") is None
    assert error(slack.chat_delete, channel="CAPPROVALS", ts=ts) == "message_not_found"
    assert error(slack.chat_delete, channel="CFINANCE", ts="1790000000.000100") == "cant_delete_message"
    assert error(slack.chat_delete, channel="COLD", ts="1790000000.000200") == "cant_delete_message"


def test_a_deleted_parent_is_a_tombstone_while_it_has_replies(world, slack, post):
    parent = post()["ts"]
    replies = [post(thread_ts=parent)["ts"] for _ in range(2)]
    slack.chat_delete(channel="CAPPROVALS", ts=parent)
    slack.chat_delete(channel="CAPPROVALS", ts=replies[1])
    [stone] = slack.conversations_history(channel="CAPPROVALS")["messages"]
    assert (stone["subtype"], stone["reply_count"], stone["latest_reply"]) == ("tombstone", 1, replies[0])
    assert error(slack.chat_delete, channel="CAPPROVALS", ts=parent) == "message_not_found"
    slack.chat_delete(channel="CAPPROVALS", ts=replies[0])
    assert texts(slack.conversations_history(channel="CAPPROVALS")) == []
    assert world.effects("message.updated") == []


def test_a_parent_that_loses_its_last_reply_is_no_thread(slack, post):
    parent = post()["message"]
    slack.chat_delete(channel="CAPPROVALS", ts=post(thread_ts=parent["ts"])["ts"])
    assert slack.conversations_history(channel="CAPPROVALS")["messages"] == [parent]


def test_an_ephemeral_message_is_posted_but_out_of_the_apis_reach(world, slack, post):
    parent = post()["ts"]
    ts = slack.chat_postEphemeral(channel="approvals", user="USAM", text="Psst")["message_ts"]
    slack.chat_postEphemeral(channel="approvals", user="USAM", text="Psst", thread_ts=parent)
    assert said(world)[1:] == [("message.posted", None, "Psst"), ("message.posted", parent, "Psst")]
    assert texts(slack.conversations_history(channel="CAPPROVALS")) == ["Hello"]
    assert texts(slack.conversations_replies(channel="CAPPROVALS", ts=parent)) == ["Hello"]
    assert error(slack.chat_update, channel="CAPPROVALS", ts=ts, text="x") == "message_not_found"
    assert error(slack.chat_postEphemeral, channel="finance", user="USAM", text="x") == "user_not_in_channel"


def test_permalinks(slack, post):
    parent = post()["ts"]
    reply = post(thread_ts=parent)["ts"]
    links = [slack.chat_getPermalink(channel="CAPPROVALS", message_ts=ts)["permalink"] for ts in (parent, reply)]
    base = "https://greenroom.slack.com/archives/CAPPROVALS/p1796126400000"
    assert links == [f"{base}100", f"{base}200?thread_ts={parent}&cid=CAPPROVALS"]
    assert error(slack.chat_getPermalink, channel="CAPPROVALS", message_ts="1.2") == "message_not_found"


def test_reactions(world, slack, post):
    at = {"channel": "CAPPROVALS", "timestamp": post()["ts"]}
    slack.reactions_add(**at, name="+1")
    assert slack.reactions_get(**at)["message"]["reactions"] == [{"name": "+1", "users": [BOT], "count": 1}]
    assert error(slack.reactions_add, **at, name="+1") == "already_reacted"
    assert error(slack.reactions_add, **at, name=":eyes:") == "invalid_name"
    assert error(slack.reactions_add, channel="COLD", timestamp="1790000000.000200", name="x") == "is_archived"
    slack.reactions_remove(**at, name="+1")
    assert "reactions" not in slack.reactions_get(**at)["message"]
    assert error(slack.reactions_remove, **at, name="+1") == "no_reaction"
    assert error(slack.reactions_get, channel="CAPPROVALS") == "no_item_specified"
    assert error(slack.reactions_get, channel="CAPPROVALS", timestamp="soon") == "bad_timestamp"
    assert [effect["name"] for effect in world.effects()] == ["message.posted", "record.changed", "record.changed"]
