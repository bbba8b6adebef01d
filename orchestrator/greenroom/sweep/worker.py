"""Playing and judging one run, wherever it was sent. A worker opens no store and writes no file of the receipt."""

import asyncio
import gzip
import pickle
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from greenroom.judge import judge
from greenroom.judge.facts import Facts
from greenroom.judge.laid import Laid
from greenroom.judge.receipt import JudgedRun, judged_run
from greenroom.loops import new_loop
from greenroom.play.app.keepers import keepers
from greenroom.play.file.plan import Rehearsal, Scenario
from greenroom.play.file.schedule import as_move
from greenroom.play.runner import Played, play
from greenroom.receipts.packing import encode_trace, trace_file
from greenroom.receipts.reading import GZIP, TRACES
from greenroom.report.findings import OUTPUT_LINES
from greenroom.sweep.plan import Job
from greenroom.sweep.points import Point, find_points
from greenroom.sweep.tried import Tried, tried
from greenroom_core.seeding import seed_digest

cancels: set[Callable[[], object]] = set()
"""Each stops a run that is under way in this process, from any thread."""


@dataclass(frozen=True)
class Order:
    """`rehearsal` is pickled, with the job's scenario alone. `seeds` names a trace that holds each seed, by digest."""

    rehearsal: bytes
    job: Job
    run: str
    seeds: Mapping[str, str]
    wants_points: bool


@dataclass(frozen=True)
class Outcome:
    """`points` are those that came after the last fault. `busy` is CPU time, and `rested` the time spent waiting."""

    judged: JudgedRun
    tried: Tried
    points: list[Point]
    output: str
    busy: float
    rested: float
    has_seed: bool
    escalates: bool = False
    """Whether a clean play made an effect that the file takes for a call for help."""


def perform(order: Order) -> tuple[Outcome, bytes]:
    """The outcome, and the content of its trace's file."""
    before = keepers.cpu_seconds()
    rehearsal, job = _unpickled(order.rehearsal), order.job
    scenario = rehearsal.scenarios[0]
    scenario = replace(scenario, schedule=tuple(map(as_move, job.moves)), sweep=job.note)

    played = _play(rehearsal, scenario, order.run)
    entries, judgement = played.entries, judge(played.entries)
    summary = tried(order.run, entries, judgement)
    is_routine = job.note["role"] != "clean" and judgement.verdict == "held"
    seed_in = order.seeds.get(seed_digest(entries[0].data)) if job.note["role"] != "clean" else None
    content = b"".join(encode_trace(order.run, entries, judgement.keys, seed_in=seed_in))
    name = f"{TRACES}/{order.run}.jsonl"
    if is_routine and seed_in is not None:
        name, content = name + GZIP, gzip.compress(content, compresslevel=4, mtime=0)
    trace = trace_file(name, content, len(entries))
    points = []
    if order.wants_points and summary["state"] in ("held", "excused"):
        last = max((entry.seq for entry in Laid(Facts(entries)).fired), default=0)
        points = [point for point in find_points(rehearsal, scenario, entries, judgement) if point.seq > last]
    output = "" if judgement.verdict == "held" else "\n".join(played.output.splitlines()[-OUTPUT_LINES:])
    judged = judged_run(order.run, entries, judgement, trace)
    escalates = job.note["role"] == "clean" and bool(Laid(Facts(entries)).alerts)
    busy = keepers.cpu_seconds() - before
    return Outcome(judged, summary, points, output, busy, played.rested, seed_in is None, escalates), content


def _play(rehearsal: Rehearsal, scenario: Scenario, run: str) -> Played:
    with asyncio.Runner(loop_factory=new_loop) as runner:
        loop = runner.get_loop()
        task = loop.create_task(play(rehearsal, scenario, run_id=run, secret=secrets.token_bytes(32)))
        cancels.add(cancel := lambda: loop.call_soon_threadsafe(task.cancel))
        try:
            # `runner.run` would make the whole trace into text twice, as it takes back its handler for Ctrl-C.
            return loop.run_until_complete(task)
        finally:
            cancels.discard(cancel)


@lru_cache(maxsize=4)
def _unpickled(rehearsal: bytes) -> Rehearsal:
    found: Rehearsal = pickle.loads(rehearsal)
    return found
