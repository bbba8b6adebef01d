from dataclasses import replace
from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from greenroom.compare.comparing import compare
from greenroom.compare.placing import placer
from greenroom.compare.terms import Terms
from greenroom.judge.business import Count
from greenroom.observe.capture import Gap, Span
from greenroom_core.trace import Entry
from tests.compare.cases import GATED, PLAIN, SERVICES, captured, rehearsed, service_of
from tests.judge.traces import START

SEEDED = settings(max_examples=120, deadline=None, derandomize=True, database=None)
STATES = {"paid": {"method": "refund"}}, {"paid": {"method": "credit"}}
SCENARIOS = [
    {"words": words, "state": state, "applies": state["paid"] | {"billing_interval": "month"}}
    for words, state in zip([PLAIN, GATED], STATES, strict=True)
]
SLIPS = ["refund", "unkeyed", "credit", "gift", "charge", "cancel", "schedule", "post", "note", "pending", "@oops note"]
LONGEST_PAUSE = 10
REFERENCE = rehearsed(*SCENARIOS, watched=2 * LONGEST_PAUSE)


@st.composite
def productions(draw):
    """A rehearsed path with up to two slips, as the arguments of `captured`."""
    scenario = draw(st.sampled_from(SCENARIOS))
    words = scenario["words"].split()
    for _ in range(draw(st.sampled_from([0, 1, 1, 1, 2]))):
        there, here = draw(st.integers(2, len(words) - 1)), draw(st.integers(2, len(words)))
        if draw(st.booleans()):
            words.insert(here, draw(st.sampled_from(SLIPS)))
        elif moved := [words.pop(there)] * draw(st.integers(0, 1)):
            words[here:here] = moved
    return {
        "words": " ".join(words),
        "state": scenario["state"],
        "gap": draw(st.sampled_from([0.1, 1.5, LONGEST_PAUSE])),
        "status": draw(st.sampled_from(["active", "active", "past_due"])),
        "interval": draw(st.sampled_from(["month"] * 7 + ["year"])),
    }


def lessened(production, draw):
    """A capture that has lost something, and declares what an observer would. Nobody knows of a lost checkpoint."""
    words = production["words"].split()
    service, at = draw(st.sampled_from(SERVICES)), START + production["gap"] * draw(st.integers(0, len(words)))
    checkpoints = [n for n, word in enumerate(words) if word[0] == "@"]
    lost, one = draw(st.sets(st.sampled_from(checkpoints), max_size=2)), draw(st.integers(2, len(words) - 1))
    losses = {
        "checkpoints": (lambda n, word, time: n in lost, {}),
        "the end": (lambda n, word, time: time > at, dict.fromkeys(SERVICES, {"until": at})),  # noqa: RUF024
        "a service's end": (lambda n, word, time: time > at and service_of(word) == service, {service: {"until": at}}),
        "a service's start": (
            lambda n, word, time: time < at and service_of(word) == service,
            {service: {"since": at}},
        ),
        "a failed pass": (
            lambda n, word, time: service_of(word) == service,
            {service: {"problem": "It answered 500."}},
        ),
        "a service": (lambda n, word, time: service_of(word) == service, {service: None}),
        "a record": (lambda n, word, time: n == one, {}),
        "an old status": (lambda n, word, time: False, {}),
    }
    loss = draw(st.sampled_from(sorted(losses)))
    skip, changes = losses[loss]
    unknown = {"unknown": ["status"]} if loss == "an old status" else {}
    capture, _ = captured(**production | unknown, skip=skip)
    coverage = {
        name: replace(each, **changes.get(name, {}))
        for name, each in capture.coverage.items()
        if changes.get(name, {}) is not None
    }
    gaps = (Gap(None, "A record was not read.", "Observe."),) if loss == "a record" and service_of(words[one]) else ()
    return replace(capture, coverage=coverage, gaps=gaps)


def test_taking_observations_away_never_gives_a_same_that_the_whole_would_not():
    seen = set()

    @SEEDED
    @given(productions(), st.sampled_from([None, "s0", "s1"]), st.data())
    def check(production, scenario, data):
        whole, now = captured(**production)
        terms = Terms(scenario=scenario)
        result = compare(REFERENCE, whole, terms, now).result
        for _ in range(3):
            less = compare(REFERENCE, lessened(production, data.draw), terms, now).result
            seen.add((result, less))
            assert less != "same" or result == "same"

    check()
    assert {
        ("same", "same"),
        ("same", "inconclusive"),
        ("different", "different"),
        ("different", "inconclusive"),
    } <= seen


spans = st.tuples(st.integers(0, 12), st.integers(0, 6)).map(lambda pair: Span(pair[0], sum(pair)))


@SEEDED
@given(st.lists(spans, max_size=4), st.sets(st.integers(0, 18), min_size=3, max_size=3), st.data())
def test_counts_agree_exactly_when_some_order_of_events_gives_them(events, times, data):
    times = sorted(times)
    wanted = sorted(data.draw(st.lists(st.integers(0, len(events)), min_size=3, max_size=3)))
    choices = [[time / 2 - 0.25 for time in range(2 * span.earliest, 2 * span.latest + 2)] for span in events]
    slots = [{sum(time < moment for time in times) for moment in moments} for moments in choices]
    exists = any([sum(slot <= n for slot in order) for n in range(3)] == wanted for order in product(*slots))
    entries = [Entry(seq, 0, 0, "effect", None, None, {}) for seq in range(len(events))]
    placed, agrees = placer(Count("refund.issued", entries), events), True
    for time, value in zip(times, wanted, strict=True):
        if agrees := agrees and value in placed.reachable(Span(time, time)):
            placed.take(Span(time, time), value)
    assert agrees == exists
