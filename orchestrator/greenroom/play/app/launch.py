"""One start of a command, under a keeper."""

import asyncio
import marshal
import math
import os
import shlex
import signal
import sys
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from greenroom.play.app.keepers import Keeper, keepers, line_to_keeper
from greenroom.play.app.load import LoadMeter

KILL_WITHIN = 20.0

Sink = Callable[[bytes], None]


class Launch:
    """`on_exit` is told the command's status if it ends by itself, and `on_output` of all that the app prints."""

    def __init__(self, charge: "_Charge", outputs: Sequence["_Output"], on_exit: Callable[[int], None]) -> None:
        self.status: int | None = None
        self.killed = False
        self.load = LoadMeter(charge.keeper.pid)
        self._charge = charge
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
            charge = await _Charge.give(command, folder, env, stdout=ends[-1], stderr=ends[0])
        return cls(charge, [output for _, output in pipes], on_exit)

    @property
    def alive(self) -> bool:
        """Whether any process of the app is left, the command's own or not."""
        return not self._reports.done()

    @property
    def lost(self) -> bool:
        """Whether the keeper ended before the app's last process, so that nothing is known of what that would do."""
        return not self.alive and not self._charge.is_done and not self.killed

    async def ended(self) -> int | None:
        """The command's status once it has exited, or None if it was killed."""
        await self._ended.wait()
        return self.status

    async def kill(self) -> bool:
        """SIGKILL every process, and say whether all of them are known to be dead."""
        self.killed = True
        self._charge.withdraw()
        await asyncio.wait([self._reports], timeout=KILL_WITHIN)
        if self.alive:
            self._charge.keeper.end()
        # The pipe closes with its last writer. One that stays open is held by a process out of the keeper's reach.
        closed = [await output.end(within=2) for output in self._outputs]
        return all(closed) and self._charge.is_done

    async def _read_reports(self, on_exit: Callable[[int], None]) -> None:
        async for word, number in self._charge.reports():
            if word == b"pid":
                self._group = number
            elif not self.killed:
                self.status = number
                self._ended.set()
                on_exit(self.status)
        if self._group is not None and not self._charge.is_done:
            with suppress(OSError):  # someone killed the keeper
                os.killpg(self._group, signal.SIGKILL)


class Standby:
    """A keeper that runs some commands if Greenroom dies before it is dismissed."""

    def __init__(self, charge: "_Charge") -> None:
        self._charge = charge

    @classmethod
    async def start(cls, commands: Sequence[str], folder: Path, env: Mapping[str, str], within: float) -> Self:
        script = "\n".join(shlex.join(["/bin/sh", "-c", command]) for command in commands)
        nowhere = os.open(os.devnull, os.O_WRONLY)
        try:
            return cls(await _Charge.give(script, folder, env, nowhere, nowhere, standby=math.ceil(within)))
        finally:
            os.close(nowhere)

    async def dismiss(self) -> None:
        self._charge.withdraw(b".")
        async for _ in self._charge.reports():
            pass


class _Charge:
    """One command in a keeper's care. It `is_done` once the keeper has said that nothing of it is left."""

    def __init__(self, keeper: Keeper, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.keeper = keeper
        self.is_done = False
        self._reader = reader
        self._writer = writer

    @classmethod
    async def give(
        cls, command: str, folder: Path, env: Mapping[str, str], stdout: int, stderr: int, *, standby: int = 0
    ) -> Self:
        orders = {
            "command": str(command),
            "folder": str(folder),
            "env": {str(name): str(value) for name, value in env.items()},
            "path": [str(entry) for entry in sys.path],
            "standby": standby,
        }
        ours, theirs = line_to_keeper()
        with theirs:
            reader, writer = await asyncio.open_unix_connection(sock=ours)
            try:
                writer.write(marshal.dumps(orders))
                return cls(keepers.hire((theirs.fileno(), stdout, stderr)), reader, writer)
            except BaseException:
                writer.transport.abort()
                raise

    def withdraw(self, last_word: bytes = b"") -> None:
        if not self._writer.is_closing():
            with suppress(OSError, RuntimeError):  # the keeper has finished, or has been told already
                self._writer.write(last_word)
                self._writer.write_eof()

    async def reports(self) -> AsyncIterator[tuple[bytes, int]]:
        """To the last, after which the keeper is no longer this command's."""
        if self.is_done:
            return
        try:
            with suppress(ConnectionError):
                while (line := await self._reader.readline()) not in (b"", b"done\n"):
                    word, number = line.split()
                    yield word, int(number)
                self.is_done = bool(line)
        except BaseException:
            self.keeper.let_go()
            raise
        finally:
            self._writer.close()
        if self.is_done:
            keepers.release(self.keeper)
        else:
            self.keeper.end()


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
