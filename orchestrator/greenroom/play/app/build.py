"""`app.build`, which comes before all the runs of a rehearsal or a sweep."""

import asyncio
import fcntl
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from greenroom.errors import InputError
from greenroom.play.app.shell import Shell
from greenroom.play.file.plan import Rehearsal
from greenroom.play.wiring import inherited, real_credentials
from greenroom.report.text import clip, printable_lines

BUILD_WITHIN = 30 * 60.0
_LINES_SHOWN = 30
_TRY_EVERY = 0.1


async def build_app(rehearsal: Rehearsal) -> None:
    """Run the file's `build`, if it has one. Call it once, before the first `play`. Raises `InputError` if it fails."""
    if rehearsal.app.build is None:
        return
    shell = Shell(rehearsal.path.absolute().parent, inherited(os.environ) | {"GREENROOM_PYTHON": sys.executable})
    async with _alone_in(shell.folder):
        failure = await shell.run(rehearsal.app.build, None, BUILD_WITHIN)
    if failure is not None:
        output = shell.output(real_credentials())
        lines = [f"  │ {clip(line, 500)}" for line in printable_lines(output)[-_LINES_SHOWN:] if output.strip()]
        message = f"{rehearsal.path}: app.build {failure}, so nothing was rehearsed. Mend it, and run again."
        raise InputError("\n".join([message, *lines]))


@asynccontextmanager
async def _alone_in(folder: Path) -> AsyncIterator[None]:
    """Shards and test workers that share a checkout take turns. A folder that cannot be locked is built in anyway."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        while _is_taken(descriptor):  # noqa: ASYNC110 - another process holds it
            await asyncio.sleep(_TRY_EVERY)
        yield
    finally:
        os.close(descriptor)


def _is_taken(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
