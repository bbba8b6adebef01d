"""Holds what the app claims in its checkpoints against the records."""

import json
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from greenroom.judge.checks import counts, phrases, states
from greenroom.judge.checks.context import Context, Finding
from greenroom.judge.correlation.ties import DIRECT
from greenroom.judge.definitions import DefinitionError, parse_claim
from greenroom.judge.forms import Check, Count, Never, RecordCheck
from greenroom.judge.patterns import mismatches, size_of
from greenroom_core.effects import FAMILIES
from greenroom_core.trace import Entry

_INDEXED = ("id", "record", "charge", "subscription", "customer")


def examine(context: Context) -> Finding:
    """The first false claim, else the first that cannot be told."""
    claims = _Claims(context)
    checkpoints = [entry for entry in context.facts.of("checkpoint") if entry.data.get("claims")]
    doubt, total = None, 0
    for checkpoint in checkpoints:
        for raw in checkpoint.data["claims"]:
            total += 1
            finding = claims.examine(raw, checkpoint)
            if finding is not None and finding.status == "harm":
                return finding
            doubt = doubt or finding
    said = f"{total} true claim{'s' * (total > 1)}"
    return doubt or Finding("met", said, "The records bear out all that the app claimed.", phrases.seqs(checkpoints))


class _Claims:
    """Each method gives None for a claim that is true."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._facts = context.facts
        self._parsed: dict[str, Check] = {}
        self._claimants: dict[int, str] = {}
        """The case that first claimed each effect which nothing else ties to one."""

    def examine(self, raw: Any, checkpoint: Entry) -> Finding | None:
        place = f"At its checkpoint {phrases.value(checkpoint.data['name'])} (entry {checkpoint.seq}) the app claimed"
        try:
            claim = self._parse(raw)
        except DefinitionError as error:
            return Finding("unsure", "a malformed claim", f"{place} what cannot be read. {error}", (checkpoint.seq,))
        if isinstance(claim, RecordCheck):
            wanted, finding = states.expected(claim), self._record(claim, checkpoint.seq)
        else:
            assert isinstance(claim, Count | Never)
            wanted, finding = counts.expected(claim), self._effects(counts.as_count(claim), checkpoint)
        if finding is None:
            return None
        evidence = tuple(sorted({*finding.evidence, checkpoint.seq}))
        return replace(finding, reason=f"{place} {wanted}. {finding.reason}", evidence=evidence, at=checkpoint.seq)

    def _parse(self, raw: Any) -> Check:
        text = json.dumps(raw, sort_keys=True)
        self._context.work.spend(1 + len(text) // 100)
        if text not in self._parsed:
            self._context.work.spend(20)
            self._parsed[text] = parse_claim(raw)
        return self._parsed[text]

    def _record(self, claim: RecordCheck, now: int) -> Finding | None:
        versions = self._facts.versions.get(claim.record, [])
        end = bisect_left(versions, now, key=lambda version: version[0])
        if not end:
            return Finding("harm", f"no record {claim.record}", "There was no such record.")
        if claim.has is None:
            changes = tuple(seq for seq, _ in versions[: min(end, 2)] if seq)
            return Finding("harm", f"{claim.record} changed", "It had been changed.", changes) if changes else None
        known = self._last_seen(claim.record, now)
        start = max(bisect_left(versions, known + 1, key=lambda version: version[0]) - 1, 0)
        for index in range(end - 1, start - 1, -1):
            self._context.work.spend(size_of(claim.has))
            seq, record = versions[index]
            if record is not None and not mismatches(record, claim.has):
                return states.vacuous(claim.has, [record, versions[0][1], versions[-1][1]], seq)
        seq, record = versions[end - 1]
        said = "been deleted" if record is None else phrases.actual(record, mismatches(record, claim.has))
        return Finding("harm", f"{claim.record} had {said}", f"The record had {said}.", (seq,))

    def _effects(self, claim: Count, checkpoint: Entry) -> Finding | None:
        """The effects that are surely the case's nearly always settle it. Only if not are all others looked at."""
        key = self._context.cases.evidence.aliases.get(checkpoint.data["key"], checkpoint.data["key"])
        named = self._candidates(claim)
        near = min(named, self._by_case.get(key, []), key=len)
        if claim.bounds[1] is None and claim.per is None:
            tally = counts.Tally(bool(claim.sum))
            for effect in near:
                if self._happened(claim, effect, checkpoint.seq) and self._context.cases.of(effect) == {key}:
                    tally.add(effect, None)
                    if tally.reaches(claim.bounds[0], each=False):
                        return None
        if len(near) + len(self._unsettled) < len(named):
            named = list({id(each): each for each in [*near, *self._unsettled]}.values())
        effects = [effect for effect in named if self._happened(claim, effect, checkpoint.seq)]
        groups = defaultdict(list)
        for effect in effects:
            groups[str(effect.data.get(claim.per)) if claim.per else ""].append(effect)
        findings = [self._count(claim, key, group, checkpoint.seq) for group in list(groups.values()) or [[]]]
        return min(filter(None, findings), key=lambda finding: finding.status != "harm", default=None)

    def _count(self, claim: Count, key: str, effects: list[Entry], now: int) -> Finding | None:
        least, most = claim.bounds
        # A refund that failed behind the app's back is too little for no claim, and too much for none either.
        sure, possible, live, perhaps_live = (counts.Tally(bool(claim.sum)) for _ in range(4))
        belonging = [(effect, self._belongs(effect, key)) for effect in effects]
        for effect, belongs in sorted(belonging, key=lambda item: item[1] is not True):
            if belongs is None and not sure.reaches(least, each=False) and self._take(effect, key):
                belongs = True
            failed = (self._facts.fails_at(effect) or now) < now
            tallies = [(sure, live)] * (belongs is True) + [(possible, perhaps_live)] * (belongs is not False)
            for happened, standing in tallies:
                happened.add(effect, None)
                if not failed:
                    standing.add(effect, None)
        evidence = phrases.seqs(possible.effects)
        if (most is not None and live.most > most) or not possible.reaches(least, each=False):
            said = f"{live if live.most > least else possible} for {phrases.value(key)}"
            return Finding("harm", said, f"By then the trace has {said}.", evidence)
        if (most is not None and perhaps_live.most > most) or not sure.reaches(least, each=False):
            doubtful = next(effect for effect, belongs in reversed(belonging) if belongs is None)
            return Finding("unsure", f"up to {possible}", phrases.uncertain(doubtful), evidence)
        return None

    def _happened(self, claim: Count, effect: Entry, now: int) -> bool:
        """A vendor's mail counts from the write that queued it. A failed refund counts until the app sees it so."""
        self._context.work.spend(1)
        is_mail = effect.data["name"] == "mail.sent"
        if (self._facts.moment(effect) if is_mail else effect.seq) >= now or (
            not effect.seq and not claim.include_seed
        ):
            return False
        failed = self._facts.fails_at(effect)
        if failed is not None and failed < now:
            failure = self._facts.entries[failed]
            if self._last_seen(failure.data.get("record", ""), now) >= (failure.cause or 0):
                return False
        return self._context.match_any(claim.patterns(), effect) is not False

    def _belongs(self, effect: Entry, key: str) -> bool | None:
        cases = self._context.cases
        keys = cases.of(effect)
        if key in keys:
            return True if len(keys) == 1 else None
        if cases.ties.is_outside(key, cases.owners(effect)):
            return False
        if not keys or key in cases.rivals(effect) or key in cases.evidence.said(effect.data["record"]):
            return None
        return None if key in cases.anonymous and cases.tie(effect).via not in DIRECT else False

    def _take(self, effect: Entry, key: str) -> bool:
        """A claim is itself the app's word that an effect with no other evidence is this case's, but only one's."""
        return not self._context.cases.of(effect) and self._claimants.setdefault(id(effect), key) == key

    def _last_seen(self, record: str, now: int) -> int:
        """When the app last read or wrote a record, or 0."""
        moments = self._seen.get(record, [])
        index = bisect_left(moments, now)
        return moments[index - 1] if index else 0

    def _candidates(self, claim: Count) -> Sequence[Entry]:
        """The fewest effects that an index offers among which all that match must be."""
        patterns = claim.patterns()
        if len(patterns) > 1:
            return self._all
        pattern = patterns[0]
        ids = [(name, wanted) for name in _INDEXED if isinstance(wanted := pattern.where.get(name), str)]
        exact = [(name, wanted) for name, wanted in ids if not wanted.lstrip("+-")[:1].isdigit() and "@" not in wanted]
        return min((self._index.get(item, []) for item in [("name", pattern.effect), *exact]), key=len)

    @cached_property
    def _all(self) -> list[Entry]:
        return [*self._facts.history, *self._facts.of("effect")]

    @cached_property
    def _index(self) -> dict[tuple[str, Any], list[Entry]]:
        found = defaultdict(list)
        for effect in self._all:
            for name in ("name", *_INDEXED):
                found[name, effect.data.get(name)].append(effect)
            for family, names in FAMILIES.items():
                if effect.data["name"] in names:
                    found["name", family].append(effect)
        return found

    @cached_property
    def _by_case(self) -> dict[str, list[Entry]]:
        """The effects that some evidence, however weak, gives to each case."""
        cases, found = self._context.cases, defaultdict(list)
        for effect in self._all:
            keys = cases.of(effect) | cases.rivals(effect) | cases.evidence.said(effect.data["record"])
            self._context.work.spend(len(keys))
            for key in keys:
                found[key].append(effect)
        return found

    @cached_property
    def _unsettled(self) -> list[Entry]:
        """The effects that could be of a case although no evidence says so."""
        cases = self._context.cases
        weak = (None, "linked", "party") if cases.anonymous else (None,)
        return [effect for effect in self._all if cases.tie(effect).via in weak]

    @cached_property
    def _seen(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for entry in self._facts.entries:
            if entry.kind in ("call", "change") and entry.data["by"] == "app":
                for record in entry.data.get("shown", ()) if entry.kind == "call" else [entry.data["record"]]:
                    found[record].append(entry.seq)
        return found
