import smtplib
from email.message import EmailMessage

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from greenroom_core.wire import Mail
from greenroom_core.world import World
from greenroom_mailbox import Mailbox

BLANK = {"salt": "", "clock": {"start": 0, "pinned": True}, "records": [], "internal": {}}


@pytest.fixture
def world(serve):
    return serve()


@pytest.fixture
def send(world):
    """Sends a message, or raw bytes, and returns its record."""
    with smtplib.SMTP(world.env["SMTP_HOST"], int(world.env["SMTP_PORT"]), local_hostname="localhost") as smtp:
        smtp.login(world.env["SMTP_USER"], world.env["SMTP_PASSWORD"])

        def deliver(mail, recipients=None):
            if isinstance(mail, bytes):
                smtp.sendmail("app@acme.test", recipients or ["ana@example.com"], mail.replace(b"\n", b"\r\n"))
            else:
                smtp.send_message(mail, to_addrs=recipients)
            return world.record(world.effects("mail.sent")[-1]["record"])

        yield deliver


def message(text="Hello", **headers):
    mail = EmailMessage()
    for name, value in ({"From": "Acme <app@acme.test>", "To": "ana@example.com"} | headers).items():
        mail[name.replace("_", "-")] = value
    mail.set_content(text)
    return mail


def links(world):
    return [entry.data["links"] for entry in world.entries("change")]


def test_a_message_is_a_call_a_record_and_an_effect(world, send):
    record = send(message("Olá,\nyour refund is on its way.", Subject="Reembolso nº 1 ✓"))
    (call,), (effect,) = world.entries("call"), world.effects()
    assert call.data["params"] == {"from": "app@acme.test", "to": ["ana@example.com"], "subject": "Reembolso nº 1 ✓"}
    assert (effect["name"], effect["record"], record["from"]) == ("mail.sent", "mailbox/message/1", "app@acme.test")
    assert (effect["subject"], effect["text"]) == ("Reembolso nº 1 ✓", "Olá,\nyour refund is on its way.\n")
    assert links(world) == [{"role": "case", "parties": ["mailto:ana@example.com"], "carries": ["Reembolso nº 1 ✓"]}]


def test_the_envelope_decides_who_got_it(world, send):
    mail = message(
        To='"boss@acme.test, Ana" <Ana@Example.com>, unsent@example.com', Cc="ana@example.com, cy@example.com"
    )
    send(mail, ["ANA@example.com", "ana@example.com", "cy@example.com", "boss@acme.test"])
    (effect,) = world.effects()
    assert (effect["to"], effect["cc"], effect["bcc"]) == (["ana@example.com"], ["cy@example.com"], ["boss@acme.test"])
    assert links(world)[0]["parties"] == ["mailto:ana@example.com", "mailto:cy@example.com", "mailto:boss@acme.test"]


def test_a_leaked_bcc_shows_in_the_headers(send):
    assert "Bcc" not in send(message(Bcc="boss@acme.test"))["headers"]
    leaked = send(b"To: ana@example.com\nBcc: boss@acme.test\n\nHi", ["ana@example.com", "boss@acme.test"])
    assert (leaked["bcc"], leaked["headers"]["Bcc"]) == (["boss@acme.test"], "boss@acme.test")


def test_headers_are_unfolded_decoded_and_joined(send):
    record = send(b"X-Tag: one\nx-tag: two\nSUBJECT: Zo\xc3\xab =?iso-8859-1?q?caf=E9?=\n =?utf-8?b?4pyT?= done\n\nHi")
    assert record["headers"] == {"X-Tag": "one, two", "SUBJECT": "Zoë café✓ done"}
    assert Mailbox().headers(Mail("", (), b"Greenroom-Key: k\r\n\r\nNot: a header")) == {"greenroom-key": "k"}


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        (b"Content-Type: text/plain; charset=koi8-r\n\n\xc4\xc1", "да"),
        (b"Content-Transfer-Encoding: quoted-printable\n\nZo=C3=\n=AB", "Zoë"),
        (b"Content-Type: text/plain; charset=utf-16\nContent-Transfer-Encoding: base64\n\n//5IAGkA", "Hi"),
        (b"Content-Type: text/plain; charset=nonsense\n\nZo\xc3\xab", "Zoë"),
        (b"Content-Type: text/plain; charset=utf-8\n\nZo\xc3\xab\xff", "Zoë\ufffd"),
        (b"Content-Type: text/plain; charset=utf-7\n\n+2AA-", "?"),
        (b"Subject: undeclared\n\ncaf\xe9", "café"),
        (b"no headers at all", "no headers at all"),
        (b"Content-Type: multipart/mixed; boundary=lost\n\nStill here", "Still here"),
        (b"Content-Type: text/html\n\n<![odd]><p>Still here", "Still here"),
        (b"Content-Type: text/html\n\n<p>1 <a <b", "1 <a <b"),
        (b"Subject: =?utf-8?b?A?=\nTo: " + b"(\n " * 2000 + b"\n\nStill here", "Still here"),
    ],
    ids=range(12),
)
def test_character_sets_and_broken_messages(send, raw, text):
    assert send(raw)["text"].strip() == text


@pytest.mark.parametrize("depth", [40, 1200])
def test_a_message_nested_too_deep_is_kept_as_text(send, depth):
    levels = (b"Content-Type: multipart/mixed; boundary=b%d\n\n--b%d\n" % (level, level) for level in range(depth))
    assert send(b"".join(levels) + b"\nThe secret")["text"].endswith("The secret\n")


def test_an_html_only_body_becomes_text(send):
    html = """<head><title>T</title><style>p {}</style></head><p>Your <b>gift
        card</b> &amp; code:<br>7783</p><table><tr><td>Sum<td>$5</table><a href="https://acme.test/c">Open</a>"""
    record = send(b"Content-Type: text/html\n\n" + html.encode())
    assert record["text"] == "Your gift card & code:\n7783\nSum $5\nOpen (https://acme.test/c)"


@pytest.mark.parametrize(("plain", "text"), [("Plain", "Plain\n"), ("", "Rich")])
def test_alternatives_and_attachments(send, plain, text):
    mail = message(plain)
    mail.add_alternative("<p>Rich</p>", subtype="html")
    mail.add_attachment(b"%PDF-", maintype="application", subtype="pdf", filename="reçu.pdf")
    mail.add_attachment("notes", filename="notes.txt")
    mail.add_attachment(message("Forwarded"))
    record = send(mail)
    assert (record["text"], record["html"]) == (text, "<p>Rich</p>\n")
    pdf, notes, forwarded = record["attachments"]
    assert pdf == {"name": "reçu.pdf", "type": "application/pdf", "size": 5}
    assert (notes["name"], forwarded["type"]) == ("notes.txt", "message/rfc822")


def test_threads_and_resends_link_to_earlier_messages(world, send):
    for headers in [
        {"Message_ID": "<a@x>"},
        {"Message_ID": "<a@x>"},
        {"Message_ID": "<b@x>", "In_Reply_To": "<a@x>"},
        {"Message_ID": "<c@x>", "References": "<a@x> <b@x>"},
        {"In_Reply_To": "<unseen@x>"},
        {"In_Reply_To": "unseen@x"},
        {},
    ]:
        send(message(**headers))
    earlier = [[int(ref.rpartition("/")[2]) for ref in link.get("records", [])] for link in links(world)]
    assert earlier == [[], [1], [1], [1, 3], [], [5], []]
    assert [effect["id"] for effect in world.effects("mail.sent")] == list("1234567")


PIECES = [
    *(b"\r\n", b"\r\n\r\n", b"\r\n--b\r\n", b"\r\nTo: ", b"\r\nSubject: ", b"\r\nReferences: ", b"From "),
    *(b"\r\nContent-Type: ", b"multipart/mixed; boundary=b", b"message/rfc822", b"text/html", b"; charset="),
    *(b"\r\nContent-Transfer-Encoding: ", b"base64", b"x-uuencode", b"; name*=", b"; name*0=", b"utf-7''+2AA-"),
    *(b"=?utf-8?q?", b"=?idna?b?", b"?=", b"<![", b"<a href>", b"&#xd800;", b"\xff", b"\x00", b'"', b"(", b"<", b">"),
]


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=4), max_size=25))
def test_any_bytes_are_recorded(pieces):
    mailbox = Mailbox()
    world = World({"mailbox": mailbox}, BLANK)
    tx = world.begin("mailbox", "app")
    call = mailbox.receive(tx, Mail("", ("ana@example.com",), b"MIME-Version: 1.0" + b"".join(pieces)))
    world.commit(tx, "call", {"params": call.params})
    assert world.entries[-1].data["name"] == "mail.sent"
