"""Steps that kill and start the app."""

import asyncio
from contextlib import suppress

from greenroom.play.file.steps import Kill, Restart, Start
from greenroom.play.outcomes import OutOfTime, Stalled, Unknown
from greenroom.play.steps.cue import Cue


async def kill(cue: Cue, step: Kill) -> None:
    cue.stage.kill("step", cue.seq)
    await _done(cue)


async def start(cue: Cue, step: Start) -> None:
    app = cue.stage.app
    if app.running and not app.spec.is_job:
        raise Unknown("The app is already running. Use 'restart', or 'kill' it first.")
    await cue.until(lambda: not app.running or None, "The job's earlier start did not exit")
    if app.spec.is_job and not app.down:
        with suppress(Stalled):  # what it left in the background has its patience, since a start kills it
            await cue.until(lambda: app.gone or None, "The job's earlier start did not end")
    cue.stage.start(step.command, cue.seq)
    await _done(cue)


async def restart(cue: Cue, step: Restart) -> None:
    cue.stage.kill("step", cue.seq)
    cue.stage.start(step.command, cue.seq)
    await _done(cue)


async def _done(cue: Cue) -> None:
    try:
        async with asyncio.timeout(cue.step.timeout):
            await cue.stage.revived()
    except TimeoutError:
        raise OutOfTime("It did not end within its timeout.") from None
