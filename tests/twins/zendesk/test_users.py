import pytest
from zenpy.lib.api_objects import User

from tests.twins.zendesk.desk import ANA, BEN, BILLING, MARIA
from tests.twins.zendesk.tours import ids


def test_a_user_needs_only_a_name_and_can_be_updated(desk):
    user = desk.zenpy.users.create(User(id="", name="Cy"))
    assert (user.role, user.active, user.verified, user.email) == ("end-user", True, False, None)
    desk.world.advance(60)
    user.email, user.notes, user.user_fields = "Cy@example.com", "Calls often", {"plan": "pro"}
    desk.zenpy.users.update(user)
    user = desk.zenpy.users(id=user.id)
    assert (user.email, user.notes, user.user_fields) == ("cy@example.com", "Calls often", {"plan": "pro"})
    assert user.updated_at == "2026-12-01T12:01:00Z"


def test_a_user_sent_back_as_it_was_read_changes_nothing(desk):
    before = desk.get(f"/users/{ANA}")
    desk.world.advance(60)
    assert desk.call("PUT", f"/users/{ANA}", before).json() == before
    assert desk.world.effects() == []


@pytest.mark.parametrize(
    ("user", "key", "error"),
    [
        ({"name": "A", "email": "ANA@example.com"}, "email", "DuplicateValue"),
        ({"name": "A", "external_id": "cus-ana"}, "external_id", "DuplicateValue"),
        ({"name": "A", "email": "a@example.com\r\nBcc: b@example.com"}, "email", "InvalidValue"),
        ({"email": "new@example.com"}, "name", "ValueTooShort"),
    ],
)
def test_an_invalid_user_is_refused(desk, user, key, error):
    response = desk.call("POST", "/users", {"user": user})
    assert (response.status_code, response.json()["details"][key][0]["error"]) == (422, error)
    assert desk.world.entries("change") == []


def test_create_or_update_matches_on_address_or_external_id_in_any_case(desk):
    assert desk.zenpy.users.create_or_update(User(name="Benjamin", email="BEN@example.com")).id == BEN
    found = desk.call("POST", "/users/create_or_update", {"user": {"external_id": "cus-ana", "phone": "+15550100"}})
    assert (found.status_code, found.json()["user"]["id"], found.json()["user"]["external_id"]) == (200, ANA, "cus-ana")
    made = desk.call("POST", "/users/create_or_update", {"user": {"name": "Cy", "email": "cy@example.com"}})
    assert (made.status_code, made.headers["Location"]) == (201, made.json()["user"]["url"])
    assert desk.zenpy.users(id=BEN).name == "Benjamin"


def test_users_are_listed_and_searched(desk):
    users = desk.zenpy.users
    assert ids(users(role="end-user")) == [ANA, BEN]
    assert set(ids(users(role=["agent", "admin"]))) == {MARIA, users.me().id}
    assert len(ids(users())) == 4
    assert ids(users(ids=[BEN, 9])) == [BEN]
    assert ids(users(external_id="cus-ana")) == [ANA]
    assert [user["id"] for user in desk.get("/users", external_id="cus-ana")["users"]] == [ANA]
    for query in ("ana@example.com", "email:ANA@example.com", "rui"):
        assert ids(users.search(query)) == [ANA]
    assert ids(users.search(external_id="cus-ana")) == [ANA]
    assert ids(users.search("na@example.com")) == []


def test_only_an_admin_makes_agents_and_an_end_user_sees_only_itself(desk):
    agent = {"user": {"name": "Dee", "role": "agent"}}
    assert desk.call("POST", "/users", agent, user="maria@example.com").status_code == 403
    assert desk.call("POST", "/users", agent).status_code == 201
    assert desk.call("GET", "/users/me", user="ana@example.com").json()["user"]["id"] == ANA
    refusal = desk.call("GET", "/tickets", user="ana@example.com")
    assert (refusal.status_code, refusal.json()["error"]["title"]) == (403, "Forbidden")


def test_a_suspended_user_neither_calls_nor_requests(desk):
    for id in (ANA, MARIA):
        desk.call("PUT", f"/users/{id}", {"user": {"suspended": True}})
    assert desk.call("GET", "/tickets", user="maria@example.com").status_code == 401
    assert desk.create(requester_id=ANA).status_code == 422


def test_groups_are_listed_and_shown(desk):
    assert [(group.name, group.default) for group in desk.zenpy.groups()] == [("Support", True), ("Billing", False)]
    assert BILLING in ids(desk.zenpy.groups.assignable())
    assert desk.zenpy.groups(id=BILLING).name == "Billing"


def test_a_refused_row_of_a_job_does_not_take_the_address_of_a_later_one(desk):
    rows = [User(name="Cy", email="cy@example.com", organization_id=9), User(name="Cy", email="cy@example.com")]
    job = desk.zenpy.users.create(rows)
    refused, made = desk.get(f"/job_statuses/{job.id}")["job_status"]["results"]
    assert (refused["error"], made.get("status")) == ("UserCreateFailed", "Created")
    assert desk.zenpy.users(id=made["id"]).email == "cy@example.com"
