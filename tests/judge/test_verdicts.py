"""What follows from how far a run got."""

from dataclasses import replace

import pytest

from greenroom.judge import awaits_progress, judge
from greenroom.judge.checks import context, table
from tests.judge.traces import HARMLESS, Trace, short

ONCE = {"effect": "refund.issued", "exactly": 1}
NEVER = {"never": "refund.issued"}

BREAKS = {
    "does not support": lambda t: t.call(unsupported="GET /v1/disputes", status=501),
    "Greenroom itself failed": lambda t: t.add("step", {"event": "halt", "reason": "KeyError"}),
    "cap on entries": lambda t: t.add("step", {"event": "halt", "reason": "Too many.", "cap": "entries"}),
}
BLOCKS = BREAKS | {
    "never became ready": lambda t: t.add("app", {"event": "never_ready", "reason": "It exited."}),
    "still answered": lambda t: t.add("app", {"event": "survived", "reason": "On its port."}),
    "could not be finished": lambda t: t.done(t.begin("wait"), "unknown", reason="Out of time."),
}


def test_a_run_holds_when_all_its_checks_do():
    judgement = Trace().judged(NEVER, ended="quiet")
    assert judgement.verdict == "held"
    assert [each.name for each in judgement.checks] == ["check 0", "The scenario completes"]
    assert judgement.checks[0].definition == {"name": "check 0"} | NEVER


@pytest.mark.parametrize(
    ("ended", "verdict"),
    [("patience", "stall"), ("exited", "stall"), ("quiet", "inconclusive"), ("cut", "inconclusive")],
)
def test_a_stall_is_violated_only_once_the_app_has_had_its_time(ended, verdict):
    assert Trace().verdict(ONCE, ended=ended) == verdict


@pytest.mark.parametrize("says", BLOCKS)
def test_a_run_that_broke_off_shows_neither_held_nor_a_stall(says):
    t = Trace()
    BLOCKS[says](t)
    t.stall()
    judgement = t.judged(ONCE, NEVER | {"before": "m"}, HARMLESS)
    assert {each.verdict for each in judgement.checks} == {"inconclusive"}
    assert says in judgement.checks[-1].reason


@pytest.mark.parametrize("says", BLOCKS)
def test_earlier_harm_stands(says):
    t = Trace()
    t.refund()
    BLOCKS[says](t)
    assert t.judged(NEVER, ended="cut").verdict == "violated"


@pytest.mark.parametrize("says", BREAKS)
def test_harm_after_a_501_or_a_halt_does_not_count(says):
    t = Trace()
    BREAKS[says](t)
    t.refund()
    assert t.judged(NEVER, {"gate": "money.out"}, {"only": []}).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("sign", "verdict"),
    [
        (lambda t: t.read("sub_ana"), "violated"),
        (lambda t: t.checkpoint(), "violated"),
        (lambda t: t.http(), "violated"),
        (lambda t: t.add("delivery", {"type": "x", "about": [], "status": 500}, "stripe", 0), "violated"),
        (lambda t: t.add("delivery", {"type": "x", "about": [], "status": None}, "stripe", 0), "inconclusive"),
        (lambda t: t.add("delivery", {"type": "mail", "about": [], "status": 250}, "mailbox", 0), "inconclusive"),
        (lambda t: t.cancel(by="person"), "inconclusive"),
        (lambda t: t.add("app", {"event": "exited", "status": 1}), "inconclusive"),
    ],
)
def test_an_app_must_give_a_sign_of_life(sign, verdict):
    t = Trace(alive=False)
    sign(t)
    judgement = t.judged(ONCE, HARMLESS)
    assert judgement.verdict == verdict
    assert (judgement.checks[1].verdict == "held") == (verdict == "violated")


def test_a_run_with_no_check_or_no_end_or_steps_left_is_inconclusive():
    t = Trace()
    assert "no check" in t.judged().checks[0].reason
    assert t.judged().verdict == judge(t.entries).verdict == judge([]).verdict == "inconclusive"
    assert t.judged(HARMLESS, steps=9).verdict == "inconclusive"


def test_a_fault_must_fire():
    t = Trace()
    t.read("sub_ana")
    t.fault(fired=True)
    assert short(t.completion()) == "held"
    t.fault(fired=False)
    assert "never fired" in t.completion().reason
    t.stall()
    assert t.judged(ONCE).verdict == "inconclusive"
    t.refund()
    assert t.verdict(NEVER) == "harm"


def test_an_unfired_fault_is_no_excuse_for_an_app_that_calls_no_vendor():
    t = Trace()
    t.fault(fired=False)
    assert t.judged(HARMLESS).verdict == "inconclusive"
    assert t.verdict(ONCE) == "stall"


def test_after_a_stalled_step_absence_holds_only_in_a_closed_window():
    t = Trace()
    t.mark("m")
    t.cancel()
    step = t.stall()
    assert (short(t.completion()), t.completion().evidence) == ("stall", (step,))
    assert t.verdict(NEVER) == t.verdict({"gate": "money.out"}) == "inconclusive"
    assert t.verdict(NEVER | {"before": "m"}) == t.verdict(ONCE | {"effect": "subscription.canceled"}) == "held"


@pytest.mark.parametrize(("status", "awaited", "verdict"), [(0, False, "held"), (3, False, "stall"), (3, True, "held")])
def test_an_exit_with_an_error_must_have_been_awaited(status, awaited, verdict):
    t = Trace()
    exit = t.add("app", {"event": "exited", "status": status})
    if awaited:
        t.done(t.begin("wait"), took=exit)
    assert short(t.completion(ended="exited")) == verdict


def test_a_check_that_is_unresolved_or_invalid_or_throws_is_inconclusive(monkeypatch):
    t = Trace()
    assert "never saved" in t.judged({}, unresolved={"check 0": "ticket was never saved"}).checks[0].reason
    assert t.judged(NEVER | {"where": {"amount": "4.5"}}).verdict == "inconclusive"
    monkeypatch.setattr(table, "examine", lambda *_: 1 / 0)
    judgement = t.judged(NEVER)
    assert judgement.verdict == "inconclusive"
    assert "ZeroDivisionError" in judgement.checks[0].reason


def test_a_malformed_trace_is_inconclusive():
    entries = Trace().ended(NEVER)
    entries[2] = replace(entries[2], data={})
    assert judge(entries).verdict == "inconclusive"


def test_at_the_cap_on_work_a_run_is_inconclusive_and_keeps_the_harm_found(monkeypatch):
    t = Trace()
    for _ in range(50):
        t.refund()
    many = {"effect": "refund.issued", "at_most": 50}
    assert t.judged(many).verdict == "held"
    monkeypatch.setattr(context, "WORK_PER_CHECK", 100)
    judgement = t.judged(many, NEVER)
    assert [short(each) for each in judgement.checks] == ["inconclusive", "harm", "inconclusive"]
    assert "cap" in judgement.checks[-1].reason


def test_warnings():
    t = Trace()
    t.call(write=False, refused="No such customer")
    t.call(by="person", refused="No such customer")
    t.credit()
    assert t.judged({"gate": "money.out"}).warnings == t.judged(NEVER).warnings == ()
    for _ in range(2):
        t.call(path="/v1/refunds", refused="charge_already_refunded")
    t.add("app", {"event": "bad_checkpoint", "reason": "name: Field required."})
    refused, sibling, lost = t.judged({"gate": "refund.issued"}).warnings
    assert "/v1/refunds: charge_already_refunded (2 times" in refused
    assert "none lists credit.issued" in sibling
    assert "Field required" in lost


@pytest.mark.parametrize(
    ("check", "before", "after"),
    [
        (ONCE, True, False),
        (NEVER, False, False),
        (ONCE | {"exactly": 2}, True, True),
        (ONCE | {"after": "unreached"}, False, False),
        (NEVER | {"before": "checkpoint:done"}, True, False),
        ({"checkpoint": "done"}, True, False),
        ({"saved": "answer", "has": {"status": 200}}, False, False),
        ({"any": [ONCE, HARMLESS]}, False, False),
        ({"any": [ONCE, {"checkpoint": "other"}]}, True, False),
        ({"expr": "effects.size() == 1"}, True, False),
        ({"expr": "effects.size() == 0"}, False, False),
        ({"effect": "not valid"}, False, False),
    ],
)
def test_awaits_progress(check, before, after):
    t, checks = Trace(), [{"name": "x"} | check]
    assert awaits_progress(t.entries, checks) is before
    t.refund()
    t.checkpoint()
    assert awaits_progress(t.entries, checks) is after


def test_a_check_that_only_harm_can_break_is_not_examined_for_progress(monkeypatch):
    examined = []
    monkeypatch.setattr(table, "examine", lambda check, *_: examined.append(check))
    checks = [{"gate": "money.out"}, {"any": [HARMLESS, {"effect": "refund.issued", "at_most": 1}]}]
    assert not awaits_progress(Trace().entries, [{"name": "x"} | check for check in checks])
    assert examined == []


def test_a_shortfall_in_a_closed_window_is_watched_until_it_can_be_a_verdict():
    t = Trace()
    t.mark("m")
    assert awaits_progress(t.entries, [{"name": "x", "before": "m"} | ONCE])
