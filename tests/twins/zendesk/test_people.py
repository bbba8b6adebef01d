import pytest

from greenroom_core.errors import Invalid, NotYet
from tests.twins.zendesk.desk import ANA


def reply(desk, **fields):
    return desk.world.act("zendesk", "reply", {"body": "A refund, please"} | fields)


def test_an_unknown_customer_opens_a_ticket_and_becomes_an_end_user(desk):
    fields = {"from": "cy@example.com", "name": "Cy Lee", "subject": "Cancel", "body": "We are moving"}
    acted = desk.world.act("zendesk", "ticket", fields)
    ticket = desk.zenpy.tickets(id=acted.saved["id"])
    assert (ticket.subject, ticket.description, ticket.via.channel) == ("Cancel", "We are moving", "email")
    assert (ticket.requester.name, ticket.requester.role) == ("Cy Lee", "end-user")
    assert (acted.target, acted.person) == ("zendesk/ticket/1", (str(ticket.requester_id), "cy@example.com", "Cy Lee"))
    [opened] = desk.world.effects("ticket.opened")
    assert (opened["ticket"], opened["requester"], opened["by"]) == (1, "cy@example.com", "person")
    assert desk.facts() == [("ticket.opened", "We are moving")]


def test_subject_and_body_stand_in_for_each_other(desk):
    given = [{"subject": "Cancel", "body": None}, {"body": "Cancel\nToday"}, {"name": None}]
    tickets = [desk.ticket(desk.open(**fields)) for fields in given]
    assert [(ticket["subject"], ticket["description"]) for ticket in tickets] == [
        ("Cancel", "Cancel"),
        ("Cancel", "Cancel\nToday"),
        ("Please help.", "Please help."),
    ]


def test_a_reply_goes_to_the_named_ticket_or_the_senders_newest_and_reopens_it(desk):
    first, second, _ = desk.open(), desk.open(), desk.open("ben@example.com")
    desk.update(second, status="pending")
    acted = reply(desk, **{"from": "ANA@example.com", "ticket": None})
    assert (acted.saved["id"], acted.saved["status"], acted.target) == (second, "open", f"zendesk/ticket/{second}")
    assert "ana@example.com" in reply(desk, ticket=first).person
    assert desk.get(f"/tickets/{first}/comments")["comments"][-1]["author_id"] == ANA
    assert [(e["ticket"], e["by"]) for e in desk.world.effects("ticket.replied")] == [(2, "person"), (1, "person")]


def test_a_strangers_reply_is_a_private_note(desk):
    id = desk.open()
    desk.update(id, status="pending")
    assert reply(desk, **{"from": "eve@example.com", "ticket": id}).saved["status"] == "pending"
    assert desk.facts()[-1] == ("ticket.noted", "A refund, please")


def test_a_reply_to_a_closed_ticket_opens_a_follow_up(desk):
    id = desk.open(subject="Cancel")
    desk.update(id, status="closed")
    follow_up = reply(desk, ticket=id).saved
    assert (follow_up["id"], follow_up["subject"], follow_up["via"]["source"]["rel"]) == (2, "Cancel", "follow_up")
    assert desk.facts()[-1] == ("ticket.opened", "A refund, please")


@pytest.mark.parametrize(
    ("action", "fields", "error", "says"),
    [
        ("ticket", {"from": "ana"}, Invalid, "not an e-mail address"),
        ("ticket", {}, Invalid, "needs 'from'"),
        ("ticket", {"from": "sue@example.com"}, Invalid, "Sue is suspended"),
        ("reply", {"body": "x"}, Invalid, "'from', 'ticket' or both"),
        ("reply", {"body": " ", "ticket": 1}, Invalid, "needs a 'body'"),
        ("reply", {"body": "x", "ticket": 9}, Invalid, "no ticket 9"),
        ("reply", {"body": "x", "from": "sue@example.com"}, NotYet, "sue@example.com has no ticket"),
        ("reply", {"body": "x", "from": "new@example.com"}, NotYet, "new@example.com has no ticket"),
    ],
)
def test_what_a_person_cannot_do_is_said(open_desk, action, fields, error, says):
    desk = open_desk(users=[{"name": "Sue", "email": "sue@example.com", "suspended": True}])
    with pytest.raises(error, match=says):
        desk.world.act("zendesk", action, fields)
