"""Reads captures from a store. `workflow` is the name in the file that was observed, as in a receipt."""

import time
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from functools import partial

from greenroom.judge.correlation.cases import Cases
from greenroom.judge.facts import Facts
from greenroom.observe.assembly import Assembly
from greenroom.observe.capture import Capture, Coverage, Gap
from greenroom.observe.leads import bare_ids
from greenroom.observe.neighbourhood import MOST, Neighbourhood
from greenroom.observe.privacy import Privacy
from greenroom.observe.progress import Progress
from greenroom.store import Store
from greenroom.store.observations import Ledger, Report
from greenroom.store.terms import is_text
from greenroom.twins import installed_observers

_KEYS_AT_ONCE = 500
_OBSERVE = "Run `greenroom observe`."


async def read_capture(store: Store, workflow: str, key: str) -> Capture:
    """One case, from one snapshot of the store. For an unknown key it has the coverage, and no checkpoints.

    Its cost depends on the case and its customer, not on how many cases are stored.
    """

    async def gather(ledger: Ledger) -> tuple[str, Neighbourhood, dict[str, Progress]]:
        near, stored = Neighbourhood(ledger), key
        if is_text(key):
            await near.gather(stored := Privacy(ledger.setup.get("salt"))(key))
        return stored, near, await _progress(ledger)

    if not is_text(workflow):
        return Capture(workflow, key)
    return _capture(workflow, *await store.observations.read(workflow, gather))


async def captured_keys(
    store: Store, workflow: str, *, since: float | None = None, until: float | None = None
) -> AsyncIterator[str]:
    """The key of each case that has a checkpoint with `since <= at < until`: once, sorted, and read page by page."""
    page = partial(Ledger.keys, since=since or 0.0, until=float("inf") if until is None else until, limit=_KEYS_AT_ONCE)
    after: str | None = ""
    while after is not None:
        keys = await store.observations.read(workflow, partial(page, after=after))
        for key in keys:
            yield key
        after = keys[-1] if len(keys) == _KEYS_AT_ONCE else None


async def read_coverage(store: Store, workflow: str) -> dict[str, Coverage]:
    """By service, as it stands now."""
    return _coverage(await store.observations.read(workflow, _progress), time.time(), time.time())


async def _progress(ledger: Ledger) -> dict[str, Progress]:
    states = await ledger.states()
    return {service: Progress(**states[service]) for service in ledger.setup.get("services", ())}


def _coverage(progress: Mapping[str, Progress], since: float, until: float) -> dict[str, Coverage]:
    observers = installed_observers()
    return {
        service: each.coverage(service, observers[service], since, until)
        if service in observers
        else Coverage(service, problem=f"The twin of {service} is not installed here. Install it.")
        for service, each in progress.items()
    }


def _capture(workflow: str, key: str, near: Neighbourhood, progress: Mapping[str, Progress]) -> Capture:
    own = [report for report in near.reports if report.key == key]
    if not own:
        return Capture(workflow, key, coverage=_coverage(progress, time.time(), time.time()))
    coverage = _coverage(progress, min(report.at for report in own), max(report.wall for report in own))
    app_error = max((each.clock_error for each in progress.values()), default=0.0)
    assembly = Assembly(
        {service: each.first for service, each in progress.items() if each.first is not None},
        {service: each.clock_error for service, each in coverage.items()},
        app_error,
    )
    for record, sightings in sorted(near.sightings.items()):
        assembly.add_record(record, sightings)
    assembly.finish(near.reports)
    entries, cases = tuple(assembly.entries), Cases(Facts(assembly.entries))
    ties = {record: cases.ties.of(record).keys for record in assembly.records}
    records = {record: last for record, last in assembly.records.items() if last is not None and key in ties[record]}
    gaps = [*assembly.gaps, *_unread(own, list(assembly.records), progress)]
    if (ahead := max(report.at - report.wall for report in own)) > app_error + 1:
        what = f"A checkpoint arrived {ahead:.0f} s before its `at`, which is more than the clock error."
        gaps.append(Gap(None, what, "Set the app's clock, or raise `clock_error` and observe again."))
    if not near.whole:
        what = f"More than {MOST:,} observations are linked to this case, and the rest were left out."
        gaps.append(Gap(None, what, "Check that its key and refs name one customer's records alone."))
    spans = tuple(assembly.spans)
    return Capture(workflow, key, entries, cases.attributions(), spans, records, coverage, tuple(dict.fromkeys(gaps)))


def _unread(reports: Sequence[Report], records: Sequence[str], progress: Mapping[str, Progress]) -> Iterator[Gap]:
    """The records that the case's checkpoints name, where they or what they lead to may be missing."""
    known = {name for record in records for name in (record, *bare_ids(record))}
    named = {ref: report.wall for report in sorted(reports, key=lambda r: -r.wall) for ref in report.data["refs"]}
    for service, observer in installed_observers().items():
        state = progress.get(service)
        if state is None and (unread := sorted(ref for ref in named if ref.startswith(f"{service}/"))):
            what = f"A checkpoint names {unread[0]}, and {service} is not observed."
            yield Gap(service, what, "Add it to the file's `production` section.")
        if state is None or state.began is None:
            continue  # Its coverage says so.
        for ref in (ref for ref in sorted(named) if observer.fetch(ref)):
            if named[ref] > state.began:
                yield Gap(service, f"A checkpoint named {ref} after the last pass over {service} began.", _OBSERVE)
            elif ref not in known and not ref.isdigit():  # A bare number may be the app's own.
                remedy = "Check that the observer reads the account that the app writes to."
                yield Gap(service, f"A checkpoint names {ref}, and {service} has no such record.", remedy)
