"""The other ways to write: scheduled messages, pins, files and incoming webhooks."""

from urllib.request import ProxyHandler, Request, build_opener

import pytest
from slack_sdk.webhook import WebhookClient

from tests.support.served import START
from tests.twins.slack.helpers import SEED, card, client_of, error, section, send, texts

NOW = int(START)


def test_a_scheduled_message_is_posted_by_the_clock_unless_taken_back(world, slack):
    def schedule(seconds, **content):
        return slack.chat_scheduleMessage(channel="approvals", post_at=NOW + seconds, **content)["scheduled_message_id"]

    kept, dropped = schedule(600, **card("cancel-1")), schedule(900, text="No")
    assert world.entries("change")[0].data["links"]["carries"] == ["cancel-1"]
    assert [one["id"] for one in slack.chat_scheduledMessages_list(latest=NOW + 700)["scheduled_messages"]] == [kept]
    slack.chat_deleteScheduledMessage(channel="CAPPROVALS", scheduled_message_id=dropped)
    world.advance(599)
    late = error(slack.chat_deleteScheduledMessage, channel="CAPPROVALS", scheduled_message_id=kept)
    assert (late, world.effects("message.posted")) == ("invalid_scheduled_message_id", [])
    world.advance(3600)
    [effect] = world.effects("message.posted")
    assert (effect["by"], effect["id"]) == ("clock", f"CAPPROVALS:{NOW + 600}.000100")
    assert slack.chat_scheduledMessages_list()["scheduled_messages"] == []


def test_scheduling_has_limits(world, slack):
    def refused(post_at):
        return error(slack.chat_scheduleMessage, channel="CAPPROVALS", post_at=post_at, text="x")

    assert [refused(at) for at in (NOW, NOW + 121 * 86400, "soon")] == ["time_in_past", "time_too_far", "invalid_time"]
    for _ in range(30):
        slack.chat_scheduleMessage(channel="CAPPROVALS", post_at=NOW + 600, text="x")
    assert refused(NOW + 700) == "restricted_too_many"
    slack.conversations_archive(channel="CAPPROVALS")
    world.advance(600)
    assert world.effects("message.posted") == []


def test_pins_reactions_and_me_messages(slack):
    ts = slack.chat_meMessage(channel="CAPPROVALS", text="waves")["ts"]
    slack.pins_add(channel="CAPPROVALS", timestamp=ts)
    [item] = slack.pins_list(channel="CAPPROVALS")["items"]
    assert (item["message"]["subtype"], item["created"]) == ("me_message", NOW)
    assert slack.conversations_history(channel="CAPPROVALS")["pin_count"] == 1
    slack.pins_remove(channel="CAPPROVALS", timestamp=ts)
    assert slack.pins_list(channel="CAPPROVALS")["items"] == []
    slack.reactions_add(channel="CAPPROVALS", timestamp=ts, name="eyes")
    slack.reactions_add(channel="CFINANCE", timestamp="1790000000.000100", name="eyes")
    assert [page["items"][0]["message"]["text"] for page in slack.reactions_list(limit=1)] == ["waves", "Mine"]


def test_a_file_is_uploaded_shared_downloaded_and_deleted(world, slack, post):
    content, ts = bytes(range(256)), post()["ts"]
    sent = {"filename": "a b.pdf", "title": "Receipt", "initial_comment": "Here", "thread_ts": ts}
    id = slack.files_upload_v2(file=content, channel="CAPPROVALS", **sent)["file"]["id"]
    effect = world.effects("message.posted")[-1]
    assert (effect["thread"], effect["text"]) == (ts, "Here\nReceipt")
    file = slack.files_info(file=id)["file"]
    assert (file["mimetype"], file["size"], file["channels"]) == ("application/pdf", 256, ["CAPPROVALS"])
    download = Request(file["url_private_download"], headers={"Authorization": f"Bearer {slack.token}"})
    with build_opener(ProxyHandler({})).open(download) as response:
        assert response.read() == content
    assert send(file["url_private"]) == (403, "invalid_token")
    assert [slack.files_list(channel=id)["paging"]["total"] for id in ("CAPPROVALS", "CFINANCE")] == [1, 0]
    assert world.origin not in str(world.entries("change"))
    slack.files_delete(file=id)
    assert error(slack.files_info, file=id) == "file_deleted"
    assert slack.conversations_replies(channel="CAPPROVALS", ts=ts)["messages"][1]["files"][0]["mode"] == "tombstone"


def test_an_upload_is_completed_once_and_only_where_the_bot_can_write(world, slack):
    upload = slack.files_getUploadURLExternal(filename="a.txt", length=3)
    files = [{"id": upload["file_id"]}]
    assert error(slack.files_completeUploadExternal, files=files) == "file_not_found"
    assert send(upload["upload_url"], slack.token.encode()) == (200, f"OK - {len(slack.token)}")
    for channel, code in [("approvals", "channel_not_found"), ("COUTSIDE", "not_in_channel")]:
        assert error(slack.files_completeUploadExternal, files=files, channel_id=channel) == code
    assert slack.files_completeUploadExternal(files=files)["files"][0]["title"] == "a.txt"
    assert error(slack.files_completeUploadExternal, files=files) == "file_not_found"
    assert send(upload["upload_url"], b"new") == (404, "no_service")
    assert slack.token not in str(world.entries())
    with pytest.warns(UserWarning, match="files_upload"):
        assert error(slack.files_upload, content="x") == "method_deprecated"


def test_the_incoming_webhook_posts_to_the_first_channel(world, slack):
    hook = WebhookClient(world.env["SLACK_WEBHOOK_URL"])
    assert hook.send_dict({"text": "Paid", "channel": "#finance", "username": "other"}).body == "ok"
    [message] = slack.conversations_history(channel="CAPPROVALS")["messages"]
    assert (message["text"], message["subtype"], "username" in message) == ("Paid", "bot_message", False)
    assert error(slack.chat_update, channel="CAPPROVALS", ts=message["ts"], text="x") == "cant_update_message"
    for body, code in [({"text": ""}, "no_text"), ({"blocks": [section("")]}, "invalid_blocks")]:
        assert (hook.send_dict(body).status_code, hook.send_dict(body).body) == (400, code)
    assert send(hook.url, b"{") == (400, "invalid_payload")
    world.arm(when="slack * /services/**", do="rate_limit")
    assert hook.send(text="x").status_code == 429


def test_a_seed_gives_each_incoming_webhook_its_channel(serve):
    hooks = [{"channel": "finance"}, {"id": "out", "channel": "#outside"}, {"id": "old", "channel": "COLD"}]
    world = serve({"slack": SEED | {"incoming_webhooks": hooks}})
    answers = [send(world.env["SLACK_WEBHOOK_URL"] + end, b'{"text": "Hi"}') for end in ("", "/out", "/old", "/no")]
    assert answers == [(200, "ok"), (200, "ok"), (410, "channel_is_archived"), (404, "no_service")]
    assert [effect["channel"] for effect in world.effects()] == ["finance", "outside"]
    assert send(serve().env["SLACK_WEBHOOK_URL"], b'{"text": "Hi"}') == (404, "channel_not_found")


def test_every_other_collection_is_seeded(serve):
    mine = {"channel": "finance", "timestamp": "1790000000.000100", "user": "maria"}
    more = {
        "usergroups": [{"id": "SPAY", "name": "Payers", "handle": "@payers", "users": ["maria"]}],
        "reactions": [mine | {"name": "eyes"}],
        "pins": [mine],
        "files": [{"id": "F1", "filename": "a.csv", "content": "a,b", "user": "maria", "channel": "finance"}],
        "scheduled_messages": [{"channel": "approvals", "after": "1h", "text": "Later"}],
        "views": [{"user": "sam", "view": {"type": "home", "blocks": card("k")["blocks"]}}],
    }
    world = serve({"slack": SEED | more})
    slack = client_of(world)
    assert slack.usergroups_users_list(usergroup="SPAY")["users"] == ["UMARIA"]
    [pinned] = slack.pins_list(channel="CFINANCE")["items"]
    assert (pinned["created_by"], pinned["message"]["reactions"][0]["users"]) == ("UMARIA", ["UMARIA"])
    assert slack.files_info(file="F1")["file"]["groups"] == ["CFINANCE"]
    assert error(slack.files_delete, file="F1") == "cant_delete_file"
    assert world.act("slack", "click", {"user": "sam", "button": "Approve"}).saved["value"] == "k"
    world.advance(3600)
    assert texts(slack.conversations_history(channel="CAPPROVALS")) == ["Later"]
