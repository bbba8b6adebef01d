"""Playing steps in turn or together, and recording how each began and ended."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any

from greenroom.play.file import Unresolved, resolve_step
from greenroom.play.file.plan import PlannedStep
from greenroom.play.file.steps import Together
from greenroom.play.outcomes import OutOfTime, Stalled, StepFailed, Unknown
from greenroom.play.stage import Stage
from greenroom.play.steps import decisions, early, execute, mail, people, process, requests, wait, world
from greenroom.play.steps.cue import NOTHING, Cue, Played

_Player = Callable[[Cue, Any], Awaitable[Played | None]]

_LOGIN = re.compile("authorization|cookie|token|secret|password|api-?key", re.IGNORECASE)
_SETTLE_THEMSELVES = ("click", "command", "submit", "http", "exec", "mark", "advance", "together")


async def play_steps(stage: Stage, steps: Sequence[PlannedStep], *, recovering: bool = False) -> None:
    """Play steps until one fails, which stops the stage."""
    for planned in steps:
        if not recovering:
            await stage.revived()
            await _make_moves(stage, steps, planned)
        if planned.number in stage.course.ahead:
            await asyncio.wait([stage.course.ahead.pop(planned.number)])
        elif failure := await _play(stage, planned, parent=None, recovering=recovering):
            stage.stop(failure.outcome)
            return


async def _make_moves(stage: Stage, steps: Sequence[PlannedStep], planned: PlannedStep) -> None:
    """Do what the schedule asks for before this step."""
    if not stage.scenario.schedule:
        return

    async def play_ahead(step: PlannedStep) -> None:
        if failure := await _play(stage, step, parent=None, recovering=False):
            stage.stop(failure.outcome)

    moves = stage.course.moves(planned.number)
    if "kill_before" in moves and stage.app.killable:
        with suppress(OutOfTime):
            await stage.watch.quiet(stage.app.spec.settle, timeout=None, hold=stage.reviving)
        await stage.crash(stage.course.fire(moves["kill_before"], planned.do).seq)
        await stage.revived()
    for later in steps[steps.index(planned) :]:
        if "early" in stage.course.moves(later.number) and early.earliest_step(steps, later) is planned:
            early.lie_in_wait(stage, later, play_ahead)
    if "early" in moves:
        await early.await_button(stage, planned)


async def _play(stage: Stage, planned: PlannedStep, *, parent: Cue | None, recovering: bool) -> StepFailed | None:
    """Returns the step's failure, unless it was optional. `parent` is the `together` that it is in."""
    about = {"step": planned.number, "do": planned.do}
    try:
        step, fields = resolve_step(planned, stage.names, stage.scenario.key)
    except Unresolved as error:
        outcome = stage.course.outcome(Unknown(str(error)), planned.do, None) or "unknown"
        stage.world.record("step", {"event": "done", **about, "outcome": outcome, "reason": str(error)})
        return Unknown(str(error)) if outcome == "unknown" else None
    with stage.tenant.working():
        begin = stage.world.record(
            "step",
            {"event": "begin", **about, "key": step.key, "line": planned.line, "fields": _without_logins(fields)},
        )
    excused = step.optional or (parent is not None and parent.excused)
    cue = Cue(stage, planned, step, begin.seq, parent is not None, recovering, excused)
    failure, outcome = None, "ok"
    try:
        if planned.do not in _SETTLE_THEMSELVES and "settle" in step.model_fields_set:
            await cue.settle()
        is_laid_on = stage.scenario.schedule and getattr(step, "decision", None) is not None
        player: _Player = decisions.decide if is_laid_on else _PLAYERS[planned.do]
        played = await player(cue, step) or Played()
    except StepFailed as error:
        outcome = "skipped" if cue.excuses(error) else error.outcome
        failure = None if outcome == "skipped" and step.optional else error
        if outcome != "skipped" and (passed_over := stage.course.outcome(error, planned.do, step.key)):
            outcome, failure = passed_over, None
        played = Played(error.data.pop("saved", NOTHING), error.data | {"reason": str(error)})
    done = {"event": "done", **about, "outcome": outcome, "reason": None} | played.data
    if step.save is not None and played.saved is not NOTHING:
        stage.names[step.save] = played.saved
        done |= {"save": step.save, "saved": played.saved}
    stage.world.record("step", done, cause=begin.seq)
    return failure


def _without_logins(fields: dict[str, Any]) -> dict[str, Any]:
    """A step's own login to the app has no form by which the scrubber would know it."""
    if not isinstance(headers := fields.get("headers"), dict):
        return fields
    return fields | {"headers": {name: "[redacted]" if _LOGIN.search(name) else headers[name] for name in headers}}


async def _together(cue: Cue, step: Together) -> None:
    children = cue.planned.children
    # Its steps wait for nothing, so the quiet that a decision, a mark or an advance is owed comes before them all.
    if "settle" in step.model_fields_set or any(map(_is_owed_quiet, children)):
        await cue.settle()
    tasks = [asyncio.create_task(_play(cue.stage, c, parent=cue, recovering=cue.recovering)) for c in children]
    try:
        async with asyncio.timeout(step.timeout):
            failures = [failure for failure in await asyncio.gather(*tasks) if failure is not None]
    except TimeoutError:
        raise OutOfTime("Its steps did not all end within its timeout.") from None
    finally:
        for task in tasks:
            task.cancel()
    if failures:
        worst = next((failure for failure in failures if not isinstance(failure, Stalled | OutOfTime)), failures[0])
        raise type(worst)(str(worst))


def _is_owed_quiet(planned: PlannedStep) -> bool:
    owed = planned.do in ("mark", "advance", "exec") or "decision" in planned.fields
    return (owed and planned.fields.get("settle") is not False) or any(map(_is_owed_quiet, planned.children))


_PLAYERS: dict[str, _Player] = {
    "http": requests.http,
    "call": requests.call,
    "ticket": people.write,
    "reply": people.write,
    "say": people.write,
    "email": mail.email,
    "click": people.interact,
    "command": people.interact,
    "submit": people.interact,
    "wait": wait.wait,
    "kill": process.kill,
    "start": process.start,
    "restart": process.restart,
    "exec": execute.execute,
    "advance": world.advance,
    "fault": world.fault,
    "mark": world.mark,
    "together": _together,
}
