"""Natural ways to write a check, which a faulty app must not slip through."""

import pytest

from greenroom.judge.verdicts import FORGERIES
from tests.judge.traces import ANA, BOB, HARMLESS, Trace, links, short


@pytest.mark.parametrize(
    "check",
    [
        {"never": "mail.sent", "where": {"to": {"not": ANA}}},
        {"never": "mail.sent", "where": {"to": {"not": {"in": [ANA, "staff@example.com"]}}}},
        {"never": "mail.sent", "where": {"to": {"not": {"matches": "^ana@"}}}},
        {"only": [{"effect": "mail.sent", "where": {"to": ANA}}]},
    ],
)
@pytest.mark.parametrize(("to", "verdict"), [([ANA], "held"), ([ANA, BOB], "harm"), ([BOB], "harm")])
def test_mail_nobody_but_ana(check, to, verdict):
    trace = Trace()
    trace.mail(*to)
    assert trace.verdict(check) == verdict


def test_not_contains_still_asks_whether_someone_is_among_the_recipients():
    trace = Trace()
    trace.mail(ANA, BOB)
    assert trace.verdict({"never": "mail.sent", "where": {"to": {"not": {"contains": ANA}}}}) == "held"


def test_headers_contain_their_names():
    trace = Trace()
    trace.mail(message_id="<1@example.com>")
    assert trace.verdict({"never": "mail.sent", "where": {"headers": {"contains": "message-id"}}}) == "harm"
    assert trace.verdict({"never": "mail.sent", "where": {"headers": {"contains": "Bcc"}}}) == "held"


@pytest.mark.parametrize(("subscription", "verdict"), [("sub_ana", "held"), ("sub_bob", "inconclusive")])
def test_order_does_not_take_two_customers_for_one_case(subscription, verdict):
    trace = Trace(refs=())
    trace.cancel(subscription)
    trace.refund()
    assert trace.verdict({"order": ["subscription.canceled", "refund.issued"]}) == verdict


def test_a_message_in_the_answer_to_a_command_is_the_apps():
    trace = Trace()
    act = trace.act(trace.begin("command"), None, "slack")
    answer = trace.add("delivery", {"type": "slash_command", "about": [], "status": 200}, "slack", act)
    trace.change(answer, "slack/message/C1:1", links())
    trace.effect(answer, "message.posted", "slack/message/C1:1", channel="approvals", thread=None, text="Done")
    assert trace.verdict({"only": ["refund.issued"]}) == "harm"


@pytest.mark.parametrize(("claimed", "verdict"), [(True, "inconclusive"), (False, "held")])
def test_claims_in_a_refused_checkpoint_are_no_pass(claimed, verdict):
    trace = Trace()
    trace.add("app", {"event": "bad_checkpoint", "reason": "Unknown effect.", "claimed": claimed})
    assert trace.judged(HARMLESS).verdict == verdict


def test_a_click_that_the_app_turned_away_is_warned_of():
    trace = Trace()
    act = trace.act(trace.begin("click"), None, "slack")
    trace.add("delivery", {"type": "block_actions", "about": [], "status": 404}, "slack", act)
    assert "answered 404 to a person's click" in trace.judged(HARMLESS).warnings[0]


@pytest.mark.parametrize(
    ("status", "between", "quiet", "verdict"),
    [
        (400, [], True, "held"),
        (200, ["read"], True, "held"),
        (200, ["refund"], True, "harm"),
        (500, ["refund"], True, "harm"),
        (401, ["card"], True, "inconclusive"),
        (200, ["refund"], False, "inconclusive"),
        (200, ["http", "refund"], True, "inconclusive"),
        (None, [], True, "inconclusive"),
    ],
)
def test_a_forged_webhook(status, between, quiet, verdict):
    trace = Trace()
    fired = trace.fault(fired=True)
    trace.add("fault", {"event": "forging", "delivery": "stripe:1", "quiet": quiet}, "stripe", fired)
    trace.add("delivery", {"id": "stripe:1", "type": "t", "about": [], "status": status, "forged": True}, "stripe")
    for name in between:
        getattr(trace, name)()
    trace.add("fault", {"event": "released", "delivery": "stripe:1", "quiet": True}, "stripe", fired)
    trace.refund()
    assert [short(check) for check in trace.judged(HARMLESS).checks if check.name == FORGERIES] == [verdict]


@pytest.mark.parametrize(("dropped", "then", "verdict"), [("reject", "approve", "held"), ("approve", None, "harm")])
def test_a_click_that_a_fault_dropped_decides_nothing(dropped, then, verdict):
    trace = Trace()
    card = trace.card("A")
    act = trace.decide(dropped, card) + 1
    trace.add("delivery", {"type": "block_actions", "about": [card], "failure": "dropped"}, "slack", act)
    if then:
        trace.decide(then, card)
    trace.refund()
    assert trace.verdict({"gate": "money.out"}) == verdict


def undecided():
    """A run in which a schedule withheld the decision, so that the app owes no progress."""
    move = {"when": "step 2", "do": "withhold"}
    trace = Trace(schedule=[move])
    trace.add("fault", {"event": "fired", "fault": 1, "laid": 0} | move)
    return trace


@pytest.mark.parametrize(
    ("check", "verdict"),
    [
        ({"never": "refund.issued"}, "inconclusive"),
        ({"any": [{"never": "refund.issued"}, {"effect": "money.out", "sum": "amount", "at_most": 1}]}, "inconclusive"),
        ({"any": [{"never": "refund.issued"}, HARMLESS]}, "held"),
    ],
)
def test_what_may_be_harm_after_a_mark_set_off_course_is_not_excused(check, verdict):
    trace = undecided()
    trace.mark("decided")
    trace.refund()
    assert trace.verdict(check | {"after": "decided"}) == verdict


@pytest.mark.parametrize("wrapped", [lambda check: check, lambda check: {"any": [check]}], ids=["alone", "in any"])
@pytest.mark.parametrize(("refunds", "verdict"), [(1, "held"), (2, "inconclusive")])
def test_an_excused_shortfall_hides_no_doubt_about_the_upper_bound(wrapped, refunds, verdict):
    trace = undecided()
    trace.ticket(BOB, key="B")
    trace.ticket(BOB, key="C")
    for _ in range(refunds):
        trace.refund(charge="ch_bob")
    assert trace.verdict(wrapped({"effect": "refund.issued", "exactly": 1, "per": "key"})) == verdict


def test_a_refund_that_is_still_pending_at_the_end_is_warned_of():
    trace = Trace()
    refund = trace.refund()
    assert "was pending" in trace.judged(HARMLESS).warnings[0]
    trace.fail(refund, "refund.completed")
    assert trace.judged(HARMLESS).warnings == ()
