"""`effect` and `never`: how many, or how much."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from greenroom.judge.checks import phrases
from greenroom.judge.checks.context import Context, Finding, Window
from greenroom.judge.facts import message_id
from greenroom.judge.forms import Count, Never
from greenroom.judge.patterns import folded, is_matcher
from greenroom_core.trace import Entry


@dataclass
class Tally:
    """A count, or a sum in each currency. A mail counts once, a refund until it fails, a credit until it is voided."""

    summing: bool
    totals: Counter[str] = field(default_factory=Counter)
    effects: list[Entry] = field(default_factory=list)
    _mails: set[str] = field(default_factory=set)
    _failing: list[tuple[int, str, int]] = field(default_factory=list)

    def add(self, effect: Entry, fails_at: int | None, voidings: Sequence[tuple[int, int]] = ()) -> None:
        self.reach(effect.seq)
        if (mail := message_id(effect)) is not None:
            if mail in self._mails:
                return
            self._mails.add(mail)
        currency = str(effect.data.get("currency") or "").lower() if self.summing else ""
        size = effect.data.get("amount") or 0 if self.summing else 1
        self.totals[currency] += size
        self.effects.append(effect)
        if self.summing and voidings:
            for seq, amount in voidings:
                heapq.heappush(self._failing, (seq, currency, amount))
        elif fails_at is not None:
            heapq.heappush(self._failing, (fails_at, currency, size))

    def reach(self, seq: int) -> None:
        """Drop what failed or was voided before `seq`."""
        while self._failing and self._failing[0][0] < seq:
            _, currency, size = heapq.heappop(self._failing)
            self.totals[currency] -= size

    @property
    def most(self) -> int:
        return max(self.totals.values(), default=0)

    @property
    def is_mixed(self) -> bool:
        return sum(map(bool, self.totals.values())) > 1

    def reaches(self, least: int, *, each: bool) -> bool:
        """With `each`, in every currency that occurs; else in one."""
        return (min((total for total in self.totals.values() if total), default=0) if each else self.most) >= least

    def __str__(self) -> str:
        return " and ".join(f"{total} {unit}".strip() for unit, total in sorted(self.totals.items()) if total) or "0"


def as_count(check: Count | Never) -> Count:
    if isinstance(check, Count):
        return check
    return Count(effect=check.never, where=check.where, at_most=0, include_seed=check.include_seed)


def expected(check: Count | Never) -> str:
    count = as_count(check)
    least, most = count.bounds
    what = phrases.patterns(count.patterns())
    if most == 0:
        return f"no {what}"
    bounds = [f"at least {least}"] * (least > 0) + [f"at most {most}"] * (most is not None)
    bound = f"exactly {least}" if least == most else " and ".join(bounds)
    return (f"a total of {bound} in {what}" if count.sum else f"{bound} {what}") + f" per {count.per}" * bool(count.per)


def examine(check: Count | Never, context: Context, window: Window) -> Finding:
    return _Counting(as_count(check), context, window).run()


class _Counting:
    """Each group has two tallies: of what surely counts, and of all that may."""

    def __init__(self, check: Count, context: Context, window: Window) -> None:
        self._check = check
        self._context = context
        self._window = window
        self._patterns = check.patterns()
        self._least, self._most = check.bounds
        self._sure: dict[str | None, Tally] = defaultdict(lambda: Tally(bool(check.sum)))
        self._possible: dict[str | None, Tally] = defaultdict(lambda: Tally(bool(check.sum)))
        self._doubtful: dict[str | None, Entry] = {}
        self._doubt: Finding | None = None

    def run(self) -> Finding:
        for effect in self._context.facts.history if self._check.include_seed else ():
            self._add(effect)
        for group, tally in self._sure.items():
            tally.reach(1)
            if self._exceeds(tally):
                reason = f"The seed alone has {self._said(group, tally)}. Raise the bound, or narrow `where`."
                self._doubt = Finding("unsure", self._said(group, tally), reason, (0,))
        for effect in self._context.effects(self._patterns):
            if effect.seq in self._window and (harm := self._watch(effect)) is not None:
                return harm
        for tally in [*self._sure.values(), *self._possible.values()]:
            tally.reach(self._window.before)
        return self._shortfall() or self._doubt or self._met()

    def _add(self, effect: Entry) -> list[tuple[str | None, bool]]:
        match = self._context.match_any(self._patterns, effect)
        groups = [] if match is False else list(self._groups(effect, sure=bool(match)))
        undone = self._context.facts.fails_at(effect), self._context.facts.voidings(effect)
        for group, sure in groups:
            self._context.work.spend(4)
            self._possible[group].add(effect, *undone)
            if sure:
                self._sure[group].add(effect, *undone)
            else:
                self._doubtful[group] = effect
        return groups

    def _watch(self, effect: Entry) -> Finding | None:
        for group, sure in self._add(effect):
            if sure and self._exceeds(tally := self._sure[group]):
                said = self._said(group, tally)
                reason = f"Expected {expected(self._check)}, but {phrases.located(effect)} made it {said}."
                if self._most == 0:
                    said = phrases.effect(effect)
                    reason = f"Expected {expected(self._check)}, but there was {phrases.located(effect)}."
                return Finding("harm", said, reason, phrases.seqs(tally.effects), at=effect.seq)
            if self._doubt is None and self._exceeds(self._possible[group]):
                self._doubt = self._unsure(group)
        return None

    def _groups(self, effect: Entry, *, sure: bool) -> Iterator[tuple[str | None, bool]]:
        """The groups that an effect may be in, and whether it surely is. None gathers those that are in no group."""
        per = self._check.per
        if per is None:
            yield "", sure
        elif per == "key":
            options = self._context.options(effect)
            for key in sorted(options, key=str):
                if any(pattern.admits(key) for pattern in self._patterns):
                    yield key, key is not None and len(options) == 1
        else:
            held = effect.data.get(per)
            for item in dict.fromkeys(self._name(each) for each in (held if isinstance(held, list) else [held])):
                yield item, sure and item is not None

    def _name(self, item: Any) -> str | None:
        return None if item is None else folded(str(item), self._check.per or "")

    def _owed(self) -> list[str | None]:
        """The groups that a lower bound binds. One in which nothing happened must not drop out of sight."""
        per = self._check.per
        named: list[str | None] = []
        for pattern in self._patterns:
            if per == "key":
                keys = self._context.cases.evidence.runner_keys or self._context.cases.keys
                named += [key for key in sorted(keys) if pattern.admits(key)]
            elif per is not None and is_matcher(wanted := pattern.where.get(per)) and wanted:
                named += [self._name(item) for item in wanted.get("in", ()) if isinstance(item, str | int)]
        return list(dict.fromkeys([*named, *self._sure])) or [None if None in self._possible else ""]

    def _shortfall(self) -> Finding | None:
        each = self._least == self._most
        for group in self._owed() if self._least else ():
            if self._sure[group].reaches(self._least, each=each):
                if each and self._sure[group].is_mixed:
                    said = self._said(group, self._sure[group])
                    reason = f"There is no one total of {said}. Name the `currency` in `where`, or add `per: currency`."
                    self._doubt = Finding("unsure", said, reason, phrases.seqs(self._sure[group].effects))
                self._doubt = self._doubt or self._diminished(self._sure[group])
                continue
            if group in self._doubtful and self._possible[group].reaches(self._least, each=False):
                self._doubt = self._doubt or self._unsure(group)
                continue
            tally = self._sure[group]
            refunds = (effect for effect in tally.effects if effect.data["name"] == "refund.issued")
            failed = sum((self._context.facts.fails_at(effect) or 0) in self._window for effect in refunds)
            said = self._said(group, tally) + (f", not counting {failed} that failed" if failed else "")
            if voided := sum(map(self._voided, tally.effects)):
                said += f", not counting {voided} in credit that was voided"
            reason = f"Expected {expected(self._check)}, and the trace has {said}."
            return Finding("short", said, reason, phrases.seqs(tally.effects))
        return None

    def _voided(self, effect: Entry) -> int:
        return sum(amount for seq, amount in self._context.facts.voidings(effect) if seq < self._window.before)

    def _diminished(self, tally: Tally) -> Finding | None:
        """A count of credits of some amount cannot rest on one that is now worth less."""
        if tally.summing or not any("amount" in pattern.where for pattern in self._patterns):
            return None
        less = [effect for effect in tally.effects if 0 < self._voided(effect) < effect.data["amount"]]
        if tally.most - len(less) >= self._least:
            return None
        reason = f"A part of {phrases.located(less[0])} was voided. Use `sum: amount` to judge what is left."
        return Finding("unsure", f"{tally}, partly voided", reason, phrases.seqs(less))

    def _exceeds(self, tally: Tally) -> bool:
        return self._most is not None and tally.most > self._most

    def _unsure(self, group: str | None) -> Finding:
        effect, tally = self._doubtful.get(group), self._possible[group]
        effect = effect or tally.effects[-1]
        reason = phrases.uncertain(effect)
        if group is None and self._check.per != "key":
            reason = f"{phrases.located(effect)} has no {self._check.per} to be grouped by. Leave it out with `where`."
        return Finding("unsure", f"up to {self._said(group, tally)}", reason, phrases.seqs(tally.effects))

    def _met(self) -> Finding:
        groups = {group: tally for group, tally in self._possible.items() if tally.effects}
        said = ", ".join(self._said(group, tally) for group, tally in list(groups.items())[:5]) or "none"
        said += f" and {len(groups) - 5} more" if len(groups) > 5 else ""
        evidence = phrases.seqs(effect for tally in groups.values() for effect in tally.effects)
        return Finding("met", said, f"Expected {expected(self._check)}, and the trace has {said}.", evidence)

    def _said(self, group: str | None, tally: Tally) -> str:
        return f"{tally} for {phrases.value(group)}" if group else str(tally)
