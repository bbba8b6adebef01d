"""One start of a command, under a keeper."""

import asyncio
import marshal
import math
import os
import shlex
import signal
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from greenroom.play.app.load import LoadMeter

KEEPER = Path(__file__).with_name("keeper.py")
_IMPORT_KEEPER = "import sys; sys.path.append(sys.argv[1]); __import__(sys.argv[2]).run()"
"""As a script it would be compiled anew at each start."""
KILL_WITHIN = 20.0

Sink = Callable[[bytes], None]


class Launch:
    """`on_exit` is told the command's status if it ends by itself, and `on_output` of all that the app prints."""

    def __init__(self, keeper: Process, outputs: Sequence["_Output"], on_exit: Callable[[int], None]) -> None:
        self.status: int | None = None
        self.killed = False
        self.load = LoadMeter(keeper.pid)
        self._keeper = keeper
        self._group: int | None = None
        self._ended = asyncio.Event()
        self._reports = asyncio.create_task(self._read_reports(on_exit))
        self._reports.add_done_callback(lambda _: self._ended.set())
        self._outputs = outputs

    @classmethod
    async def start(
        cls,
        command: str,
        folder: Path,
        env: Mapping[str, str],
        on_output: Sink,
        on_exit: Callable[[int], None],
        on_stdout: Sink | None = None,
    ) -> Self:
        """With `on_stdout`, standard output goes there, and `on_output` gets the rest."""
        with ExitStack() as writers:
            pipes = [await _pipe(sink, writers) for sink in (on_output, on_stdout) if sink is not None]
            ends = [writing for writing, _ in pipes]
            keeper = await _start_keeper(command, folder, env, ends[0], stdout=ends[1] if on_stdout else None)
        return cls(keeper, [output for _, output in pipes], on_exit)

    @property
    def alive(self) -> bool:
        """Whether any process of the app is left, the command's own or not."""
        return not self._reports.done()

    @property
    def lost(self) -> bool:
        """Whether the keeper died before the app, so that nothing is known of how the app ended."""
        return not self.alive and self.status is None and not self.killed

    async def ended(self) -> int | None:
        """The command's status once it has exited, or None if it was killed."""
        await self._ended.wait()
        return self.status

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
        closed = [await output.end(within=2) for output in self._outputs]
        return all(closed) and await self._keeper.wait() == 0

    async def _read_reports(self, on_exit: Callable[[int], None]) -> None:
        assert self._keeper.stdout is not None
        async for line in self._keeper.stdout:
            word, number = line.split()
            if word == b"pid":
                self._group = int(number)
            elif not self.killed:
                self.status = int(number)
                self._ended.set()
                on_exit(self.status)
        if self._group is not None and self.status is None and not self.killed:
            with suppress(OSError):  # someone killed the keeper
                os.killpg(self._group, signal.SIGKILL)


class Standby:
    """A keeper that runs some commands if Greenroom dies before it is dismissed."""

    def __init__(self, keeper: Process) -> None:
        self._keeper = keeper

    @classmethod
    async def start(cls, commands: Sequence[str], folder: Path, env: Mapping[str, str], within: float) -> Self:
        script = "\n".join(shlex.join(["/bin/sh", "-c", command]) for command in commands)
        return cls(await _start_keeper(script, folder, env, DEVNULL, standby=math.ceil(within)))

    async def dismiss(self) -> None:
        assert self._keeper.stdin is not None
        if not self._keeper.stdin.is_closing():
            self._keeper.stdin.write(b".")
            self._keeper.stdin.close()
        await self._keeper.wait()


async def _start_keeper(
    command: str, folder: Path, env: Mapping[str, str], output: int, *, stdout: int | None = None, standby: int = 0
) -> Process:
    # In a session of its own, the keeper outlives whatever signal takes down Greenroom's process group.
    keeper = await asyncio.create_subprocess_exec(
        *(sys.executable, "-I", "-S", "-c", _IMPORT_KEEPER, str(KEEPER.parent), KEEPER.stem),
        stdin=PIPE,
        stdout=PIPE,
        stderr=output,
        pass_fds=() if stdout is None else (stdout,),
        start_new_session=True,
    )
    assert keeper.stdin is not None
    orders = {
        "command": str(command),
        "folder": str(folder),
        "env": {str(name): str(value) for name, value in env.items()},
        "path": [str(entry) for entry in sys.path],
        "stdout": 2 if stdout is None else stdout,
        "standby": standby,
    }
    keeper.stdin.write(marshal.dumps(orders))
    return keeper


async def _pipe(sink: Sink, writers: ExitStack) -> tuple[int, "_Output"]:
    """A true pipe: uvloop's PIPE is a socket, which an app cannot open as /dev/stdout or /dev/stderr."""
    reading, writing = os.pipe()
    writers.callback(os.close, writing)
    _, output = await asyncio.get_running_loop().connect_read_pipe(
        lambda: _Output(sink), os.fdopen(reading, "rb", buffering=0)
    )
    return writing, output


class _Output(asyncio.Protocol):
    """The reading end of the pipe that the app prints to."""

    def __init__(self, on_output: Sink) -> None:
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
