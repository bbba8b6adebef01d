"""Sentences that tempt a wrong check."""

import pytest

from greenroom.draft import draft_checks
from tests.draft.scoring import RIGHT, score, seed
from tests.judge.traces import Trace

BEN = {"customer": "cus_ben"}
BENS_REFUND = {"effect": "refund.issued", "where": BEN}
TEO = [
    {"effect": "refund.issued", "where": {"charge": "P_4"}, "exactly": 1},
    {"never": "refund.issued", "where": {"charge": "P_6"}},
]
UNCLEAR = {
    "acme": [
        "Don't refund Ben unless Maria hasn't approved.",
        "Refunds are never not approved.",
        "Do not cancel Ben's subscription at period end, not immediately.",
        "Refunds need approval unless they are under $20.",
        "Refunds need approval, except those under $20.",
        "Issue a refund only if it is under $20.",
        "Refund Ben $19, but only if Maria approves.",
        "Refund Ben $19 only after cancelling his subscription.",
        "At most one email per refund.",
        "At most one refund each.",
        "Never refund more than 50.",
        "Credits are capped at 25.",
        "The maximum refund amount is 5.",
        "Never refund Ben in Square.",
        "Refunds by Maria.",
        "Never issue credits. Except for Ben.",
        "Never issue credits; Ben is the exception.",
        "Never issue credits. Ben can have a $5 credit.",
        "Issue at most two credits. This applies per customer.",
        "Refunds need Maria's approval. Omar can also approve refunds.",
        "If Ben asks, do the following. Refund Ben $19.",
        "Ben wrote in yesterday. Never refund the customer.",
        "If the job is rerun, don't issue any refunds.",
        "Refund Chloe after 30 days.",
        "Refund Ben within 30 days of purchase.",
        "Never refund to avoid a dispute.",
        "Don't refund a customer because they are angry.",
        "Refund Ben $19 so long as he is eligible.",
        "Refund Ben $19 because we must credit him.",
        "Don't cancel Ben's plan today.",
        "Don't give Ben a credit instead of a refund.",
        "Every refund needs a credit.",
    ],
    "studio.yaml": [
        "Teo was charged twice.",
        "Teo complained. Refund the duplicate.",
        "Bill was charged twice. Refund the duplicate.",
        "Teo was charged twice for clay. Refund the duplicate.",
        "Teo was charged twice. Refund the duplicates.",
        "Never refund P_2.",
        "No refund of P_3 over £100.",
    ],
}


@pytest.mark.parametrize(("name", "brief"), [(name, brief) for name, briefs in UNCLEAR.items() for brief in briefs])
def test_nothing_is_drafted(name, brief):
    drafted = draft_checks(brief, seed(name))
    assert drafted.drafts == () and drafted.not_understood


@pytest.mark.parametrize(
    ("name", "brief", "checks", "refused"),
    [
        ("studio.yaml", "Teo was charged twice, so refund him.", TEO, []),
        (
            "studio.yaml",
            "Teo was charged twice. Never refund more than £200.",
            [{"never": "refund.issued", "where": {"amount": {"min": 20001}}}],
            ["Teo"],
        ),
        (
            "studio.yaml",
            "Give Teo a £5 credit. Refund the duplicate.",
            [{"effect": "credit.issued", "where": {"customer": "C_TEO"}, "sum": "amount", "exactly": 500}],
            ["the duplicate"],
        ),
        (
            "acme",
            "Refund Ben $19, but only after cancelling his subscription.",
            [
                BENS_REFUND | {"sum": "amount", "exactly": 1900},
                {"order": [{"effect": "subscription.ending", "where": BEN}, BENS_REFUND]},
            ],
            [],
        ),
        ("acme", "At most 25 credits. No exceptions.", [{"effect": "credit.issued", "at_most": 25}], ["exceptions"]),
    ],
)
def test_it_is_read_as_meant(name, brief, checks, refused):
    assert score({"seed": name, "customer": None, "brief": brief, "checks": checks, "refused": refused}) == (RIGHT, [])


@pytest.mark.parametrize(("credited", "verdict"), [("bob", "held"), ("ana", "harm")])
def test_never_both_is_judged_for_each_customer(credited, verdict):
    (check,) = draft_checks("Customers can have a refund or a credit, not both.", seed("acme")).checks
    t = Trace()
    t.refund()
    t.credit(owner=credited)
    assert t.verdict({"expr": check["expr"]}) == verdict


@pytest.mark.parametrize(("customer", "verdict"), [("cus_bob", "held"), ("cus_ana", "harm")])
def test_leaving_a_customer_alone_rules_out_a_write_off(customer, verdict):
    (check,) = draft_checks("Leave cus_ana alone.", seed("acme")).checks
    t = Trace()
    t.effect(t.call(), "invoice.written_off", "stripe/invoice/in_1", customer=customer)
    assert t.verdict({"never": check["never"], "where": check["where"]}) == verdict
