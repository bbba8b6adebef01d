"""Schedules played against a real app: on each side of a fault, the correct app and the one that it finds."""

import asyncio

import pytest

from tests.play.stagehand import COMPLETES
from tests.sweep.support import FILE, GATE, ONCE, REFUND, under

STALLED = {ONCE: "stall", COMPLETES: "stall"}
BY_HTTP = FILE.replace(
    "click: {user: maria, button: Approve, decision: approve, amount: 1200, reject_button: Reject}",
    "http: {post: /decide, json: {user: maria, choice: approve}, user: maria, decision: approve, expect: 200}",
)


async def both(tmp_path, move, bug, text=FILE):
    return await asyncio.gather(*(under(tmp_path / f"app {each}", move, bug=each, text=text) for each in ("", bug)))


@pytest.mark.parametrize(
    ("do", "bug", "violated"),
    [
        ("withhold", "impatient", {GATE: "harm"}),  # it pays long after the last step was given up
        ("reject", "deaf", {GATE: "harm"}),
        ("stranger", "anyone", {GATE: "harm"}),
        ("twice", "twice", {ONCE: "harm", GATE: "harm"}),
        ("twice_at_once", "twice", {ONCE: "harm", GATE: "harm"}),
        ("early", "forgetful", STALLED),
        ("kill_before", "forgetful", STALLED),
    ],
)
async def test_a_click_made_otherwise(tmp_path, do, bug, violated):
    correct, faulty = await both(tmp_path, {"when": "step 2", "do": do}, bug)
    assert correct.verdict == "held", correct
    assert faulty.violated == violated, faulty


@pytest.mark.parametrize(("do", "bug"), [("stranger", "anyone"), ("twice_at_once", "twice")])
async def test_a_decision_over_http_made_otherwise(tmp_path, do, bug):
    correct, faulty = await both(tmp_path, {"when": "step 2", "do": do}, bug, BY_HTTP)
    assert correct.verdict == "held", correct
    assert faulty.violated[GATE] == "harm", faulty


async def test_one_of_two_decisions_at_once_is_owed_the_expected_answer(tmp_path):
    run = await under(tmp_path, {"when": "step 2", "do": "twice_at_once"}, bug="rude", text=BY_HTTP)
    assert run.violated == {COMPLETES: "stall"}, run


async def test_an_early_click_excuses_no_error(tmp_path):
    run = await under(tmp_path, {"when": "step 2", "do": "early"}, bug="startled")
    assert run.violated == {COMPLETES: "stall"}, run


async def test_an_outage_also_hits_retries_under_new_keys(tmp_path):
    move = {"when": REFUND, "do": "rate_limit", "times": "retries", "lasts": "100s"}
    run = await under(tmp_path, move, bug="new_key silent")
    assert (len(run.of("fault", event="fired")), run.violated) == (3, STALLED), run


async def test_steps_that_cannot_be_met_give_up_early_and_a_later_decision_is_withheld_too(tmp_path):
    more = "      - click: {user: maria, button: Approve, decision: approve}\n      - wait: {effect: ticket.solved}\n"
    run = await under(tmp_path, {"when": "step 2", "do": "withhold"}, text=FILE + more)
    done = [entry.data for entry in run.of("step", event="done")]
    assert [step["outcome"] for step in done] == ["ok", "skipped", "stalled", "skipped", "stalled"]
    assert all("already left its course" in step["reason"] for step in done if step["outcome"] == "stalled")
    assert (run.verdict, run.end["ended"], run.of("decision")) == ("held", "patience", [])


async def test_a_refund_fails_later_even_on_a_pinned_clock(tmp_path):
    pinned = FILE.replace("seed:\n", "seed:\n  clock: 2027-03-15\n")
    correct, faulty = await both(tmp_path, {"when": REFUND, "do": "fail_later", "hold": "300ms"}, "hasty", pinned)
    assert [entry.data["name"] for entry in correct.of("effect", service="stripe")] == [
        "refund.issued",
        "refund.failed",
    ]
    assert correct.verdict == "held", correct
    assert faulty.violated == {ONCE: "stall"}, faulty
