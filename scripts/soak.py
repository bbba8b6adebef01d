"""Rehearse a file many times in a row, on an idle machine and then with every core kept busy.

Prints each round's wall time and the peak memory of Greenroom's own processes. Exits with 1 unless all of it held.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

SPIN = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: sum(range(100_000))"


@dataclass(frozen=True)
class Round:
    seconds: float
    mebibytes: float
    scenarios: int
    failed: list[str]


def own_memory(greenroom: psutil.Process) -> int:
    """Resident bytes of Greenroom and of its children, the keepers. The apps are the keepers' children."""
    total = 0
    with suppress(psutil.Error):
        for process in [greenroom, *greenroom.children()]:
            with suppress(psutil.Error):
                # A child that has forked and not yet become a keeper shares its parent's pages.
                if process is greenroom or process.cmdline() != greenroom.cmdline():
                    total += process.memory_info().rss
    return total


def rehearse(path: str, home: Path, name: str) -> Round:
    out = home / name
    command = [sys.executable, "-m", "greenroom", "run", path, "--out", str(out)]
    began, peak = time.monotonic(), 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | {"GREENROOM_HOME": str(home)}) as run:
        greenroom = psutil.Process(run.pid)
        while run.poll() is None:
            peak = max(peak, own_memory(greenroom))
            time.sleep(0.2)
    if run.returncode not in (0, 1, 3):
        sys.exit(f"greenroom run ended with status {run.returncode}.")
    runs = json.loads((out / "receipt.json").read_text())["runs"]
    failed = [f"{run['scenario']} ({run['verdict']})" for run in runs if run["verdict"] != "held"]
    return Round(time.monotonic() - began, peak / 2**20, len(runs), failed)


@contextmanager
def busy_cores(count: int) -> Iterator[None]:
    spinners = [subprocess.Popen([sys.executable, "-S", "-c", SPIN]) for _ in range(count)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def soak(path: str, home: Path, load: str, count: int) -> bool:
    rounds = []
    with busy_cores((os.cpu_count() or 1) if load == "busy" else 0):
        for number in range(1, count + 1):
            rounds.append(done := rehearse(path, home, f"{load}-{number}"))
            held = f"{done.scenarios - len(done.failed)} of {done.scenarios} held"
            print(
                f"{load} {number:2}: {held}, {done.seconds:.0f} s, {done.mebibytes:.0f} MiB", *done.failed, flush=True
            )
    median, peak = statistics.median(r.seconds for r in rounds), max(r.mebibytes for r in rounds)
    print(f"{load}: median {median:.0f} s, slowest {max(r.seconds for r in rounds):.0f} s, peak {peak:.0f} MiB")
    return not any(done.failed for done in rounds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path")
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--load", choices=["idle", "busy"], action="append")
    arguments = parser.parse_args()
    home = Path(tempfile.mkdtemp(prefix="greenroom-soak-"))
    held = [soak(arguments.path, home, load, max(arguments.rounds, 1)) for load in arguments.load or ["idle", "busy"]]
    print(f"The receipts are in {home}.")
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
