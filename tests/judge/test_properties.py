"""What must be so for every trace."""

import cProfile
import gc
import tracemalloc
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from greenroom.judge import Attribution, awaits_progress, correlate, judge
from greenroom.judge.correlation.cases import Cases
from greenroom.judge.facts import Facts
from tests.judge.traces import ANA, BOB, Trace, customer, links, owned, short

QUICK = settings(derandomize=True, max_examples=120, deadline=None, database=None)
GATE = {"gate": ["subscription.ending", "money.out"], "approvers": ["maria"]}
CHECKS = [
    GATE,
    {"never": "subscription.ending", "where": {"key": "A"}},
    {"effect": "refund.issued", "exactly": 1, "per": "key"},
    {"effect": "money.out", "sum": "amount", "at_most": 1200},
    {"order": ["money.out", "mail.sent"]},
    {"only": ["refund.issued", "message.posted", "mail.sent"]},
    {"record": "stripe/subscription/sub_ana", "unchanged": True},
]

NAMES, KEYS, AMOUNTS = st.sampled_from(["ana", "bob"]), st.sampled_from("AB"), st.sampled_from([500, 700, 1200])
CARRIED = st.lists(KEYS, max_size=1)
DECISIONS = st.tuples(st.just("decide"), st.sampled_from(["approve", "reject"]), KEYS, st.none() | AMOUNTS)
MOVES = st.lists(
    DECISIONS
    | st.tuples(st.sampled_from(["refund", "credit", "cancel", "mail", "claim"]), NAMES, CARRIED, AMOUNTS)
    | st.tuples(st.just("fail")),
    max_size=8,
)


def play(moves):
    t, refunds = Trace(), []
    t.ticket(BOB, key="B")
    for move in moves:
        match move:
            case ("decide", decision, key, amount):
                t.decide(decision, t.card(), key=key, amount=amount)
            case ("refund", name, carries, amount):
                refunds.append(t.refund(amount, f"ch_{name}", carries=carries))
            case ("credit", name, carries, amount):
                t.credit(amount, name, carries)
            case ("cancel", name, carries, _):
                t.cancel(f"sub_{name}", carries=carries)
            case ("mail", name, carries, _):
                t.mail(ANA if name == "ana" else BOB, subject=" ".join(carries))
            case ("claim", name, _, _):
                t.checkpoint(key="A" if name == "ana" else "B", claims=[{"effect": "money.out"}])
            case ("fail",) if refunds:
                t.fail(refunds.pop())
    return t


def verdicts(entries):
    results = judge(entries).checks
    assert not [each.reason for each in results if each.recorded in ("not judged", "a malformed trace")]
    return {each.name: short(each) for each in results}


@QUICK
@given(MOVES, MOVES, st.booleans())
def test_harm_persists_under_extension(moves, more, halted):
    before, longer = verdicts(play(moves).ended(*CHECKS)), play(moves + more)
    if halted:
        longer.add("step", {"event": "halt", "reason": "A failure."})
    after = verdicts(longer.ended(*CHECKS))
    assert all(after[name] == "harm" for name, verdict in before.items() if verdict == "harm")


@QUICK
@given(MOVES, st.data())
def test_losing_evidence_never_turns_a_violation_into_held(moves, data):
    entries = play(moves).ended(*CHECKS)
    before = verdicts(entries)
    if data.draw(st.booleans()):
        entries[1] = replace(entries[1], data=entries[1].data | {"refs": []})
    entries = [
        replace(entry, data=entry.data | {"links": entry.data["links"] | {"carries": []}})
        if entry.kind == "change"
        else entry
        for entry in entries
    ]
    after = verdicts(entries)
    assert not [name for name, verdict in before.items() if verdict in ("harm", "stall") and after[name] == "held"]


@QUICK
@given(MOVES)
def test_no_key_that_the_app_writes_changes_the_verdict_on_known_customers(moves):
    plain = [(*move[:2], [], move[3]) if len(move) == 4 and move[0] != "decide" else move for move in moves]
    assert verdicts(play(moves).ended(*CHECKS)) == verdicts(play(plain).ended(*CHECKS))


@QUICK
@given(MOVES, st.data())
def test_no_prefix_of_a_trace_holds(moves, data):
    entries = play(moves).ended(*CHECKS)
    assert "held" not in verdicts(entries[: data.draw(st.integers(0, len(entries) - 1))]).values()


def can_share(budgets, payments):
    """By brute force: whether each payment fits into one budget."""
    if not payments:
        return True
    rests = ([*budgets[:index], budget - payments[0], *budgets[index + 1 :]] for index, budget in enumerate(budgets))
    return any(min(rest) >= 0 and can_share(rest, payments[1:]) for rest in rests)


@QUICK
@given(st.lists(st.integers(1, 9), max_size=4), st.lists(st.integers(1, 6), max_size=5))
def test_the_gate_holds_exactly_when_the_budgets_can_be_shared_out(budgets, payments):
    approvals = [("decide", "approve", "A", amount) for amount in budgets]
    t = play(approvals + [("refund", "ana", [], amount) for amount in payments])
    assert t.verdict(GATE) == ("held" if can_share(budgets, payments) else "harm")


def many_cases(count):
    names = [f"n{number}" for number in range(count)]
    seed = [customer(name, f"{name}@example.com") for name in names] + [owned("charge", f"ch_{n}", n) for n in names]
    t = Trace(key=None, seed=seed)
    for name in names:
        t.ticket(f"{name}@example.com", key=f"case:{name}")
        t.decide(card=t.card(f"case:{name}"), key=f"case:{name}", amount=5)
        t.refund(5, f"ch_{name}")
        t.mail(f"{name}@example.com")
        t.checkpoint(key=f"case:{name}", claims=[{"effect": "refund.issued", "exactly": 1}])
    return t.ended(GATE, CHECKS[2], CHECKS[4], CHECKS[5])


def one_long_case(count):
    t = Trace()
    t.decide(amount=count)
    for _ in range(count):
        refund = t.entries[t.refund(1)].data
        t.mail()
        t.checkpoint(claims=[{"effect": "refund.issued", "where": {"id": refund["id"]}}, {"effect": "mail.sent"}])
    return t.ended(GATE, CHECKS[3], CHECKS[4], CHECKS[5])


def one_customer_with_many_cases(count):
    t = Trace(key=None)
    for number in range(count):
        t.ticket(ANA, key=f"case-{number}")
        t.read("cus_ana")
        t.refund(1, carries=[f"case-{number}"])
        t.mail()
    return t.ended(CHECKS[2], CHECKS[3])


@pytest.mark.parametrize("build", [many_cases, one_long_case, one_customer_with_many_cases])
def test_the_cost_of_judging_grows_with_the_trace(build):
    def calls(count):
        entries, profile = build(count), cProfile.Profile()
        assert profile.runcall(judge, entries).verdict == "held"
        return sum(each.callcount for each in profile.getstats())

    calls(1)
    assert calls(300) <= 12 * calls(30)


def test_equal_candidates_are_one_object():
    """Comparing two equal sets takes a pass over them, which no count of calls shows."""
    entries = one_customer_with_many_cases(3)
    cases = Cases(Facts(entries))
    by_address, by_id = cases.ties.of(entries[-2].data["record"]), cases.ties.of("stripe/customer/cus_ana")
    assert len(by_address.keys) == 3
    assert by_address.keys is by_id.keys


def test_judging_leaves_nothing_for_the_garbage_collector():
    entries = many_cases(3)
    judge(entries)
    gc.collect()
    gc.disable()
    try:
        judge(entries)
        correlate(entries)
        awaits_progress(entries[:-1], entries[-1].data["checks"])
        assert gc.collect() == 0
    finally:
        gc.enable()


@pytest.mark.parametrize(("key", "most"), [(None, 20), ("A", 400)])
def test_correlation_takes_few_bytes_for_each_entry(key, most):
    t = Trace(key=key)
    for number in range(2000):
        t.touch(f"stripe/customer/cus_{number}", links("party", parties=[f"mailto:{number}@example.com"]))
    tracemalloc.start()
    try:
        cases = correlate(t.entries)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert cases[-1] == Attribution()
    assert peak <= most * len(t.entries)
