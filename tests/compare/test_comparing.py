from dataclasses import replace

import pytest

from greenroom.compare.comparing import compare
from greenroom.compare.loading import from_folder
from greenroom.compare.terms import Declared, Terms
from greenroom.errors import InputError
from greenroom.observe.capture import Capture, Gap, Span
from greenroom_core.records import Links
from tests.compare.cases import GATED, PLAIN, Play, accepting, captured, compared, rehearsed
from tests.judge.traces import START, links, owned
from tests.support import ROOT

PERIOD_END = PLAIN.replace(" cancel ", " schedule ")
STATUS = "stripe.subscription_status"


def place(result):
    assert result.result == "different", result.reasons
    first = result.differences[0]
    return result.boundary.last_agreed, result.boundary.first_different, first.fact, first.rehearsal, first.production


def doubt(result):
    assert (result.result, result.boundary) == ("inconclusive", None)
    return " ".join(result.reasons)


def test_the_same_behaviour_is_same_and_only_mail_is_not_judged():
    result = compared()
    assert (result.result, result.differences, result.scenario) == ("same", [], "s0")
    assert [point.name for point in result.table] == ["received", "canceled", "offered", "paid", "done", "end"]
    assert {row.fact for point in result.table for row in point.facts if row.outcome != "agrees"} == {"mailbox.mails"}
    assert (result.judged, result.not_judged) == (48, 6)


@pytest.mark.parametrize(
    "words",
    [
        f"charge unkeyed 600 {PLAIN}",
        PLAIN.replace("ticket", "ticket offer answer 600"),
        PLAIN.replace("answer", "answer answer others chat"),
        PLAIN.replace("@paid", "@paid @paid"),
    ],
)
def test_history_other_customers_what_people_say_and_resends_make_no_difference(words):
    assert compared(words).result == "same"


def test_a_receipt_that_names_no_adjustments_agrees_with_a_capture_that_does():
    assert compared(PLAIN.replace("refund", "refund write_off void elsewhere")).result == "same"


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (PERIOD_END, ("received", "canceled", STATUS, "canceled", "cancel_scheduled")),
        (PLAIN.replace("refund", "refund unkeyed"), ("offered", "paid", "stripe.refunds", 1, 2)),
        (f"{PLAIN} 86400 unkeyed", ("done", "end", "stripe.refunds", 1, 2)),
        (f"refund 600 {PLAIN}", (None, "received", "stripe.refunds", 0, 1)),
        (PLAIN.replace("refund ", ""), ("offered", "paid", "stripe.refunds", 1, 0)),
        (PLAIN.replace("refund", "failed"), ("offered", "paid", "stripe.refunds_failed", 0, 1)),
        (PLAIN.replace("refund", "refund gift"), ("offered", "paid", "square.credit_form", None, "gift_card")),
        (PLAIN.replace("refund", "astray"), ("offered", "paid", "stripe.payouts_to_others", 0, 1)),
        (f"{PLAIN} charge", ("done", "end", "stripe.charges", 0, 1)),
        (PLAIN.replace(" offer ", " offer offer "), ("canceled", "offered", "zendesk.replies", 1, 2)),
        (PLAIN.replace("@offered", "@offered @asked_again"), ("offered", "paid", "checkpoint.asked_again", 0, 1)),
    ],
)
def test_a_difference_is_placed_at_its_boundary(words, expected):
    assert place(compared(words)) == expected


def test_a_cancellation_while_parked_differs_although_the_end_agrees():
    early = GATED.replace("@approved cancel", "cancel @approved")
    assert place(compared(early, rehearsed(GATED))) == ("parked", "approved", STATUS, "active", "canceled")


def test_a_case_that_stopped_differs_where_it_went_wrong_unless_an_earlier_checkpoint_was_lost():
    stopped = compared("ticket @received post cancel @parked", rehearsed(GATED))
    assert place(stopped) == ("received", "parked", STATUS, "active", "canceled")
    assert place(compared("ticket @received @handed_over"))[:3] == ("received", "canceled", "checkpoint.handed_over")
    assert "missing: 'received'" in doubt(compared("ticket post cancel @parked", rehearsed(GATED)))


def test_within_the_clock_error_either_side_will_do_and_is_not_judged():
    result = compared(PLAIN.replace("refund @paid", "@paid refund"), gap=0.1)
    assert result.result == "same"
    assert {p.name: r.outcome for p in result.table for r in p.facts if r.fact == "stripe.refunds"} == {
        **dict.fromkeys(["received", "canceled", "offered", "paid", "done"], "not judged"),
        "end": "agrees",
    }
    assert place(compared(PLAIN.replace("refund", "refund refund"), gap=0.1))[1] == "end"
    assert place(compared(PERIOD_END, gap=0.1))[:2] == ("received", "canceled")


def test_one_placement_must_do_for_all_boundaries():
    """Each checkpoint alone could have either status, but the ticket cannot have gone back and forth."""
    reference = rehearsed("ticket @a offer @b answer @c")
    assert place(compared("ticket 5 @a offer @b @c 5 answer", reference, gap=0.1))[:2] == ("b", "c")


def test_a_first_charge_just_before_the_case_is_no_part_of_it_but_a_payout_is():
    assert compared(f"charge {PLAIN}").result == "same"
    assert compared(f"subscribe charge {PLAIN}", gap=0.1).result == "same"
    assert compared(f"unkeyed {PLAIN}").result == "different"


@pytest.mark.parametrize("word", ["offer", "charge", "note"])
def test_what_may_have_come_after_the_first_checkpoint_counts(word):
    assert compared(PLAIN.replace("@received", f"@received {word}"), gap=0.1).result == "different"


def test_an_accepted_change_is_same_and_is_shown_with_its_reason():
    result = compared(PERIOD_END, terms=accepting(STATUS, "canceled", "cancel_scheduled"))
    (change,) = result.differences
    assert (result.result, change.boundary, change.accepted) == ("same", "canceled", "Policy of May")
    assert "Policy of May" in result.reasons[0]
    assert compared(f"{PERIOD_END} cancel", terms=accepting(STATUS, "canceled", "cancel_scheduled")).result == "same"


@pytest.mark.parametrize(
    ("words", "more"),
    [
        (PERIOD_END, {"scenario": "another"}),
        (PERIOD_END, {"version": "2"}),
        (f"{PERIOD_END} unkeyed", {}),
        (PLAIN.replace(" cancel ", " "), {}),
        (PERIOD_END.replace("@received schedule", "schedule @received"), {}),
    ],
)
def test_an_acceptance_covers_nothing_else(words, more):
    assert compared(words, terms=accepting(STATUS, "canceled", "cancel_scheduled", **more)).result == "different"


def test_versions_must_be_known_and_equal_or_declared_comparable():
    assert "version is unknown" in doubt(compared(version=None))
    assert "receipt's workflow version is unknown" in doubt(compared(reference=rehearsed(version=None)))
    assert "--comparable 2" in doubt(compared(version="2"))
    for terms in (Terms(versions=frozenset("2")), Terms(Declared(comparable=["1", "2"]))):
        assert compared(version="2", terms=terms).result == "same"
    assert doubt(compared(version="2", terms=Terms(Declared(comparable=[["1", "3"], ["2", "3"]]))))
    deployed = Play(None, version="0").tell("ticket @received")
    deployed.version = "1"
    assert "ran version 0" in doubt(compared(PLAIN.removeprefix("ticket @received"), play=deployed))


def test_the_version_that_the_rehearsed_app_reported_counts_before_the_files():
    assert "receipt is of 2" in doubt(compared(reference=rehearsed({"words": PLAIN, "version": "2"})))


def scenario(words, method, **applies):
    return {"words": words, "state": {"paid": {"method": method}}, "applies": {"method": method} | applies}


def test_the_one_scenario_that_applies_is_chosen():
    credit = PLAIN.replace("refund", "credit")
    reference = rehearsed(scenario(PLAIN, "refund", billing_interval="month"), scenario(credit, "credit"), GATED)

    def paid(method, words=PLAIN, **more):
        return compared(words, reference, state={"paid": {"method": method} | more.pop("state", {})}, **more)

    assert [(each.result, each.scenario) for each in (paid("refund"), paid("credit", credit), paid("credit"))] == [
        ("same", "s0"),
        ("same", "s1"),
        ("different", "s1"),
    ]
    assert "billing_interval is year, not month" in doubt(paid("refund", interval="year"))
    assert doubt(paid("refund", interval="year", state={"billing_interval": "month"}))
    assert doubt(paid("refund", interval="year", terms=Terms(scenario="s0")))
    assert "has not reported method" in doubt(paid(None))
    assert "may not apply" in doubt(paid(None, terms=Terms(scenario="s0")))
    assert "under way" in doubt(paid("refund", "ticket @received cancel @canceled"))
    assert place(paid("refund", "ticket @received schedule @canceled"))[1] == "canceled"
    with pytest.raises(InputError, match="no scenario 's7'"):
        paid("refund", terms=Terms(scenario="s7"))


@pytest.mark.parametrize(
    ("scenarios", "words"),
    [
        ([PLAIN, GATED], "No scenario of the receipt has an `applies`"),
        ([{"words": PLAIN, "applies": {}}] * 2, "Several scenarios apply"),
        ([{"words": PLAIN, "interval": "year"}], "billing_interval is month, not year"),
        ([{"words": PLAIN, "interval": "year", "applies": {"billing_interval": "month"}}], "fails its own `applies`"),
        ([{"words": PLAIN, "verdict": "violated"}], "was violated in the rehearsal"),
        (["ticket cancel"], "has no checkpoint"),
    ],
)
def test_a_receipt_may_have_nothing_to_compare_with(scenarios, words):
    assert words in doubt(compared(reference=rehearsed(*scenarios)))


@pytest.mark.parametrize("service", ["stripe", "square"])
@pytest.mark.parametrize(
    ("change", "words"),
    [
        (None, "which is not observed"),
        ({"problem": "It answered 401."}, "could not be read. It answered 401."),
        ({"since": None, "until": None}, "not been read to the end"),
        ({"until": START - 2000}, "stale"),
        ({"since": START}, "earlier --since"),
        ({"until": START + 131.1}, "may still be under way"),
    ],
)
def test_every_service_of_the_workflow_must_be_read_over_the_whole_case(service, change, words):
    capture, now = captured()
    coverage = {name: each for name, each in capture.coverage.items() if name != service}
    coverage |= {service: replace(capture.coverage[service], **change)} if change else {}
    assert words in doubt(compare(rehearsed(), replace(capture, coverage=coverage), Terms(), now))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (PLAIN.replace("@offered ", ""), "A checkpoint is missing: 'offered'"),
        (PLAIN.removesuffix(" @done"), "has not reported 'done'"),
        (PLAIN.replace("refund", "pending"), "its refund is pending"),
        (f"{PLAIN} second unkeyed", "may be of the case A or B"),
        ("ticket", "No checkpoint has the key 'A'"),
    ],
)
def test_a_case_that_is_not_whole_is_inconclusive(words, cause):
    assert cause in doubt(compared(words))


def test_what_the_observer_could_not_see_is_inconclusive():
    capture, now = captured()

    def seeing(service, of=capture, **change):
        coverage = of.coverage | {service: replace(of.coverage[service], **change)}
        return compare(rehearsed(), replace(of, coverage=coverage), Terms(), now)

    assert "does not see every refund.issued" in doubt(seeing("stripe", effects=frozenset()))
    unposted = captured(PLAIN.replace("post", "10"))[0]
    assert "posts to #approvals" in doubt(seeing("slack", channels=frozenset(["general"])))
    assert seeing("slack", unposted, channels=frozenset(["approvals"])).result == "different"
    gap = Gap("stripe", "re_1 was not read.", "Observe again.")
    assert (
        doubt(compare(rehearsed(), replace(capture, gaps=(gap,)), Terms(), now)) == "re_1 was not read. Observe again."
    )
    assert "Nothing of the workflow 'w'" in doubt(compare(rehearsed(), Capture("w", "A"), Terms(), now))
    unnamed, rejected = Play(None), "ticket @received @rejected"
    unnamed.refs = []
    assert "None of the stripe subscriptions" in doubt(compared(rejected, rehearsed(rejected), play=unnamed))


def test_checkpoints_alone_make_no_case_the_same():
    reference = rehearsed()
    bare = replace(reference.baselines["s0"], checkpoints={"done": {}}, end={}, needs={}, given=frozenset(), traits={})
    unnamed = Play(None)
    unnamed.refs = []
    assert "No fact could be judged" in doubt(
        compared("@done", replace(reference, baselines={"s0": bare}), play=unnamed)
    )


def test_a_status_that_no_vendor_tells_is_no_obstacle_before_a_cancellation_but_is_otherwise():
    assert compared(status=None, unknown=["status"]).result == compared(status="trialing").result == "same"
    assert "does not say what it was" in doubt(compared(PERIOD_END, rehearsed(PERIOD_END), unknown=["cancel_at"]))


def test_a_run_under_a_schedule_is_passed_over_and_of_trials_the_first_that_held_counts():
    def run(words, verdict="held", **fields):
        return {"words": words, "verdict": verdict, "run": {"scenario": "s"} | fields}

    assert compared(reference=rehearsed(run(GATED, "violated", schedule=[{}]), run(PLAIN))).result == "same"
    assert "was violated" in doubt(compared(reference=rehearsed(run(PLAIN), run(PLAIN, "violated"))))
    trials = [run(GATED, "violated", trial=1), run(PLAIN, trial=2), run(GATED, trial=3)]
    for verdict, result in (("held", "same"), ("violated", "inconclusive")):
        assert compared(reference=rehearsed(*trials, trials=[{"scenario": "s", "verdict": verdict}])).result == result


@pytest.mark.parametrize(("words", "result"), [("refund @done", "same"), ("refund refund @done", "different")])
def test_a_receipt_that_states_no_facts_serves_by_its_traces(words, result):
    reference, play = from_folder(ROOT / "tests/receipts/earlier")[0], Play(None, version="1.10")
    play.refs = []
    assert compared(words, reference, play=play).result == result


def undated(words, early, late):
    """The subscription's change is known only to lie so many seconds around its true time."""
    capture, now = captured(words, quiet=1000)
    spans = tuple(
        Span(span.earliest - early, span.latest + late) if "sub_ana" in entry.data.get("record", "") else span
        for entry, span in zip(capture.entries, capture.spans, strict=True)
    )
    return compare(rehearsed(GATED), replace(capture, spans=spans), Terms(), now)


def test_the_time_between_two_reads_excuses_nothing_as_the_clock_error_does():
    early = GATED.replace("@approved cancel", "cancel 600 @approved")
    assert undated(early, 0, 0).result == undated(early, 5, 300).result == "different"
    assert "cannot be judged at 'approved'. The vendor does not say when" in doubt(undated(early, 5, 900))
    assert "cannot be judged at 'approved'" in doubt(undated(GATED, 20, 0))
    assert "cannot be judged at 'canceled'" in doubt(undated(GATED, 0, 20))
    assert undated(GATED, 10, 10).result == "same"


def test_a_clock_that_is_far_off_excuses_no_order_of_events():
    early = GATED.replace("@approved cancel", "cancel 600 @approved")
    assert "clock error of stripe is 15m" in doubt(compared(early, rehearsed(GATED), error=900, quiet=2000))
    assert compared(GATED, rehearsed(GATED), error=60).result == "same"


def test_a_payout_accepted_in_place_of_another_is_not_accepted_beside_it():
    changes = [("refunds", 1, 0), ("credits", 0, 1), ("credit_form", None, "balance")]
    accept = [accepting(f"stripe.{fact}", *values).declared.accept[0] for fact, *values in changes]
    instead, beside = Terms(Declared(accept=accept)), Terms(Declared(accept=accept[1:]))
    both = PLAIN.replace("refund", "refund credit")
    assert compared(PLAIN.replace("refund", "credit"), terms=instead).result == "same"
    assert compared(terms=instead).result == compared(both, terms=beside).result == "same"
    result = compared(both, terms=instead)
    assert (result.result, result.boundary.first_different) == ("different", "paid")


def test_only_one_charge_is_a_new_subscriptions_first_bill():
    assert compared(f"subscribe charge {PLAIN.replace('@received', '@received charge')}", gap=0.1).result == "different"


@pytest.mark.parametrize(("carries", "refs"), [(["A"], []), ([], ["re_old"]), (["AB"], [])])
def test_a_payout_of_the_case_from_before_the_coverage_is_not_overlooked(carries, refs):
    play = Play(None)
    play.entries[0].data["records"].append(owned("refund", "re_old", "ana") | {"links": links(carries=carries)})
    play.refs += refs
    result = compared(play=play)
    assert result.result == "same" if carries == ["AB"] else "re_old is of this case" in doubt(result)


def test_an_old_payout_without_metadata_is_the_customers_history():
    play, offered = Play(None), Links("case", parties=("stripe/customer/cus_ana",)).to_json()
    play.entries[0].data["records"].append(owned("refund", "re_old", "ana") | {"links": offered})
    assert compared(play=play).result == "same"


def test_an_annual_square_plan_is_not_compared_with_a_monthly_one():
    def billed(*cadences):
        play, phases = Play(None), [{"cadence": cadence} for cadence in cadences]
        plan = {"record": "square/catalog_object/P", "after": {"subscription_plan_variation_data": {"phases": phases}}}
        own = {"record": "square/subscription/S", "after": {"status": "ACTIVE", "plan_variation_id": "P"}}
        play.entries[0].data["records"] += [plan | {"links": links("shared")}, own | {"links": links()}]
        play.refs = ["square/subscription/S"]
        return play

    reference = rehearsed({"words": PLAIN, "applies": {"billing_interval": "month"}})
    assert "is year, not month" in doubt(compared("@received", reference, play=billed("MONTHLY", "ANNUAL")))
    assert "not month" not in doubt(compared("@received", reference, play=billed("WEEKLY", "MONTHLY")))


@pytest.mark.parametrize(
    ("words", "result"), [(PLAIN.replace("refund", "refund unkeyed"), "inconclusive"), (f"unkeyed 600 {PLAIN}", "same")]
)
def test_a_second_refund_does_not_escape_into_an_earlier_case_that_named_the_charge(words, result):
    play = Play(None)
    play.checkpoint("rejected", "B", ["ch_ana"])
    play.elapse(600)
    found = compared(words, play=play)
    assert (found.result, "may be of the case A or B" in found.reasons[0]) == (result, result != "same")
