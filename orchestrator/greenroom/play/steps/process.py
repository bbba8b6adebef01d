"""Steps that kill and start the app."""

from greenroom.play.file.steps import Kill, Restart, Start
from greenroom.play.outcomes import Unknown
from greenroom.play.steps.cue import Cue


async def kill(cue: Cue, step: Kill) -> None:
    cue.stage.kill("step", cue.seq)
    await cue.stage.revived()


async def start(cue: Cue, step: Start) -> None:
    app = cue.stage.app
    if app.running and not app.spec.is_job:
        raise Unknown("The app is already running. Use 'restart', or 'kill' it first.")
    await cue.until(lambda: not app.running or None, "The job's earlier start did not exit")
    cue.stage.start(step.command, cue.seq)
    await cue.stage.revived()


async def restart(cue: Cue, step: Restart) -> None:
    cue.stage.kill("step", cue.seq)
    cue.stage.start(step.command, cue.seq)
    await cue.stage.revived()
