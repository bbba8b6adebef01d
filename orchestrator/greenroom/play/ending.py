"""The end of a run: watching the app for as long as the checks need, and the trace's last entry."""

from typing import Any

from greenroom.judge import awaits_progress
from greenroom.play.file import Unresolved, resolve_check
from greenroom.play.outcomes import OutOfTime, Stalled
from greenroom.play.stage import Stage


async def watch_to_the_end(stage: Stage) -> str:
    """Watch the app after the last step. Says how the run ended."""
    if stage.failure == "unknown":
        return "cut"
    # After a stall the app is still watched: it may yet do harm, and the other checks are owed their patience.
    stage.stopped.clear()
    ending: list[str] = []

    async def watch() -> None:
        ending.append(await _watch(stage))

    await stage.unless_stopped(watch())
    return ending[0] if ending else "cut"


async def _watch(stage: Stage) -> str:
    """Wait for a job's exit, then for quiet, then for as long as patience may still help. Says how it ended."""
    watch, app = stage.watch, stage.app
    try:
        if app.spec.is_job and stage.failure is None:
            await _await_exit(stage)
        while True:
            await watch.quiet(app.spec.settle, timeout=None, hold=stage.reviving)
            if watch.app_finished:
                return "exited"
            if watch.patience_spent:
                return "patience"
            if app.down or not _expects_more(stage):
                return "quiet"
            await _await_activity(stage)
    except OutOfTime as error:
        stage.fail("end", "wait", error)
        return "cut"


def record_end(stage: Stage, ended: str, steps: int, **notes: object) -> None:
    """`steps` is how many the scenario has."""
    checks, unresolved = _checks(stage)
    numbers = {str(number) for number in range(1, steps + 1)}
    done = (entry.data for entry in stage.world.entries if entry.kind == "step" and entry.data["event"] == "done")
    played = sum(data["step"] in numbers and data["outcome"] in ("ok", "skipped") for data in done)
    progress = {"steps": len(numbers), "played": played, "ended": ended, "watched": round(stage.watch.idle, 3)}
    stage.world.record("step", {"event": "end", "checks": checks, "unresolved": unresolved} | progress | notes)


async def _await_exit(stage: Stage) -> None:
    def exited() -> bool | None:
        return (not stage.app.running and not stage.reviving()) or None

    try:
        await stage.watch.until(exited, "The job did not exit", timeout=None, hold=stage.reviving)
    except Stalled as error:
        stage.fail("end", "wait", Stalled(f"{error} An app that keeps running needs 'ready'."))


async def _await_activity(stage: Stage) -> None:
    """Return on activity, or once the app has exited or used up its patience."""
    before = stage.watch.activity
    try:
        await stage.watch.until(
            lambda: stage.watch.activity > before or None, "The app did no more", timeout=None, hold=stage.reviving
        )
    except Stalled:
        return


def _expects_more(stage: Stage) -> bool:
    if stage.watch.holding or stage.course.is_off():  # off its course, no step has waited for what the app may do
        return True
    if stage.app.spec.is_job and not stage.app.gone:  # it left a process in the background, which may yet act
        return True
    checks, unresolved = _checks(stage)
    known = [check for check in checks if check.get("name") not in unresolved]
    return (stage.failure is None and stage.tenant.faults.any_unfired) or awaits_progress(stage.world.entries, known)


def _checks(stage: Stage) -> tuple[list[dict[str, Any]], dict[str, str]]:
    checks, unresolved = [], {}
    for raw in stage.scenario.checks:
        try:
            checks.append(resolve_check(raw, stage.names))
        except Unresolved as error:
            checks.append({"name": str(raw["name"])})
            unresolved[str(raw["name"])] = str(error)
    return checks, unresolved
