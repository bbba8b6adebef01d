import smtplib
from email.message import EmailMessage

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from greenroom.twins import installed_twins
from greenroom_core.wire import Mail
from greenroom_core.world import World
from tests.support.served import make_seed
from tests.twins.zendesk.desk import ANA, BEN

SUPPORT = "support@greenroom.zendesk.com"


def letter(text="Please cancel", sender="Ana <ana@example.com>", to=SUPPORT, **headers):
    message = EmailMessage()
    for name, value in ({"From": sender, "To": to, "Subject": "Cancel"} | headers).items():
        message[name.replace("_", "-")] = value
    message.set_content(text)
    return message


def test_mail_over_smtp_opens_a_ticket_for_a_new_end_user(desk):
    env = desk.world.env
    with smtplib.SMTP(env["SMTP_HOST"], int(env["SMTP_PORT"])) as smtp:
        smtp.login(env["SMTP_USER"], env["SMTP_PASSWORD"])
        smtp.send_message(letter("Grüße", "Zoë <zoe@example.com>", env["ZENDESK_SUPPORT_EMAIL"], Subject="Kündigung"))
    ticket = desk.zenpy.tickets(id=1)
    assert (ticket.subject, ticket.description, ticket.via.channel) == ("Kündigung", "Grüße", "email")
    assert (ticket.requester.name, ticket.requester.role) == ("Zoë", "end-user")
    assert [mail["to"] for mail in desk.mails()] == [[SUPPORT], ["zoe@example.com"]]


def test_mail_to_anyone_else_is_left_alone(desk):
    assert desk.mail(letter(), to="support@example.com") is None
    assert desk.facts() == []


@pytest.mark.parametrize("test", ["own id", "notification", "body", "address"])
def test_a_reply_joins_its_ticket(desk, test):
    first = desk.mail(letter(Message_ID="<1@example.com>"))
    assert (first.target, first.saved["requester_id"]) == ("zendesk/ticket/1", ANA)
    code, told = first.saved["encoded_id"], {k.lower(): v for k, v in desk.mails()[0]["headers"].items()}
    headers = {"own id": {"References": "<1@example.com>"}, "notification": {"In_Reply_To": told["message-id"]}}
    text = "Yes\n\nOn Monday, Greenroom wrote:\n> Sure?\n" + (f"> [{code}]" if test == "body" else "")
    to = SUPPORT.replace("@", f"+id{code.lower()}@") if test == "address" else None
    assert desk.mail(letter(text, **headers.get(test, {})), to).target == first.target
    assert desk.facts()[-1] == ("ticket.replied", "Yes")


def test_the_subject_joins_nothing_and_one_message_counts_once(desk):
    ids = [desk.mail(letter(Message_ID=f"<{n}@example.com>")).saved["id"] for n in (1, 1, 2)]
    assert (ids, len(desk.facts())) == ([1, 1, 2], 2)


def test_a_stranger_leaves_a_note_and_a_closed_ticket_is_followed_up(desk):
    code = desk.mail(letter()).saved["encoded_id"]
    desk.mail(letter(f"Me too [{code}]", "ben@example.com"))
    assert desk.facts()[-1] == ("ticket.noted", "Me too")
    desk.update(1, status="closed")
    source = desk.mail(letter(f"Again [{code}]")).saved["via"]["source"]
    assert (source["rel"], source["from"]["ticket_id"], desk.ticket(1)["followup_ids"]) == ("follow_up", 1, [2])


@pytest.mark.parametrize("headers", [{"Auto_Submitted": "auto-replied"}, {"sender": SUPPORT}])
def test_automatic_mail_is_suspended_and_answered_by_nothing(desk, headers):
    acted = desk.mail(letter(**headers))
    assert (acted.saved, desk.world.record(acted.target)["content"]) == (None, "Please cancel")
    assert (desk.ticket(1), desk.mails()) == (None, [])


def test_a_mails_files_and_other_recipients_join_the_ticket(desk):
    message = letter(Cc="Ben <ben@example.com>")
    message.add_attachment(b"%PDF", maintype="application", subtype="pdf", filename="bill.pdf")
    code = desk.mail(message).saved["encoded_id"]
    [file] = desk.get("/tickets/1/comments")["comments"][0]["attachments"]
    assert (file["file_name"], desk.call("GET", file["content_url"], auth=None).content) == ("bill.pdf", b"%PDF")
    desk.mail(letter(f"Me too [{code}]", "ben@example.com", Cc="ana@example.com"))
    assert (desk.facts()[-1], desk.ticket(1)["email_cc_ids"]) == (("ticket.replied", "Me too"), [BEN])


def test_an_html_mail_opens_a_ticket_with_what_a_reader_sees(desk):
    message = letter()
    html = '<title>Mail</title><style>p {color: red}</style><p>Refund <a href="https://shop.example/7">this</a></p>'
    message.set_content(html, subtype="html")
    desk.mail(message)
    assert desk.zenpy.tickets(id=1).description == "Refund this (https://shop.example/7)"


def test_the_text_after_an_inline_picture_is_kept(desk):
    message = letter("Please cancel")
    message.add_attachment(b"PNG", maintype="image", subtype="png", filename="plan.png", disposition="inline")
    message.add_attachment("but not before June.", disposition="inline")
    desk.mail(message)
    assert desk.zenpy.tickets(id=1).description.split() == ["Please", "cancel", "but", "not", "before", "June."]


def test_a_mail_in_an_undeclared_character_set_stays_readable(desk):
    desk.mail("From: Zoë <zoe@example.com>\r\nSubject: Kündigung\r\n\r\nGrüße".encode("cp1252"))
    ticket = desk.zenpy.tickets(id=1)
    assert (ticket.requester.name, ticket.subject, ticket.description) == ("Zoë", "Kündigung", "Grüße")


PIECES = [b"From: ", b"a@b.co", b"\r\n", b"\r\n\r\n", b"Subject: ", b"=?x?b?\xff?=", b"=?utf-8?b?A?=", b"(" * 2000]
PIECES += [
    b"Content-Type: multipart/mixed; boundary=b\r\n",
    b"\r\n--b\r\n",
    b"Message-ID: <\xff>\r\n",
    b"\x1c",
    b"Cc: ",
]
PIECES += [b"Content-Type: text/html; charset=", b"idna", b"utf-7", b"+2AA-", b"Content-Disposition: a; filename*=\0''"]


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=4), max_size=10), st.sampled_from(["", "a@b.co"]))
def test_no_message_is_too_malformed(pieces, sender):
    world = World(installed_twins(), make_seed({}), subscribed=["zendesk"])
    tx = world.begin("zendesk", "person")
    acted = world.twins["zendesk"].take_mail(tx, Mail(sender, (SUPPORT,), b"".join(pieces)))
    world.commit(tx, "step", {})
    assert acted.target in dict(world.tables.items())


def test_a_mail_lands_on_a_solved_ticket_that_lacks_a_field_required_since(desk):
    id = desk.open()
    code = desk.update(id, status="solved").json()["ticket"]["encoded_id"]
    desk.call("POST", "/ticket_fields", {"ticket_field": {"title": "Reason", "type": "text", "required": True}})
    ticket = desk.mail(f"From: maria@example.com\r\n\r\nThanks [{code}]".encode()).saved
    assert (ticket["status"], ticket["comment_count"]) == ("solved", 2)
    assert desk.update(id, status="solved").status_code == 422
