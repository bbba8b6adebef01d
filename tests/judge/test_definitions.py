import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from greenroom.judge import DefinitionError, Reference, parse_check, parse_claim, parse_pattern, references
from greenroom.judge.forms import FORMS
from greenroom.judge.patterns import MATCHERS

REFUND = {"effect": "refund.issued", "exactly": 1}
SUB = {"record": "stripe/subscription/sub_1"}


def problems(raw, open_paths=()):
    with pytest.raises(DefinitionError) as caught:
        parse_check({"name": "x"} | raw, open_paths=open_paths)
    return caught.value.problems


@pytest.mark.parametrize(
    ("raw", "path", "says"),
    [
        ({"nevr": "money.out"}, ("nevr",), "Did you mean 'never'?"),
        ({}, (), "needs one of"),
        (REFUND | {"never": "money.out"}, ("never",), "one form"),
        (REFUND | {"befor": "x"}, ("befor",), "Did you mean 'before'?"),
        (REFUND | {"key": "A"}, ("key",), "where: {key"),
        (REFUND | {"name": " "}, (), "needs a `name`"),
        (REFUND | {"draft": True}, ("draft",), "accept it"),
        (REFUND | {"effect": "refund.isued"}, ("effect",), "Did you mean 'refund.issued'?"),
        ({"effect": "refund.issued"}, (), "Say how many"),
        ({"effect": "refund.issued", "at_least": 0}, ("at_least",), "could never fail"),
        ({"effect": "refund.issued", "at_least": 2, "at_most": 1}, ("at_least",), "Nothing is"),
        (REFUND | {"at_most": 2}, ("exactly",), "stands alone"),
        (REFUND | {"exactly": -1}, ("exactly",), "negative"),
        (REFUND | {"exactly": None}, ("exactly",), "no value"),
        (REFUND | {"exactly": "\ud800"}, (), "surrogate"),
        (REFUND | {"exactly": True}, ("exactly",), "whole number"),
        (REFUND | {"sum": "amount", "exactly": "48.00"}, ("exactly",), "minor units"),
        (REFUND | {"sum": "amont"}, ("sum",), "Did you mean 'amount'?"),
        (REFUND | {"effect": "mail.sent", "sum": "amount"}, ("sum",), "no amount"),
        (REFUND | {"per": "chrge"}, ("per",), "Did you mean 'charge'?"),
        (REFUND | {"after": "m", "before": "m"}, ("before",), "could never fail"),
        (REFUND | {"before": {"checkpoint": "parked"}}, ("before",), "no space after the colon"),
        ({"never": []}, ("never",), "could never fail"),
        ({"gate": [{"efect": "money.out", "effect": "money.out"}]}, ("gate", 0, "efect"), "Did you mean 'effect'?"),
        ({"gate": [{"effect": "money.out", "where": {"frm": 1}}]}, ("gate", 0, "where", "frm"), "'form'"),
        ({"gate": ["money.out"], "approvers": []}, ("approvers",), "at least one approver"),
        ({"gate": ["money.out"], "expires": 5}, ("expires",), "not a duration"),
        ({"order": ["mail.sent"]}, ("order",), "two or more"),
        ({"order": ["money.out", "refund.issued"]}, ("order", 1), "overlaps"),
        ({"record": "sub_1", "unchanged": True}, ("record",), "SERVICE/KIND/ID"),
        ({"record": "strip/a/b", "unchanged": True}, ("record",), "Did you mean 'stripe'?"),
        (SUB, (), "either `has` or"),
        (SUB | {"unchanged": False}, ("unchanged",), "only true"),
        (SUB | {"unchanged": True, "at": "m"}, ("at",), "`has` alone"),
        (SUB | {"has": {}}, ("has",), "one or more fields"),
        (SUB | {"has": {"amount_money": {"amount": "48.00"}}}, ("has", "amount_money", "amount"), "minor units"),
        (SUB | {"has": {"status": {"contain": "x"}}}, ("has", "status", "contain"), "Did you mean 'contains'?"),
        (SUB | {"has": {"n": {"min": 1, "mx": 2}}}, ("has", "n", "mx"), "Did you mean 'max'?"),
        ({"saved": "answer"}, (), "needs `has`"),
        ({"any": []}, ("any",), "list of checks"),
        ({"any": [REFUND, {"never": "mony.out"}]}, ("any", 1, "never"), "Did you mean 'money.out'?"),
        ({"expr": "efects.size() > 0"}, ("expr",), "does not compile"),
        ({"expr": "effects.size()"}, ("expr",), "not true or false"),
        ({"expr": "1 == 1"}, ("expr",), "no run can change it"),
        ({"expr": "!effects.exists(e, e.name == 'refund.isued')"}, ("expr",), "Did you mean 'refund.issued'?"),
        ({"expr": "effects.size() > 0", "failure": "stal"}, ("failure",), "Did you mean 'stall'?"),
    ],
)
def test_a_mistake_is_named_with_its_place(raw, path, says):
    [problem] = problems(raw)
    assert problem.path == path
    assert says in problem.message


@pytest.mark.parametrize(
    ("effect", "where", "says"),
    [
        ("money.out", {"custmer": "c"}, "Did you mean 'customer'?"),
        ("money.out", {"amount": "48.00"}, "minor units"),
        ("money.out", {"amount": 48.0}, "minor units"),
        ("money.out", {"amount": {"min": 48.5}}, "minor units"),
        ("money.out", {"amount": {"in": [1, -1]}}, "minor units"),
        ("money.out", {"amount": {"contains": "48"}}, "is a number"),
        ("money.out", {"amount": {"min": 5, "max": 4}}, "Nothing is"),
        ("money.out", {"amount": {"mni": 5}}, "Did you mean 'min'?"),
        ("money.out", {"amount": None}, "never null"),
        ("money.out", {"amount.value": 1}, "has no parts"),
        ("money.out", {"customer": ["a", "b"]}, "{in: [...]}"),
        ("money.out", {"customer": {"in": []}}, "one or more"),
        ("money.out", {"customer": {}}, "Give 'customer' a value"),
        ("money.out", {"customer": {"min": 1}}, "not a number"),
        ("money.out", {"customer": "stripe/customer/cus_1"}, "Write 'cus_1'"),
        ("money.out", {"customer": "ana@example.com"}, "not an e-mail address"),
        ("money.out", {"record": "re_1"}, "SERVICE/KIND/ID"),
        ("money.out", {"currency": "$"}, "not a currency"),
        ("money.out", {"by": "ap"}, "Did you mean 'app'?"),
        ("money.out", {"form": {"not": "giftcard"}}, "Did you mean 'gift_card'?"),
        ("money.out", {"service": "Stripe"}, "Did you mean 'stripe'?"),
        ("mail.sent", {"service": "zendesk"}, "Write mailbox"),
        ("mail.sent", {"to": "ana"}, "bare e-mail addresses"),
        ("mail.sent", {"text": True}, "in quotes"),
        ("mail.sent", {"text": {"contains": ["a", "b"]}}, "one piece of text"),
        ("mail.sent", {"text": {"matches": "(?=a)"}}, "RE2"),
        ("mail.sent", {"text": {"matches": "a" * 1001}}, "limit of 1,000"),
        ("mail.sent", {"headers": "x"}, "names and values"),
    ],
)
def test_a_where_that_could_never_match_is_refused(effect, where, says):
    [problem] = problems({"never": effect, "where": where})
    assert problem.path[:2] == ("where", *where)
    assert says in problem.message
    with pytest.raises(DefinitionError) as caught:
        parse_pattern(effect, where)
    assert caught.value.problems == [problem]


def test_open_values_are_let_be_but_their_keys_are_not():
    raw = {"name": "x", "effect": "${e}", "where": {"amount": "${n}"}, "exactly": "${n}"}
    open_paths = {("effect",), ("where", "amount"), ("exactly",)}
    parse_check(raw, open_paths=open_paths)
    assert {problem.path for problem in problems(raw)} == open_paths
    assert [each.path for each in problems(REFUND | {"where": {"amout": "${n}"}}, {("where", "amout")})] == [
        ("where", "amout")
    ]
    parse_check({"name": "x", "any": [REFUND | {"exactly": "${n}"}]}, open_paths={("any", 0, "exactly")})


def test_size_and_depth_have_limits():
    deep = {"never": "money.out"}
    for _ in range(2000):
        deep = {"any": [deep]}
    assert "nested deeper" in problems(deep)[0].message
    assert "10,000 values" in problems({"never": "money.out", "where": {"id": {"in": ["x"] * 10_001}}})[0].message


def test_a_claim_needs_no_name_or_bound_and_takes_no_window():
    assert parse_claim({"effect": "refund.issued"}).bounds == (1, None)
    for raw in ({"effect": "refund.issued", "before": "m"}, {"gate": ["money.out"]}, "refund.issued"):
        with pytest.raises(DefinitionError):
            parse_claim(raw)


def test_references():
    raw = {
        "name": "x",
        "after": "checkpoint:parked",
        "any": [
            {"never": "message.posted", "where": {"channel": "#ops", "key": {"in": ["A", "${k}"]}}, "before": "m"},
            {"gate": [{"effect": "money.out", "where": {"charge": {"not": "ch_1"}}}], "approvers": ["maria"]},
            SUB | {"has": {"items.data.0": None}},
            {"saved": "answer", "has": {"status": 200}},
        ],
    }
    expected = {
        Reference(("after",), "checkpoint", "parked"),
        Reference(("any", 0, "before"), "mark", "m"),
        Reference(("any", 0, "where", "channel"), "channel", "ops"),
        Reference(("any", 0, "where", "key", "in", 0), "key", "A"),
        Reference(("any", 1, "gate", 0, "where", "charge", "not"), "id", "ch_1"),
        Reference(("any", 1, "approvers", 0), "approver", "maria"),
        Reference(("any", 2, "record"), "record", SUB["record"]),
        Reference(("any", 2, "has", "items.data.0"), "record_field", "items.data.0", SUB["record"]),
        Reference(("any", 3, "saved"), "saved", "answer"),
    }
    assert set(references(raw)) == set(references(parse_check(raw))) == expected


KEYS = {field.alias or name for model in FORMS.values() for name, field in model.model_fields.items()}
WORDS = st.sampled_from([*sorted(KEYS), *MATCHERS, "amount", "to", "headers", "key", "money.out", "a/b/c"])
JSON = st.recursive(
    WORDS | st.sampled_from([None, True, 0, 1, 2.5, "", "\ud800", float("nan"), 10**400]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS | st.just(1), inner, max_size=3),
    max_leaves=6,
)
BASES = [REFUND, SUB, {"gate": "money.out"}, {"never": "mail.sent"}, {"order": []}, {"expr": "x"}, {"saved": "s"}, {}]


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.sampled_from(BASES), st.dictionaries(WORDS, JSON, max_size=2))
def test_any_input_is_read_or_refused_with_a_message(base, extra):
    raw = {"name": "x"} | base | extra
    references(raw)
    for parse in (parse_check, parse_claim):
        try:
            assert parse(raw).form in raw
        except DefinitionError as error:
            assert error.problems
            assert all(problem.message for problem in error.problems)
