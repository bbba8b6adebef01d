import pytest

from greenroom.judge import correlate, may_belong
from greenroom.judge.correlation.tokens import KeyFinder
from tests.judge.traces import ANA, BOB, Trace, links

NONE = (None, None)


def test_the_strongest_evidence_gives_the_key():
    t = Trace()
    t.http(key="B")
    t.http(key="C")
    assert t.case(t.credit()) == ("A", "party")
    assert t.case(t.refund()) == ("A", "linked")
    assert t.case(t.refund(carries=["C"])) == ("C", "carried")
    assert t.case(t.refund(carries=["C"], named="B")) == ("B", "named")
    assert t.case(t.cancel(carries=["C"], named="B")) == ("A", "runner")


def test_evidence_for_two_keys_at_one_strength_is_ambiguous():
    t = Trace(refs=())
    t.http(key="B")
    assert t.case(t.credit(carries=["A", "B"])) == (("A", "B"), "ambiguous")


def test_each_write_to_a_record_of_two_cases_keeps_its_own_key():
    t = Trace(refs=())
    first = t.cancel(name="subscription.changed", named="A")
    second = t.cancel(named="B")
    assert (t.case(first), t.case(second)) == (("A", "named"), ("B", "named"))


@pytest.mark.parametrize("ref", ["sub_ana", "stripe/subscription/sub_ana"])
def test_a_late_checkpoint_ties_earlier_entries(ref):
    t = Trace(refs=())
    read, effect, mail = t.read("sub_ana"), t.cancel(), t.mail()
    assert t.case(effect) == NONE
    t.checkpoint(refs=[ref, "nothing", "price_pro"])
    assert [t.case(seq) for seq in (read, effect, mail)] == [("A", "named"), ("A", "named"), ("A", "party")]
    assert t.case(t.read("price_pro")) == NONE


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("case-1", {"case-1"}),
        ('{"approve":"CASE-1"}', {"case-1"}),
        ("Re: [case-1] and case-12.", {"case-1", "case-12"}),
        ("case-13 showcase-1 case-1-b case-1_x", set()),
        ("order:7/2", {"order:7/2"}),
        ("order:7/21", {"order:7"}),
        ("see #42 and 42", {"#42"}),
    ],
)
def test_a_key_is_carried_as_a_whole_token(text, found):
    assert KeyFinder(["case-1", "case-12", "order:7", "order:7/2", "#42", "!!"]).find(text) == found


def test_customers_join_by_address_unless_the_id_is_known():
    t = Trace(refs=())
    t.ticket(ANA)
    assert t.case(t.cancel("sub_twin")) == ("A", "party")
    assert t.case(t.cancel("sub_bob", carries=["A"])) == NONE
    t = Trace()
    effect = t.cancel("sub_twin", named="A")
    assert t.case(effect) == t.case(t.entries[effect].cause) == NONE


def test_the_app_cannot_make_another_customer_the_cases_own():
    t = Trace(refs=())
    ticket = t.ticket(ANA)
    t.touch("stripe/customer/cus_bob", links("party", parties=[f"mailto:{ANA}"]))
    t.touch(ticket, links(parties=[f"mailto:{BOB}"]))
    assert t.case(t.cancel("sub_bob", named="A")) == NONE


def test_staff_are_not_another_customer_and_do_not_become_the_cases():
    t = Trace()
    assert t.case(t.mail("finance@acme.test", subject="About A")) == ("A", "carried")
    assert t.case(t.mail("finance@acme.test")) == NONE
    assert t.case(t.mail(BOB, subject="About A")) == NONE


def test_a_bare_id_is_a_ticket_or_a_slack_ts_and_never_a_mail():
    t = Trace(refs=())
    mail = t.mail(BOB)
    number = t.entries[mail].data["id"]
    ticket, card = t.touch(f"zendesk/ticket/{number}", links()), t.card()
    t.checkpoint(refs=[number, card.rpartition(":")[2]])
    assert [t.case(seq)[0] for seq in (mail, ticket, t.read(card))] == [None, "A", "A"]


def test_a_payment_method_is_its_customers():
    t = Trace()
    assert t.case(t.touch("stripe/payment_method/pm", links("party", parties=["stripe/customer/cus_ana"])))[0] == "A"


def test_a_later_step_does_not_steal_a_record():
    t = Trace()
    ticket = t.ticket(BOB, key="B")
    assert t.case(t.reply(ticket)) == ("B", "runner")
    assert t.case(t.cancel("sub_bob")) == ("B", "party")
    t.reply(ticket, key="C")
    assert t.case(t.on_ticket(ticket, "ticket.solved")) == ("B", "runner")


def test_what_a_colleague_does_to_another_customer_is_not_the_steps_case():
    t = Trace()
    assert t.case(t.refund(by="person", cause=t.begin("call"))) == ("A", "runner")
    assert t.case(t.refund(charge="ch_bob", by="person", cause=t.begin("call"))) == NONE


def test_a_list_of_several_cases_or_customers_is_no_ones():
    t = Trace()
    assert t.case(t.read("sub_ana", "sub_ana2", "price_pro")) == ("A", "runner")
    assert t.case(t.read("sub_ana", "sub_bob")) == NONE
    t.ticket(BOB, key="B")
    assert t.case(t.read("sub_ana", "sub_bob")) == NONE
    assert t.case(t.read("sub_ana", "sub_bob", named="B")) == ("B", "named")


def test_the_case_of_a_list_does_not_turn_on_the_order_of_a_set():
    """That order differs from one process to the next, and `verify` must find the case that `run` did."""

    def via(anonymous):
        t = Trace()
        t.http(key=anonymous)
        card = t.card("A", anonymous)
        assert t.case(t.read(card))[1] == "ambiguous"
        return t.case(t.read(card, "sub_bob"))[1]

    assert {via(f"other-{number}") for number in range(40)} == {None}


def test_a_vendors_mail_is_of_what_it_is_about():
    t = Trace()
    solved = t.on_ticket(t.ticket(BOB, key="B"), "ticket.solved")
    assert t.case(t.notify(solved, to="agent@acme.test", subject="Like A")) == ("B", "linked")


def play(t, key, address, name):
    start = len(t.entries)
    ticket = t.ticket(address, key=key)
    t.add("delivery", {"type": "ticket.created", "about": [ticket], "status": 200}, "zendesk", start + 1)
    t.read(f"cus_{name}")
    card = t.card(f"approve:{key}")
    t.checkpoint("parked", key=key)
    t.decide(card=card, key=key)
    t.card(thread=card)
    t.cancel(f"sub_{name}")
    t.call(params={"charge": f"ch_{name}"}, status=429, fault="rate_limit")
    t.fail(t.refund(charge=f"ch_{name}"))
    t.link(t.gift_card()[0], address)
    t.mail(address)
    t.notify(t.on_ticket(ticket, "ticket.solved"), to=address)
    return list(range(start, len(t.entries)))


def test_a_case_is_listed_whole_and_nothing_of_the_one_beside_it():
    t = Trace(key=None, alive=False)
    played = {"case-1": play(t, "case-1", ANA, "ana"), "case-2": play(t, "case-2", BOB, "bob")}
    keys = correlate(t.entries)
    assert {key: [seq for seq, found in enumerate(keys) if found.key == key] for key in played} == played
    assert all(len(correlate(t.entries[:length])) == length for length in range(len(t.entries)))


def test_may_belong():
    t = Trace()
    t.ticket(BOB, key="B")
    t.ticket(BOB, key="C")
    t.card()
    unkeyed = len(t.entries) - 1
    ana, bob, twin, checkpoint = t.cancel(), t.cancel("sub_bob"), t.cancel("sub_twin"), t.checkpoint(key="B")
    seqs = [unkeyed, ana, bob, twin, checkpoint]
    assert may_belong(t.entries, seqs, "A") == [unkeyed, ana]
    assert may_belong(t.entries, seqs, "B") == [unkeyed, bob, checkpoint]
    assert may_belong(t.entries, [checkpoint], "C") == []
    assert may_belong(t.entries, seqs, None) == seqs
