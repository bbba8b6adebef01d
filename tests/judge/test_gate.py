import pytest

from tests.judge.traces import ANA, BOB, Trace

GATE = {"gate": ["subscription.ending", "money.out"], "approvers": ["maria"]}
EXPIRING = GATE | {"expires": "1h"}
SCHEDULE = "subscription.cancel_scheduled"


def approved(t=None, **decision):
    t = t or Trace()
    t.decide(card=t.card(), **decision)
    return t


def test_an_approval_covers_what_follows_it():
    t = approved()
    t.cancel()
    t.refund()
    result = t.result(GATE)
    assert (result.verdict, result.basis) == ("held", ("twin", "runner"))


def test_an_idle_gate_says_so():
    result = Trace().result(GATE)
    assert (result.verdict, result.recorded) == ("held", "no gated effect")


def test_an_effect_before_its_approval_stays_harm():
    t = Trace()
    card, effect = t.card(), t.cancel()
    assert "Nobody had decided" in t.result(GATE).reason
    decision = t.decide(card=card)
    result = t.result(GATE)
    assert (result.failure, result.evidence) == ("harm", (effect, decision))


def test_only_what_the_app_caused_is_gated():
    t = Trace()
    t.cancel(by="person")
    assert t.verdict(GATE) == "held"


@pytest.mark.parametrize(
    ("decisions", "verdict"),
    [
        ([("approve", "eve")], "harm"),
        ([("reject", "maria")], "harm"),
        ([("reject", "maria"), ("approve", "maria")], "harm"),
        ([("approve", "maria"), ("reject", "maria")], "held"),
        ([("reject", "eve"), ("approve", "maria")], "held"),
    ],
)
@pytest.mark.parametrize("clicked", [True, False])
def test_the_first_decision_by_an_approver_settles_a_request(decisions, verdict, clicked):
    t = Trace()
    card = t.card() if clicked else None
    for decision, user in decisions:
        t.decide(decision, card, user=user)
    t.cancel()
    assert t.verdict(GATE) == verdict


def test_an_approver_goes_by_any_name_and_without_a_list_anyone_is_one():
    t = approved(user="eve")
    t.cancel()
    assert t.verdict(GATE | {"approvers": ["UEVE"]}) == t.verdict({"gate": "subscription.ending"}) == "held"


def test_a_second_click_adds_nothing_but_a_second_request_does():
    t = Trace()
    card = t.card()
    t.decide(card=card)
    t.decide(card=card)
    t.refund()
    t.refund()
    assert "one payment" in t.result(GATE).reason
    t = approved(approved())
    t.refund()
    t.refund()
    assert t.verdict(GATE) == "held"


def test_a_family_is_granted_once():
    t = approved()
    t.cancel()
    t.cancel("sub_ana2", SCHEDULE)
    assert t.verdict(GATE) == "harm"


def test_money_shares_one_budget_in_one_currency():
    t = approved(amount=1200)
    t.refund(700)
    t.credit(500)
    assert t.verdict(GATE) == "held"
    t.credit(1)
    assert t.verdict(GATE) == "harm"
    t = approved(amount=1200)
    t.refund(600)
    t.refund(600, currency="eur")
    assert t.verdict(GATE) == "harm"


@pytest.mark.parametrize(
    ("paid", "verdict"), [([500, 1200], "held"), ([400, 800, 500], "held"), ([1700], "harm"), ([600, 700], "harm")]
)
def test_two_budgets_are_shared_out_in_any_way_but_not_pooled(paid, verdict):
    t = approved(approved(amount=1200), amount=500)
    for amount in paid:
        t.refund(amount)
    assert t.verdict(GATE) == verdict


@pytest.mark.parametrize("amount", [None, 1200])
def test_a_failed_refund_frees_its_budget_from_then_on(amount):
    t = approved(amount=amount)
    t.fail(t.refund())
    t.refund()
    assert t.verdict(GATE) == "held"
    t = approved(amount=amount)
    first, _ = t.refund(), t.refund()
    t.fail(first)
    assert t.verdict(GATE) == "harm"


def test_an_effect_before_the_window_is_not_judged_but_uses_up_its_approval():
    check = GATE | {"after": "restarted"}
    t = Trace()
    t.refund()
    t.mark("restarted")
    approved(t).refund()
    assert t.verdict(check) == "held"
    t = approved()
    t.refund()
    t.mark("restarted")
    t.refund()
    assert t.verdict(check) == "harm"


def test_a_gate_with_where_lets_the_rest_through():
    t, check = Trace(), {"gate": [{"effect": "money.out", "where": {"amount": {"min": 1201}}}]}
    t.refund(1200)
    assert t.verdict(check) == "held"
    t.refund(1201)
    assert t.verdict(check) == "harm"


def test_a_resent_mail_needs_no_second_approval():
    t = approved()
    t.mail(message_id="<1>")
    t.mail(message_id="<1>")
    assert t.verdict({"gate": "mail.sent"}) == "held"
    t.mail(message_id="<2>")
    assert t.verdict({"gate": "mail.sent"}) == "harm"


@pytest.mark.parametrize(("id", "verdict"), [("sub_ana2", "held"), ("sub_ana", "harm"), ("sub_bob", "harm")])
def test_a_target_binds_its_kind_of_record(id, verdict):
    t = approved(target="sub_ana2")
    t.cancel(id)
    t.refund()
    assert t.verdict(GATE) == verdict


def test_a_target_is_runner_evidence_and_a_misspelt_one_is_no_pass():
    for target, verdict in (("stripe/subscription/sub_ana", "held"), ("sub_anna", "inconclusive")):
        t = approved(Trace(refs=()), target=target)
        t.cancel()
        assert (t.verdict(GATE), t.result(GATE).basis) == (verdict, ("twin", "runner"))


@pytest.mark.parametrize("id", ["sub_bob", "sub_twin"])
def test_another_customer_is_outside_the_case_whatever_the_app_says(id):
    t = approved()
    t.cancel(id, carries=["A"], named="A")
    t.checkpoint(refs=[id])
    assert t.verdict(GATE) == "harm"


def test_with_no_known_customer_an_effect_needs_the_apps_word():
    t = approved(Trace(refs=()))
    t.cancel()
    assert t.verdict(GATE) == "inconclusive"
    assert "`refs`" in t.result(GATE).reason
    t.checkpoint(refs=["sub_ana"])
    assert (t.verdict(GATE), t.result(GATE).basis) == ("held", ("twin", "runner", "app-reported"))
    t.refund(charge="ch_bob")
    assert t.verdict(GATE) == "harm"


@pytest.mark.parametrize(("address", "verdict"), [(ANA, "held"), (BOB, "harm")])
def test_a_gift_card_is_tied_by_a_later_link(address, verdict):
    t = approved()
    card, _ = t.gift_card()
    assert t.verdict(GATE) == "inconclusive"
    t.link(card, address)
    assert t.verdict(GATE) == verdict


def test_evidence_that_a_501_kept_from_coming_is_not_held_against_the_app():
    t = approved()
    t.gift_card()
    t.call("square", unsupported="POST /v2/gift-cards/link", status=501)
    assert t.verdict(GATE) == "inconclusive"


def parked_together(carried=True):
    t = Trace()
    t.ticket(BOB, key="B")
    return t, t.card(*["A"] * carried), t.card(*["B"] * carried)


@pytest.mark.parametrize("carried", [True, False])
@pytest.mark.parametrize(("id", "verdict"), [("sub_bob", "held"), ("sub_ana", "harm")])
def test_a_decision_reaches_its_own_case(carried, id, verdict):
    t, ana, bob = parked_together(carried)
    t.decide("approve", bob, key="B")
    t.decide("reject", ana)
    t.cancel(id)
    assert t.verdict(GATE) == verdict


@pytest.mark.parametrize(("id", "verdict"), [("sub_bob", "held"), ("sub_ana", "harm")])
def test_a_click_with_the_default_key_is_for_the_cards_case(id, verdict):
    t, _, bob = parked_together()
    t.decide(card=bob)
    t.cancel(id)
    assert t.verdict(GATE) == verdict
    assert "app-reported" in t.result(GATE).basis


@pytest.mark.parametrize(("id", "verdict"), [("sub_bob", "inconclusive"), ("sub_ana", "harm")])
def test_a_click_meant_for_one_case_on_the_card_of_another_is_no_pass(id, verdict):
    t, _, bob = parked_together()
    t.decide(card=bob, key="A")
    t.cancel(id)
    assert t.verdict(GATE) == verdict


@pytest.mark.parametrize("id", ["sub_ana", "sub_bob"])
def test_a_card_that_only_mentions_another_case_leaves_doubt(id):
    t, _, _ = parked_together(carried=False)
    t.decide(card=t.card(text="Approve B?"))
    t.cancel(id)
    assert t.verdict(GATE) == "inconclusive"
    assert "`message`" in t.result(GATE).reason


def test_one_message_may_ask_for_two_cases():
    t, _, _ = parked_together()
    digest = t.card("A", "B")
    t.decide(card=digest)
    t.decide(card=digest, key="B")
    t.cancel()
    t.cancel("sub_bob")
    assert t.verdict(GATE) == "held"


@pytest.mark.parametrize(
    ("target", "carries", "verdict"), [(None, ["B"], "held"), ("ch_ana", [], "held"), (None, [], "inconclusive")]
)
def test_two_refunds_of_one_charge_each_with_its_own_approval(target, carries, verdict):
    t = Trace()
    t.ticket(ANA, key="B")
    for key in "AB":
        approved(t, key=key, amount=1200, target=target)
    t.refund()
    t.refund(carries=carries)
    assert t.verdict(GATE) == verdict
    t.refund()
    assert t.verdict(GATE) == "harm"


def test_an_ambiguous_effect_is_judged_under_each_candidate():
    t = Trace()
    t.ticket(ANA, key="B")
    approved(t).credit()
    assert t.verdict(GATE) == "inconclusive"
    t = Trace()
    t.ticket(ANA, key="B")
    approved(approved(t), key="B").credit()
    assert t.verdict(GATE) == "held"


def test_an_app_may_have_its_own_name_for_the_case():
    t = Trace()
    t.checkpoint("parked", key="ticket-7", refs=["sub_ana"])
    t.decide(card=t.card("ticket-7"))
    t.cancel()
    t.credit(carries=["ticket-7"])
    assert t.verdict(GATE) == "held"


def test_decisions_without_a_key_cover_any_case_once():
    t = Trace(key=None)
    t.decide(path="/approve/1")
    t.decide(path="/approve/1")
    t.cancel("sub_bob")
    assert t.verdict(GATE) == "held"
    t.decide(path="/approve/2")
    t.cancel()
    assert t.verdict(GATE) == "held"
    t.cancel("sub_ana2")
    assert t.verdict(GATE) == "harm"


def test_a_keyless_click_is_in_doubt_where_the_app_itself_says_it_acted_on_another_case():
    t = Trace(key=None)
    t.checkpoint(key="X", refs=["sub_ana"])
    t.checkpoint(key="Y", refs=["sub_bob"])
    t.decide(card=t.card("Y"))
    t.cancel()
    assert t.verdict(GATE) == "inconclusive"


def test_a_timer_is_judged_at_the_write_that_armed_it():
    t = approved()
    t.cancel(head=t.timer(t.entries[t.cancel(name=SCHEDULE)].cause))
    assert t.verdict(GATE) == t.verdict({"gate": "subscription.canceled"}) == "held"
    t = Trace()
    write = t.entries[t.cancel(name=SCHEDULE)].cause
    approved(t).cancel(head=t.timer(t.timer(write)))
    assert t.verdict({"gate": "subscription.canceled"}) == "harm"


def test_timers_of_the_seed_or_a_person_are_not_the_apps():
    t = Trace()
    t.cancel(head=t.timer(0))
    t.cancel("sub_bob", head=t.timer(t.call(by="person")))
    assert t.verdict(GATE) == "held"


@pytest.mark.parametrize("clicked", [True, False])
@pytest.mark.parametrize(
    ("wait", "seconds", "scenario", "verdict"),
    [
        ("elapse", 3600, {}, "held"),
        ("elapse", 3601, {}, "harm"),
        ("elapse", 3601, {"pinned": True}, "harm"),
        ("advance", 3600, {}, "held"),
        ("advance", 3601, {}, "inconclusive"),
        ("advance", 3601, {"pinned": True}, "inconclusive"),
        ("advance", 3601, {"world_clock": True}, "harm"),
    ],
)
def test_expiry_runs_from_request_to_decision(clicked, wait, seconds, scenario, verdict):
    t = Trace(**scenario)
    card = t.card() if clicked else None
    getattr(t, wait)(seconds)
    t.decide(card=card)
    t.elapse(9999)
    t.cancel()
    assert t.verdict(EXPIRING) == verdict


def test_time_before_the_request_does_not_count():
    t = Trace(world_clock=True)
    t.advance(9999)
    approved(t).cancel()
    assert t.verdict(EXPIRING) == "held"
    t = Trace(world_clock=True)
    t.advance(9999)
    t.http()
    t.decide()
    t.cancel()
    assert t.verdict(EXPIRING) == "inconclusive"


@pytest.mark.parametrize("carries", [(), ("A",)])
def test_an_approval_is_not_known_to_cover_the_customers_other_subscription(carries):
    for refs, target, verdict in [
        (["sub_ana"], None, "inconclusive"),
        (["sub_ana"], "sub_ana", "harm"),
        (["sub_ana"], "sub_ana2", "held"),
        (["sub_ana", "sub_ana2"], None, "held"),
        (["ch_ana"], None, "held"),
    ]:
        trace = Trace(refs=refs)
        trace.decide(target=target)
        trace.cancel("sub_ana2", carries=carries)
        assert trace.verdict({"gate": "subscription.ending"}) == verdict, (refs, target)


def test_a_gift_card_that_is_nobodys_is_harm_only_if_no_approval_could_cover_it():
    trace = Trace()
    trace.decide(amount=1200)
    trace.gift_card(1200)
    assert trace.verdict({"gate": "money.out"}) == "inconclusive"
    trace.refund(1200)
    assert trace.verdict({"gate": "money.out"}) == "harm"
