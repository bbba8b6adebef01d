"""Schedules a minute on the gallery's correct app, beside the most that the app's own CPU time allows; and memory.

    .venv/bin/python benchmarks/sweep_rate.py [SCHEDULES]

It sweeps the gallery, with no sharing of points, and stops after 1,000 schedules. The limit is the cores over the CPU
time of the app alone in one schedule: its starts and its work. That time comes from playing a sample of the same
schedules again, as the time of all child processes less that of as many keepers of a command that only sleeps.

The rate must reach half the limit, which needs a machine with nothing else to do. The app's share of all CPU time is
what the rate would reach with no waiting, and depends less on the machine's load. Memory is the proportional set size
of Greenroom's own processes, and may grow by a fifth from a tenth of the schedules to the last.
"""

import asyncio
import os
import random
import resource
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from multiprocessing import active_children
from pathlib import Path

import psutil

from greenroom.play.app.launch import Launch
from greenroom.play.file import load_rehearsal
from greenroom.play.file.plan import SweepSettings
from greenroom.play.file.schedule import as_move
from greenroom.play.runner import play
from greenroom.rehearse import default_workers
from greenroom.store import Home
from greenroom.sweep.driver import Options
from greenroom.sweep.pools import local_pool
from greenroom.sweep.sweeping import Destination, sweep

GALLERY = Path(__file__).resolve().parents[1] / "examples" / "bug-gallery"
SAMPLE = 40
LEAST_SHARE, MOST_GROWTH = 0.5, 1.2


class Enough(Exception):
    pass


class Meter:
    """Counts from the end of the clean plays."""

    def __init__(self, wanted):
        self.wanted, self.played, self.memory = wanted, [], []
        self.start = None

    def stage(self, title, runs, deadline):
        if title == "Depth 1":
            self.start = reading()

    def finished(self, run, more, *, recalled):
        if run["state"] in ("violated", "inconclusive"):
            sys.exit(f"The correct app was {run['state']} under {run['moves']}.")
        self.played += [(run["scenario"], run["moves"])] if self.start else []
        if len(self.played) in (self.wanted // 10, self.wanted):
            self.memory.append(total(own_processes(), lambda process: process.memory_full_info().pss))
        if len(self.played) == self.wanted:
            self.seconds, self.cpu, self.machine = (now - then for now, then in zip(reading(), self.start, strict=True))
            raise Enough


def own_processes():
    """This one, the workers and their keepers."""
    workers = [psutil.Process(worker.pid) for worker in active_children()]
    return [psutil.Process(), *workers, *(keeper for worker in workers for keeper in worker.children())]


def total(processes, measure):
    found = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            found += measure(process)
    return found


def reading():
    """The time, the CPU time of the sweep with its apps, and that of the whole machine."""
    machine = psutil.cpu_times()
    own = total(own_processes(), lambda process: sum(process.cpu_times()[:4]))
    return time.monotonic(), own, machine.user + machine.nice + machine.system


def children_cpu():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


async def app_alone(rehearsal, played):
    """The mean CPU time of the app in a schedule."""
    scenarios, spent = {scenario.name: scenario for scenario in rehearsal.scenarios}, []

    async def one(name, moves):
        scenario = replace(scenarios[name], schedule=tuple(map(as_move, moves)))
        entries = (await play(rehearsal, scenario, run_id="sample", secret=b"sample")).entries
        return sum(entry.kind == "app" and entry.data["event"] == "started" for entry in entries)

    async def keeper():
        launch = await Launch.start("exec sleep 60", GALLERY, os.environ, lambda _: None, lambda _: None)
        await asyncio.sleep(0.5)
        await launch.kill()

    sample = random.Random(0).sample(played, min(SAMPLE, len(played)))
    for first in range(0, len(sample), 4):
        before = children_cpu()
        starts = sum(await asyncio.gather(*(one(*schedule) for schedule in sample[first : first + 4])))
        between = children_cpu()
        await asyncio.gather(*(keeper() for _ in range(starts)))
        spent.append((between - before) - (children_cpu() - between))
    return sum(spent) / len(sample)


def main():
    meter, cores = Meter(int(sys.argv[1]) if sys.argv[1:] else 1000), default_workers() - 1
    rehearsal = replace(load_rehearsal(GALLERY), sweep=SweepSettings(share=False))
    with tempfile.TemporaryDirectory() as home, local_pool(None) as pool, suppress(Enough):
        asyncio.run(sweep(rehearsal, rehearsal.scenarios, Options(), Destination(Home(Path(home))), pool, meter))
    if len(meter.played) < meter.wanted:
        sys.exit(f"The gallery has only {len(meter.played):,} schedules.")
    app = asyncio.run(app_alone(rehearsal, meter.played))
    rate, limit, each = 60 * meter.wanted / meter.seconds, 60 * cores / app, meter.cpu / meter.wanted
    few, many = (size / 2**20 for size in meter.memory)
    print(f"{meter.wanted:,} schedules in {meter.seconds:.0f} s on {cores} cores")
    print(f"rate      {rate:.0f} a minute: {rate / limit:.0%} of the limit of {limit:.0f}")
    print(f"CPU       {each * 1000:.0f} ms a schedule, of which the app {app * 1000:.0f} ms: {app / each:.0%}")
    busy, others = (cpu / meter.seconds / cores for cpu in (meter.cpu, max(meter.machine - meter.cpu, 0)))
    print(f"cores     {busy:.0%} on the sweep, {others:.0%} on other work")
    print(f"memory    {few:.0f} MiB at {meter.wanted // 10:,}, {many:.0f} MiB at {meter.wanted:,}: x{many / few:.2f}")
    return 0 if rate >= LEAST_SHARE * limit and many <= MOST_GROWTH * few else 1


if __name__ == "__main__":
    sys.exit(main())
