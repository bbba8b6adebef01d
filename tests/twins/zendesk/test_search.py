from datetime import datetime

import pytest

from tests.twins.zendesk.desk import ANA, BEN, CASE, FIELDS, MARIA

TICKETS = [
    {"subject": "Please cancel", "description": "We are moving", "requester": ANA, "tags": ["vip", "churn"]}
    | {"external_id": "K-1", "created": "-10d", "custom_fields": [{"id": CASE, "value": "c-1"}]},
    {"subject": "Refund", "description": "Charged twice", "requester": BEN, "tags": ["vip"], "created": "-2d"}
    | {"status": "pending", "priority": "high", "assignee_id": MARIA},
    {"subject": "Cancellation", "description": "Done", "requester": ANA, "status": "solved", "created": "-1h"},
]
QUERIES = {
    "cancel": [1, 3],
    "ancel": [],
    '"are moving"': [1],
    "cancel -moving": [3],
    "status<solved": [1, 2],
    "status:new status:solved": [1, 3],
    "status>new status<solved": [2],
    "-status:new": [2, 3],
    "priority>=high": [2],
    "tags:vip": [1, 2],
    'tags:"vip churn"': [1],
    "tags:none": [3],
    "tags:ch*": [1],
    "requester:ANA@example.com": [1, 3],
    "-requester:ana@example.com": [2],
    f"requester:{BEN}": [2],
    "assignee:none": [1],
    "assignee:me": [3],
    "group:billing": [2],
    "subject:refund": [2],
    "description:twice": [2],
    "external_id:k-1": [1],
    "external_id:k-1 status:open": [],
    f"custom_field_{CASE}:c-1": [1],
    "fieldvalue:c-1": [1],
    "via:mail": [],
    "created>2026-11-29": [3],
    "created:2026-11-29": [2],
    "created<=2026-11-29": [1, 2],
    "updated>4hours": [3],
}


@pytest.fixture
def desk(open_desk):
    return open_desk(ticket_fields=FIELDS, tickets=TICKETS)


def test_the_common_forms(desk):
    found = {query: desk.get("/search", query=f"type:ticket {query}")["results"] for query in QUERIES}
    assert {query: sorted(result["id"] for result in results) for query, results in found.items()} == QUERIES


def test_zenpy_searches_sorts_counts_and_exports(desk):
    search = desk.zenpy.search
    assert [t.id for t in search(type="ticket", status_less_than="solved")] == [2, 1]
    assert [t.id for t in search(type="ticket", sort_by="status", sort_order="asc")] == [1, 2, 3]
    assert [t.id for t in search(type="ticket", created_between=[datetime(2026, 11, 25), datetime(2026, 12, 1)])] == [2]
    assert [user.id for user in search(type="user", email="ben@example.com")] == [BEN]
    assert search.count(type="ticket", tags="vip") == 2
    assert [t.id for t in desk.zenpy.search_export(type="ticket", cursor_pagination=2)] == [3, 2, 1]


def test_without_a_type_every_kind_that_has_the_keywords_is_searched(desk):
    assert [result["result_type"] for result in desk.get("/search", query="billing")["results"]] == ["group"]
    assert [result["id"] for result in desk.get("/search", query="external_id:cus-ana")["results"]] == [ANA]
    answer = desk.get("/search", query="status:pending", include="tickets(users)")
    assert [user["id"] for user in answer["users"]] == [BEN, MARIA]


def test_syntax_that_the_twin_lacks_is_named_never_guessed(desk):
    for term in ("brand:acme", "OR", "(a", "c*l", "status:escalated", "created>soon", "subject>a", "email:a"):
        assert desk.call("GET", "/search", params={"query": f"type:ticket {term}"}).status_code == 501
        assert desk.world.entries("call")[-1].data["unsupported"].endswith(term)


def test_the_limits_of_search(desk):
    assert desk.call("GET", "/search?query=a&page[size]=10").status_code == 400
    assert desk.call("GET", "/search/export?query=a").status_code == 400
    for query in ("query=a&page=11", "query=", "query=" + "a+" * 65, "query=" + "a" * 4097):
        refusal = desk.call("GET", f"/search?{query}")
        assert (refusal.status_code, refusal.json()["error"]) == (422, "invalid")
