"""The rehearsal's facts and production's, side by side at each boundary."""

import math
from collections.abc import Iterator, Mapping, Sequence

from greenroom.compare.observed import Observed
from greenroom.compare.placing import placer, sharpened
from greenroom.compare.reference import UNOBSERVABLE, Baseline
from greenroom.compare.results import END, Point, Row
from greenroom.compare.terms import REPORTED, Acceptance, spelled
from greenroom.judge.business import COUNTED, MONEY_OUT, UNKNOWN, Count, State, Value
from greenroom.observe.capture import Span
from greenroom_core.clock import to_iso
from greenroom_core.trace import Entry

NEAR = "It changed within the clock error of this checkpoint."
UNREACHED = "This checkpoint was not reported."
UNFINISHED = "The case has not reached every checkpoint."
NO_MAIL = "Mail is not observed."
UNKNOWABLE = "The vendor does not say what it was then."
UNDATED = "The vendor does not say when it changed, and no two reads show on which side of this checkpoint."

_AFTER_ALL = Span(math.inf, math.inf)
_STAMP = 2.0
"""The most that a vendor's time stamp leaves open, beside the clock error."""


class Table:
    def __init__(self, baseline: Baseline, case: Observed, accepted: Sequence[Acceptance]) -> None:
        self._baseline, self._case = baseline, case
        self._accepted = {(each.fact, each.rehearsal, each.production): each.reason for each in self._usable(accepted)}
        self._facts = sorted({*baseline.end, *case.story.tracks})
        tracks, spans = {fact: self._track(fact) for fact in self._facts}, case.capture.spans
        self._placers = {fact: placer(track, spans) for fact, track in tracks.items()}
        self._sharpened = {
            fact: sharpened(track, spans, 2 * case.clock_error(fact) + _STAMP) for fact, track in tracks.items()
        }
        self.missing = [name for name in baseline.checkpoints if name not in case.story.checkpoints]

    def points(self) -> list[Point]:
        """In the rehearsal's order. They are filled in production's, which is the one that placements must keep."""
        rehearsed, spans = self._baseline.checkpoints, self._case.capture.spans
        points = {
            name: Point(name, to_iso(entry.at), self._rows(rehearsed[name], spans[entry.seq]))
            for name, entry in self._case.story.checkpoints.items()
            if name in rehearsed
        }
        points |= {name: Point(name, None, self._unjudged(rehearsed[name], UNREACHED)) for name in self.missing}
        if self.missing:
            end = Point(END, None, self._unjudged(self._baseline.end, UNFINISHED))
        else:
            end = Point(END, self._case.as_of(), self._rows(self._baseline.end, _AFTER_ALL))
        table = [*(points[name] for name in rehearsed), end]
        for place, row in self._detours():
            table[place].facts.append(row)
        return table

    def _usable(self, accepted: Sequence[Acceptance]) -> list[Acceptance]:
        """To accept one kind of payout in place of another is not to accept a case that has both."""
        ended = self._case.story.facts_before(len(self._case.capture.entries))
        kept = {
            each.fact
            for each in accepted
            if _more_payouts(each) < 0
            and each.rehearsal == spelled(self._baseline.end.get(each.fact)) == spelled(ended.get(each.fact))
        }
        return [each for each in accepted if _more_payouts(each) <= 0 or not kept - {each.fact}]

    def _detours(self) -> Iterator[tuple[int, Row]]:
        """A checkpoint that the scenario lacks shows at the boundary that was to come next."""
        places = {name: place for place, name in enumerate(self._baseline.checkpoints)}
        following = 0
        for name in self._case.story.checkpoints:
            if name in places:
                following = max(following, places[name] + 1)
            else:
                reason = self._accepted.get((fact := f"{REPORTED}.{name}", "0", "1"))
                yield following, Row(fact, 0, 1, "accepted" if reason else "differs", reason)

    def _nothing(self, fact: str) -> Value:
        return None if fact.endswith(("_status", "_form")) else 0

    def _track(self, fact: str) -> Count | State:
        track = self._case.story.tracks.get(fact) or State(None, [(0, self._nothing(fact))])
        opening = next(iter(self._baseline.checkpoints.values()))
        if isinstance(track, Count) and track.effect not in MONEY_OUT and not opening.get(fact):
            first = track.events[:1]
            return Count(track.effect, [each for each in track.events if not self._is_history(each, each in first)])
        return track

    def _is_history(self, effect: Entry, is_first: bool) -> bool:
        """It surely came before the case, or is the first bill of the plan that the case was given."""
        capture, plans = self._case.capture, f"{effect.service}.subscriptions"
        span, track = capture.spans[effect.seq], self._case.story.tracks.get(plans)
        if capture.cases[effect.seq].via == "carried" and not effect.data["name"].startswith("ticket."):
            return False
        is_bill = (
            is_first and effect.data["name"] in ("charge.made", "invoice.opened") and plans in self._baseline.given
        )
        made = [capture.spans[seq] for seq, _ in track.steps[1:2]] if is_bill and isinstance(track, State) else []
        return span.precedes(self._case.first) or any(not (span.precedes(e) or e.precedes(span)) for e in made)

    def _unjudged(self, wanted: Mapping[str, Value], why: str) -> list[Row]:
        return [Row(fact, wanted.get(fact, self._nothing(fact)), None, "not judged", why) for fact in self._facts]

    def _rows(self, wanted: Mapping[str, Value], boundary: Span) -> list[Row]:
        return [self._row(fact, wanted.get(fact, self._nothing(fact)), boundary) for fact in self._facts]

    def _row(self, fact: str, wanted: Value, boundary: Span) -> Row:
        if fact.partition(".")[0] == UNOBSERVABLE:
            return Row(fact, wanted, None, "not judged", NO_MAIL)
        placed = self._placers[fact]
        values = placed.reachable(boundary)
        reasons = {value: self._accepted.get((fact, spelled(wanted), spelled(value))) for value in values}
        fitting = [value for value in values if value == wanted] or [value for value in values if reasons[value]]
        placed.take(boundary, (fitting or values)[0])
        if UNKNOWN in str((fitting or values)[0]).split("+"):
            return Row(fact, wanted, None, "not judged", UNKNOWABLE)
        for sharp in self._sharpened[fact] if fitting else ():
            if not any(value == wanted or reasons.get(value) for value in sharp.possible(boundary)):
                return Row(fact, wanted, None, "not judged", UNDATED)
        if wanted in fitting:
            sure = len(set(placed.possible(boundary))) == 1
            return Row(fact, wanted, wanted, "agrees" if sure else "not judged", None if sure else NEAR)
        if fitting:
            return Row(fact, wanted, fitting[0], "accepted", reasons[fitting[0]])
        too_many = isinstance(wanted, int) and isinstance(values[0], int) and values[0] > wanted
        return Row(fact, wanted, values[0 if too_many else -1], "differs")


def _more_payouts(change: Acceptance) -> int:
    is_payout = change.fact.partition(".")[2] in (COUNTED[effect] for effect in MONEY_OUT)
    is_count = change.rehearsal.isdecimal() and change.production.isdecimal()
    return int(change.production) - int(change.rehearsal) if is_payout and is_count else 0
