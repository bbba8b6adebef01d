import base64
import hmac
import json

import pytest

from greenroom_core.clock import from_iso
from greenroom_core.wire import Outcome, Webhook
from greenroom_zendesk import ZendeskTwin
from tests.twins.zendesk.desk import ANA, CASE, DAY, FIELDS, MARIA


@pytest.fixture
def desk(open_desk):
    return open_desk(webhooks=["zendesk"], ticket_fields=FIELDS, tickets=[{"description": "Hi", "requester": ANA}])


def events(desk):
    desk.world.drain()
    payloads = [json.loads(received.body) for received in desk.world.inbox.take_all()]
    return {payload["type"].removeprefix("zen:event-type:ticket."): payload["event"] for payload in payloads}


def test_a_new_ticket_is_announced_and_signed_with_the_real_time(desk):
    desk.open(subject="Cancel")
    received = desk.world.inbox.take()
    stamp = received.headers["X-Zendesk-Webhook-Signature-Timestamp"]
    digest = hmac.digest(desk.world.env["ZENDESK_WEBHOOK_SECRET"].encode(), stamp.encode() + received.body, "sha256")
    assert received.headers["X-Zendesk-Webhook-Signature"] == base64.b64encode(digest).decode()
    assert abs(from_iso(stamp) - desk.world.entries()[0].wall) < DAY / 24
    payload = json.loads(received.body)
    assert (payload["type"], payload["subject"]) == ("zen:event-type:ticket.created", "zen:ticket:2")
    assert payload["time"] == "2026-12-01T12:00:00Z"
    detail = payload["detail"]
    assert (detail["id"], detail["status"], detail["requester_id"], detail["subject"]) == ("2", "NEW", "101", "Cancel")
    assert events(desk) == {}


def test_the_apps_own_write_is_announced_change_by_change(desk):
    changes = {"status": "pending", "assignee_id": MARIA, "tags": ["a"], "custom_fields": [{"id": CASE, "value": "c"}]}
    desk.update(1, comment={"body": "Note", "public": False}, **changes)
    sent = events(desk)
    comment = sent.pop("comment_added")["comment"]
    assert (comment["body"], comment["is_public"], comment["author"]["is_staff"]) == ("Note", False, True)
    assert sent.pop("custom_field_changed")["current"] == {"value": "c"}
    assert sent == {
        "status_changed": {"current": "PENDING", "previous": "NEW"},
        "agent_assignment_changed": {"current": "201", "previous": None},
        "group_assignment_changed": {"current": "301", "previous": None},
        "tags_changed": {"tags_added": ["a"], "tags_removed": []},
    }
    desk.update(1, **changes)
    assert events(desk) == {}


def test_a_reply_the_closing_timer_and_a_delete_are_announced(desk):
    desk.world.act("zendesk", "reply", {"ticket": 1, "body": "Credit"})
    assert events(desk)["comment_added"]["comment"]["author"] == {"id": "101", "name": "Ana Ruiz", "is_staff": False}
    desk.update(1, status="solved")
    events(desk)
    desk.world.advance(4 * DAY)
    assert events(desk) == {"status_changed": {"current": "CLOSED", "previous": "SOLVED"}}
    desk.call("DELETE", "/tickets/1")
    assert events(desk) == {"soft_deleted": {}}


def test_a_retry_repeats_the_event(desk):
    desk.world.inbox.answers.append((503, {"Retry-After": "30"}))
    desk.update(1, subject="New")
    first = desk.world.inbox.take()
    desk.world.drain()
    desk.world.advance(30)
    assert desk.world.inbox.take().body == first.body


@pytest.mark.parametrize(
    ("outcome", "retries"),
    [
        (Outcome(failure="timeout"), 5),
        (Outcome(failure="connection"), 5),
        (Outcome(409), 3),
        (Outcome(429, {"retry-after": "59"}), 5),
        (Outcome(503, {"retry-after": "60"}), 0),
        (Outcome(503, {"retry-after": "soon"}), 0),
        (Outcome(429), 0),
        (Outcome(500), 0),
        (Outcome(403), 0),
    ],
)
def test_only_some_failures_are_retried(outcome, retries):
    waits = [ZendeskTwin().retry_after(Webhook("1", "ticket.created", {}, 0, n), outcome) for n in range(1, 8)]
    assert [wait is not None for wait in waits] == [True] * retries + [False] * (7 - retries)
