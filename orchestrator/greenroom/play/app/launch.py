"""One start of the app's command, under a keeper."""

import asyncio
import marshal
import os
import signal
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Self

from greenroom.play.app.load import LoadMeter

KEEPER = Path(__file__).with_name("keeper.py")
KILL_WITHIN = 20.0


class Launch:
    """`on_exit` is told the command's status if it ends by itself, and `on_output` of all that the app prints."""

    def __init__(self, keeper: Process, output: "_Output", on_exit: Callable[[int], None]) -> None:
        self.status: int | None = None
        self.killed = False
        self.load = LoadMeter(keeper.pid)
        self._keeper = keeper
        self._group: int | None = None
        self._reports = asyncio.create_task(self._read_reports(on_exit))
        self._output = output

    @classmethod
    async def start(
        cls,
        command: str,
        folder: Path,
        env: Mapping[str, str],
        on_output: Callable[[bytes], None],
        on_exit: Callable[[int], None],
    ) -> Self:
        # A true pipe: uvloop's PIPE is a socket, which an app cannot open as /dev/stdout or /dev/stderr.
        reading, writing = os.pipe()
        try:
            _, output = await asyncio.get_running_loop().connect_read_pipe(
                lambda: _Output(on_output), os.fdopen(reading, "rb", buffering=0)
            )
            # In a session of its own, the keeper outlives whatever signal takes down Greenroom's process group.
            keeper = await asyncio.create_subprocess_exec(
                sys.executable, "-I", "-S", str(KEEPER), stdin=PIPE, stdout=PIPE, stderr=writing, start_new_session=True
            )
        finally:
            os.close(writing)
        assert keeper.stdin is not None
        orders = {"command": str(command), "folder": str(folder), "path": [str(entry) for entry in sys.path]}
        keeper.stdin.write(marshal.dumps(orders | {"env": {str(name): str(value) for name, value in env.items()}}))
        return cls(keeper, output, on_exit)

    @property
    def alive(self) -> bool:
        """Whether any process of the app is left, the command's own or not."""
        return not self._reports.done()

    @property
    def lost(self) -> bool:
        """Whether the keeper died before the app, so that nothing is known of how the app ended."""
        return not self.alive and self.status is None and not self.killed

    async def kill(self) -> bool:
        """SIGKILL every process, and say whether all of them are known to be dead."""
        self.killed = True
        assert self._keeper.stdin is not None
        self._keeper.stdin.close()
        await asyncio.wait([self._reports], timeout=KILL_WITHIN)
        if self.alive:
            with suppress(ProcessLookupError):
                self._keeper.kill()
            return False
        # The pipe closes with its last writer. One that stays open is held by a process out of the keeper's reach.
        return await self._output.end(within=2) and await self._keeper.wait() == 0

    async def _read_reports(self, on_exit: Callable[[int], None]) -> None:
        assert self._keeper.stdout is not None
        async for line in self._keeper.stdout:
            word, number = line.split()
            if word == b"pid":
                self._group = int(number)
            elif not self.killed:
                self.status = int(number)
                on_exit(self.status)
        if self._group is not None and self.status is None and not self.killed:
            with suppress(OSError):  # someone killed the keeper
                os.killpg(self._group, signal.SIGKILL)


class _Output(asyncio.Protocol):
    """The reading end of the pipe that the app prints to."""

    def __init__(self, on_output: Callable[[bytes], None]) -> None:
        self._on_output = on_output
        self._ended = asyncio.Event()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = transport

    def data_received(self, data: bytes) -> None:
        self._on_output(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self._ended.set()

    async def end(self, *, within: float) -> bool:
        """Stop reading, and say whether the last writer had closed the pipe by then."""
        with suppress(TimeoutError):
            async with asyncio.timeout(within):
                await self._ended.wait()
        self._transport.close()
        return self._ended.is_set()
