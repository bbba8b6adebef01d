import pytest
from slack_sdk.webhook import WebhookClient

from greenroom_core.errors import Invalid, Unsupported
from greenroom_core.wire import Outcome, Webhook
from greenroom_slack import SlackTwin
from tests.twins.slack.helpers import act, answering, command, field, modal, payload_of, section, texts


def test_a_command_is_a_plain_form_in_the_users_first_channel(world):
    form = command(world, text="cancel-1 12")
    assert (form["command"], form["text"], form["user_id"]) == ("/refund", "cancel-1 12", "UMARIA")
    assert (form["channel_id"], form["channel_name"]) == ("CAPPROVALS", "approvals")
    assert command(world, channel="@bot")["channel_name"] == "directmessage"
    assert world.effects("message.posted") == []
    for fields, why in [({"command": "refund 1"}, "like /refund"), ({"channel": "finance"}, "not among the members")]:
        with pytest.raises(Invalid, match=why):
            act(world, "command", **{"user": "sam", "command": "/refund"} | fields)


def test_the_answer_is_for_the_user_alone_unless_it_says_otherwise(world, slack):
    for body in ("On it", {"text": "Working"}, {"text": "Done", "response_type": "in_channel"}):
        answering(world, body)
        command(world, text="12")
    assert [(effect["text"], effect["by"]) for effect in world.effects()] == [
        (text, "app") for text in ("On it", "Working", "Done")
    ]
    assert texts(slack.conversations_history(channel="CAPPROVALS")) == ["Done", "/refund 12"]


def test_a_failed_or_malformed_answer_posts_nothing_and_is_not_asked_for_again(world):
    for body, status in [("Sorry", 500), ({"blocks": [section("")], "response_type": "in_channel"}, 200)]:
        answering(world, body, status)
        command(world)
    assert (world.effects(), [entry.data["retry_in"] for entry in world.entries("delivery")]) == ([], [None, None])


def test_an_answer_that_the_twin_cannot_read_is_never_dropped_in_silence(world):
    command(world)
    sent = world.entries("delivery")[0].data
    webhook, outcome = (
        Webhook(sent["id"], sent["type"], sent["payload"], 0),
        Outcome(200, body=b'{"blocks": [{"type": "video"}]}'),
    )
    with pytest.raises(Unsupported, match="video"):
        SlackTwin().answered(world.world.begin("slack", "app"), webhook, outcome)


def test_its_response_url_adds_messages_and_replaces_only_on_request(world):
    hook = WebhookClient(command(world)["response_url"])
    statuses = [hook.send(text="One").status_code, hook.send(text="Two").status_code]
    statuses += [hook.send(text=str(number), replace_original=True).status_code for number in range(4)]
    assert statuses == [200] * 5 + [404]
    assert [effect["name"] for effect in world.effects()] == ["message.posted"] * 2 + ["message.updated"] * 3


def test_a_modal_may_ask_for_a_response_url(world, slack):
    view = modal(field("where", "conversations_select", response_url_enabled=True))
    slack.views_open(trigger_id=command(world)["trigger_id"], view=view)
    act(world, "submit", values={"where": "finance"})
    [given] = payload_of(world.inbox.take())["response_urls"]
    WebhookClient(given["response_url"]).send(text="Filed", response_type="in_channel")
    assert texts(slack.conversations_history(channel=given["channel_id"]))[0] == "Filed"
