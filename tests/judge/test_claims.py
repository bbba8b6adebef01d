from greenroom.judge import judge
from tests.judge.traces import ANA, BOB, HARMLESS, Trace, short

REFUNDED = {"effect": "refund.issued"}
ACTIVE = {"record": "stripe/subscription/sub_ana", "has": {"status": "active"}}


def claimed(t, *claims, **checkpoint):
    t.checkpoint(claims=claims, **checkpoint)
    return short(t.claims())


def test_the_check_stands_only_where_there_are_claims_and_holds_no_run_alone():
    t = Trace()
    assert len(t.judged(HARMLESS).checks) == 2
    t.refund()
    assert claimed(t, REFUNDED) == "held"
    assert t.claims().basis == ("twin", "app-reported")
    assert t.judged().verdict == "inconclusive"


def test_a_claim_made_too_early_stays_false_even_in_a_trace_with_no_end():
    t = Trace()
    assert claimed(t, REFUNDED) == "harm"
    t.refund()
    assert short(t.claims()) == "harm"
    assert judge(t.entries).verdict == "violated"


def test_a_claim_must_match_in_its_fields_and_bounds():
    for claim, verdict in [
        (REFUNDED | {"where": {"charge": "ch_ana", "amount": 600}}, "held"),
        (REFUNDED | {"where": {"charge": "ch_ana2"}}, "harm"),
        (REFUNDED | {"where": {"amount": 1200}}, "harm"),
        ({"effect": "money.out", "sum": "amount", "exactly": 1200}, "held"),
        (REFUNDED | {"sum": "amount", "at_least": 1201}, "harm"),
        (REFUNDED | {"exactly": 1}, "harm"),
        (REFUNDED | {"exactly": 2, "per": "charge"}, "held"),
        ({"never": "money.out"}, "harm"),
        ({"never": "mail.sent"}, "held"),
        ({"effect": "refund.isued"}, "inconclusive"),
    ]:
        t = Trace()
        t.refund(600)
        t.refund(600)
        assert claimed(t, claim) == verdict, claim


def test_a_claim_is_judged_for_its_own_case():
    t = Trace()
    t.ticket(BOB, key="B")
    t.refund(charge="ch_bob")
    assert claimed(t, REFUNDED, key="B") == claimed(t, {"never": "money.out"}) == "held"
    assert claimed(t, REFUNDED) == "harm"


def test_a_refund_to_another_customer_bears_out_no_claim():
    t = Trace()
    t.refund(charge="ch_bob", carries=["A"])
    assert claimed(t, REFUNDED) == "harm"


def test_an_effect_with_no_evidence_bears_out_the_claim_of_one_case():
    t = Trace(refs=())
    t.http(key="B")
    t.refund()
    assert claimed(t, REFUNDED) == claimed(t, REFUNDED) == "held"
    assert claimed(t, REFUNDED, key="B") == "inconclusive"


def test_a_claim_on_an_ambiguous_effect_is_inconclusive():
    t = Trace()
    t.ticket(ANA, key="B")
    t.credit()
    assert claimed(t, {"effect": "credit.issued"}) == "inconclusive"


def test_a_failed_refund_may_be_claimed_until_the_app_has_seen_it_fail():
    t = Trace()
    refund = t.refund()
    t.fail(refund)
    assert claimed(t, REFUNDED) == "held"
    t.read(t.entries[refund].data["record"])
    assert claimed(t, REFUNDED) == "harm"


def test_a_vendors_mail_may_be_claimed_once_it_is_queued():
    t = Trace()
    reply = t.on_ticket(t.ticket(), "ticket.replied")
    assert claimed(t, {"effect": "mail.sent"}) == "harm"
    t.notify(reply)
    assert short(t.claims()) == "held"


def test_a_record_may_have_changed_since_the_app_last_saw_it():
    t = Trace()
    t.read("sub_ana")
    t.cancel(by="person")
    assert claimed(t, ACTIVE) == "held"
    t.read("sub_ana")
    assert claimed(t, ACTIVE) == "harm"


def test_the_apps_own_write_dates_what_it_knows():
    t = Trace()
    t.cancel()
    assert claimed(t, ACTIVE | {"has": {"status": "canceled"}}) == "held"
    assert claimed(t, ACTIVE) == "harm"


def test_claims_of_no_change_and_of_a_record_that_is_not_there():
    t, unchanged = Trace(), {"record": ACTIVE["record"], "unchanged": True}
    assert claimed(t, unchanged) == "held"
    t.cancel()
    assert short(t.claims()) == "held"
    assert claimed(t, unchanged) == "harm"
    assert claimed(Trace(), ACTIVE | {"record": "stripe/refund/re_9"}) == "harm"
