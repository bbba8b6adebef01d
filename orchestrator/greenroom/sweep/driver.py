"""The course of a sweep: clean plays, then each depth in turn, then shrinking and replaying what broke."""

import asyncio
import pickle
import time
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations, zip_longest
from typing import Literal, Protocol

from greenroom.ids import new_run_id
from greenroom.judge.sweep_record import SkipRecord
from greenroom.play.file.plan import Rehearsal, Scenario
from greenroom.sweep.journal import Journal
from greenroom.sweep.plan import Job, Plan, Shard, count_deeper, deeper_jobs, plan_sweep
from greenroom.sweep.points import Point, short_id
from greenroom.sweep.pools import Pool
from greenroom.sweep.section import find_causes, needs_retries
from greenroom.sweep.tried import Tried
from greenroom.sweep.worker import Order, Outcome, perform

CLEAN_PLAYS = 2
REPLAYS = 2


@dataclass(frozen=True)
class Options:
    depth: int = 1
    budget: float | None = None
    shard: Shard | None = None
    fail_fast: bool = False


class Watcher(Protocol):
    def stage(self, title: str, runs: int, deadline: float | None) -> None:
        """So many runs are to come, until that time of the monotonic clock at the latest."""

    def finished(self, run: Tried, more: int, *, recalled: bool) -> None:
        """`more` is how many runs it added to the stage."""


class Driver:
    def __init__(self, rehearsal: Rehearsal, options: Options, pool: Pool, journal: Journal, watcher: Watcher) -> None:
        self.plan = Plan()
        self.notes: list[str] = []
        self.stopped: Literal["budget", "fail_fast"] | None = None
        self.deeper_untried = 0
        self._rehearsal = rehearsal
        self._options = options
        self._pool = pool
        self._journal = journal
        self._watcher = watcher
        self._deadline: float | None = None
        self._pickled: dict[str, bytes] = {}
        self._seeds: dict[str, str] = {}
        self._busy = self._rested = 0.0
        self._found = False

    async def sweep(self, scenarios: Sequence[Scenario]) -> None:
        """The outcomes are in the journal."""
        found, unswept = await self._play_clean(scenarios)
        self.plan = plan_sweep(self._rehearsal, found, self._options.shard)
        self.plan.skips += unswept
        if self._options.budget is not None:
            self._deadline = time.monotonic() + self._options.budget
        jobs = sorted(self.plan.jobs, key=lambda job: job.order)
        known = {(scenario, point.name) for scenario, points in found.items() for point in points}
        done, _ = await self._play("Depth 1", jobs, len(jobs), sparing=True)
        tries = list(done)
        for depth in range(2, self._options.depth + 1):
            parents = [(job, self._journal.outcomes[job.key].points) for job in done]
            total = sum(
                count_deeper(self._rehearsal, job.scenario, point) for job, points in parents for point in points
            )
            done, left = await self._play(f"Depth {depth}", self._deeper(parents, known), total, sparing=True)
            self.deeper_untried += left
            tries += done
        tries += await self._shrink(tries)
        await self._replay(tries)

    async def _play_clean(self, scenarios: Sequence[Scenario]) -> tuple[dict[str, list[Point]], list[SkipRecord]]:
        """The points of each scenario that can be swept, and why each other cannot."""
        plays: dict[str, list[Job]] = {}
        unswept: list[SkipRecord] = []
        for scenario in scenarios:
            if scenario.schedule:
                reason = "It has a schedule of its own, which `greenroom run` plays."
                unswept.append({"scenario": scenario.name, "rule": None, "reason": reason, "cells": 0})
                continue
            note = {"role": "clean", "schedule": short_id(scenario.name), "points": []}
            plays[scenario.name] = [Job(f"{note['schedule']} {n}", scenario.name, [], note) for n in range(CLEAN_PLAYS)]
        await self._play("Clean plays", chain(*plays.values()), CLEAN_PLAYS * len(plays), sparing=False)
        found = {}
        for name, jobs in plays.items():
            outcomes = [self._journal.outcomes[job.key] for job in jobs]
            if any(outcome.tried["state"] != "held" for outcome in outcomes):
                reason = "It does not hold without a fault, so it was not swept."
                unswept.append({"scenario": name, "rule": None, "reason": reason, "cells": 0})
                continue
            points = {point.name: point for outcome in reversed(outcomes) for point in outcome.points}
            found[name] = sorted(points.values(), key=lambda point: point.seq)
            if any(len(outcome.points) != len(points) for outcome in outcomes):
                self.notes.append(f"The two clean plays of {name!r} differed. The points of both were swept.")
            if any(outcome.escalates for outcome in outcomes):
                self.notes.append(
                    f"In {name!r} the app makes the `escalation` effect with no fault. So it excuses a stall under "
                    "any fault before it, whether or not it tells of that fault."
                )
        return found, unswept

    def _deeper(self, parents: list[tuple[Job, list[Point]]], known: Container[object]) -> Iterator[Job]:
        """First the points that only a fault brought to light. Each parent has a turn before any has a second."""

        def children(parent: Job, points: list[Point], *, new: bool) -> Iterator[Job]:
            chosen = [point for point in points if ((parent.scenario, point.name) not in known) == new]
            for point in sorted(chosen, key=lambda point: not point.write):
                yield from deeper_jobs(self._rehearsal, parent, point)

        for new in (True, False):
            turns = zip_longest(*(children(parent, points, new=new) for parent, points in parents))
            yield from filter(None, chain.from_iterable(turns))

    async def _shrink(self, tries: Sequence[Job]) -> list[Job]:
        """Try each part of every finding's schedule that has not been tried by itself."""
        seen = {short_id(job.scenario, job.moves) for job in tries}
        parts = []
        for job in self._telling(tries):
            places = range(len(job.moves))
            for kept in chain.from_iterable(combinations(places, size) for size in places[1:]):
                moves = [job.moves[place] for place in kept]
                if (id := short_id(job.scenario, moves)) not in seen:
                    seen.add(id)
                    note = {"role": "shrink", "schedule": id, "points": [job.note["points"][place] for place in kept]}
                    parts.append(Job(id, job.scenario, moves, note))
        return (await self._play("Shrinking", parts, len(parts), sparing=False))[0]

    async def _replay(self, tries: Sequence[Job]) -> None:
        again = [
            replace(job, key=f"{job.key} {n}", note=job.note | {"role": "replay"}, then=None)
            for job in self._telling(tries)
            for n in range(REPLAYS)
        ]
        await self._play("Replaying", again, len(again), sparing=False)

    def _telling(self, tries: Sequence[Job]) -> list[Job]:
        """The jobs by which the findings are told."""
        by_run = {self._journal.outcomes[job.key].tried["run"]: job for job in tries}
        findings = find_causes([outcome.tried for outcome in self._journal.outcomes.values()], self.plan.cells)
        return [by_run[finding["run"]] for finding in findings if finding["run"] in by_run]

    async def _play(self, title: str, jobs: Iterable[Job], total: int, *, sparing: bool) -> tuple[list[Job], int]:
        """The jobs that were played, and how many were not. With `sparing`, the budget and --fail-fast apply."""
        if not total or (sparing and self._should_stop()):
            return [], total
        self._watcher.stage(title, total, self._deadline if sparing else None)
        waiting = iter(jobs)
        added: list[Job] = []
        flying: dict[asyncio.Future[tuple[Outcome, bytes]], Job] = {}
        done: list[Job] = []

        def land(job: Job, outcome: Outcome, *, recalled: bool) -> None:
            nonlocal total
            done.append(job)
            self._learn(outcome)
            follows = job.then is not None and needs_retries(outcome.tried)
            if job.then is not None and follows:
                total += 1
                added.append(job.then)
            self._watcher.finished(outcome.tried, follows, recalled=recalled)

        while True:
            width = self._pool.width(self._busy, self._rested)
            while len(flying) < width and len(done) + len(flying) < total and not (sparing and self._should_stop()):
                job = added.pop(0) if added else next(waiting)
                if job.key in self._journal.outcomes:
                    land(job, self._journal.outcomes[job.key], recalled=True)
                else:
                    flying[asyncio.wrap_future(self._pool.executor.submit(perform, self._order(job)))] = job
            if not flying:
                return done, total - len(done)
            try:
                ended, _ = await asyncio.wait(flying, return_when=asyncio.FIRST_COMPLETED)
                for future in ended:
                    job = flying.pop(future)
                    land(job, self._journal.add(job.key, *future.result()), recalled=False)
            except BaseException:
                for future in flying:
                    future.cancel()
                raise

    def _learn(self, outcome: Outcome) -> None:
        record = outcome.judged.record
        self._busy += outcome.busy
        self._rested += outcome.rested
        if outcome.has_seed:
            self._seeds.setdefault(record["seed_sha256"], record["trace"]["file"])
        self._found |= record["verdict"] == "violated"

    def _should_stop(self) -> bool:
        if self._options.fail_fast and self._found:
            self.stopped = self.stopped or "fail_fast"
        elif self._deadline is not None and time.monotonic() > self._deadline:
            self.stopped = self.stopped or "budget"
        return self.stopped is not None

    def _order(self, job: Job) -> Order:
        if job.scenario not in self._pickled:
            alone = tuple(scenario for scenario in self._rehearsal.scenarios if scenario.name == job.scenario)
            rehearsal = replace(self._rehearsal, path=self._rehearsal.path.absolute(), scenarios=alone)
            self._pickled[job.scenario] = pickle.dumps(rehearsal)
        role = job.note["role"]
        wants_points = role == "clean" or (role == "try" and len(job.moves) < self._options.depth)
        return Order(self._pickled[job.scenario], job, new_run_id(), dict(self._seeds), wants_points)
