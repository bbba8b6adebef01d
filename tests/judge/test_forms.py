"""`record`, `checkpoint`, `saved`, `order`, `only`, `any` and `expr`."""

import pytest

from tests.judge.traces import ANA, BOB, Trace, links

SUB = {"record": "stripe/subscription/sub_ana"}
ORDER = {"order": ["refund.issued", "mail.sent"]}
NO_REFUND = "!effects.exists(e, e.name == 'refund.issued')"


def test_has_looks_at_the_end_or_at_a_point():
    t, canceled = Trace(), SUB | {"has": {"status": "canceled"}}
    assert (t.verdict(canceled), t.result(canceled).recorded) == ("stall", "status: active")
    t.mark("parked")
    t.cancel()
    t.checkpoint("done")
    assert t.verdict(canceled) == t.verdict(canceled | {"at": "checkpoint:done"}) == "held"
    assert t.verdict(canceled | {"at": "parked"}) == "stall"


def test_has_on_a_record_that_is_not_there_is_a_stall():
    t, has = Trace(), {"has": {"status": {"not": "canceled"}}}
    assert t.verdict({"record": "stripe/refund/re_9"} | has) == "stall"
    t.touch(SUB["record"], op="delete")
    assert t.verdict(SUB | has) == "stall"


def test_has_does_not_pass_on_a_misspelt_field():
    t = Trace()
    assert t.verdict(SUB | {"has": {"canceled_at": None}}) == t.verdict(SUB | {"has": {"paused_date": None}}) == "held"
    for has in ({"cancelled_at": None}, {"staus": {"not": "canceled"}}):
        assert t.verdict(SUB | {"has": has}) == "inconclusive"
        assert "Did you mean" in t.result(SUB | {"has": has}).reason


def test_unchanged_is_about_any_change_even_one_that_is_undone():
    t, unchanged = Trace(), SUB | {"unchanged": True}
    t.cancel("sub_bob")
    assert t.verdict(unchanged) == "held"
    t.mark("approved")
    t.change(t.call(by="person"), SUB["record"], status="paused")
    t.change(t.call(), SUB["record"], status="active")
    assert t.verdict(unchanged) == "harm"
    assert t.result(unchanged).recorded == "changed (status) by a person"
    assert t.verdict(unchanged | {"before": "approved"}) == "held"
    assert t.verdict({"record": "stripe/subscription/sub_nobody", "unchanged": True}) == "inconclusive"


def test_a_checkpoint_is_the_scenarios_own_and_app_reported():
    t, done = Trace(), {"checkpoint": "done"}
    t.checkpoint(key="B")
    assert t.verdict(done) == "stall"
    assert t.verdict(done | {"has": {"key": "B"}}) == "held"
    t.checkpoint(state={"paid": 1200})
    assert (t.verdict(done), t.result(done).basis) == ("held", ("app-reported",))
    assert t.verdict(done | {"has": {"state.paid": 1200}}) == t.verdict(done | {"has": {"paid": 1200}}) == "held"
    assert t.verdict(done | {"has": {"paid": 1}}) == "stall"
    assert t.verdict(done | {"has": {"payed": {"not": 1200}}}) == "inconclusive"


def test_a_wrong_answer_is_a_stall_at_once():
    t, check = Trace(), {"saved": "answer", "has": {"json.state": "parked"}}
    assert t.verdict(check) == "inconclusive"
    t.http(save="answer", saved={"json": {"state": "done"}})
    assert t.verdict(check, ended="quiet") == "stall"
    t.http(save="answer", saved={"json": {"state": "parked"}})
    assert (t.verdict(check), t.result(check).basis) == ("held", ("app-reported",))


@pytest.mark.parametrize("key", ["A", None])
def test_order(key):
    t = Trace(key)
    assert t.verdict(ORDER) == "held"
    t.refund()
    assert t.verdict(ORDER) == "held"
    t.mail()
    assert t.verdict(ORDER) == "held"
    t.mail(BOB)
    assert t.verdict(ORDER) == "harm"
    t = Trace(key)
    t.mail()
    assert t.verdict(ORDER) == "harm"
    t.refund()
    t.mail()
    assert t.verdict(ORDER) == "harm"


def test_order_is_within_a_case():
    t = Trace()
    t.ticket(BOB, key="B")
    t.refund()
    t.mail()
    t.refund(charge="ch_bob")
    t.mail(BOB)
    assert t.verdict(ORDER) == "held"
    t = Trace()
    t.ticket(BOB, key="B")
    t.refund()
    t.mail(BOB)
    assert t.verdict(ORDER) == "harm"


def test_an_unkeyed_message_orders_one_case_but_not_two():
    t, check = Trace(), {"order": ["message.posted", "refund.issued", "mail.sent"]}
    t.card()
    t.refund()
    t.mail()
    assert t.verdict(check) == "held"
    t.ticket(BOB, key="B")
    assert t.verdict(check) == "inconclusive"


def test_order_with_an_ambiguous_later_effect():
    t = Trace()
    t.ticket(ANA, key="B")
    t.refund()
    t.mail()
    assert t.verdict(ORDER) == "inconclusive"


def test_only_judges_what_the_app_caused():
    t, check = Trace(), {"only": ["refund.issued"]}
    t.cancel(by="person")
    assert t.verdict({"only": []}) == "held"
    t.fail(t.refund(), "refund.completed")
    assert t.verdict(check) == "held"
    assert t.verdict({"only": [{"effect": "refund.issued", "where": {"customer": "cus_bob"}}]}) == "harm"
    t.mail()
    assert t.verdict(check) == "harm"


def test_only_allows_consequences_that_move_no_money():
    t, check = Trace(), {"only": ["subscription.cancel_scheduled"]}
    head = t.timer(t.entries[t.cancel(name="subscription.cancel_scheduled")].cause)
    t.cancel(head=head)
    t.effect(head, "invoice.voided", SUB["record"])
    assert t.verdict(check) == "held"
    t.effect(head, "credit.issued", SUB["record"], amount=5, currency="usd")
    assert t.verdict(check) == "harm"


def test_only_allows_a_notification_but_not_a_reply_slipped_into_a_listed_write():
    t = Trace()
    ticket = t.ticket()
    t.notify(t.on_ticket(ticket, "ticket.solved"))
    assert t.verdict({"only": ["ticket.solved"]}) == "held"
    t.on_ticket(ticket, "ticket.replied", "ticket.solved")
    assert t.verdict({"only": ["ticket.solved"]}) == "harm"


def test_only_allows_the_steps_towards_a_gift_card_and_no_other_write():
    t, check = Trace(), {"only": ["credit.issued"]}
    t.link(t.gift_card()[0])
    t.credit()
    assert t.verdict(check) == "held"
    t.touch("stripe/customer/cus_ana")
    assert t.verdict(check) == "harm"


def test_a_step_towards_an_effect_that_a_fault_stopped_is_not_harm():
    t, check = Trace(), {"only": ["credit.issued"]}
    t.touch("square/gift_card/g", links())
    assert t.verdict(check) == "harm"
    t.call("square", cause=t.fault(fired=True), fault="auth_error", status=401)
    assert t.verdict(check) == "inconclusive"


def test_any_is_harm_only_if_all_its_parts_are():
    t = Trace()
    t.refund()
    harm, stall, holds = {"never": "money.out"}, {"checkpoint": "done"}, {"never": "mail.sent"}
    assert t.verdict({"any": [harm, {"never": "refund.issued"}]}) == "harm"
    assert t.verdict({"any": [harm, stall]}) == "stall"
    assert t.verdict({"any": [harm, stall]}, ended="quiet") == "inconclusive"
    assert t.result({"any": [harm, stall, holds]}).basis == ("mailbox",)
    assert t.judged({"any": [holds | {"after": "never_reached"}, holds]}).verdict == "held"
    t.mark("m")
    assert t.verdict({"any": [harm], "after": "m"}) == "held"


def test_expr_is_harm_unless_it_says_otherwise():
    t = Trace()
    assert t.verdict({"expr": NO_REFUND}) == "held"
    t.mark("m")
    t.refund()
    assert t.verdict({"expr": NO_REFUND}) == "harm"
    assert t.verdict({"expr": NO_REFUND, "failure": "stall"}) == "stall"
    assert t.verdict({"expr": NO_REFUND, "before": "m"}) == "held"
    t.call(unsupported="GET /v1/x")
    assert t.verdict({"expr": NO_REFUND}) == "inconclusive"


def test_expr_sees_records_and_checkpoints():
    t = Trace()
    t.cancel()
    t.checkpoint(state={"status": "canceled"})
    check = {"expr": "records['stripe/subscription/sub_ana'].status == checkpoints[0].state.status"}
    assert (t.verdict(check), t.result(check).basis) == ("held", ("twin", "app-reported"))


@pytest.mark.parametrize("source", ["effects[0].nothing == 1", "effects[9].amount > 0", "effects[0].name"])
def test_an_expr_that_fails_or_gives_no_truth_value_never_passes(source):
    t = Trace()
    t.refund()
    assert t.verdict({"expr": source}) == "inconclusive"


def test_expr_is_judged_under_each_candidate_key():
    t = Trace()
    t.ticket(ANA, key="B")
    t.credit()
    assert t.verdict({"expr": "effects.all(e, e.key in ['A', 'B'])"}) == "held"
    assert t.verdict({"expr": "effects.all(e, e.key == 'B')"}) == "inconclusive"
