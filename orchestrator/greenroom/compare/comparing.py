"""The comparison of one case: its version, then its scenario, then its capture, and only then its facts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from greenroom.compare.applying import fit
from greenroom.compare.observed import MOST_CLOCK_ERROR, Observed
from greenroom.compare.reference import Baseline, Reference
from greenroom.compare.results import Boundary, Comparison, Difference, Point
from greenroom.compare.table import NEAR, UNDATED, UNKNOWABLE, Table
from greenroom.compare.terms import Terms, spelled
from greenroom.errors import InputError
from greenroom.observe.capture import Capture
from greenroom.report.text import clip
from greenroom_core.errors import did_you_mean
from greenroom_core.values import format_duration

_MOST_LISTED = 5
_REMEDIES = {
    UNKNOWABLE: "Keep `greenroom observe --follow` running, so that it sees each case from its start.",
    UNDATED: "Keep `greenroom observe --follow` running, with an `every` and a `lag` within its `clock_error`.",
}
_NONE_APPLIES = "Add a scenario whose `applies` fits such a case, and rehearse again."
_NONE_SAYS = "No scenario of the receipt has an `applies`. Name one with --scenario, or add them and rehearse again."
_SAYS_NOTHING = "The scenario has no `applies`, so only its billing interval, if any, was held against the case."


def compare(reference: Reference, capture: Capture, terms: Terms, now: float) -> Comparison:
    """Raises InputError for a scenario that the receipt does not have."""
    offered = candidates(reference, terms.scenario)
    unknown = Comparison(result="inconclusive", reasons=[], key=capture.key, receipt=reference.receipt)
    if not capture.checkpoints:
        return replace(unknown, reasons=[_no_such_case(reference, capture)])
    case = Observed(capture)
    unknown = replace(unknown, as_of=case.as_of())
    if reasons := list(_incomparable(reference, offered or list(reference.baselines.values()), capture, terms)):
        return replace(unknown, reasons=reasons)
    fits = {each.scenario: fit(each.conditions, case.traits) for each in offered}
    left = [each for each in offered if not fits[each.scenario].against]
    if not left:
        nearest = sorted(fits, key=lambda name: len(fits[name].against))[:3]
        reasons = [f"The scenario {name!r} does not apply: {'; '.join(fits[name].against)}." for name in nearest]
        return replace(unknown, reasons=[*reasons, _NONE_APPLIES if offered else _NONE_SAYS])
    results = [_against(each, fits[each.scenario].open, case, reference, terms, now, unknown) for each in left]
    first, names = results[0], _listed([each.scenario for each in left])
    if len(results) == 1:
        return first
    open = sorted({path for each in left for path in fits[each.scenario].open})
    if open and all(each.result == "different" and each.boundary == first.boundary for each in results):
        return replace(first, notes=[*first.notes, f"It differs there from each scenario that may apply: {names}."])
    shared = [
        reason
        for reason in first.reasons
        if all(each.result == "inconclusive" and reason in each.reasons for each in results)
    ]
    if open:
        reason = (
            f"Several scenarios may apply ({names}), since the case has not reported {', '.join(open)}. "
            "It is still under way, or a checkpoint was lost. "
            "Compare again once it has ended, or name one with --scenario."
        )
    else:
        reason = f"Several scenarios apply ({names}). Name one with --scenario, or tell them apart in their `applies`."
    return replace(unknown, reasons=list(dict.fromkeys([reason, *shared])))


def candidates(reference: Reference, scenario: str | None) -> list[Baseline]:
    """A scenario with no `applies` stands for a case only if it is named, or is the receipt's only one."""
    known = reference.baselines
    if scenario is None:
        return [each for each in known.values() if each.applies is not None or len(known) == 1]
    if scenario not in known:
        hint = did_you_mean(scenario[:200], known) or f" It has {_listed(list(known)) or 'none'}."
        raise InputError(f"The receipt has no scenario {clip(scenario, 200)!r}.{hint}")
    return [known[scenario]]


def _no_such_case(reference: Reference, capture: Capture) -> str:
    if not capture.coverage:
        return f"Nothing of the workflow {reference.workflow!r} has been observed. Run `greenroom observe`."
    return (
        f"No checkpoint has the key {capture.key!r}. Check the key, "
        "and that the app sends its checkpoints to `greenroom observe`."
    )


def _incomparable(reference: Reference, offered: Sequence[Baseline], capture: Capture, terms: Terms) -> Iterator[str]:
    """The version that the rehearsed app reported counts before the file's, which may not have been kept up."""
    reported = {version for each in offered for version in each.versions}
    rehearsed = sorted(filter(None, reported)) or list(filter(None, [reference.version]))
    versions = sorted(filter(None, capture.versions))
    if not rehearsed:
        yield "The receipt's workflow version is unknown. Give `workflow` a `version` in the file, and rehearse again."
    elif not versions or (None in capture.versions and None not in reported):
        yield "The case's workflow version is unknown. Have the app send `workflow_version` with each checkpoint."
    for version in versions if rehearsed else ():
        if not any(terms.comparable(each, version) for each in rehearsed):
            yield (
                f"The case ran version {version}, and the receipt is of {' and '.join(rehearsed)}. Compare with a "
                f"receipt of {version}, or declare the two comparable: --comparable {version}"
            )


def _against(
    baseline: Baseline,
    open: list[str],
    case: Observed,
    reference: Reference,
    terms: Terms,
    now: float,
    unknown: Comparison,
) -> Comparison:
    """`open` are the conditions of the scenario on which the case has said nothing."""
    unknown = replace(unknown, scenario=baseline.scenario, run=baseline.run)
    name = f"The scenario {baseline.scenario!r}"
    if baseline.flaw:
        return replace(unknown, reasons=[f"{name} {baseline.flaw}"])
    if reasons := list(_incomparable(reference, [baseline], case.capture, terms)):
        return replace(unknown, reasons=reasons)
    if wrong := fit(baseline.conditions, baseline.traits).against:
        return replace(unknown, reasons=[f"{name} fails its own `applies`: {wrong[0]}. Mend that, and rehearse again."])
    if reasons := case.shortcomings(baseline, reference, now, terms.max_age):
        return replace(unknown, reasons=reasons)
    accepted = [each for each in terms.declared.accept if each.holds_for(baseline.scenario, case.capture.versions)]
    table = Table(baseline, case, accepted)
    points = table.points()
    rows = [row for point in points for row in point.facts]
    judged = sum(row.outcome != "not judged" for row in rows)
    drawn = replace(
        unknown,
        table=points,
        judged=judged,
        not_judged=len(rows) - judged,
        differences=_differences(points),
        notes=[_SAYS_NOTHING] if baseline.applies is None else [],
    )
    doubts = [*_missing(table.missing, points), *_blind(points), *_blurred(points, case)]
    if open:
        doubts.append(f"{name} may not apply: no checkpoint of the case has {', '.join(open)} in its `state`.")
    place = next((n for n, point in enumerate(points) if any(row.outcome == "differs" for row in point.facts)), None)
    # A case may stop where it went wrong. What it did up to there is known, unless an earlier checkpoint was lost.
    if place is not None and all(point.at for point in points[:place]) and (table.missing or not open):
        boundary = Boundary(points[place - 1].name if place else None, points[place].name)
        return replace(drawn, result="different", boundary=boundary, reasons=[*_differing(points[place]), *doubts])
    if doubts:
        return replace(drawn, reasons=doubts)
    changes = [_accepted(difference) for difference in drawn.differences]
    return replace(drawn, result="same", reasons=changes or ["Every fact that could be judged agrees."])


def _missing(names: Sequence[str], points: Sequence[Point]) -> Iterator[str]:
    last = max((n for n, point in enumerate(points) if point.at), default=-1)
    if lost := [point.name for point in points[:last] if last > 0 and point.name in names]:
        yield f"A checkpoint is missing: {_listed(lost)}. Have the app send it again, with the `at` that it had."
    if ahead := [name for name in names if name not in lost]:
        yield (
            f"The case has not reported {_listed(ahead)}. It is still under way, it has stopped, or that was lost. "
            "Compare again once it has ended."
        )


def _blind(points: Sequence[Point]) -> Iterator[str]:
    for why, remedy in _REMEDIES.items():
        first = {row.fact: point.name for point in reversed(points) for row in point.facts if row.note == why}
        for fact, name in sorted(first.items()):
            yield f"{fact} cannot be judged at {name!r}. {why} {remedy}"
    if points[-1].at and all(row.outcome == "not judged" for row in points[-1].facts):
        yield "No fact could be judged: no vendor's record is tied to the case. Have a checkpoint name some in `refs`."


def _blurred(points: Sequence[Point], case: Observed) -> Iterator[str]:
    """A clock that is far off would excuse any order of events."""
    unsure = (row.fact for point in points for row in point.facts if row.note == NEAR)
    for service in sorted({fact.partition(".")[0] for fact in unsure}):
        if (error := case.clock_error(service)) > MOST_CLOCK_ERROR:
            yield (
                f"The clock error of {service} is {format_duration(round(error))}, so the order of events is unknown. "
                f"It may be at most {format_duration(MOST_CLOCK_ERROR)}: set the observer's clock, and `clock_error`."
            )


def _differing(point: Point) -> Iterator[str]:
    for row in point.facts:
        if row.outcome == "differs":
            values = f"{spelled(row.rehearsal)} in the rehearsal and {spelled(row.production)} in production"
            yield f"At {point.name!r}, {row.fact} is {values}."


def _accepted(change: Difference) -> str:
    values = f"{spelled(change.production)} in place of {spelled(change.rehearsal)}"
    return f"Accepted from {change.boundary!r} on: {change.fact} is {values}. Reason: {change.accepted}"


def _differences(points: Sequence[Point]) -> list[Difference]:
    found: dict[tuple[object, ...], Difference] = {}
    for point in points:
        for row in point.facts:
            if row.outcome in ("differs", "accepted"):
                pair = (row.fact, row.rehearsal, row.production)
                found.setdefault(pair, Difference(point.name, *pair, accepted=row.note))
    return list(found.values())


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(map(repr, names[:_MOST_LISTED])) + more
