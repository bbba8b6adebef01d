import json
import queue
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from slack_bolt import App, BoltRequest
from slack_sdk.signature import SignatureVerifier

from greenroom_core.errors import Invalid, NotYet
from greenroom_slack.people.mentions import mentioning
from tests.support import SHARED
from tests.twins.slack.helpers import SEED, actions, button, card, click, client_of, payload_of, plain, section


def test_a_click_is_signed_and_changes_no_record(world, post):
    ts = post(**card("cancel-1"))["ts"]
    acted, received = click(world), world.inbox.take()
    ref, text = f"slack/message/CAPPROVALS:{ts}", "Cancel cancel-1?\nApprove\nReject"
    assert acted.saved == {"channel": "CAPPROVALS", "ts": ts, "text": text, "action_id": "approve", "value": "cancel-1"}
    assert (acted.person, acted.target) == (("UMARIA", "maria"), ref)
    verifier = SignatureVerifier(world.env["SLACK_SIGNING_SECRET"])
    assert verifier.is_valid_request(received.body, dict(received.headers))
    assert not verifier.is_valid_request(received.body + b" ", dict(received.headers))
    payload = payload_of(received)
    assert (payload["user"]["id"], payload["channel"]["name"], payload["message"]["ts"]) == ("UMARIA", "approvals", ts)
    assert (payload["actions"][0]["block_id"], payload["actions"][0]["value"]) == ("decide", "cancel-1")
    world.drain()
    [delivery] = world.entries("delivery")
    assert (delivery.data["id"], delivery.data["about"]) == (acted.delivery, [ref])
    assert len(world.entries("change")) == 1
    assert world.origin not in str(world.entries())


def test_a_click_has_the_fields_of_slacks_sample(world, post):
    path = SHARED / "data/slack/payloads/block_actions_message.json"
    if not path.exists():
        pytest.skip("Slack's samples are not on this machine")
    post(**card("k"))
    click(world)
    sample, payload = json.loads(path.read_text()), payload_of(world.inbox.take())
    assert sample.keys() <= payload.keys()
    assert all(sample[part].keys() <= payload[part].keys() for part in ("container", "message", "user", "team"))
    assert sample["actions"][0].keys() == payload["actions"][0].keys()


def test_bolt_takes_a_click_and_responds(serve):
    class Endpoint(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            self.send_response(app.dispatch(BoltRequest(body=body, headers=dict(self.headers))).status)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Endpoint) as server:
        seed = SEED | {"apps": [{"bot_events": []}]}
        world = serve({"slack": seed}, {"slack": f"http://127.0.0.1:{server.server_port}/slack/events"})
        app = App(client=client_of(world), signing_secret=world.env["SLACK_SIGNING_SECRET"])
        statuses = queue.Queue()

        @app.action("approve")
        def approve(ack, action, body, respond, say):
            ack()
            say(text="Paid", thread_ts=body["message"]["ts"])
            statuses.put(respond(f"{action['value']} approved by {body['user']['username']}").status_code)

        ts = app.client.chat_postMessage(channel="approvals", **card("cancel-1"))["ts"]
        click(world)
        thread = threading.Thread(target=server.handle_request)
        thread.start()
        assert statuses.get(timeout=30) == 200
        thread.join()
    world.drain()
    assert world.entries("delivery")[0].data["status"] == 200
    assert [(effect["name"], effect["thread"], effect["text"]) for effect in world.effects()[1:]] == [
        ("message.posted", ts, "Paid"),
        ("message.updated", None, "cancel-1 approved by maria"),
    ]
    with pytest.raises(NotYet, match="no button"):
        click(world)


def test_a_failed_click_is_never_sent_again_and_a_second_one_differs(world, post):
    post(**card("k"))
    world.inbox.answers.append(500)
    click(world)
    world.drain()
    world.advance(86_400)
    click(world)
    world.drain()
    first, second = map(payload_of, world.inbox.take_all())
    assert world.entries("delivery")[0].data["retry_in"] is None
    assert first["actions"][0]["action_ts"] != second["actions"][0]["action_ts"]
    assert first["response_url"] != second["response_url"]


def test_users_and_buttons_go_by_any_of_their_names(world, post):
    post(**card("k"))
    assert {click(world, user=user).person for user in ("maria", "@Maria", "UMARIA")} == {("UMARIA", "maria")}
    assert {click(world, button=name).saved["action_id"] for name in ("Reject", "reject")} == {"reject"}


def test_only_a_person_can_click(world):
    with pytest.raises(Invalid, match="no user 'mria'") as raised:
        click(world, user="mria")
    assert (raised.value.field, raised.value.missing[1]) == (("user",), "mria")
    for user in ("gone", "bot"):
        with pytest.raises(Invalid, match="cannot click"):
            click(world, user=user)


def test_the_newest_matching_message_is_clicked(world, post):
    first, *_ = [post(**card(key))["ts"] for key in ("cancel-1", "cancel-1-b", "cancel-10")]
    post(text="cancel-1 has no buttons here")
    assert click(world).saved["value"] == "cancel-10"
    assert click(world, message="cancel-1").saved["value"] == "cancel-1"
    target = f"slack/message/CAPPROVALS:{first}"
    assert click(world, target=target).saved["value"] == "cancel-1"
    client_of(world).chat_update(channel="CAPPROVALS", ts=first, text="Done")
    with pytest.raises(NotYet, match=target):
        click(world, target=target)


def test_a_missing_button_says_what_there_is(world, post):
    post(**card("cancel-10"))
    with pytest.raises(NotYet) as raised:
        click(world, message="cancel-1")
    assert str(raised.value) == (
        "maria does not see a button 'Approve' in a message that contains 'cancel-1'. "
        "The buttons there are: 'Approve' (approve), 'Reject' (reject) on 'Cancel cancel-10?' in approvals."
    )


@pytest.mark.parametrize(
    ("wanted", "text", "found"),
    [
        ("cancel-1", "Case *cancel-1*.", True),
        ("cancel-1", "_cancel-1_", True),
        ("cancel-1", "cancel-10 and cancel-1", True),
        ("cancel-1", "https://x.test/cancel-1/view", True),
        ("cancel-1", "cancel-10", False),
        ("cancel-1", "cancel-1b", False),
        ("cancel-1", "precancel-1", False),
        ("$12", "$12.50", False),
        ("200", "$1,200", False),
        ("Ren", "René", False),
        ("$12.50 (", "Refund $12.50 (card)", True),
        ("a.c", "abc", False),
    ],
)
def test_a_match_never_splits_a_word_or_number(wanted, text, found):
    assert bool(mentioning([text], wanted, str)) == found


def test_among_several_buttons_of_one_message_none_is_guessed(world, post):
    ana, bo = ([section(name), actions(button(action_id=name, value=key))] for name, key in [("Ana", "1"), ("Bo", "2")])
    post(text="Today", blocks=[*ana, *bo])
    assert [click(world, message=text).saved["value"] for text in ("Ana", "Bo", "2")] == ["1", "2", "2"]
    for text in (None, "Today"):
        with pytest.raises(Invalid, match="2 buttons 'Approve'"):
            click(world, message=text)


def test_buttons_in_accessories_and_attachments(world, post):
    why = {
        "type": "input",
        "block_id": "b",
        "label": plain("Why"),
        "element": {"type": "datepicker", "action_id": "on"},
    }
    inside = {"fallback": "x", "blocks": [actions(button("Inner"))]}
    post(blocks=[section("x", accessory=button("Beside")), why], attachments=[inside])
    assert click(world, button="Beside").saved["value"] is None
    state = payload_of(world.inbox.take())["state"]
    assert state == {"values": {"b": {"on": {"type": "datepicker", "selected_date": None}}}}
    click(world, button="Inner")
    container = payload_of(world.inbox.take())["container"]
    assert (container["type"], container["attachment_id"]) == ("message_attachment", 1)


def test_people_click_only_what_they_can_see(world, slack, post):
    post(**card("private"), channel="finance")
    post(**card("direct"), channel="UMARIA")
    slack.chat_postEphemeral(**card("ephemeral"), channel="approvals", user="UMARIA")
    with pytest.raises(NotYet, match="no button"):
        click(world, user="sam")
    for key, channel in [("private", "privategroup"), ("direct", "directmessage"), ("ephemeral", "approvals")]:
        click(world, message=key)
        payload = payload_of(world.inbox.take())
        assert payload["channel"]["name"] == channel
        assert payload["container"]["is_ephemeral"] == (key == "ephemeral") == ("message" not in payload)
