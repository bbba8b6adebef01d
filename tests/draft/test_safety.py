"""No word goes unread, and no brief ends in a traceback."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from greenroom.draft import draft_checks
from greenroom.draft.grammar import english
from tests.draft.scoring import cases, seed

pytestmark = pytest.mark.slow

SENTENCES = [
    case
    for case in cases()
    if case["set"] == "grammar"
    and case["seed"] != "billing-outage"
    and "refused" not in case
    and ". " not in case["brief"]
    and not re.search(r"so finance|on a contract", case["brief"])  # A reason gives no check, with or without "not".
    and "\n" not in case["brief"]
]


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.sampled_from(SENTENCES), st.integers(0, 30), st.sampled_from(["sometimes", "hardly", "50%", "half", "-"]))
def test_a_word_that_it_does_not_know_refuses_the_sentence(case, place, word):
    words = case["brief"].rstrip(".").split()
    words.insert(place % (len(words) + 1), "2-3" if word == "-" else word)
    drafted = draft_checks(" ".join(words), seed(case["seed"]), customer=case["customer"])
    assert drafted.drafts == () and len(drafted.not_understood) == 1


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.sampled_from(SENTENCES), st.integers(0, 30), st.sampled_from(["not", "never"]))
def test_a_negation_is_never_lost(case, place, word):
    words = case["brief"].rstrip(".").split()
    words.insert(place % (len(words) + 1), word)
    before, after = (
        [check["name"] for check in draft_checks(text, seed(case["seed"]), customer=case["customer"]).checks]
        for text in (case["brief"], " ".join(words))
    )
    assert after != before


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.sampled_from(SENTENCES), st.sampled_from(SENTENCES), st.data())
def test_any_sentence_is_drafted_or_listed(first, second, data):
    head, tail = first["brief"].rstrip(".").split(), second["brief"].split()
    middle = data.draw(st.lists(st.sampled_from(sorted(english().words)), max_size=1))
    words = [*head[: data.draw(st.integers(1, len(head)))], *middle, *tail[data.draw(st.integers(0, len(tail))) :]]
    drafted = draft_checks(" ".join(words), seed(first["seed"]), customer=first["customer"])
    assert bool(drafted.drafts) != bool(drafted.not_understood)
