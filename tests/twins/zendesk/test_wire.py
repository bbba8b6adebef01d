import json

import pytest
from zenpy import Zenpy
from zenpy.lib.api_objects import Ticket

from tests.twins.zendesk.desk import ANA

LIVE = "Zq3k9LmN0pQrStUvWxYz12AbCdEfGhIjKlMnOp45"


def test_basic_and_bearer_both_act_as_the_admin(desk):
    for client in (desk.zenpy, Zenpy(subdomain="example", oauth_token=desk.token)):
        assert (client.users.me().email, client.users.me().role) == (desk.email, "admin")


def test_other_credentials_are_refused_and_never_repeated(desk):
    logins = [(f"{desk.email}/token", LIVE), ("nobody@example.com/token", desk.token), (desk.email, desk.token), None]
    for login in logins:
        response = desk.call("GET", "/tickets", auth=login)
        assert (response.status_code, response.json()) == (401, {"error": "Couldn't authenticate you"})
    assert desk.call("GET", "/tickets", auth=None, headers={"Authorization": "Basic é!"}).status_code == 401
    bearer = desk.call("GET", "/users/me", auth=None, headers={"Authorization": f"Bearer {LIVE}"})
    assert (bearer.status_code, bearer.json()["error"]) == (401, "invalid_token")
    recorded = json.dumps([entry.data for entry in desk.world.entries()]) + bearer.text
    assert LIVE not in recorded
    assert desk.token not in recorded


def test_without_credentials_me_is_anonymous(desk):
    assert desk.call("GET", "/users/me.json", auth=None).json()["user"]["name"] == "Anonymous user"


def test_the_trace_spells_a_path_without_json_and_says_what_was_shown(desk):
    desk.open()
    assert desk.get("/tickets/1.json", include="users") == desk.get("/tickets/1", include="users")
    call = next(entry.data for entry in desk.world.entries("call") if entry.service == "zendesk")
    assert (call["path"], call["params"], call["write"]) == ("/api/v2/tickets/1", {"include": "users"}, False)
    assert call["shown"] == ["zendesk/ticket/1", f"zendesk/user/{ANA}"]


def test_an_unknown_record_and_an_unknown_route_are_404s(desk):
    errors = [desk.call("GET", path) for path in ("/tickets/9", "/tickets/x", "/nonsense")]
    assert [(response.status_code, response.json()["error"]) for response in errors] == [
        (404, "RecordNotFound"),
        (404, "RecordNotFound"),
        (404, "InvalidEndpoint"),
    ]


@pytest.mark.parametrize(
    ("method", "path", "body", "named"),
    [
        ("GET", "/views.json", None, "GET /api/v2/views"),
        ("POST", "/webhooks/test", {}, "POST /api/v2/webhooks/test"),
        ("GET", "/help_center/en-us/articles", None, "GET /api/v2/help_center/en-us/articles"),
        ("PUT", "/tickets/mark_many_as_spam?ids=1", {}, "PUT /api/v2/tickets/mark_many_as_spam"),
        ("GET", "/tickets?start_time=1", None, "the parameter start_time of GET /api/v2/tickets"),
        ("GET", "/tickets?sort_by=assignee", None, "sort_by=assignee"),
        ("GET", "/tickets/1?include=metric_sets", None, "include=metric_sets"),
        ("PUT", "/tickets/1?include=metric_sets", {"ticket": {"subject": "New"}}, "include=metric_sets"),
        ("PUT", "/tickets/1", {"ticket": {"problem_id": 1}}, "ticket.problem_id"),
        ("PUT", "/tickets/1", {"ticket": {"comment": {"body": "x", "translate_to": "de"}}}, "comment.translate_to"),
        ("PUT", "/tickets/1", {"ticket": {"custom_status_id": 5}}, "ticket.custom_status_id"),
        ("PUT", f"/users/{ANA}", {"user": {"email": "other@example.com"}}, "a second e-mail address"),
    ],
)
def test_what_zendesk_has_and_the_twin_lacks_is_a_501_that_names_it(open_desk, method, path, body, named):
    desk = open_desk(tickets=[{"description": "Hello"}])
    response = desk.call(method, path, body)
    assert response.status_code == 501
    assert named in response.json()["description"]
    assert desk.world.entries("change") == []


def test_a_key_that_zendesk_does_not_know_is_only_warned_of(desk):
    response = desk.create(id=7, additional_tags=["a"], **{"é\r\nX-Other: 1": 1})
    assert (response.status_code, response.json()["ticket"]["id"], response.json()["ticket"]["tags"]) == (201, 1, [])
    assert '"ticket.id", "ticket.additional_tags"' in response.headers["X-Zendesk-API-Warn"]
    assert response.headers["Location"] == response.json()["ticket"]["url"]
    assert not {"X-Other", "Retry-After"} & set(response.headers)


def test_a_malformed_body_is_refused(desk):
    as_json = {"Content-Type": "application/json"}
    for body in (b"{", b"\xff", b"[" * 100 + b"]" * 100):
        assert desk.call("POST", "/tickets", data=body, headers=as_json).status_code == 422
    wrong = [{"tags": 5}, {"requester_id": 2**70}, {"requester": [1]}, {"due_at": "soon"}, {"custom_fields": [{}]}]
    for body in ([], {}, {"ticket": "x"}, *({"ticket": ticket} for ticket in wrong)):
        assert desk.call("POST", "/tickets", body).status_code == 400
    assert desk.create(subject={}).json()["error"]["title"] == "Invalid attribute"
    assert desk.call("POST", "/tickets", data={"ticket[description]": "x"}).status_code == 501


@pytest.mark.parametrize(
    ("do", "code", "status", "error"),
    [
        ("rate_limit", None, 429, "APIRateLimitExceeded"),
        ("server_error", None, 500, "InternalError"),
        ("auth_error", None, 401, "Couldn't authenticate you"),
        ("refuse", "UpdateConflict", 409, "UpdateConflict"),
        ("refuse", "RecordInvalid", 422, "RecordInvalid"),
        ("refuse", "SomethingElse", 422, "SomethingElse"),
    ],
)
def test_a_fault_takes_zendesks_shape(desk, do, code, status, error):
    desk.world.arm(when="zendesk POST /api/v2/tickets", do=do, code=code)
    response = desk.call("POST", "/tickets.json", {"ticket": {"description": "Hi"}})
    assert (response.status_code, response.json()["error"]) == (status, error)
    assert response.headers.get("Retry-After") == ("1" if do == "rate_limit" else None)
    assert desk.world.effects() == []


def test_a_body_over_the_limit_is_a_413(desk):
    response = desk.create(subject="x" * 12 * 2**20)
    assert (response.status_code, response.json()["error"]) == (413, "RequestEntityTooLarge")


def test_zenpy_waits_out_a_rate_limit(desk):
    desk.world.arm(when="zendesk POST /api/v2/tickets", do="rate_limit")
    assert desk.zenpy.tickets.create(Ticket(description="Hi")).ticket.id == 1
    assert desk.facts() == [("ticket.opened", "Hi")]


def test_an_idempotency_key_replays_a_create_for_two_hours(desk):
    def create(text):
        return desk.call("POST", "/tickets", {"ticket": {"description": text}}, headers={"Idempotency-Key": "k"})

    assert create("").status_code == 422
    first = create("Hi")
    desk.update(1, subject="Changed since")
    again = create("Hi")
    assert [response.headers["x-idempotency-lookup"] for response in (first, again)] == ["miss", "hit"]
    assert (again.status_code, again.json()) == (201, first.json())
    assert sum(bool(entry.data.get("replayed")) for entry in desk.world.entries("call")) == 1
    assert [effect["idempotency_key"] for effect in desk.world.effects("ticket.opened")] == ["k"]
    assert len(desk.mails()) == 1
    assert (create("Other").status_code, create("Other").json()["error"]) == (400, "IdempotentRequestError")
    desk.world.advance(2 * 3600)
    assert create("Other").json()["ticket"]["id"] == 2
    assert desk.world.origin not in json.dumps([entry.data.get("state") for entry in desk.world.entries()])


def test_an_idempotency_key_does_not_protect_an_update(desk):
    id = desk.open()
    for _ in range(2):
        desk.call("PUT", f"/tickets/{id}", {"ticket": {"comment": {"body": "Hi"}}}, headers={"Idempotency-Key": "k"})
    assert len(desk.world.effects("ticket.replied")) == 2
