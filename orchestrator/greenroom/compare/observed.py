"""A production case's facts, and whether its capture is fresh and whole enough to show them."""

from collections.abc import Iterator

from greenroom.compare.applying import traits_of
from greenroom.compare.reference import UNOBSERVABLE, Baseline, Reference, has_pending_refund, sources
from greenroom.judge.business import MONEY_OUT, Count, Story
from greenroom.judge.correlation.tokens import KeyFinder
from greenroom.judge.facts import Facts
from greenroom.observe.capture import Capture, Coverage, Span
from greenroom_core.clock import to_iso
from greenroom_core.trace import Entry
from greenroom_core.values import format_duration

LEAD = 60.0
"""What happened to the customer more than this many seconds before the first checkpoint is not of the case."""
MOST_CLOCK_ERROR = 60.0
_PAYOUTS = ("refund", "credit_note", "customer_balance_transaction")
OBSERVE = "Run `greenroom observe`, and compare again."


class Observed:
    """The capture must have a checkpoint."""

    def __init__(self, capture: Capture) -> None:
        self.capture = capture
        self.first = capture.spans[capture.checkpoints[0].seq]
        self.since = self.first.earliest - LEAD
        self.story = Story(Facts(capture.entries), capture.cases, frozenset([capture.key]), self._is_recent)
        self.traits = traits_of(self.story)
        self.last = max(capture.spans[seq].latest for seq in self._moments())

    def _is_recent(self, seq: int) -> bool:
        return seq > 0 and self.capture.spans[seq].latest >= self.since

    def _moments(self) -> Iterator[int]:
        yield from (report.seq for report in self.story.reports)
        for track in self.story.tracks.values():
            yield from (e.seq for e in track.events) if isinstance(track, Count) else (s for s, _ in track.steps[1:])

    def as_of(self) -> str | None:
        ends = [coverage.until for coverage in self.capture.coverage.values()]
        return to_iso(min(end for end in ends if end is not None)) if ends and None not in ends else None

    def clock_error(self, name: str) -> float:
        """Of a service, or of a fact's."""
        coverage = self.capture.coverage.get(name.partition(".")[0])
        return coverage.clock_error if coverage else 0.0

    def shortcomings(self, baseline: Baseline, reference: Reference, now: float, max_age: float) -> list[str]:
        """Whatever leaves room for an effect that was not seen."""
        coverage = self.capture.coverage
        needed = {*reference.services, *coverage, *(fact.partition(".")[0] for fact in baseline.needs)} - {UNOBSERVABLE}
        watched = Span(self.since, self.last + baseline.watched)
        found = [_uncovered(service, coverage.get(service), watched, now, max_age) for service in sorted(needed)]
        found += [f"{gap.what} {gap.remedy}" for gap in self.capture.gaps]
        found += [*self._unread_channels(reference), *self._paid_earlier()]
        return [reason for reason in found if reason] or [*self._unread(baseline), *self._unsettled(baseline)]

    def _paid_earlier(self) -> Iterator[str]:
        """A payout from before the coverage is in the seed, and makes no effect that could be counted."""
        refs = {ref for report in self.story.reports for ref in report.data.get("refs") or ()}
        finder = KeyFinder([self.capture.key])
        for item in self.capture.entries[0].data["records"]:
            _, kind, id = item["record"].split("/", 2)
            if kind in _PAYOUTS and (refs & {item["record"], id} or finder.find_in(item["links"].get("carries", ()))):
                yield (
                    f"{item['record']} is of this case, and was made before the coverage begins. "
                    "Run `greenroom observe` with an earlier --since."
                )

    def _unread_channels(self, reference: Reference) -> Iterator[str]:
        used = {channel for baseline in reference.baselines.values() for channel in baseline.channels}
        for read in self.capture.coverage.values():
            if read.channels is not None and read.until and (unread := sorted(used - read.channels)):
                yield (
                    f"The workflow posts to #{', #'.join(unread)}, and no {read.service} channel of that name is read. "
                    "Have the observer read it, or give the seed's channel the name that it has in production."
                )

    def _unread(self, baseline: Baseline) -> Iterator[str]:
        needs = sources(self.story) | dict(baseline.needs)
        for fact, source in sorted(needs.items()):
            read = self.capture.coverage.get(fact.partition(".")[0])
            if read is not None and source not in read.effects | read.kinds:
                yield f"{fact} cannot be judged: the observer does not see every {source}. Look it up at the vendor."
        for fact in sorted(baseline.given - self.story.tracks.keys()):
            yield f"None of the {fact.replace('.', ' ')} is tied to this case. Have a checkpoint name it in its `refs`."

    def _paid_meanwhile(self) -> Iterator[Entry]:
        """Payouts to the customer during the case that are another's only by a link, such as to an earlier charge."""
        records = self.story.records.values()
        own = {record.get("customer") or record.get("customer_id") for record in records} - {None}
        for entry, case, span in zip(self.capture.entries, self.capture.cases, self.capture.spans, strict=True):
            is_payout = entry.kind == "effect" and entry.data["name"] in MONEY_OUT and entry.data.get("customer") in own
            is_linked = case.via == "linked" and case.key != self.capture.key
            if is_payout and is_linked and self.since <= span.latest and span.earliest <= self.last:
                yield entry

    def _unsettled(self, baseline: Baseline) -> Iterator[str]:
        for entry in [*self.story.doubtful, *self._paid_meanwhile()][:5]:
            case = self.capture.cases[entry.seq]
            cases = " or ".join(case.candidates[:5] or (self.capture.key, str(case.key)))
            yield (
                f"{entry.data['record']} may be of the case {cases}. "
                "Put its case's key in its metadata, or have a checkpoint name it in its `refs`."
            )
        if has_pending_refund(self.story) and not baseline.pending:
            yield "The case is still under way: its refund is pending. Observe and compare again once that has settled."


def _uncovered(service: str, coverage: Coverage | None, case: Span, now: float, max_age: float) -> str | None:
    if coverage is None:
        return f"The workflow uses {service}, which is not observed. Add it to the file's `production` section."
    if coverage.problem:
        return f"{service} could not be read. {coverage.problem}"
    if coverage.since is None or coverage.until is None:
        return f"{service} has not been read to the end yet. {OBSERVE}"
    if now - coverage.until > max_age:
        return (
            f"The capture is stale: {service} is read up to {to_iso(coverage.until)}, "
            f"which is more than {format_duration(max_age)} ago. Run `greenroom observe`, or raise --max-age."
        )
    if coverage.since > case.earliest:
        return (
            f"{service} is read only from {to_iso(coverage.since)}, and the case needs it from "
            f"{to_iso(case.earliest)}. Run `greenroom observe` with an earlier --since."
        )
    if coverage.until < case.latest:
        return (
            f"The case may still be under way: {service} is read up to {to_iso(coverage.until)}, "
            f"and must be read past {to_iso(case.latest)}. {OBSERVE}"
        )
    return None
