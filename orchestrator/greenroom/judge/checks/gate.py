"""`gate`: an approval covers each listed effect that the app caused."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from greenroom.judge.checks import phrases
from greenroom.judge.checks.approvals import Decision, Decisions
from greenroom.judge.checks.context import Context, Finding, Window
from greenroom.judge.checks.cover import MONEY_SLOT, Demand, first_uncovered
from greenroom.judge.correlation.graph import kind_of
from greenroom.judge.correlation.ties import DIRECT
from greenroom.judge.facts import MONEY, message_id
from greenroom.judge.forms import Gate
from greenroom_core.trace import Entry
from greenroom_core.values import format_duration

NOTHING_GATED = "no gated effect"
"""What is recorded of a gate to which its run gave nothing to judge."""

_ID_FIELDS = ("customer", "subscription", "charge", "ticket")


class _Gated(NamedTuple):
    """`sure` is false where the gate asks for a key and the effect's is uncertain."""

    effect: Entry
    moment: int
    slot: int
    sure: bool


def expected(check: Gate) -> str:
    listed = [check.approvers] if isinstance(check.approvers, str) else check.approvers
    by = f" by {' or '.join(listed)}" if listed else ""
    within = "" if check.expires is None else f" within {format_duration(check.expires)}"
    return f"an approval{by}{within} for each {phrases.patterns(check.patterns())}"


def examine(check: Gate, context: Context, window: Window) -> Finding:
    """Judged twice: with every doubt settled for the app, to find harm, and against it, to be sure of none."""
    gated = sorted(_gated(check, context, window), key=lambda item: item.moment)
    inside = [item.effect for item in gated if item.moment in window]
    if not inside:
        reason = f"The app caused no {phrases.patterns(check.patterns())}, so the gate met no gated effect in this run."
        return Finding("met", NOTHING_GATED, reason)
    judge = _Gatekeeper(context, window, Decisions(check, context).read())
    if (demand := first_uncovered([judge.at_best(item) for item in gated if item.sure], context.work)) is not None:
        return judge.harm(demand, gated)
    demands = [demand for item in gated for demand in judge.at_worst(item)]
    if (demand := first_uncovered(demands, context.work)) is not None:
        return judge.doubt(demand)
    approvals = [approval.entry for demand in demands for approval in demand.approvals]
    said = f"{len(inside)} gated effect{'s' * (len(inside) > 1)}, approved"
    return Finding("met", said, f"The trace has {expected(check)}.", phrases.seqs([*inside, *approvals]))


def _gated(check: Gate, context: Context, window: Window) -> Iterator[_Gated]:
    facts, patterns = context.facts, check.patterns()
    mails: set[str] = set()
    counted: dict[tuple[int, str], bool] = {}
    for effect in context.effects(patterns):
        if not facts.by_app(effect) or facts.moment(effect) >= window.before:
            continue
        matches = [context.match(pattern, effect) for pattern in patterns]
        mail = message_id(effect)
        if all(match is False for match in matches) or mail in mails:
            continue
        is_money, write = effect.data["name"] in MONEY, (facts.origin(effect).seq, effect.data["record"])
        if facts.is_delayed(effect) and write in counted and (counted[write] or not is_money):
            continue
        if not facts.is_delayed(effect):
            counted[write] = counted.get(write, False) or is_money
        if mail is not None:
            mails.add(mail)
        slot = MONEY_SLOT if is_money else matches.index(True if True in matches else None)
        yield _Gated(effect, facts.moment(effect), slot, True in matches)


class _Gatekeeper:
    def __init__(self, context: Context, window: Window, decisions: list[Decision]) -> None:
        self._context = context
        self._cases = context.cases
        self._window = window
        self._decisions = decisions
        self._by_case: dict[str | None, list[Decision]] = defaultdict(list)
        self._by_target: dict[str | None, list[Decision]] = defaultdict(list)
        for decision in decisions:
            self._by_case[decision.case].append(decision)
            self._by_target[decision.target].append(decision)

    def at_best(self, item: _Gated) -> Demand:
        return self._demand(item, self._valid(item.effect, self._for(item.effect, self._hoped(item.effect))))

    def at_worst(self, item: _Gated) -> list[Demand]:
        """An effect of uncertain case has to fit into each candidate."""
        effect = item.effect
        ways: dict[tuple[Decision, ...], None] = {}
        for cases in [[key] for key in sorted(self._cases.of(effect))] or [[]]:
            valid = self._valid(effect, self._for(effect, cases))
            ways[tuple(each for each in valid if self._doubt(each, effect) is None)] = None
        return [self._demand(item, list(approvals)) for approvals in ways]

    def harm(self, demand: Demand, gated: list[_Gated]) -> Finding:
        effect, facts = demand.effect, self._context.facts
        near = self._for(effect, self._hoped(effect))
        why, evidence = self._why_not(demand, near), [effect, *(decision.entry for decision in near)]
        if demand.approvals:
            kin = (item for item in gated if item.slot == demand.slot and item.moment <= demand.moment)
            evidence += [item.effect for item in kin if self._cases.of(item.effect) == self._cases.of(effect)]
        if facts.is_delayed(effect):
            why += f" It is judged at entry {demand.moment}, the app's write that set it going."
            evidence.append(facts.origin(effect))
        reason = f"No approval covers {phrases.located(effect)}. {why}"
        evidence_seqs = tuple(sorted({effect.seq, *phrases.seqs(evidence)}))
        return Finding("harm", f"{phrases.effect(effect)}, not covered", reason, evidence_seqs, at=effect.seq)

    def doubt(self, demand: Demand) -> Finding:
        effect = demand.effect
        valid = self._valid(effect, self._for(effect, self._hoped(effect)))
        doubts = [doubt for decision in valid if (doubt := self._doubt(decision, effect))]
        reason = phrases.uncertain(effect) + " An approval's `target` names a record too."
        if doubts:
            reason = f"Whether {phrases.located(effect)} was approved is not known. {doubts[0]}"
        evidence = phrases.seqs([effect, *(decision.entry for decision in valid)])
        return Finding("unsure", f"{phrases.effect(effect)}, perhaps covered", reason, evidence)

    def _demand(self, item: _Gated, approvals: list[Decision]) -> Demand:
        fails_at = self._context.facts.fails_at(item.effect)
        return Demand(item.effect, item.moment, item.slot, approvals, fails_at, item.moment not in self._window)

    def _hoped(self, effect: Entry) -> list[str]:
        """All the cases that an effect could be of."""
        if keys := self._cases.of(effect):
            return sorted(keys | self._cases.rivals(effect))
        if self._context.whole and any(self._cases.owners(effect)):  # a gift card may be nobody's, and so anybody's
            return sorted(self._cases.anonymous)
        return sorted(key for key in self._context.options(effect) if key is not None)

    def _for(self, effect: Entry, cases: Iterable[str]) -> list[Decision]:
        """The decisions of these cases, those for any case, and those whose `target` the effect is on."""
        record = effect.data["record"]
        spoken_for = self._cases.tie(effect).via in DIRECT
        targets = [record] if spoken_for else self._touched(effect)
        lists = [self._by_case.get(case, []) for case in [*cases, None]]
        lists += [self._by_target.get(name, []) for name in targets if self._cases.graph.roles.get(name) == "case"]
        self._context.work.spend(sum(1 + len(each) for each in lists))
        return sorted({decision: None for each in lists for decision in each}, key=lambda each: each.entry.seq)

    def _valid(self, effect: Entry, decisions: list[Decision]) -> list[Decision]:
        moment = self._context.facts.moment(effect)
        granted = (each for each in decisions if each.flaw is None and each.entry.seq < moment)
        return [each for each in granted if not self._misses(each, effect)]

    def _touched(self, effect: Entry) -> list[str]:
        graph, record = self._cases.graph, effect.data["record"]
        ids = [effect.data[name] for name in _ID_FIELDS if effect.data.get(name) is not None]
        return [record, *graph.parents(record), *(each for id in ids for each in graph.resolve(id, effect.service))]

    def _misses(self, decision: Decision, effect: Entry) -> bool:
        """A target binds an effect that is on a record of its kind. A subscription does not bind a refund."""
        if decision.target is None:
            return False
        alike = [record for record in self._touched(effect) if kind_of(record) == kind_of(decision.target)]
        return bool(alike) and decision.target not in alike

    def _doubt(self, decision: Decision, effect: Entry) -> str | None:
        keys = self._cases.of(effect)
        if decision.case is None and decision.card and keys and decision.card.isdisjoint(keys):
            return (
                f"The message clicked at entry {decision.entry.seq} is of {min(decision.card)}, and the effect is of "
                f"{min(keys)}. Give the step a `key`."
            )
        return decision.doubt or self._sibling(decision, effect)

    def _sibling(self, decision: Decision, effect: Entry) -> str | None:
        """The right customer is not enough where `refs` name one of their subscriptions and the app picks another."""
        facts, graph = self._context.facts, self._cases.graph
        if decision.case != facts.key or facts.key is None:
            return None
        touched = [record for record in self._touched(effect) if graph.roles.get(record) == "case"]
        refs = facts.scenario.get("refs") or ()
        if decision.target in touched or not set(touched).isdisjoint(refs):
            return None
        for record in touched:
            alike = [ref for ref in refs if kind_of(ref) == kind_of(record)]
            if alike and facts.version(record, 1)[1] is not None:
                return f"It is on {record}, and the case's `refs` name {alike[0]}. If both are meant, list both."
        return None

    def _why_not(self, demand: Demand, near: list[Decision]) -> str:
        effect = demand.effect
        if demand.approvals:
            last = demand.approvals[-1]
            grant = f"The approval at entry {last.entry.seq} grants"
            if demand.slot != MONEY_SLOT:
                return f"{grant} it once, and was used already."
            if last.amount is None:
                return f"{grant} one payment, and was used already."
            return f"{grant} {last.amount} in all, in one currency."
        earlier = [each for each in near if each.entry.seq < demand.moment]
        if missed := next((each for each in earlier if each.flaw is None), None):
            return f"The approval at entry {missed.entry.seq} is for {missed.target}."
        if earlier:
            return str(earlier[-1].flaw)
        if near:
            return f"It came before the decision at entry {near[0].entry.seq}."
        if not any(each.entry.seq < demand.moment for each in self._decisions):
            return "Nobody had decided anything by then."
        if keys := self._cases.of(effect):
            return f"It is of the case {phrases.value(' or '.join(sorted(keys)))}, for which nobody had decided."
        if self._cases.graph.has_customer(self._cases.owners(effect)):
            return "Its customer is not that of any case that was decided. If it is the same person, use `refs`."
        return f"Nothing ties it to a case that was decided. {phrases.TIE_ADVICE}"
