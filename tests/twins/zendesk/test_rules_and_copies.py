"""Triggers, CCs, jobs, requests and search lag: the traps that the tours do not spring."""

import base64
import hmac
import json

import pytest

from tests.twins.zendesk.desk import ANA, BEN, BILLING, MARIA, PEOPLE, Desk

HOOK = {"id": "H1", "name": "App", "endpoint": "https://app.example/hook", "status": "active"}
HOOK |= {"http_method": "POST", "request_format": "json", "subscriptions": ["conditional_ticket_events"]}


def trigger(condition, *actions):
    field, operator, *value = condition.split(" ", 2)
    conditions = [{"field": field, "operator": operator, "value": value[0] if value else None}]
    return {"title": condition, "all": conditions, "actions": [{"field": f, "value": v} for f, v in actions]}


def test_a_trigger_sends_its_own_body_signed_to_the_wired_url_only(open_desk):
    template = '{"id": {{ticket.id}}, "text": "{{ticket.latest_comment}}", "status": "{{ ticket.status }}"}'
    rule = trigger("comment_includes_word includes cancel", ("notification_webhook", ["H1", template]))
    desk = open_desk(webhooks=["zendesk"], zendesk={"webhooks": [HOOK], "triggers": [rule]})
    desk.open(body="Hello")
    desk.open(body='Please "cancel"\nnow')
    desk.world.drain()
    [sent] = [each for each in desk.world.inbox.take_all() if each.headers["X-Zendesk-Webhook-Id"] == "H1"]
    assert json.loads(sent.body) == {"id": 2, "text": 'Please "cancel"\nnow', "status": "New"}
    signed = sent.headers["X-Zendesk-Webhook-Signature-Timestamp"].encode() + sent.body
    digest = hmac.digest(desk.world.env["ZENDESK_WEBHOOK_SECRET"].encode(), signed, "sha256")
    assert sent.headers["X-Zendesk-Webhook-Signature"] == base64.b64encode(digest).decode()


def test_user_events_need_a_subscription(open_desk):
    desk = open_desk(webhooks=["zendesk"])
    desk.call("POST", "/users", {"user": {"name": "Cy"}})
    desk.call("POST", "/webhooks", {"webhook": HOOK | {"subscriptions": ["zen:event-type:user.created"]}})
    id = desk.call("POST", "/users", {"user": {"name": "Di"}}).json()["user"]["id"]
    desk.world.drain()
    assert [json.loads(each.body)["subject"] for each in desk.world.inbox.take_all()] == [f"zen:user:{id}"]


@pytest.mark.parametrize(
    ("condition", "fires", "does_not"),
    [
        ("status value pending", {"status": "pending"}, {"subject": "x"}),
        ("status greater_than open", {"status": "hold"}, {"status": "open"}),
        ("status value_previous new", {"status": "open"}, {"subject": "x"}),
        ("assignee_id changed", {"assignee_id": MARIA}, {"subject": "x"}),
        (f"group_id is_not {BILLING}", {"subject": "x"}, {"group_id": BILLING}),
        ("current_tags not_includes a b", {"tags": ["c"]}, {"tags": ["b"]}),
        ("comment_is_public is false", {"comment": {"body": "x", "public": False}}, {"comment": {"body": "x"}}),
        ("subject_includes_word is my plan", {"subject": "End My Plan"}, {"subject": "my other plan"}),
    ],
)
def test_conditions(open_desk, condition, fires, does_not):
    desk = open_desk(tickets=[{"description": "Hi"}] * 2, triggers=[trigger(condition, ("priority", "urgent"))])
    changed = [desk.update(id, **fields).json()["ticket"] for id, fields in ((1, fires), (2, does_not))]
    assert [ticket["priority"] for ticket in changed] == ["urgent", None]


def test_triggers_start_over_and_fire_once_each(open_desk):
    mail = ("notification_user", ["requester_id", "Hot: {{ticket.title}}", "Hi {{ticket.requester.first_name}}"])
    desk = open_desk(
        triggers=[trigger("current_tags includes hot", mail), trigger("role is end_user", ("current_tags", "hot"))]
    )
    desk.open(subject="Cancel")
    assert sorted(m["subject"] for m in desk.mails()) == ["Hot: Cancel", "[Request received]"]


@pytest.mark.parametrize(
    ("rule", "status"),
    [
        (trigger("via_id is 4", ("status", "open")), 501),
        (trigger("status is new", ("satisfaction_score", "offered")), 501),
        (trigger("status is new", ("notification_webhook", ["H1", "{{ticket.brand.name}}"])), 501),
        (trigger("status is new", ("notification_webhook", ["H1", "{% if x %}"])), 501),
        (trigger("status is new", ("notification_webhook", ["H2", "{}"])), 501),
        (trigger("status is new", ("notification_webhook", ["H3", "{}"])), 422),
        (trigger("status is new", ("assignee_id", ANA)), 422),
        (trigger("status is done", ("status", "open")), 422),
    ],
)
def test_a_trigger_that_would_not_run_as_written_is_not_saved(open_desk, rule, status):
    desk = open_desk(zendesk={"webhooks": [HOOK, HOOK | {"id": "H2", "http_method": "GET"}]})
    assert (desk.call("POST", "/triggers", {"trigger": rule}).status_code, desk.facts()) == (status, [])


def test_ccs_get_public_comments_and_followers_get_nothing(open_desk):
    desk = open_desk(tickets=[{"description": "Hi", "requester_id": ANA, "collaborators": ["ben@example.com", MARIA]}])
    desk.update(1, comment={"body": "Note", "public": False}, email_ccs=[{"user_email": "cy@example.com"}])
    desk.update(1, comment={"body": "To both"})
    desk.update(1, comment={"body": "To Ana"}, email_ccs=[{"user_id": BEN, "action": "delete"}])
    mails = sorted(desk.mails(), key=lambda mail: mail["text"])
    assert [(m["to"], m["cc"]) for m in mails] == [
        (["ana@example.com"], []),
        (["ana@example.com"], ["ben@example.com"]),
    ]
    too_many = [{"user_email": f"{n}@example.com"} for n in range(49)]
    assert (desk.update(1, email_ccs=too_many).status_code, desk.ticket(1)["collaborator_ids"]) == (422, [MARIA])


def test_a_refused_row_changes_nothing_and_the_job_still_completes(desk):
    rows = [{"description": "A"}, {"requester": "new@example.com"}, {"description": "C"}]
    job = desk.get(desk.call("POST", "/tickets/create_many", {"tickets": rows}).json()["job_status"]["url"])[
        "job_status"
    ]
    assert (job["status"], [row.get("id") or row["error"] for row in job["results"]]) == (
        "completed",
        [1, "TicketCreateFailed", 2],
    )
    assert desk.get("/users/search", query="new@example.com")["users"] == []
    assert desk.call("POST", "/tickets/create_many", {"tickets": rows * 34}).json()["error"] == "TooManyValues"
    desk.update(1, tags=["a", "b"])
    desk.call(
        "PUT",
        "/tickets/update_many?ids=1,2",
        {"ticket": {"additional_tags": ["c"], "remove_tags": ["a"], "status": "solved"}},
    )
    assert [desk.ticket(id)["tags"] for id in (1, 2)] == [["b", "c"], ["c"]]
    assert [effect["by"] for effect in desk.world.effects("ticket.solved")] == ["app", "app"]


def test_an_end_user_reaches_only_her_own_requests(desk):
    def call(user, method, path, **request):
        return desk.call(method, path, {"request": request} if request else None, user=f"{user}@example.com")

    assert call("ana", "POST", "/requests", subject="Help", comment={"body": "Hi", "public": False}).status_code == 201
    desk.update(1, status="hold")
    assert call("ana", "GET", "/requests/1").json()["request"]["status"] == "open"
    refused = [call("ben", "GET", "/requests/1"), call("ben", "PUT", "/requests/1", comment={"body": "x"})]
    refused += [call("ana", "GET", "/tickets/1"), call("maria", "POST", "/groups")]
    assert [response.status_code for response in refused] == [403] * 4
    assert desk.call("DELETE", f"/users/{ANA}").status_code == 422


def test_a_restored_ticket_is_not_solved_again_and_still_closes(open_desk):
    desk = open_desk(tickets=[{"description": "Hi", "status": "solved"}])
    desk.call("DELETE", "/tickets/1")
    desk.call("PUT", "/deleted_tickets/1/restore")
    desk.world.advance(4 * 86400)
    assert ({name for name, _ in desk.facts()}, desk.ticket(1)["status"]) == ({"record.changed"}, "closed")


def test_search_trails_writes_by_the_seeds_lag(serve):
    desk = Desk(serve(seed={"lag": {"search": "1m"}, "zendesk": PEOPLE}))

    def found():
        return [
            desk.get("/search/count", query=query)["count"] for query in ("external_id:a", "external_id:b", "refunded")
        ]

    desk.create(external_id="a")
    assert (found(), desk.get("/tickets", external_id="a")["count"]) == ([0, 0, 0], 1)
    desk.world.advance(60)
    desk.update(1, external_id="b", comment={"body": "Refunded"})
    assert found() == [1, 0, 0]
    desk.world.advance(60)
    assert found() == [0, 1, 1]


def test_the_newer_collections_of_a_seed(open_desk):
    desk = open_desk(
        organizations=[{"id": 7, "name": "Acme", "group_id": BILLING}],
        organization_memberships=[{"user_id": ANA, "organization_id": 7}],
        groups=[*PEOPLE["groups"], {"id": 302, "name": "Refunds"}],
        group_memberships=[{"user_id": MARIA, "group_id": 302}],
        tickets=[{"description": "Hi", "requester_id": ANA}],
        comments=[{"ticket_id": 1, "body": "Hello", "author_id": MARIA}],
        macros=[{"id": 8, "title": "Low", "actions": [{"field": "priority", "value": "low"}]}],
    )
    ticket = desk.get("/tickets/1/macros/8/apply")["result"]["ticket"]
    assert (ticket["organization_id"], ticket["group_id"], ticket["priority"]) == (7, BILLING, "low")
    assert (desk.ticket(1)["comment_count"], desk.get(f"/users/{MARIA}/groups")["count"]) == (2, 2)
