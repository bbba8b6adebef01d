import pytest


@pytest.fixture
def desk(open_desk):
    return open_desk(tickets=[{"description": f"Ticket {number}"} for number in range(5)])


def ids(answer):
    return [ticket["id"] for ticket in answer["tickets"]]


def test_zenpy_reads_every_page_of_either_kind(open_desk):
    desk = open_desk(tickets=[{"description": "One of many"}] * 105)
    for by_cursor in (True, False):
        assert [ticket.id for ticket in desk.zenpy.tickets(cursor_pagination=by_cursor)] == list(range(1, 106))
    assert len(ids(desk.get("/tickets?page[size]=500"))) == len(ids(desk.get("/tickets?per_page=500"))) == 100


@pytest.mark.parametrize(("sort", "order"), [("", [1, 2, 3, 4, 5]), ("&sort=-id", [5, 4, 3, 2, 1])])
def test_cursors_lead_both_ways_and_the_last_page_still_has_one(desk, sort, order):
    first = desk.get(f"/tickets?page[size]=3{sort}")
    last = desk.get(first["links"]["next"])
    assert (ids(first) + ids(last), first["meta"]["has_more"], last["meta"]["has_more"]) == (order, True, False)
    assert ids(desk.get(last["links"]["prev"])) == order[:3]
    beyond = desk.get(last["links"]["next"])
    assert (ids(beyond), beyond["meta"]["after_cursor"], beyond["links"]["next"]) == ([], None, None)


def test_a_cursor_outlives_its_record(desk):
    first = desk.get("/tickets?page[size]=2")
    desk.call("DELETE", "/tickets/2")
    assert ids(desk.get(first["links"]["next"])) == [3, 4]


def test_offsets_count_and_link_and_keep_the_sort(desk):
    first = desk.get("/tickets.json", per_page=3, sort_by="id", sort_order="desc")
    last = desk.get(first["next_page"])
    assert (ids(first), ids(last), last["count"]) == ([5, 4, 3], [2, 1], 5)
    assert (first["previous_page"], last["next_page"]) == (None, None)
    assert ids(desk.get(last["previous_page"])) == [5, 4, 3]


def test_cursors_drop_sort_by(desk):
    assert ids(desk.get("/tickets?page[size]=2&sort_by=id&sort_order=desc")) == [1, 2]


def test_bad_paging_is_refused(desk):
    by_time = desk.get("/tickets?page[size]=1")["meta"]["after_cursor"]
    queries = ["page[size]=0", "page[size]=x", "page[after]=é", "page[size]=1&sort=subject", "sort_order=up"]
    queries += [f"page[after]={by_time}&sort=id", f"page[after]={by_time}&page[before]={by_time}", "page=101"]
    answers = [desk.call("GET", f"/tickets?{query}") for query in queries]
    assert {answer.status_code for answer in answers} == {400}
    codes = [answer.json()["errors"][0]["code"] for answer in answers]
    assert codes == ["InvalidPaginationParameter"] * 7 + ["InvalidPaginationDepth"]
