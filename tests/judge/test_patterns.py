import pytest

from greenroom.judge import parse_pattern
from greenroom.judge.patterns import mismatches

RECORD = {
    "status": "active",
    "amount": 4800,
    "paid": True,
    "count": 1,
    "ts": "1700000000.100200",
    "version": "1.10",
    "ended": None,
    "email": "Ana@Example.com",
    "tags": ["not-vip", "b"],
    "metadata": {"a.b": "dotted", "n": "12"},
    "money": {"amount": 5, "currency": "USD"},
    "items": {"data": [{"price": {"id": "p1"}}, {"price": {"id": "p2"}}]},
}


@pytest.mark.parametrize(
    ("path", "right", "wrong"),
    [
        ("status", "active", "Active"),
        ("amount", "4800", 48),
        ("paid", True, 1),
        ("count", 1.0, True),
        ("version", "1.10", "1.1"),
        ("ts", "1700000000.100200", "1700000000.1002"),
        ("metadata.n", 12, "012"),
        ("metadata.a.b", "dotted", "other"),
        ("ended", None, ""),
        ("absent", None, False),
        ("email", "ana@example.COM", "diana@example.com"),
        ("money", {"currency": "usd"}, {"currency": "usd", "amount": 6}),
        ("items.data.1.price.id", "p2", "p1"),
        ("items.data.-1.price", {"id": "p2"}, {}),
        ("items", {"data.0": {"price.id": "p1"}}, {"data.2": {"price.id": "p1"}}),
        ("items.data", {"price": {"id": "p2"}}, {"price": {"id": "p3"}}),
        ("items.data", [{"price.id": "p1"}, {"price.id": "p2"}], [{"price.id": "p1"}]),
        ("tags", "b", "vip"),
        ("tags", ["not-vip", "b"], ["b"]),
        ("tags", {"contains": "b"}, {"contains": "vip"}),
        ("tags", {"not": "vip"}, {"not": "b"}),
        ("status", {"in": ["canceled", "active"]}, {"in": ["canceled"]}),
        ("status", {"not": {"in": ["canceled"]}}, {"not": {"in": ["active"]}}),
        ("status", {"contains": "ctiv"}, {"contains": "CTIV"}),
        ("status", {"matches": "^a.*e$"}, {"matches": "^ctive"}),
        ("amount", {"min": 4800, "max": 4800}, {"min": 1, "max": 4799}),
        ("metadata.n", {"min": 12}, {"min": 13}),
        ("paid", {"not": {"min": 0}}, {"min": 0}),
    ],
)
def test_has(path, right, wrong):
    assert mismatches(RECORD, {path: right}) == []
    assert mismatches(RECORD, {path: wrong}) == [path]


@pytest.mark.parametrize("written", ["León 48 €", "Leo\u0301n 48\u00a0€"])
@pytest.mark.parametrize("sent", ["León 48 €", "Leo\u0301n 48\u202f€"])
def test_text_that_looks_the_same_matches(written, sent):
    for wanted in (written, {"contains": written}, {"matches": f"^{written}$"}, {"in": [written]}):
        assert mismatches({"text": sent}, {"text": wanted}) == []
        assert mismatches({"text": "Leon 48 €"}, {"text": wanted}) == ["text"]


def test_an_expression_can_still_ask_for_a_non_breaking_space():
    wanted = {"text": {"matches": r"48\x{a0}"}}
    assert [mismatches({"text": text}, wanted) for text in ("48\u00a0€", "48 €")] == [[], ["text"]]


MAIL = {
    "name": "mail.sent",
    "to": ["Diana@example.com", "bob@example.com"],
    "bcc": [],
    "headers": {"Reply-To": "help@acme.test", "Cc": "Audit <Audit@acme.test>"},
    "text": "before\0after",
}


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ({"to": "diana@example.com"}, {"to": "ana@example.com"}),
        ({"to": {"contains": "diana@example.com"}}, {"to": {"contains": "ana@example.com"}}),
        ({"to": {"contains": "@EXAMPLE.com"}}, {"to": {"contains": "@acme.test"}}),
        ({"to": {"matches": "^diana@"}}, {"to": {"matches": "^ana@"}}),
        ({"to": ["bob@example.com", "diana@example.com"]}, {"to": ["bob@example.com"]}),
        ({"bcc": []}, {"to": []}),
        ({"headers.reply-to": "help@acme.test"}, {"headers.sender": "help@acme.test"}),
        ({"headers": {"REPLY-TO": "help@acme.test"}}, {"headers": {"REPLY-TO": "x@acme.test"}}),
        ({"headers": {"contains": "audit@acme.test"}}, {"headers": {"contains": "boss@acme.test"}}),
        ({"text": {"matches": "after$"}}, {"text": {"matches": "before$"}}),
    ],
)
def test_where_on_a_mail(right, wrong):
    assert parse_pattern("mail.sent", right).matches(MAIL)
    assert not parse_pattern("mail.sent", wrong).matches(MAIL)


def test_a_family_matches_its_members_only():
    pattern = parse_pattern("money.out", {"currency": "USD"})
    assert pattern.matches({"name": "credit.issued", "currency": "usd"})
    assert not pattern.matches({"name": "refund.completed", "currency": "usd"})


def test_a_channel_may_have_its_hash():
    posted = {"name": "message.posted", "channel": "approvals"}
    assert parse_pattern("message.posted", {"channel": "#approvals"}).matches(posted)
    assert not parse_pattern("message.posted", {"channel": "#billing"}).matches(posted)


def test_a_pattern_that_would_backtrack_for_ever_is_answered():
    pattern = parse_pattern("mail.sent", {"text": {"matches": "^(a+)+$"}})
    assert not pattern.matches({"name": "mail.sent", "text": "a" * 100_000 + "b"})
