"""Starting keepers, and using one again once all that it kept is dead."""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

KEEPER = Path(__file__).with_name("keeper.py")
_IMPORT_KEEPER = "import sys; sys.path.append(sys.argv[1]); __import__(sys.argv[2]).run()"
"""As a script it would be compiled anew at each start."""


def line_to_keeper() -> tuple[socket.socket, socket.socket]:
    """Our end and the keeper's. Theirs must block, which under `socket.setdefaulttimeout` it would not."""
    ours, theirs = socket.socketpair()
    theirs.setblocking(True)
    return ours, theirs


class Keeper:
    """The process that runs `keeper.py`."""

    def __init__(self) -> None:
        self._line, theirs = line_to_keeper()
        with theirs, ExitStack() as on_failure:
            on_failure.callback(self.let_go)
            # In a session of its own, the keeper outlives whatever signal takes down Greenroom's process group.
            self._process = subprocess.Popen(
                (sys.executable, "-I", "-S", "-c", _IMPORT_KEEPER, str(KEEPER.parent), KEEPER.stem),
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            on_failure.pop_all()
        self.pid = self._process.pid

    def hand(self, descriptors: Sequence[int]) -> None:
        socket.send_fds(self._line, [b"."], descriptors)

    def let_go(self) -> None:
        """It ends by itself, after whatever it still keeps."""
        self._line.close()

    def end(self) -> None:
        self.let_go()
        self._process.kill()
        self._process.wait()


class Keepers:
    """Up to `spares` of them wait for another launch. This process must not fork while any does."""

    def __init__(self) -> None:
        self.spares = 0
        self._waiting: list[Keeper] = []

    @contextmanager
    def sparing(self, spares: int) -> Iterator[None]:
        """Have that many spares for as long as the block lasts."""
        self.spares = spares
        try:
            yield
        finally:
            self.spares = 0
            while self._waiting:
                self._waiting.pop().end()

    def hire(self, descriptors: Sequence[int]) -> Keeper:
        """A keeper that has been handed the descriptors of a launch."""
        while self._waiting:
            keeper = self._waiting.pop()
            with suppress(OSError):  # someone killed it meanwhile
                keeper.hand(descriptors)
                return keeper
            keeper.end()
        keeper = Keeper()
        keeper.hand(descriptors)
        return keeper

    def release(self, keeper: Keeper) -> None:
        """For one that keeps nothing any more."""
        if len(self._waiting) < self.spares:
            self._waiting.append(keeper)
        else:
            keeper.end()

    def cpu_seconds(self) -> float:
        """Of this process and of all its launches that have ended. The system leaves out those of a waiting keeper."""
        import psutil

        seconds = sum(os.times()[:4])
        for keeper in self._waiting:
            with suppress(psutil.Error):
                seconds += sum(psutil.Process(keeper.pid).cpu_times()[:4])
        return seconds


keepers = Keepers()
