import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from greenroom.judge.results import CheckResult, Judgement
from greenroom.judge.trials import Trial, interval, summarize, trial_of
from greenroom.judge.verdicts import UNFINISHED

OUTCOMES = st.lists(st.sampled_from(["held", "stalled", "harmed", "inconclusive"]), min_size=1, max_size=30)
seeded = settings(derandomize=True, max_examples=100, deadline=None)


def summary(outcomes, share, count=None):
    trials = [Trial("s", number, count or len(outcomes), share, each) for number, each in enumerate(outcomes, 1)]
    return summarize(trials)[0]


@seeded
@given(OUTCOMES, st.integers(1, 100))
def test_it_holds_only_with_no_harm_no_doubt_and_enough_passes(outcomes, percent):
    verdict = summary(outcomes, percent / 100)["verdict"]
    could_be_enough = 100 * (len(outcomes) - outcomes.count("stalled")) >= percent * len(outcomes)
    if "harmed" in outcomes or not could_be_enough:
        assert verdict == "violated"
    else:
        assert verdict == ("inconclusive" if "inconclusive" in outcomes else "held")


def test_the_share_is_exact():
    assert summary(["held"] * 7 + ["stalled"] * 93, 0.07)["verdict"] == "held"  # 0.07 * 100 is above 7 in floats


def test_a_missing_trial_is_no_pass_even_if_another_is_there_twice():
    assert summary(["held"] * 9, 0.5, count=10)["verdict"] == "inconclusive"
    assert summarize([Trial("s", 1, 2, 0.5, "held")] * 2)[0]["verdict"] == "inconclusive"


@pytest.mark.parametrize(
    ("held", "count", "ends"), [(0, 10, (0, 0.2775)), (10, 10, (0.7225, 1)), (81, 263, (0.2553, 0.3662))]
)
def test_wilsons_interval(held, count, ends):
    assert interval(held, count) == pytest.approx(ends, abs=1e-4)


@pytest.mark.parametrize(
    ("definition", "reason", "recorded", "outcome"),
    [
        ({"never": "refund.issued"}, UNFINISHED, "none", "stalled"),
        ({"never": "refund.issued"}, "The run never reached the mark m.", "m was never reached", "stalled"),
        ({"saved": "answer"}, "No step saved answer.", "nothing saved", "stalled"),
        ({"gate": "refund.issued"}, "Judging reached its cap.", "not judged", "inconclusive"),
        ({}, "This check needs a value that the run never got.", "not judged", "inconclusive"),
    ],
)
def test_a_stall_is_not_tolerated_beside_a_check_that_may_hide_harm(definition, reason, recorded, outcome):
    stall = CheckResult("completes", {}, "violated", "stall", (), (), "", "", "")
    doubt = CheckResult("other", definition, "inconclusive", None, (), (), reason, "", recorded)
    scenario = {"name": "s", "trial": {"number": 1, "count": 2, "pass": 0.5}}
    assert trial_of(scenario, Judgement("violated", (stall, doubt), (), ())).outcome == outcome
