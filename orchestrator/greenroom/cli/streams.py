"""Standard output and error. A reader that goes away, as `head` does, changes neither the work nor the exit status."""

import errno
import io
import os
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TextIO

import orjson

from greenroom.errors import InputError
from greenroom.report.text import printable_lines

if TYPE_CHECKING:
    from rich.console import Console


class _Outlet(io.FileIO):
    """Drops what is written once nobody reads it."""

    gone = False

    def write(self, data: Any, /) -> int:
        try:
            return len(data) if self.gone else super().write(data)
        except OSError as error:
            self.gone = True
            if error.errno in (errno.EPIPE, errno.EIO, errno.ECONNRESET):
                return len(data)
            raise InputError(f"The output cannot be written: {error.strerror}.") from error


def guard_streams() -> None:
    # A closed stream's number would go to the next file or socket, and uvloop aborts when it closes one below 3.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) < 3:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    sys.stdout, sys.stderr = _guarded(sys.stdout), _guarded(sys.stderr)


def reader_gone() -> bool:
    """Whether more output would be wasted."""
    return bool(getattr(getattr(sys.stdout.buffer, "raw", None), "gone", False))


def write_bytes(data: bytes) -> None:
    """JSON is UTF-8, whatever the locale."""
    sys.stdout.buffer.write(data)


def write_json(value: object) -> None:
    write_bytes(indented_json(value))


def write_json_line(value: object) -> None:
    write_bytes(orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE))


def indented_json(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def complain(message: str) -> None:
    with suppress(InputError):
        print(*printable_lines(message), sep="\n", file=sys.stderr, flush=True)


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def _guarded(stream: TextIO | None) -> TextIO:
    if stream is None:  # it was closed when the process started
        return io.TextIOWrapper(io.BytesIO(), encoding="utf-8", errors="replace")
    outlet = io.BufferedWriter(_Outlet(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(outlet, encoding=stream.encoding, errors="replace", line_buffering=True)
