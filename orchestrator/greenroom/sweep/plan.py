"""From the points of the clean plays to the schedules to try, less those that are shared or skipped."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

from greenroom.judge.sweep_record import Cell, Moves, PointRecord, SkipRecord, State
from greenroom.play.file.plan import Rehearsal, Skip
from greenroom.play.file.vendor_routes import VendorRoutes, trigger_of
from greenroom.sweep.faults import COLUMNS, RETRIES, Fitting, fitting
from greenroom.sweep.points import Point, short_id
from greenroom.twins import installed_twins
from greenroom_core.effects import members
from greenroom_relay.faults.spec import OnCall

Shard = tuple[int, int]


@dataclass(frozen=True)
class Job:
    """One run to play. `note` goes into its trace, and `then` is tried next if the app retries the call."""

    key: str
    scenario: str
    moves: Moves
    note: dict[str, Any]
    order: tuple[int, ...] = ()
    then: "Job | None" = None


@dataclass
class Plan:
    points: list[PointRecord] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)
    skips: list[SkipRecord] = field(default_factory=list)
    jobs: list[Job] = field(default_factory=list)


def plan_sweep(rehearsal: Rehearsal, found: Mapping[str, Sequence[Point]], shard: Shard | None) -> Plan:
    """`found` has the points of each scenario that is to be swept."""
    plan, used, alike = Plan(), Counter[int](), Counter[str]()
    for scenario, point, others in _unshared(rehearsal, found):
        id = short_id(scenario, point.name)
        plan.points.append(_record(id, scenario, point, others))
        tried = []
        for fault in fitting(point, rehearsal.app):
            state: State = "untried" if fault.gap is None else "gap"
            reason = fault.gap
            if (rule := _skipped_by(rehearsal, scenario, point, fault)) is not None:
                used[rule] += 1
                state, reason = "skipped", rehearsal.sweep.skip[rule].reason or "The file skips it."
            elif state == "untried" and _is_mine(point, fault, shard):
                tried.append(fault)
            schedule = short_id(scenario, point.name, fault.name, None)
            plan.cells.append(
                Cell(point=id, fault=fault.name, schedule=schedule, state=state, run=None, finding=None, reason=reason)
            )
        sort = short_id(point.shape, point.made)
        plan.jobs += _jobs(scenario, point, tried, None, len(plan.points), again=alike[sort] > 0)
        alike[sort] += bool(tried)
    for index, skip in enumerate(rehearsal.sweep.skip):
        rule_data, why = skip.model_dump(exclude_defaults=True), skip.reason or "The file skips it."
        plan.skips.append({"scenario": skip.scenario, "rule": rule_data, "reason": why, "cells": used[index]})
    return plan


def deeper_jobs(rehearsal: Rehearsal, parent: Job, point: Point) -> list[Job]:
    """Each fault that fits a point of the parent's run, on top of the parent's own."""
    faults = _playable(rehearsal, parent.scenario, point)
    return sorted(_jobs(parent.scenario, point, faults, parent, 0), key=lambda job: job.order)


def count_deeper(rehearsal: Rehearsal, scenario: str, point: Point) -> int:
    """How many jobs `deeper_jobs` gives, without the cost of making them."""
    return len({fault.name.removesuffix(RETRIES) for fault in _playable(rehearsal, scenario, point)})


def _playable(rehearsal: Rehearsal, scenario: str, point: Point) -> list[Fitting]:
    faults = (fault for fault in fitting(point, rehearsal.app) if fault.gap is None)
    return [fault for fault in faults if _skipped_by(rehearsal, scenario, point, fault) is None]


def _jobs(
    scenario: str, point: Point, faults: Sequence[Fitting], parent: Job | None, place: int, *, again: bool = False
) -> Iterator[Job]:
    """Writes come before reads, and the first point of each sort before those that come `again`.

    Within that, each fault goes over all the points, money first, before the next.
    """
    is_money = point.kind == "decision" or any(made.startswith(("refund.", "credit.")) for made in point.made)

    def job(fault: Fitting, then: Job | None = None) -> Job:
        id = short_id(scenario, point.name, fault.name, parent and parent.key)
        hit = {"label": point.label, "shape": point.shape, "fault": fault.name}
        note = {"role": "try", "schedule": id, "points": [*(parent.note["points"] if parent else ()), hit]}
        order = (not point.write, again, COLUMNS.index(fault.name), not is_money, place)
        return Job(id, scenario, [*(parent.moves if parent else ()), fault.move], note, order, then)

    named = {fault.name: fault for fault in faults}
    for name, fault in named.items():
        if not name.endswith(RETRIES):
            yield job(fault, job(named[name + RETRIES]) if name + RETRIES in named else None)
        elif name.removesuffix(RETRIES) not in named:
            yield job(fault)


def _is_mine(point: Point, fault: Fitting, shard: Shard | None) -> bool:
    """By nothing that depends on timing, so shards agree even where their clean plays differ."""
    share = int(short_id(point.shape, fault.name.removesuffix(RETRIES)), 16)
    return shard is None or share % shard[1] == shard[0] - 1


def _record(id: str, scenario: str, point: Point, others: list[str]) -> PointRecord:
    return {
        "id": id,
        "scenario": scenario,
        "kind": point.kind,
        "label": point.label,
        "when": point.when,
        "target": point.target,
        "occurrence": point.occurrence,
        "step": point.step,
        "service": point.service,
        "write": point.write,
        "shared_with": others,
    }


def _unshared(rehearsal: Rehearsal, found: Mapping[str, Sequence[Point]]) -> Iterator[tuple[str, Point, list[str]]]:
    """Each point with the other scenarios that have it. The scenario that writes most keeps a shared point."""
    owners: dict[str, list[str]] = {}
    kept: dict[str, list[tuple[Point, list[str]]]] = {}
    # What the file skips in one scenario alone must not go untried in another.
    apart = {skip.scenario for skip in rehearsal.sweep.skip}
    for scenario in sorted(found, key=lambda name: -len({point.shape for point in found[name] if point.made})):
        kept[scenario] = []
        for point, likeness in zip(found[scenario], _likenesses(found[scenario]), strict=True):
            likeness += scenario if scenario in apart or not rehearsal.sweep.share else ""
            if likeness in owners:
                owners[likeness].append(scenario)
            else:
                kept[scenario].append((point, owners.setdefault(likeness, [])))
    return ((scenario, point, others) for scenario in found for point, others in kept[scenario])


def _likenesses(points: Sequence[Point]) -> Iterator[str]:
    """What two scenarios must have in common for a point to be one.

    That is the point itself, the writes, steps, kills and faults that came before it, and the checks that judge what it
    makes. What a step, a webhook or a read leads to is part of it.
    """
    before: set[str] = set()
    seen = Counter[str]()
    for index, point in enumerate(points):
        own = _description(point)
        leads_to = []
        for later in points[index + 1 :] if point.kind in ("decision", "step", "webhook") or not point.write else ():
            if later.kind in ("decision", "step"):
                break
            if later.made:  # a read that is answered otherwise shows in which writes follow
                leads_to.append(_description(later) if point.write else later.shape)
        likeness = short_id(own, point.traits.get("setting"), sorted(before), sorted(leads_to))
        seen[likeness] += 1
        yield f"{likeness} {seen[likeness]}"
        if point.made or point.kind in ("decision", "step"):
            before.add(short_id(point.shape, point.made))


def _description(point: Point) -> str:
    return short_id(point.shape, point.made, point.traits.get("judged_by"), point.traits.get("gaps"))


def _skipped_by(rehearsal: Rehearsal, scenario: str, point: Point, fault: Fitting) -> int | None:
    """The number of the first of the file's skips that matches."""
    times = "retries" if fault.name.endswith(RETRIES) else "once"
    for index, skip in enumerate(rehearsal.sweep.skip):
        is_fault = not skip.faults or fault.move["do"] in skip.faults
        if is_fault and skip.scenario in (None, scenario) and skip.times in (None, times) and _is_at(skip, point):
            return index
    return None


def _is_at(skip: Skip, point: Point) -> bool:
    if skip.when is None:
        return True
    if skip.when.startswith("effect "):
        return any(made.split()[0] in members(skip.when.split()[1]) for made in point.made)
    if (call := _as_call(skip.when)) is not None:
        return point.kind == "call" and call.matches(*point.when.split(maxsplit=2))
    return fnmatchcase(point.when, " ".join(skip.when.split()))


@cache
def _as_call(when: str) -> OnCall | None:
    trigger = trigger_of(VendorRoutes(installed_twins()).respelled(when))
    return trigger if isinstance(trigger, OnCall) else None
