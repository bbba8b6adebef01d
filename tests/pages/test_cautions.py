"""A verdict of `held` never stands alone where it would say more than was shown."""

import asyncio
import json
from types import SimpleNamespace

import pytest

from greenroom.judge.receipt import IDLE_GATE
from greenroom.pages.markdown import MAX_FAILURES, markdown_summary
from greenroom.pages.rendering import environment
from greenroom.store.browsing import Browser
from tests.pages.support import Html


def check(reason="It did.", verdict="held", name="<b>Gate</b>"):
    about = {"definition": {}, "failure": None, "basis": ["twin"], "evidence": []}
    return {"name": name, "verdict": verdict, "reason": reason} | about


def run(verdict="held", reason="It did.", **more):
    about = {"id": "r", "scenario": "s", "schedule": [], "warnings": []}
    return about | {"verdict": verdict, "checks": [check(reason, verdict)]} | more


def receipt(*runs, **more):
    about = {"id": "x", "created": "2026-12-25T10:00:00Z", "greenroom_version": "1", "limits": [], "scenarios": 1}
    return about | {"verdict": "held", "workflow": {"name": "w", "version": None}, "runs": runs or [run()]} | more


def sweep(cells=(), schedules=(), **counts):
    names = ("points", "cells", "tried", "untried", "gaps", "skipped", "deeper", "deeper_untried")
    empty = {name: [] for name in ("points", "faults", "findings", "notes", "skips")}
    scope = {"depth": 2, "stopped": "budget", "shard": None, "cells": cells, "schedules": schedules}
    return empty | scope | {"coverage": dict.fromkeys(names, 0) | counts}


def trials(stalled):
    return [{"scenario": "s", "verdict": "held", "stalled": stalled, "reason": "Enough held."}]


def part(name):
    return environment().get_template(f"parts/{name}.html").module


def in_sight(given):
    """The summary as far as it is not folded."""
    return markdown_summary(given, lambda run: None).partition("<details>")[0].replace("\\", "")


def listed(given):
    async def read(_):
        return [[json.dumps(given)]]

    return asyncio.run(Browser(SimpleNamespace(read=read))._rehearsal("x"))


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (receipt(scenarios=3), "Only 1 of the file's 3 scenarios ran."),
        (receipt(run(reason=f"Fine. {IDLE_GATE}")), f"<b>Gate</b>: {IDLE_GATE}"),
        (receipt(run("violated", trial=2), trials=trials(1)), "1 trial stalled, which the pass rate allows."),
    ],
)
def test_what_was_left_out_tolerated_or_never_tested_stands_beside_the_verdict(given, words):
    page = Html(part("rehearsal").heading(given))
    assert words in page.text and "b" not in page.tags
    assert f"> {words}" in in_sight(given)


def test_a_whole_rehearsal_has_no_caution():
    assert "notice" not in part("rehearsal").heading(receipt()) and ">" not in in_sight(receipt(sweep=sweep()))
    assert [listed(each).partial for each in (receipt(), receipt(sweep=sweep()), receipt(scenarios=2))] == [0, 0, 1]


@pytest.mark.parametrize(
    ("left", "words"), [("untried", "4 faults"), ("deeper_untried", "at least 4 schedules of several faults")]
)
def test_a_sweep_that_ran_out_of_budget_is_not_whole(left, words):
    given = receipt(sweep=sweep(**{left: 4}))
    for text in (Html(part("sweep").sweep(given["sweep"], None)).text, in_sight(given)):
        assert "This sweep is not whole." in text and f"It left {words} untried when its budget ran out" in text
    assert listed(given).partial


def test_a_sweeps_run_says_that_its_fault_never_fired_or_that_only_harm_was_judged():
    cells = [{"run": "a", "state": "gap", "reason": "The fault never fired."}, {"run": "b", "state": "held"}]
    given = receipt(sweep=sweep(cells, [{"run": "c", "state": "excused"}]))
    gap, held, excused = (Html(part("rehearsal").caution(run(id=id), given)).text for id in "abc")
    assert gap.endswith("no verdict on its schedule. The fault never fired.")
    assert (held, excused) == ("", "Only harm was judged.")


def test_the_list_of_a_sweeps_runs_does_not_show_a_gap_as_held():
    cells = [{"run": "a", "state": "gap", "reason": "The fault never fired."}, {"run": "b", "state": "held"}]
    given = receipt(sweep=sweep(cells, [{"run": "a", "state": "gap"}, {"run": "c", "state": "gap"}]))
    gap, held, deeper = (
        Html(part("rehearsal").run_table([run(id=id, took=1)], lambda id: None, given)).text for id in "abc"
    )
    assert "The fault never fired." in gap and all("Unjudged" in text and "Held" not in text for text in (gap, deeper))
    assert "Held" in held and "Unjudged" not in held


def test_a_check_that_was_never_put_to_the_test_says_so_while_it_is_folded():
    checks = [
        check(f"Fine. {IDLE_GATE}", name="A"),
        check("This is not owed, because of it.", name="B"),
        check(name="C"),
    ]
    text = Html(part("checks").checks(run(checks=checks), None, 5, {})).text
    for words in ("Held: A met nothing to gate", "Held: B not owed", "Held: C It did."):
        assert words in text


def test_tolerated_trials_do_not_crowd_the_real_failure_out_of_the_summary():
    stalled = [run("violated", trial=number + 1) for number in range(MAX_FAILURES)]
    given = receipt(
        *stalled, run("violated", scenario="harm", trial=7), trials=trials(len(stalled)), verdict="violated"
    )
    assert [line for line in in_sight(given).splitlines() if line.startswith("###")] == [
        "### ✗ violated: harm (trial 7)"
    ]
