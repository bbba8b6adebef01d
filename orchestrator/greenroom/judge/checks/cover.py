"""Shares approvals out among effects. An app is at fault only if there is no way at all to do that."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from greenroom.judge.checks.approvals import Decision
from greenroom.judge.checks.context import Work
from greenroom_core.trace import Entry

MONEY_SLOT = -1


@dataclass(frozen=True, eq=False)
class Demand:
    """An effect that needs one of `approvals`. `slot` is its place in the gate's list, or `MONEY_SLOT`.

    One that is `excused` is outside the check's window. It uses up an approval if it can, and is no harm if not.
    """

    effect: Entry
    moment: int
    slot: int
    approvals: Sequence[Decision]
    fails_at: int | None
    excused: bool


class _Use(NamedTuple):
    """What an approval has paid for: for good, and in refunds that will fail, as (when, amount)."""

    effects: int = 0
    paid: int = 0
    currency: str | None = None
    failing: tuple[tuple[int, int], ...] = ()


_Uses = dict[Decision, _Use]


def first_uncovered(demands: Sequence[Demand], work: Work) -> Demand | None:
    """The earliest demand that cannot be met together with all before it. `demands` are in order of `moment`."""
    bare = next((demand for demand in demands if not demand.approvals and not demand.excused), None)
    earlier = [demand for demand in demands if demand.approvals and (bare is None or demand.moment < bare.moment)]
    failed = [bare, *(_search(group, work) for group in _independent(earlier))]
    return min((demand for demand in failed if demand is not None), key=lambda demand: demand.moment, default=None)


def _independent(demands: Sequence[Demand]) -> list[list[Demand]]:
    """Groups that compete for no approval with each other."""
    leaders: dict[tuple[int, Decision], tuple[int, Decision]] = {}

    def leader(item: tuple[int, Decision]) -> tuple[int, Decision]:
        while (above := leaders.setdefault(item, item)) != item:
            leaders[item] = leaders[above]
            item = above
        return item

    for demand in demands:
        for approval in demand.approvals:
            leaders[leader((demand.slot, approval))] = leader((demand.slot, demand.approvals[0]))
    groups = defaultdict(list)
    for demand in demands:
        groups[leader((demand.slot, demand.approvals[0]))].append(demand)
    return list(groups.values())


def _search(demands: list[Demand], work: Work) -> Demand | None:
    """Depth first, the tightest fit first, so that the first way tried is nearly always the one."""
    uses: _Uses = {}
    dead: set[tuple[int, frozenset[tuple[Decision, _Use]]]] = set()
    choices: list[Iterator[tuple[Decision, _Use]]] = []
    undo: list[tuple[Decision, _Use]] = []
    deepest = 0
    while len(undo) < len(demands):
        depth = len(undo)
        deepest = max(deepest, depth)
        if len(choices) == depth:
            work.spend(4 * len(demands[depth].approvals) + len(uses) * bool(dead))
            known_dead = bool(dead) and (depth, frozenset(uses.items())) in dead
            choices.append(iter(() if known_dead else _choices(demands[depth], uses)))
        if (choice := next(choices[-1], None)) is not None:
            undo.append((choice[0], uses.get(choice[0], _Use())))
            uses[choice[0]] = choice[1]
            continue
        if not undo:
            return demands[deepest]
        work.spend(len(uses))
        dead.add((depth, frozenset(uses.items())))
        choices.pop()
        approval, uses[approval] = undo.pop()
        if uses[approval] == _Use():
            del uses[approval]
    return None


def _choices(demand: Demand, uses: _Uses) -> list[tuple[Decision, _Use]]:
    """One approval of each sort that has room for the demand, with what it will then have paid for."""
    found: dict[object, tuple[Decision, _Use]] = {}
    for approval in demand.approvals:
        if (use := _with(demand, approval, uses.get(approval, _Use()))) is not None:
            amount = approval.amount if demand.slot == MONEY_SLOT else None
            found.setdefault((approval.case, approval.card, approval.target, amount, use), (approval, use))
    if not found and demand.excused:
        return [(demand.approvals[0], uses.get(demand.approvals[0], _Use()))]
    return sorted(found.values(), key=lambda choice: (choice[0].amount or float("inf")) - choice[1].paid)


def _with(demand: Demand, approval: Decision, use: _Use) -> _Use | None:
    failing = tuple(refund for refund in use.failing if refund[0] > demand.moment)
    used = use.effects > 0 or bool(failing)
    if demand.slot != MONEY_SLOT:
        return None if used else _Use(effects=1)
    amount, currency = demand.effect.data.get("amount") or 0, str(demand.effect.data.get("currency")).lower()
    if used and (approval.amount is None or currency != use.currency):
        return None
    if approval.amount is not None and use.paid + sum(size for _, size in failing) + amount > approval.amount:
        return None
    if demand.fails_at is not None:
        return _Use(use.effects, use.paid, currency, (*failing, (demand.fails_at, amount)))
    return _Use(use.effects + 1, use.paid + amount, currency, failing)
