"""A doubt about harm is kept wherever results are combined: by `per`, `any`, a window, trials or a sweep's excuses."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from greenroom.judge import judge
from greenroom.judge.trials import trial_of
from greenroom.sweep.tried import tried
from tests.judge.traces import BOB, HARMLESS, Trace, short
from tests.sweep.test_owed import ALERT, REFUSE, fire, laid, post

QUICK = settings(derandomize=True, max_examples=150, deadline=None, database=None)

ONE_EACH = {"effect": "refund.issued", "exactly": 1, "per": "key"}
NONE_FOR_B = {"never": "refund.issued", "where": {"key": "B"}}
ONE_FOR_B = {"effect": "refund.issued", "where": {"key": "B"}, "exactly": 1}
SOME_FOR_B = {"effect": "refund.issued", "where": {"key": "B"}, "at_least": 1}
NO_REFUND = {"never": "refund.issued"}
ONLY_REFUNDS = {"only": ["refund.issued"]}
NO_ALERT = {"never": ALERT["effect"], "where": ALERT["where"]}
MAILED = {"effect": "mail.sent", "at_least": 1}
AT_MOST_ONE = {"expr": "effects.filter(e, e.name == 'refund.issued').size() <= 1"}
UNREACHED = {"before": "checkpoint:done"}


def with_bobs_cases(trace):
    """Bob has two cases, so a refund to him that carries no key may be of either."""
    trace.ticket(BOB, key="B")
    trace.ticket(BOB, key="C")
    return trace


def refund_bob(trace, times):
    for _ in range(times):
        trace.refund(charge="ch_bob")
    return trace


def swept():
    note = {"role": "try", "schedule": "id", "points": [{"fault": "refuse", "shape": "refund", "label": "a refund"}]}
    trace = with_bobs_cases(laid(REFUSE, fired=False, sweep=note))
    fire(trace, REFUSE)
    return trace


def gave_up():
    """The app told a person, a step was not met, and the mark `late` was set after that."""
    trace = swept()
    post(trace)
    trace.stall()
    trace.mark("late")
    return trace


def cell(trace, check):
    entries = trace.ended(check)
    return tried("run", entries, judge(entries))["state"]


def trial(trace, check):
    return trial_of({"name": "s", "trial": {"number": 1, "count": 2, "pass": 0.5}}, trace.judged(check)).outcome


@pytest.mark.parametrize(
    ("check", "refunds", "outcome"),
    [
        (ONE_EACH, 1, "stalled"),
        (ONE_EACH, 2, "inconclusive"),
        ({"any": [NO_REFUND, ONE_EACH]}, 1, "stalled"),
        ({"any": [NO_REFUND, ONE_EACH]}, 2, "inconclusive"),
        ({"any": [MAILED, ONE_EACH]}, 2, "stalled"),
    ],
)
def test_trials_tolerate_no_stall_that_may_be_harm_too(check, refunds, outcome):
    trace = refund_bob(with_bobs_cases(Trace()), refunds)
    assert trace.verdict(check) == "stall"
    assert trial(trace, check) == outcome


def test_a_stall_that_may_be_harm_too_says_so():
    result = refund_bob(with_bobs_cases(Trace()), 2).result(ONE_EACH)
    assert "the trace has 0 for A. There may be too much as well" in result.reason
    assert len(result.evidence) == 2


@pytest.mark.parametrize(
    ("check", "refunds", "outcome"),
    [
        (NONE_FOR_B, 0, "stalled"),
        (NONE_FOR_B, 1, "inconclusive"),
        (SOME_FOR_B, 1, "stalled"),
        (ONE_FOR_B, 1, "stalled"),
        (ONE_FOR_B, 2, "inconclusive"),
        (ONE_EACH, 1, "stalled"),
        (ONE_EACH, 2, "inconclusive"),
        (AT_MOST_ONE, 1, "stalled"),
        (AT_MOST_ONE, 2, "inconclusive"),
    ],
)
def test_trials_tolerate_no_doubt_in_a_window_that_a_stall_left_open(check, refunds, outcome):
    trace = refund_bob(with_bobs_cases(Trace()), refunds)
    trace.stall()
    assert trial(trace, check | UNREACHED) == outcome


@pytest.mark.parametrize("wrapped", [lambda check: check, lambda check: {"any": [check]}], ids=["alone", "in any"])
@pytest.mark.parametrize(
    ("check", "refunds", "state"),
    [
        (NONE_FOR_B, 0, "excused"),
        (NONE_FOR_B, 1, "gap"),
        (SOME_FOR_B, 1, "excused"),
        (ONE_FOR_B, 1, "excused"),
        (ONE_FOR_B, 2, "gap"),
        (ONE_EACH, 1, "excused"),
        (ONE_EACH, 2, "gap"),
        ({"expr": "effects[0].amount == 1200", "failure": "stall"}, 0, "excused"),
    ],
)
def test_a_doubt_about_harm_after_a_mark_set_off_course_is_not_excused(wrapped, check, refunds, state):
    assert cell(refund_bob(gave_up(), refunds), wrapped(check) | {"after": "late"}) == state


def test_outside_a_sweep_that_doubt_is_inconclusive():
    trace = with_bobs_cases(laid({"when": "step 2", "do": "withhold"}))
    trace.mark("late")
    assert refund_bob(trace, 1).verdict(NONE_FOR_B | {"after": "late"}) == "inconclusive"


@pytest.mark.parametrize(
    ("check", "refunds", "state"),
    [(AT_MOST_ONE, 1, "excused"), (AT_MOST_ONE, 2, "gap"), (AT_MOST_ONE | {"failure": "stall"}, 2, "excused")],
)
def test_an_expression_that_is_false_in_a_window_left_open_is_not_excused(check, refunds, state):
    assert cell(refund_bob(gave_up(), refunds), check | UNREACHED) == state


@pytest.mark.parametrize(("inner", "outer"), [({}, {}), ({"after": "late"}, {}), ({}, {"after": "late"})])
@pytest.mark.parametrize("part", [ONLY_REFUNDS, NO_ALERT])
def test_to_escalate_is_no_harm_in_a_part_of_any(part, inner, outer):
    trace = refund_bob(gave_up(), 1)
    post(trace)
    assert cell(trace, {"any": [part | inner, NO_REFUND]} | outer) == "excused"


def test_a_part_of_any_allows_no_more_than_the_escalation():
    trace = refund_bob(gave_up(), 1)
    credit = trace.credit()
    result = trace.result({"any": [ONLY_REFUNDS, NO_REFUND]})
    assert short(result) == "harm" and credit in result.evidence


@pytest.mark.parametrize("part", [ONLY_REFUNDS, NO_ALERT])
def test_without_a_fault_a_part_of_any_allows_no_escalation(part):
    trace = laid(REFUSE, fired=False)
    trace.refund()
    post(trace)
    assert trace.verdict({"any": [part, NO_REFUND]}) == "harm"


@pytest.mark.parametrize(("told", "verdict"), [(True, "held"), (False, "stall")])
def test_a_part_of_any_may_ask_for_the_escalation(told, verdict):
    trace = refund_bob(swept(), 1)
    if told:
        post(trace)
    assert trace.verdict({"any": [NO_REFUND, ALERT | {"at_least": 1}]}) == verdict


@pytest.mark.parametrize("order", [1, -1])
def test_a_part_that_holds_leaves_no_gap(order):
    assert cell(refund_bob(gave_up(), 1), {"any": [NO_REFUND | {"after": "late"}, HARMLESS][::order]}) == "excused"


@pytest.mark.parametrize("crowded", [(False, False), (True, False), (False, True)])
def test_a_forgery_that_was_put_to_the_test_hides_none_that_was_not(crowded):
    trace = swept()
    for number, amid_work in enumerate(crowded):
        fired, id = trace.fault(fired=True), f"stripe:{number}"
        trace.add("fault", {"event": "forging", "delivery": id, "quiet": not amid_work}, "stripe", fired)
        trace.add("delivery", {"id": id, "type": "t", "about": [], "status": 400, "forged": True}, "stripe")
        if amid_work:
            trace.refund()
        trace.add("fault", {"event": "released", "delivery": id, "quiet": True}, "stripe", fired)
    assert cell(trace, HARMLESS) == ("gap" if any(crowded) else "held")


FORMS = [ONE_EACH, NONE_FOR_B, ONE_FOR_B, SOME_FOR_B, NO_REFUND, ONLY_REFUNDS, NO_ALERT, MAILED, AT_MOST_ONE]
WINDOWS = st.sampled_from([{}, {}, {"after": "late"}, {"before": "late"}, UNREACHED])
LEAVES = st.builds(dict.__or__, st.sampled_from(FORMS), WINDOWS)
PARTS = st.lists(LEAVES, min_size=1, max_size=3)
CHECKS = LEAVES | st.builds(lambda parts, window: {"any": parts} | window, PARTS, WINDOWS)
DOINGS = st.lists(st.sampled_from(["B", "B", "C", "either", "post", "stall"]), max_size=3)
RUNS = st.tuples(DOINGS, DOINGS)


def play(trace, run, *, keys=True):
    """Two lists of doings, with the mark `late` between them. A refund carries its case's key if `keys` is set."""
    for doing in (*run[0], "mark", *run[1]):
        if doing == "mark":
            trace.mark("late")
        elif doing == "post":
            post(trace)
        elif doing == "stall":
            trace.stall()
        else:
            trace.refund(charge="ch_bob", carries=[doing] if keys and doing != "either" else [])
    return trace


@QUICK
@given(RUNS, CHECKS)
def test_a_trial_that_did_harm_is_not_tolerated_once_its_keys_are_lost(run, check):
    known, blurred = (trial(play(with_bobs_cases(Trace()), run, keys=keys), check) for keys in (True, False))
    assert known != "harmed" or blurred in ("harmed", "inconclusive")


@QUICK
@given(RUNS, CHECKS, st.sampled_from([swept, gave_up]))
def test_a_cell_that_did_not_pass_does_not_once_its_keys_are_lost(run, check, start):
    known, blurred = (cell(play(start(), run, keys=keys), check) for keys in (True, False))
    assert known not in ("violated", "gap") or blurred not in ("held", "excused")


@QUICK
@given(RUNS, LEAVES)
def test_a_check_is_judged_alike_alone_and_as_the_one_part_of_any(run, check):
    trace = play(swept(), run)
    assert cell(trace, {"any": [check]}) == cell(trace, check)


@QUICK
@given(RUNS, PARTS)
def test_the_order_of_parts_changes_no_cell(run, parts):
    trace = play(swept(), run)
    assert cell(trace, {"any": parts}) == cell(trace, {"any": parts[::-1]})


@QUICK
@given(CHECKS, st.booleans())
def test_an_app_that_only_told_a_person_is_excused(check, told_again):
    trace = gave_up()
    if told_again:
        post(trace)
    assert cell(trace, check) == "excused"
