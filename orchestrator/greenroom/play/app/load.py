"""How much of its time the app spends on a CPU or waiting for one."""

import math
import os
from contextlib import suppress
from pathlib import Path

_HAS_SCHEDSTAT = Path("/proc/self/schedstat").exists()
_LISTS_CHILDREN = Path("/proc/thread-self/children").exists()
_THREADS = 17
"""Where `_status` has the number of threads."""

Sample = tuple[dict[int, float], bool]
"""The seconds that each thread or process has wanted a CPU so far, and whether any wants one, or a disk, right now."""


class LoadMeter:
    """Measures the keeper, whose own start is no rest of the app's, and all its descendants."""

    def __init__(self, root: int) -> None:
        self._root = root
        self._family = [str(root)]
        self._seen = {str(root)}
        self._may_have_grown = True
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
        used, at_work = _sample(self._family)
        # Only a process that runs can start another. While one is at work, the answer is known without looking.
        self._may_have_grown |= at_work or used != self._last
        if self._may_have_grown and not at_work:
            self._may_have_grown = False
            if self._find_family():
                used, at_work = _sample(self._family)
                self._may_have_grown = True
        return used, at_work

    def _find_family(self) -> bool:
        """Says whether it has grown. An orphan stays in the family."""
        return self._ask_for_children() if _LISTS_CHILDREN else self._search_all()

    def _ask_for_children(self) -> bool:
        """A list may miss a child while another ends. That end changes the next sample, which brings another look."""
        family, known, present = list(self._family), set(self._family), []
        for pid in family:
            with suppress(OSError):
                for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
                    with suppress(OSError), open(f"/proc/{pid}/task/{thread}/children", "rb", 0) as file:  # noqa: PTH123
                        new = set(file.read().decode().split()) - known
                        known |= new
                        family += new
                present.append(pid)
        has_grown = len(family) > len(self._family)
        self._family = present
        return has_grown

    def _search_all(self) -> bool:
        """Of all the machine's processes, only a new one's parent is read."""
        present = set(os.listdir("/proc"))  # noqa: PTH208
        children: dict[str, list[str]] = {}
        for pid in filter(str.isdigit, present - self._seen):
            with suppress(OSError, IndexError):
                children.setdefault(_status(f"/proc/{pid}/stat")[1].decode(), []).append(pid)
        self._seen = present
        family = [pid for pid in self._family if pid in present]
        known = len(family)
        for pid in family:
            family += children.pop(pid, [])
        self._family = family
        return len(family) > known

    def _from_psutil(self) -> Sample:
        import psutil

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


def _sample(pids: list[str]) -> Sample:
    used, at_work = {}, False
    for pid in pids:
        with suppress(OSError, IndexError, ValueError):  # it ended meanwhile
            first = _status(f"/proc/{pid}/task/{pid}/stat")
            for thread in [pid] if first[_THREADS] == b"1" else os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
                if not at_work:
                    status = first if thread == pid else _status(f"/proc/{pid}/task/{thread}/stat")
                    at_work = status[0] in (b"R", b"D")
                running, waiting, _ = _read(f"/proc/{pid}/task/{thread}/schedstat").split()
                used[int(thread)] = (int(running) + int(waiting)) / 1e9
    return used, at_work


def _read(path: str) -> bytes:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, 1024)
    finally:
        os.close(descriptor)


def _status(path: str) -> list[bytes]:
    """The fields of a `stat` file after the command's name: the state, the parent, and so on."""
    return _read(path).rpartition(b")")[2].split(maxsplit=_THREADS + 1)
