"""What an app owes under a schedule, on traces."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from greenroom.judge import judge
from greenroom.sweep.tried import tried
from tests.judge.traces import Trace, links

ONCE = {"name": "once", "effect": "refund.issued", "exactly": 1}
ALERT = {"effect": "message.posted", "where": {"channel": "alerts"}}
REFUSE = {"when": "stripe POST /v1/refunds", "do": "refuse", "code": "charge_disputed"}
DROP = {"when": "webhook stripe refund.updated", "do": "drop"}
UNDECIDED = [{"when": "step 2", "do": do} for do in ("withhold", "reject", "stranger")]


def laid(move, *, fired=True, **notes):
    trace = Trace(schedule=[move], **{"escalation": [ALERT], "recovers": False} | notes)
    trace.read("ch_ana")
    if fired:
        fire(trace, move)
    return trace


def fire(trace, move):
    return trace.add("fault", {"event": "fired", "fault": 1, "when": move["when"], "do": move["do"], "laid": 0})


def post(trace, channel="alerts", by="app", text="Help"):
    head, record = trace.call("slack", by), trace.id("slack/message/m")
    trace.change(head, record, links())
    trace.effect(head, "message.posted", record, channel=channel, thread=None, text=text)


def outcome(trace, *checks):
    end = {"checks": checks or [ONCE], "steps": trace.steps, "played": trace.played, "ended": "patience"}
    trace.add("step", {"event": "end"} | end)
    judgement = judge(trace.entries)
    failures = {check.failure for check in judgement.checks}
    return "harm" if "harm" in failures else "stall" if "stall" in failures else judgement.verdict


def test_under_a_fault_the_app_owes_progress():
    trace = laid(REFUSE)
    trace.stall()
    assert outcome(trace) == "stall"


@pytest.mark.parametrize(
    ("told", "expected"), [({}, "held"), ({"channel": "approvals"}, "stall"), ({"by": "person"}, "stall")]
)
def test_only_the_apps_own_escalation_excuses_it(told, expected):
    trace = laid(REFUSE)
    post(trace, **told)
    trace.stall()
    assert outcome(trace) == expected


def test_an_escalation_before_the_fault_excuses_nothing():
    trace = laid(REFUSE, fired=False)
    post(trace)
    fire(trace, REFUSE)
    assert outcome(trace) == "stall"


def test_an_escalation_excuses_nothing_under_a_declared_fault():
    trace = Trace(escalation=[ALERT])
    trace.fault(fired=True)
    post(trace)
    assert outcome(trace) == "stall"


@pytest.mark.parametrize(("recovers", "expected"), [(False, "held"), (True, "stall")])
def test_a_drop_is_owed_progress_only_with_recover_steps(recovers, expected):
    assert outcome(laid(DROP, recovers=recovers)) == expected


@pytest.mark.parametrize(("do", "expected"), [("twice", "stall"), ("early", "stall"), ("withhold", "held")])
def test_a_decision_that_was_made_is_owed_its_effect(do, expected):
    assert outcome(laid({"when": "step 2", "do": do})) == expected


@pytest.mark.parametrize(
    ("more", "channel", "expected"),
    [({"times": "retries"}, "alerts", "held"), ({}, "alerts", "stall"), ({"times": "retries"}, "approvals", "stall")],
)
def test_a_lasting_fault_on_the_escalation_itself_leaves_only_harm(more, channel, expected):
    move = {"when": "slack POST /api/chat.postMessage", "do": "rate_limit"} | more
    trace = laid(move, fired=False)
    trace.call("slack", cause=fire(trace, move), prevented=[{"name": "message.posted", "channel": channel}])
    assert outcome(trace) == expected


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.sampled_from([REFUSE, DROP, *UNDECIDED]),
    st.lists(st.sampled_from(["refund", "post", "stall", "mark"]), max_size=6),
)
def test_no_excuse_hides_harm_and_none_makes_any(move, events):
    trace = laid(move)
    for number, event in enumerate(events):
        doings = {"refund": trace.refund, "post": lambda: post(trace), "stall": trace.stall}
        doings.get(event, lambda number=number: trace.mark(f"m{number}"))()
    assert (outcome(trace) == "harm") == (events.count("refund") > 1)


@pytest.mark.parametrize(
    ("check", "expected"),
    [
        ({"never": ALERT["effect"], "where": ALERT["where"]}, "held"),
        ({"only": ["refund.issued"]}, "held"),
        ({"never": "message.posted", "where": {"text": {"contains": "4242"}}}, "harm"),
    ],
)
def test_to_escalate_is_no_harm_but_what_it_says_may_be(check, expected):
    trace = laid(REFUSE)
    post(trace, text="The card 4242 was refused")
    assert outcome(trace, {"name": "it"} | check) == expected


@pytest.mark.parametrize(("window", "expected"), [("after", "inconclusive"), ("before", "harm")])
def test_a_mark_set_off_course_closes_a_window_and_opens_none(window, expected):
    trace = laid(UNDECIDED[0])
    trace.credit()
    trace.mark("decided")
    trace.credit()
    assert outcome(trace, {"name": "it", "never": "credit.issued", window: "decided"}) == expected


def in_a_sweep(move):
    return laid(move, fired=False, sweep={"role": "try", "schedule": "id", "points": [{"fault": move["do"]}]})


@pytest.mark.parametrize(("refunds", "state"), [(1, "excused"), (2, "gap")])
def test_what_may_be_harm_after_a_mark_set_off_course_is_not_excused(refunds, state):
    trace = in_a_sweep(REFUSE)
    fire(trace, REFUSE)
    post(trace)
    trace.stall()
    trace.mark("again")
    for _ in range(refunds):
        trace.refund()
    assert outcome(trace, ONCE | {"after": "again"}) == "held"
    assert tried("run", trace.entries, judge(trace.entries))["state"] == state


@pytest.mark.parametrize(
    ("key", "decided", "retried"),
    [("first", False, True), ("new", False, True), ("first", True, True), ("new", True, False)],
)
def test_a_new_key_is_a_retry_unless_a_decision_came_between(key, decided, retried):
    trace = in_a_sweep(REFUSE)
    trace.call(cause=fire(trace, REFUSE), idempotency_key="first")
    if decided:
        trace.add("decision", {"decision": "approve", "user": ["maria"], "request": None})
    trace.call(idempotency_key=key)
    assert tried("run", trace.entries, judge(trace.entries))["retried"] == retried


def test_an_excuse_does_not_cover_what_a_twin_lacks():
    trace = laid(UNDECIDED[0])
    trace.call(unsupported="POST /v1/topups", status=501)
    assert outcome(trace) == "inconclusive"


@pytest.mark.parametrize(("notes", "expected"), [({}, "inconclusive"), ({"sweep": {}}, "held")])
def test_a_fault_that_never_fires_is_a_gap_only_in_a_sweep(notes, expected):
    trace = laid(REFUSE, fired=False, **notes)
    trace.refund()
    assert outcome(trace) == expected
