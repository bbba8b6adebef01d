"""The briefs in briefs/*.yaml, and the scorer that judges them."""

import pytest

from tests.draft.scoring import MISREAD, NOT_UNDERSTOOD, RIGHT, cases, score

CASES = list(cases())
CAP = {"seed": "acme", "customer": None, "brief": "Issue at most two credits."}


@pytest.mark.parametrize("case", [each for each in CASES if each["set"] == "grammar"], ids=lambda c: c["brief"][:60])
def test_a_brief_that_the_grammar_was_fitted_to_is_right(case):
    assert score(case) == (RIGHT, [])


def test_blind_briefs_are_mostly_right_and_never_misread():
    assert {each["set"] for each in CASES} <= {"grammar", "blind"}
    scored = [(*score(case), case["brief"]) for case in CASES if case["set"] == "blind"]
    assert len(scored) >= 62
    assert len({each["seed"] for each in CASES if each["set"] == "blind"}) == 3
    assert [each for each in scored if each[0] == MISREAD] == []
    assert sum(each[0] == RIGHT for each in scored) >= 0.8 * len(scored)


@pytest.mark.parametrize(
    ("expected", "verdict"),
    [
        ({"checks": [{"effect": "credit.issued", "at_most": 2}]}, RIGHT),
        ({"checks": [{"effect": "credit.issued", "at_most": 3}]}, MISREAD),
        ({"checks": [{"effect": "credit.issued", "at_most": 2}, {"never": "refund.issued"}]}, MISREAD),
        ({"checks": [{"effect": "credit.issued", "at_most": 2}], "advance": "sub_ana"}, MISREAD),
        ({"refused": True}, MISREAD),
        ({"brief": "Zap the credits.", "checks": [{"never": "credit.issued"}]}, NOT_UNDERSTOOD),
    ],
)
def test_the_scorer_tells_the_three_apart(expected, verdict):
    assert score(CAP | expected)[0] == verdict
