"""Steps that kill and start the app, or one process of it."""

import asyncio
from contextlib import suppress

from greenroom.play.app.life import AppLife
from greenroom.play.file.app_parts import MAIN
from greenroom.play.file.steps import Kill, Restart, Start
from greenroom.play.outcomes import OutOfTime, Stalled, Unknown
from greenroom.play.steps.cue import Cue


def own_app(cue: Cue) -> AppLife:
    """The one way from a step to a command. An app that is rehearsed through the service has none."""
    if not isinstance(cue.stage.app, AppLife):
        raise Unknown("Greenroom does not run this app, so it runs no command for it.")
    return cue.stage.app


async def kill(cue: Cue, step: Kill) -> None:
    await _kill(cue, step.process)
    await _done(cue)


async def start(cue: Cue, step: Start) -> None:
    app = own_app(cue)
    await _done(cue)
    job = app.main if app.spec.is_job and step.process in (None, MAIN) else None
    if job is not None:
        await cue.until(lambda: not job.running or None, "The job's earlier start did not exit")
        if not job.down:
            with suppress(Stalled):  # what it left in the background has its patience, since a start kills it
                await cue.until(lambda: job.gone or None, "The job's earlier start did not end")
    named = app.named(step.process)
    stopped = [process for process in named if not process.running]
    if not stopped or (step.command is not None and named[0].running):
        raise Unknown(f"{named[0].title} is already running. Use 'restart', or 'kill' it first.")
    for process in stopped:
        process.wanted, process.ready = True, False
    await _start(cue, step)


async def restart(cue: Cue, step: Restart) -> None:
    await _kill(cue, step.process)
    for process in own_app(cue).named(step.process):
        process.wanted = True
    await _start(cue, step)


async def _kill(cue: Cue, name: str | None) -> None:
    app = own_app(cue)
    while name is not None and cue.stage.reviving():  # a kill cancels the start under way, which may be another's
        await _done(cue)
    for process in app.named(name):
        process.wanted = False
    cue.stage.kill("step", cue.seq, name)


async def _start(cue: Cue, step: Start) -> None:
    """A new `command` stays for later starts."""
    if step.command is not None:
        own_app(cue).named(step.process)[0].command = step.command
    cue.stage.start(cause=cue.seq)
    await _done(cue)


async def _done(cue: Cue) -> None:
    try:
        async with asyncio.timeout(cue.step.timeout):
            await cue.stage.revived()
    except TimeoutError:
        raise OutOfTime("It did not end within its timeout.") from None
