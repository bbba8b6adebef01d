"""How much of its time the app spends on a CPU or waiting for one."""

import math
import os
from contextlib import suppress
from pathlib import Path

import psutil

_HAS_SCHEDSTAT = Path("/proc/self/schedstat").exists()

Sample = tuple[dict[int, float], bool]
"""The seconds that each thread or process has wanted a CPU so far, and whether any wants one, or a disk, right now."""


class LoadMeter:
    """Measures the keeper, whose own start is no rest of the app's, and all its descendants."""

    def __init__(self, root: int) -> None:
        self._root = root
        self._parents: dict[int, int] = {}
        self._last: dict[int, float] = {}

    def busy_seconds(self) -> float:
        """The time used since the last call. Infinite if the app is at work now, or has a new process or thread."""
        used, at_work = self._from_proc() if _HAS_SCHEDSTAT else self._from_psutil()
        last, self._last = self._last, used
        if at_work or used.keys() != last.keys():
            return math.inf
        return sum(used[id] - last[id] for id in used)

    def _from_proc(self) -> Sample:
        # psutil has no run-queue time, which is what shows starvation, and reads every process to find a few.
        used, at_work = {}, False
        for pid in [self._root, *self._descendants()]:
            with suppress(OSError, IndexError, ValueError):  # it ended meanwhile
                for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
                    running, waiting, _ = _read(f"/proc/{pid}/task/{thread}/schedstat").split()
                    used[int(thread)] = (int(running) + int(waiting)) / 1e9
                    at_work |= _status(f"/proc/{pid}/task/{thread}/stat")[0] in (b"R", b"D")
        return used, at_work

    def _descendants(self) -> list[int]:
        """A process that loses its parent stays in the family, so each one's first parent is all there is to read."""
        known, self._parents = self._parents, {}
        for pid in (int(name) for name in os.listdir("/proc") if name.isdigit()):  # noqa: PTH208
            with suppress(OSError, IndexError, ValueError):
                parent = known[pid] if pid in known else int(_status(f"/proc/{pid}/stat")[1])
                self._parents[pid] = parent
        children: dict[int, list[int]] = {}
        for pid, parent in self._parents.items():
            children.setdefault(parent, []).append(pid)
        family = children.pop(self._root, [])
        for pid in family:
            family += children.pop(pid, [])
        self._parents |= dict.fromkeys(family, self._root)
        return family

    def _from_psutil(self) -> Sample:
        used, at_work = {}, False
        with suppress(psutil.Error):
            root = psutil.Process(self._root)
            for process in [root, *root.children(recursive=True)]:
                with suppress(psutil.Error):
                    used[process.pid] = sum(process.cpu_times()[:2])
                    at_work |= process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP) and (
                        psutil.LINUX  # elsewhere a process that sleeps may be called running
                    )
        return used, at_work


def _read(path: str) -> bytes:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, 1024)
    finally:
        os.close(descriptor)


def _status(path: str) -> list[bytes]:
    """The fields of a `stat` file after the command's name: the state, the parent, and so on."""
    return _read(path).rpartition(b")")[2].split(maxsplit=2)
