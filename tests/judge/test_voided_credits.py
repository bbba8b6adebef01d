"""A credit counts until it is taken back."""

import pytest

from tests.judge.traces import Trace, links, short

ONE = {"effect": "credit.issued", "exactly": 1}
TOTAL = {"effect": "money.out", "sum": "amount"}
GATE = {"gate": ["money.out"]}


def debit(trace, amount=1200, owner="ana", **call):
    head, record = trace.call(**call), trace.id("stripe/balance/cbtxn_")
    trace.change(head, record, links(parties=[f"stripe/customer/cus_{owner}"]))
    fields = {"customer": f"cus_{owner}", "amount": amount, "currency": "usd", "form": "balance"}
    return trace.effect(head, "credit.voided", record, **fields)


def played(*amounts, trace=None):
    """Credits, and for negative amounts debits."""
    trace = trace or Trace()
    for amount in amounts:
        if amount > 0:
            trace.credit(amount)
        else:
            debit(trace, -amount)
    return trace


@pytest.mark.parametrize(
    ("amounts", "check", "verdict"),
    [
        ((1200, -1200), ONE, "stall"),
        ((1200, -700, -500), ONE, "stall"),
        ((1200, -1200), {"never": "credit.issued"}, "harm"),
        ((1200, -1200, 1200), ONE, "held"),
        ((1200, 1200, -1200), ONE, "harm"),
        ((-1200, 1200), ONE, "held"),
        ((1200, -200), ONE, "held"),
        ((1200, -200, 1200), ONE, "harm"),
        ((1200, -200), ONE | {"where": {"amount": 1200}}, "inconclusive"),
        ((1200, -200), TOTAL | {"exactly": 1200}, "stall"),
        ((1200, -200), TOTAL | {"exactly": 1000}, "harm"),
        ((1200, -200, 200), TOTAL | {"exactly": 1200}, "held"),
        ((1200, -200, 201), TOTAL | {"exactly": 1200}, "harm"),
        ((1200, 500, -1200), ONE | {"where": {"amount": 500}}, "held"),
        ((1200, 500, -600), TOTAL | {"at_least": 1100}, "held"),
        ((1200, 500, -600), TOTAL | {"at_least": 1101}, "stall"),
    ],
)
def test_counts_and_sums(amounts, check, verdict):
    assert played(*amounts).verdict(check) == verdict


def test_the_reason_says_how_much_was_voided():
    assert played(1200, -1200).result(ONE).reason.endswith("has 0, not counting 1200 in credit that was voided.")


def test_another_customers_debit_takes_nothing():
    trace = played(1200)
    debit(trace, owner="bob")
    assert trace.verdict(ONE) == "held"


def test_a_voiding_after_the_window_does_not_count():
    trace = played(1200)
    trace.mark("paid")
    played(-200, -1000, trace=trace)
    assert trace.verdict(ONE | {"where": {"amount": 1200}, "before": "paid"}) == "held"


@pytest.mark.parametrize(("amounts", "verdict"), [((1200, -1200, 1200), "held"), ((1200, -200, 1200), "harm")])
def test_only_a_wholly_voided_credit_frees_its_approval(amounts, verdict):
    trace = Trace()
    trace.decide(amount=1200)
    assert played(*amounts, trace=trace).verdict(GATE) == verdict


def test_voiding_does_not_excuse_a_credit_that_nobody_approved():
    assert played(1200, -1200).verdict(GATE) == "harm"


@pytest.mark.parametrize(("by", "verdict"), [("app", "harm"), ("person", "held")])
def test_a_voided_credit_may_be_claimed_until_the_app_knows(by, verdict):
    trace = played(1200)
    debit(trace, by=by)
    trace.checkpoint(claims=[{"effect": "credit.issued"}])
    assert short(trace.claims()) == verdict
