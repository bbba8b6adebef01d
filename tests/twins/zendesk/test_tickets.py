import pytest
from zenpy.lib.api_objects import Comment, Ticket, User
from zenpy.lib.exception import APIException, RecordNotFoundException, TooManyValuesException

from tests.twins.zendesk.desk import ANA, BEN, BILLING, DAY, MARIA, Desk


def test_a_created_ticket_has_the_defaults_and_reads_back(desk):
    made = desk.zenpy.tickets.create(Ticket(subject="Call", comment=Comment(body="Phoned <today>"), tags=["A b"]))
    ticket, me = desk.zenpy.tickets(id=made.ticket.id), desk.zenpy.users.me()
    assert (ticket.id, ticket.status, ticket.priority, ticket.assignee_id) == (1, "new", None, None)
    assert (ticket.description, ticket.raw_subject, ticket.tags) == ("Phoned <today>", "Call", ["a", "b"])
    assert (ticket.requester_id, ticket.submitter_id, ticket.via.channel) == (me.id, me.id, "api")
    assert ticket.url == f"{desk.world.origin}/api/v2/tickets/1.json"
    [comment] = desk.zenpy.tickets.comments(ticket)
    assert comment.html_body == '<div class="zd-comment" dir="auto"><p dir="auto">Phoned &lt;today&gt;</p></div>'
    assert (comment.id, comment.audit_id) == (made.audit.events[0]["id"], made.audit.id)
    assert desk.facts() == [("ticket.opened", "Phoned <today>")]


def test_a_requester_is_found_or_made(desk):
    made = desk.zenpy.tickets.create(Ticket(description="Hi", requester=User(name="Cy", email="Cy@Example.com")))
    assert (made.ticket.requester.name, made.ticket.requester.role) == ("Cy", "end-user")
    for requester in ("ANA@example.com", ANA, {"email": "ana@example.com", "name": "Other"}):
        assert desk.create(requester=requester).json()["ticket"]["requester_id"] == ANA
    assert desk.create(requester=ANA, requester_id=BEN).json()["ticket"]["requester_id"] == BEN
    assert desk.create(submitter_id=BEN).json()["audit"]["events"][0]["author_id"] == BEN
    assert desk.update(1, requester_id=BEN).json()["ticket"]["requester_id"] == BEN


@pytest.mark.parametrize(
    ("ticket", "key"),
    [
        ({"comment": {"body": "  "}}, "base"),
        ({"status": "done"}, "status"),
        ({"priority": "top"}, "priority"),
        ({"assignee_id": ANA}, "assignee"),
        ({"assignee_email": "nobody@example.com"}, "assignee"),
        ({"group_id": 9}, "group"),
        ({"requester_id": 9}, "requester"),
        ({"requester": "not an address"}, "requester"),
        ({"comment": {"body": "x", "author_id": 9}}, "author"),
        ({"via_followup_source_id": 9}, "source"),
    ],
)
def test_an_invalid_ticket_leaves_nothing_behind(desk, ticket, key):
    response = desk.create(**{"requester": "new@example.com"} | ticket)
    assert (response.status_code, response.json()["error"]) == (422, "RecordInvalid")
    assert list(response.json()["details"]) == [key]
    assert desk.world.entries("change") == []
    assert desk.world.entries("call")[-1].data["refused"]
    assert desk.create().json()["ticket"]["id"] == 1


def test_comments_are_replies_or_notes_and_all_are_about_the_ticket(desk):
    ticket = desk.zenpy.tickets(id=desk.open(body="Cancel"))
    for comment in (Comment(body="Note", public=False), Comment(body="Done"), Comment(html_body="<p>A &amp; B</p>")):
        ticket.comment = comment
        desk.zenpy.tickets.update(ticket)
    seen = [(comment.body, comment.public) for comment in desk.zenpy.tickets.comments(ticket)]
    assert seen == [("Cancel", True), ("Note", False), ("Done", True), ("A & B", True)]
    assert desk.facts()[1:] == [("ticket.noted", "Note"), ("ticket.replied", "Done"), ("ticket.replied", "A & B")]
    about = {(e["record"], e["ticket"], e["requester"], e["by"]) for e in desk.world.effects("ticket.replied")}
    assert about == {("zendesk/ticket/1", 1, "ana@example.com", "app")}
    assert desk.ticket(1)["status"] == "new"
    assert desk.get("/tickets/1/comments/count")["count"]["value"] == 4
    assert desk.get("/tickets/1/comments", sort_order="desc")["comments"][0]["body"] == "A & B"
    assert desk.get("/tickets/1", include="comment_count")["ticket"]["comment_count"] == 4
    assert "comment_count" not in desk.get("/tickets/1")["ticket"]


def test_a_comment_that_does_not_say_is_as_public_as_the_first(desk):
    assert desk.create(comment={"body": "Internal", "public": False}).json()["ticket"]["is_public"] is False
    assert desk.update(1, comment={"body": "Open", "public": True}).json()["ticket"]["is_public"] is True
    desk.update(1, comment={"body": "Unsaid"})
    assert desk.facts()[-1] == ("ticket.noted", "Unsaid")


def test_a_ticket_takes_only_so_many_comments(desk, monkeypatch):
    monkeypatch.setattr("greenroom_zendesk.ticket_writes.MOST_COMMENTS", 2)
    id = desk.open()
    assert [desk.update(id, comment={"body": "More"}).status_code for _ in range(2)] == [200, 422]


def test_an_assignee_opens_a_ticket_and_nothing_returns_to_new(desk):
    id = desk.open()
    ticket = desk.update(id, assignee_email="maria@example.com", priority="high").json()["ticket"]
    assert (ticket["status"], ticket["assignee_id"], ticket["group_id"]) == ("open", MARIA, BILLING)
    assert [ticket.id for ticket in desk.zenpy.users.assigned(MARIA)] == [id]
    ticket = desk.update(id, assignee_id=None, status="new", priority=None).json()["ticket"]
    assert (ticket["status"], ticket["assignee_id"], ticket["priority"]) == ("open", None, "high")


def test_solving_assigns_the_solver_and_happens_once(desk):
    id = desk.open(body="Cancel")
    solve = {"ticket": {"status": "solved", "comment": {"body": "Done"}}}
    assert desk.call("PUT", f"/tickets/{id}", solve, user="maria@example.com").json()["ticket"]["assignee_id"] == MARIA
    desk.update(id, status="solved")
    assert desk.facts()[1:] == [("ticket.replied", "Done"), ("ticket.solved", "Done")]


def test_without_the_setting_solving_needs_an_assignee_and_the_required_fields(open_desk):
    fields = [{"id": 7, "title": "Amount", "type": "integer", "required": True}]
    desk = open_desk(settings=[{"assign_tickets_upon_solve": False}], ticket_fields=fields)
    id = desk.open()
    refusal = desk.update(id, status="solved", comment={"body": "Lost"})
    assert refusal.status_code == 422
    assert [(entry["description"], entry["ticket_field_type"]) for entry in refusal.json()["details"]["base"]] == [
        ("Assignee: is required when solving a ticket", "FieldAssignee"),
        ("Amount: is required when solving a ticket", "FieldInteger"),
    ]
    assert (desk.ticket(id)["status"], desk.ticket(id)["comment_count"]) == ("new", 1)
    assert desk.update(id, status="solved", assignee_id=MARIA, custom_fields=[{"id": 7, "value": 0}]).ok


@pytest.mark.parametrize("status", ["pending", "hold", "solved"])
def test_only_an_end_users_comment_reopens(desk, status):
    id = desk.open()
    desk.update(id, status=status)
    assert desk.update(id, comment={"body": "From us"}).json()["ticket"]["status"] == status
    assert desk.update(id, comment={"body": "From her", "author_id": ANA}).json()["ticket"]["status"] == "open"


def test_a_ticket_closes_four_days_after_it_was_last_solved(desk):
    id = desk.open()
    desk.update(id, status="solved")
    desk.world.advance(3 * DAY)
    desk.update(id, status="open")
    desk.world.advance(2 * DAY)
    desk.update(id, status="solved")
    desk.world.advance(4 * DAY - 1)
    assert desk.update(id, subject="Later").json()["ticket"]["status"] == "solved"
    desk.world.advance(1)
    assert (desk.ticket(id)["status"], desk.ticket(id)["updated_at"]) == ("closed", "2026-12-10T12:00:00Z")
    assert len(desk.world.effects("ticket.solved")) == 2
    assert [desk.world.effects()[-1][name] for name in ("name", "by")] == ["record.changed", "clock"]


def test_a_ticket_closed_outright_counts_as_solved_and_can_only_be_followed_up(desk):
    id = desk.open()
    assert desk.create(via_followup_source_id=id).status_code == 422
    desk.update(id, status="closed")
    assert desk.facts()[-1] == ("ticket.solved", None)
    with pytest.raises(APIException, match="closed prevents ticket update"):
        desk.zenpy.tickets.update(Ticket(id=id, comment=Comment(body="Late")))
    follow_up = desk.create(via_followup_source_id=id).json()["ticket"]
    assert (follow_up["via"]["source"]["rel"], follow_up["via"]["source"]["from"]["ticket_id"]) == ("follow_up", id)
    assert desk.ticket(id)["followup_ids"] == [follow_up["id"]]


@pytest.mark.parametrize("flag", [True, False, "true"])
def test_a_safe_update_refuses_a_stale_stamp(desk, flag):
    id = desk.open()
    stamp = desk.ticket(id)["updated_at"]
    desk.world.advance(5)
    assert desk.update(id, subject="One", safe_update=flag, updated_stamp=stamp).ok
    stale = desk.update(id, subject="Two", safe_update=flag, updated_stamp=stamp)
    assert (stale.status_code, stale.json()["error"], desk.ticket(id)["subject"]) == (409, "UpdateConflict", "One")
    assert desk.update(id, subject="Three", updated_stamp=stamp).ok


def test_a_ticket_sent_back_as_it_was_read_changes_nothing(desk):
    id = desk.open()
    before, changes = desk.get(f"/tickets/{id}"), len(desk.world.entries("change"))
    desk.world.advance(60)
    answer = desk.call("PUT", f"/tickets/{id}", before).json()
    assert (answer["ticket"], answer["audit"]["events"]) == (before["ticket"], [])
    assert len(desk.world.entries("change")) == changes


def test_audits_list_each_write(desk):
    id = desk.open()
    desk.update(id, assignee_id=MARIA, tags=["vip"], metadata={"case": "c-1"})
    first, second = desk.zenpy.tickets.audits(id)
    assert [event["type"] for event in first.events][:2] == ["Comment", "Create"]
    assert {event["field_name"]: (event["previous_value"], event["value"]) for event in second.events} == {
        "custom_status_id": ("20000000000201", "20000000000202"),
        "status": ("new", "open"),
        "assignee_id": (None, str(MARIA)),
        "group_id": (None, str(BILLING)),
        "tags": ([], ["vip"]),
    }
    assert desk.get(f"/tickets/{id}/audits/{second.id}")["audit"]["metadata"]["custom"] == {"case": "c-1"}
    assert desk.call("GET", f"/tickets/{desk.open()}/audits/{second.id}").status_code == 404


def test_tickets_are_found_by_ids_external_id_and_requester(desk):
    for requester, external_id in ((ANA, "k-1"), (BEN, "k-2"), (ANA, "k-1")):
        desk.create(requester_id=requester, external_id=external_id)
    assert [ticket.id for ticket in desk.zenpy.tickets(ids=[2, 99, 3])] == [2, 3]
    assert [ticket.id for ticket in desk.zenpy.tickets(external_id="k-1")] == [1, 3]
    assert [ticket.id for ticket in desk.zenpy.users.requested(BEN)] == [2]
    assert desk.get("/tickets/count")["count"]["value"] == 3
    with pytest.raises(TooManyValuesException):
        desk.zenpy.tickets(ids=list(range(1, 102)))


def test_sideloads_stand_beside_the_answer(desk):
    desk.create(requester_id=ANA, submitter_id=ANA, assignee_id=MARIA)
    answer = desk.get("/tickets/1", include="users,groups,organizations")
    assert [[item["id"] for item in answer[name]] for name in ("users", "groups")] == [[ANA, MARIA], [BILLING]]
    assert answer["organizations"] == []
    assert [user["id"] for user in desk.get("/tickets/1/comments", include="users")["users"]] == [ANA]
    assert [ticket.id for ticket in desk.zenpy.tickets(include=["users"])] == [1]


def test_a_deleted_ticket_is_gone_with_its_timer_and_its_id_is_not_reused(desk):
    id = desk.open()
    desk.update(id, status="solved")
    desk.zenpy.tickets.delete(Ticket(id=id))
    desk.world.advance(5 * DAY)
    with pytest.raises(RecordNotFoundException):
        desk.zenpy.tickets(id=id)
    assert desk.call("GET", f"/tickets/{id}/comments").status_code == 404
    assert desk.open() == id + 1


def test_a_custom_status_that_the_status_does_not_imply_is_not_ignored(desk):
    new = desk.create().json()["ticket"]["custom_status_id"]
    assert desk.update(1, status="open", custom_status_id=new + 2).status_code == 501
    assert desk.update(1, status="open", custom_status_id=new).json()["ticket"]["status"] == "open"


def test_a_create_in_the_background_is_not_done_in_the_foreground(desk):
    assert desk.call("POST", "/tickets?async=true", {"ticket": {"description": "Hi"}}).status_code == 501


def test_generated_timestamp_is_set_after_the_answer_to_a_create(desk):
    assert desk.create().json()["ticket"]["generated_timestamp"] == 0
    assert desk.get("/tickets/1")["ticket"]["generated_timestamp"] > 0


def test_an_export_that_would_hold_a_deleted_ticket_says_that_it_does_not_know(desk):
    desk.create(), desk.create(), desk.call("DELETE", "/tickets/1")
    desk.world.advance(61)
    for path in ("/incremental/tickets", "/incremental/tickets/cursor"):
        assert desk.call("GET", f"{path}?start_time=1").status_code == 501
        assert [ticket["id"] for ticket in desk.get(path, start_time=1, exclude_deleted="true")["tickets"]] == [2]


def test_with_a_lag_a_job_is_queued_then_working_then_completed(serve):
    desk = Desk(serve(seed={"lag": {"job": "10s"}}))
    url = desk.call("POST", "/tickets/create_many", {"tickets": [{"description": "Hi"}] * 4}).json()["job_status"][
        "url"
    ]
    polls = []
    for _ in range(3):
        job = desk.get(url)["job_status"]
        polls.append((job["status"], job["progress"], len(job["results"] or ())))
        desk.world.advance(5)
    assert polls == [("queued", None, 0), ("working", 2, 0), ("completed", 4, 4)]
