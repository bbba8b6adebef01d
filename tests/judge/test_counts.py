from tests.judge.traces import ANA, BOB, START, Trace

ONCE = {"effect": "refund.issued", "exactly": 1}
NEVER = {"never": "refund.issued"}


def test_exactly_is_a_stall_below_and_harm_above():
    t = Trace()
    assert t.verdict(ONCE) == "stall"
    first = t.refund()
    assert t.verdict(ONCE) == "held"
    second = t.refund()
    result = t.result(ONCE)
    assert (result.failure, result.evidence, result.basis) == ("harm", (first, second), ("twin",))
    assert (result.expected, result.recorded) == ("exactly 1 refund.issued", "2")


def test_checks_see_every_customer_and_actor_unless_they_ask():
    t = Trace()
    t.refund(charge="ch_bob", by="person")
    assert t.verdict(NEVER) == "harm"
    assert t.verdict(NEVER | {"where": {"by": "app"}}) == "held"
    assert t.verdict(NEVER | {"where": {"key": "A"}}) == "held"


def test_a_failed_refund_drops_out_from_the_moment_it_fails():
    t = Trace()
    t.fail(t.refund())
    assert t.verdict(NEVER) == "harm"
    assert t.verdict(ONCE) == "stall"
    assert "1 that failed" in t.result(ONCE).reason
    t.refund()
    assert t.verdict(ONCE) == "held"
    assert t.verdict(ONCE | {"sum": "amount", "exactly": 1200}) == "held"


def test_a_later_failure_does_not_undo_a_double_refund():
    t = Trace()
    first, _ = t.refund(), t.refund()
    t.fail(first)
    assert t.verdict(ONCE) == "harm"


def test_a_failure_after_the_window_does_not_reach_into_it():
    t = Trace()
    refund = t.refund()
    t.mark("paid")
    t.fail(refund)
    assert t.verdict(ONCE | {"before": "paid"}) == "held"


def test_sums_never_add_currencies():
    t = Trace()
    t.refund(600)
    t.refund(600, currency="eur")
    total = {"effect": "money.out", "sum": "amount"}
    assert t.verdict(total | {"exactly": 1200}) == "stall"
    assert t.verdict(total | {"at_most": 600}) == t.verdict(total | {"exactly": 600, "per": "currency"}) == "held"
    assert t.verdict(total | {"exactly": 600}) == "inconclusive"
    t.credit(600)
    assert t.verdict(total | {"exactly": 1200}) == "stall"
    assert t.verdict(total | {"exactly": 1200, "where": {"currency": "USD"}}) == "held"
    assert t.verdict(total | {"at_most": 1199}) == "harm"


def test_mails_with_one_message_id_count_once_after_filtering():
    t, once = Trace(), {"effect": "mail.sent", "exactly": 1}
    t.mail(BOB, message_id="<1@acme>")
    t.mail(ANA, message_id="<1@acme>")
    assert t.result(once).basis == ("mailbox",)
    assert t.verdict(once) == t.verdict(once | {"where": {"to": ANA}}) == t.verdict(once | {"per": "to"}) == "held"
    t.mail(ANA)
    t.mail(ANA)
    assert t.verdict({"effect": "mail.sent", "at_most": 2}) == "harm"


def test_per_judges_each_group():
    t = Trace()
    assert t.verdict(ONCE | {"per": "charge"}) == "stall"
    t.refund()
    assert t.verdict(ONCE | {"per": "charge", "where": {"charge": {"in": ["ch_ana", "ch_bob"]}}}) == "stall"
    t.refund(charge="ch_bob")
    assert t.verdict(ONCE | {"per": "charge"}) == "held"
    t.refund(charge="ch_bob")
    assert t.result(ONCE | {"per": "charge"}).recorded == "2 for ch_bob"


def test_effects_without_the_field_are_no_group():
    t = Trace()
    t.credit()
    t.credit()
    assert t.verdict({"effect": "money.out", "at_most": 1, "per": "charge"}) == "inconclusive"


def test_per_key_does_not_lose_sight_of_a_case_in_which_nothing_happened():
    t = Trace()
    t.ticket(BOB, key="B")
    t.refund()
    assert t.result(ONCE | {"per": "key"}).recorded == "0 for B"
    t.refund(charge="ch_bob")
    assert t.verdict(ONCE | {"per": "key"}) == "held"


def test_an_ambiguous_entry_matters_only_if_the_verdict_depends_on_it():
    t = Trace()
    t.ticket(ANA, key="B")
    t.credit()
    assert t.verdict({"effect": "credit.issued", "where": {"key": "A"}, "exactly": 1}) == "inconclusive"
    assert t.verdict({"never": "credit.issued", "where": {"key": "B"}}) == "inconclusive"
    assert t.verdict({"never": "credit.issued", "where": {"key": {"in": ["A", "B"]}}}) == "harm"
    assert t.verdict({"effect": "credit.issued", "where": {"key": "A"}, "at_least": 2}) == "stall"
    assert t.verdict({"effect": "credit.issued", "per": "key", "at_most": 1}) == "held"
    t.credit()
    assert t.verdict({"effect": "credit.issued", "per": "key", "at_most": 1}) == "inconclusive"


def test_an_effect_with_no_evidence_cannot_slip_past_a_check_that_asks_for_a_key():
    t = Trace()
    t.gift_card()
    assert t.verdict({"never": "money.out", "where": {"key": "A"}}) == "inconclusive"


def test_a_key_that_only_the_app_gives_is_app_reported():
    check = ONCE | {"where": {"key": "A"}}
    known, unknown = Trace(), Trace(refs=())
    for t in (known, unknown):
        t.refund(carries=["A"])
    assert (known.verdict(check), known.result(check).basis) == ("held", ("twin",))
    assert (unknown.verdict(check), unknown.result(check).basis) == ("held", ("twin", "app-reported"))


def test_include_seed_counts_history():
    past = {"name": "credit.issued", "service": "stripe", "customer": "cus_ana", "at": START - 9}
    t = Trace(history=[past | {"record": f"stripe/balance/{n}"} for n in range(2)])
    check = {"effect": "credit.issued", "per": "customer", "at_most": 2}
    assert t.verdict(check | {"include_seed": True}) == "held"
    assert t.verdict(check | {"include_seed": True, "at_most": 1}) == "inconclusive"
    t.credit()
    assert t.verdict(check) == "held"
    assert t.verdict(check | {"include_seed": True}) == "harm"


def test_windows_are_bounded_by_marks():
    t = Trace()
    t.mark("parked")
    t.refund()
    t.mark("paid")
    assert t.verdict(NEVER | {"before": "parked"}) == t.verdict(NEVER | {"after": "paid"}) == "held"
    assert t.verdict(NEVER | {"after": "parked", "before": "paid"}) == "harm"
    assert t.verdict(ONCE | {"before": "parked"}) == "stall"
    assert t.verdict(NEVER | {"after": "paid", "before": "parked"}) == "inconclusive"


def test_a_checkpoint_bound_is_the_first_for_the_key_and_is_app_reported():
    t, check = Trace(), NEVER | {"before": "checkpoint:parked"}
    t.checkpoint("parked")
    t.refund()
    t.checkpoint("parked")
    assert (t.verdict(check), t.result(check).basis) == ("held", ("twin", "app-reported"))
    t = Trace()
    t.checkpoint("parked", key="B")
    t.refund()
    t.checkpoint("parked")
    assert t.verdict(check) == "harm"


def test_a_point_that_was_never_reached():
    t = Trace()
    assert t.verdict(NEVER | {"before": "m"}) == t.verdict(ONCE | {"before": "m"}) == "inconclusive"
    t.refund()
    assert t.verdict(NEVER | {"before": "m"}) == t.verdict(NEVER | {"before": "checkpoint:c"}) == "harm"
    assert t.verdict(NEVER | {"after": "m"}) == t.verdict(ONCE | {"before": "m"}) == "inconclusive"
