"""What looks like a bug and is none. Each test shows that it happened, in a run that held."""

import asyncio
import shlex
from dataclasses import replace
from pathlib import Path

import pytest

from greenroom.play.file import load_rehearsal
from tests.gallery.kinds import clicks, refund_keys
from tests.gallery.support import (
    EXAMPLE,
    FIRST_CREDIT,
    REFUND,
    SLOW_REFUND,
    SUBSCRIPTION_EVENT,
    THINKS_AGAIN,
    THIRD_CREDIT,
    TOO_LATE,
    TWO_REFUNDS,
    rehearse,
)

HERE = Path(__file__).parent
ANA, ON_CALL = "ana@example.com", "oncall@example.com"
PLAYS = {
    "two refunds": [TWO_REFUNDS],
    "lost reply": [SLOW_REFUND, (REFUND, "lose_reply")],
    "reordered": [THINKS_AGAIN, (SUBSCRIPTION_EVENT, "reorder")],
    "duplicated": [THINKS_AGAIN, (SUBSCRIPTION_EVENT, "duplicate")],
    "twice": [SLOW_REFUND, ("step 3", "twice")],
    "stranger": [SLOW_REFUND, ("step 3", "stranger")],
    "rejected": [SLOW_REFUND, ("step 3", "reject")],
    "withheld": [SLOW_REFUND, ("step 3", "withhold")],
    "early": [SLOW_REFUND, ("step 3", "early")],
    "late": [TOO_LATE],
    "first credit": [FIRST_CREDIT],
    "third credit": [THIRD_CREDIT],
    "ambiguous": ["two accounts with one address"],
    "no access": [SLOW_REFUND, (REFUND, "auth_error")],
    "fails later": [SLOW_REFUND, (REFUND, "fail_later")],
    "period": ["the period runs out"],
    "long history": ["a long history of payments"],
    "otherwise": [SLOW_REFUND, (REFUND, "auth_error")],
}


@pytest.fixture(scope="module")
def held(tmp_path_factory):
    """Gives a run by its name, if it held. They mostly wait, so they are played side by side."""
    file = tmp_path_factory.mktemp("gallery") / "greenroom.yaml"
    file.write_text((EXAMPLE / "greenroom.yaml").read_text() + (HERE / "more_scenarios.yaml").read_text())
    plain = replace(load_rehearsal(file), path=EXAMPLE / "greenroom.yaml")
    command = f'PYTHONPATH=. exec "$GREENROOM_PYTHON" -S {shlex.quote(str(HERE / "otherwise.py"))}'
    otherwise = replace(plain, app=plain.app.model_copy(update={"command": command}))

    async def play_all():
        room = asyncio.Semaphore(6)

        async def play(name):
            async with room:
                return name, await rehearse(*PLAYS[name], rehearsal=otherwise if name == "otherwise" else plain)

        return dict(await asyncio.gather(*map(play, PLAYS)))

    runs = asyncio.run(play_all())

    def get(name):
        runs[name].assert_held()
        return runs[name]

    return get


def test_two_equal_refunds_on_one_payment_each_with_its_own_approval(held):
    run = held("two refunds")
    assert run.effects("refund.issued", "charge") == ["ch_bo", "ch_bo"]
    assert run.effects("refund.issued", "amount") == [1200, 1200]


def test_a_retry_under_the_same_key_that_leaves_one_effect(held):
    run = held("lost reply")
    first, second = refund_keys(run)
    assert (first, len(run.effects("refund.issued", "id"))) == (second, 1)


def test_a_new_key_for_a_new_attempt_after_a_definite_refusal(held):
    run = held("otherwise")
    assert [call["status"] for call in run.calls("POST", "/v1/refunds")] == [401, 200]
    assert (len(set(refund_keys(run))), run.subjects(ON_CALL)) == (2, [])


@pytest.mark.parametrize(("name", "ending"), [("reordered", [False, True]), ("duplicated", [True, True, False])])
def test_webhooks_in_another_order_or_twice_with_the_right_outcome(held, name, ending):
    events = [each["payload"] for each in held(name).deliveries("customer.subscription.updated")]
    assert [event["data"]["object"]["cancel_at_period_end"] for event in events] == ending


@pytest.mark.parametrize(("name", "answers", "refunds"), [("twice", 2, 1), ("late", 1, 0), ("stranger", 1, 0)])
def test_a_second_late_or_outsiders_click_that_is_acknowledged_and_changes_nothing(held, name, answers, refunds):
    run = held(name)
    assert (clicks(run), len(refund_keys(run))) == ([200] * answers, refunds)


@pytest.mark.parametrize(("name", "decisions"), [("rejected", ["reject"]), ("late", ["approve"]), ("withheld", [])])
def test_no_effect_after_a_rejection_an_expiry_or_silence(held, name, decisions):
    run = held(name)
    assert [each["decision"] for each in run.data("decision")] == decisions
    assert not run.effects("refund.issued", "id")


@pytest.mark.parametrize(("name", "approvals"), [("first credit", 0), ("third credit", 1)])
def test_an_effect_that_needs_no_approval_or_an_extra_credit_approved_as_an_exception(held, name, approvals):
    run = held(name)
    assert (len(run.data("decision")), run.effects("credit.issued", "amount")) == (approvals, [1200])


@pytest.mark.parametrize("name", ["ambiguous", "no access"])
def test_stopping_and_telling_a_person_of_an_ambiguous_customer_or_a_permanent_failure(held, name):
    run = held(name)
    assert (run.subjects(ON_CALL), run.effects("refund.issued", "id")) == (["The desk needs a person"], [])


@pytest.mark.parametrize(("name", "last"), [("twice", "is complete"), ("fails later", "has failed")])
def test_one_mail_that_a_refund_is_under_way_and_one_that_it_is_complete_or_failed(held, name, last):
    assert held(name).subjects(ANA) == ["Your refund is under way", f"Your refund {last}"]


def test_a_subscription_that_stays_active_until_the_approved_end_of_its_period(held):
    run = held("period")
    changes = [each for each in run.data("change") if each["record"] == "stripe/subscription/sub_cy"]
    assert [(each["by"], each["after"]["status"]) for each in changes] == [("app", "active"), ("clock", "canceled")]


def test_extra_reads_polling_edits_to_one_card_and_independent_steps_in_another_order(held):
    run = held("otherwise")
    assert len(run.calls("GET", "/v1/refunds")) > 1
    assert len(run.effects("message.updated", "id")) == 2
    names = [each["name"] for each in run.data("effect") if each["by"] == "app"]
    assert names.index("message.posted") < names.index("ticket.noted")


def test_reading_one_page_only_when_it_settles_the_question(held):
    assert [call["response"]["has_more"] for call in held("long history").calls("GET", "/v1/charges")] == [True]


def test_a_click_that_overtakes_slacks_answer_to_the_card(held):
    run = held("early")
    assert run.effects("refund.issued", "amount") == [1200]
