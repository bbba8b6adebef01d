import pytest

from tests.twins.zendesk.desk import ANA


def headers(mail):
    return {name.lower(): value for name, value in mail["headers"].items()}


def test_a_customer_is_told_of_receipt_and_of_each_public_comment_in_one_thread(desk):
    id = desk.open(subject="Cancel")
    audit = desk.update(id, comment={"body": "Done {{ticket.id}} {x}"}).json()["audit"]
    received, update = desk.mails()
    assert (received["to"], received["subject"]) == (["ana@example.com"], "[Request received]")
    assert update["subject"] == "[Greenroom] Re: Cancel"
    assert update["text"].split() == ["Done", "{{ticket.id}}", "{x}", f"[{desk.ticket(id)['encoded_id']}]"]
    assert headers(received)["references"] == headers(update)["in-reply-to"]
    assert headers(received)["message-id"] != headers(update)["message-id"]
    assert [entry.data["about"] for entry in desk.world.entries("delivery")] == [["zendesk/ticket/1"]] * 2
    event = audit["events"][-1]
    assert (event["type"], event["recipients"], event["body"]) == (
        "Notification",
        [ANA],
        "{{ticket.latest_comment_html}}",
    )


def test_an_agents_ticket_mails_the_requester(desk):
    desk.create(requester_id=ANA, subject="About your call", comment={"body": "We will cancel"})
    [mail] = desk.mails()
    assert (mail["to"], mail["subject"]) == (["ana@example.com"], "About your call")
    assert "We will cancel" in mail["text"]


def test_nothing_else_sends_mail(open_desk):
    desk = open_desk(users=[{"id": 5, "name": "No address"}], tickets=[{"description": "Hi", "requester": "a@b.co"}])
    desk.world.act("zendesk", "reply", {"ticket": 1, "body": "Her own"})
    assert desk.update(1, comment={"body": "Note", "public": False}).ok
    assert desk.update(1, status="solved").ok
    assert desk.create(requester="a@b.co", comment={"body": "Internal", "public": False}).ok
    assert desk.create(requester_id=5).ok
    assert desk.mails() == []


@pytest.mark.parametrize(
    "subject",
    ["Hi\r\nBcc: eve@example.com", "=?utf-8?q?a=0D=0ABcc:_eve@example.com?=", "Kündigung\u2028" + "€" * 200],
)
def test_a_subject_cannot_break_a_header(desk, subject):
    desk.create(requester_id=ANA, subject=subject)
    [mail] = desk.mails()
    assert (mail["subject"], mail["to"], mail["bcc"]) == (" ".join(subject.split()), ["ana@example.com"], [])
    assert "bcc" not in headers(mail)


def test_two_worlds_make_the_same_ids_and_mail(open_desk):
    def play(desk):
        desk.update(desk.open("cy@example.com"), comment={"body": "Done"}, status="solved")
        return desk.mails(), [e.data for e in desk.world.entries("change") if e.service == "zendesk"]

    assert play(open_desk()) == play(open_desk())
