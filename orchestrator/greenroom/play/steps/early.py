"""A click made as soon as its message is committed, before the vendor's reply reaches the app."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from greenroom.judge import correlate
from greenroom.play.file import Unresolved, resolve_step
from greenroom.play.file.plan import PlannedStep
from greenroom.play.outcomes import StepFailed
from greenroom.play.stage import Stage
from greenroom.play.steps import people
from greenroom.play.steps.cue import Cue

REPLY_HELD = 2.0
"""The most seconds for which the app's call waits while it deals with the click."""

_BARRIERS = ("mark", "kill", "start", "restart", "advance", "fault")


def earliest_step(steps: Sequence[PlannedStep], click: PlannedStep) -> PlannedStep | None:
    """The step from whose start the click may come. It passes only waits: another step may change its meaning."""
    before = [step for step in steps[: steps.index(click)] if step.do != "wait"]
    if not before:
        return steps[0]
    last = before[-1]
    is_barrier = any(step.do in _BARRIERS or "decision" in step.fields for step in (last, *last.children))
    return steps[steps.index(last) + 1] if is_barrier else last


def lie_in_wait(stage: Stage, click: PlannedStep, play: Callable[[PlannedStep], Coroutine[Any, Any, None]]) -> None:
    """Have `play` make the click within the call that brings its button."""
    course = stage.course

    async def before_reply(start: int) -> None:
        index = course.moves(click.number).get("early")
        if index is None or not _has_come(stage, click, start):
            return
        course.fire(index, click.do)
        stage.tenant.before_reply = None
        task = course.ahead[click.number] = stage.spawn(play(replace(click, fields={**click.fields, "settle": False})))
        await asyncio.wait([task], timeout=REPLY_HELD)

    stage.tenant.before_reply = before_reply


async def await_button(stage: Stage, click: PlannedStep) -> None:
    """The click's own turn has come, but the call that brings its button may not have. Then it can still be early."""
    with suppress(Unresolved, StepFailed):  # the step itself will say so
        step, _ = resolve_step(click, stage.names, stage.scenario.key)
        act = people.Act(Cue(stage, click, step, len(stage.world.entries)), people.own_fields(step))

        def has_come() -> bool | None:
            return click.number in stage.course.ahead or act.is_possible() or None

        await stage.watch.until(has_come, "It never came", timeout=step.timeout, hold=stage.reviving)
    stage.tenant.before_reply = None


def _has_come(stage: Stage, click: PlannedStep, start: int) -> bool:
    """Whether the entries from `start` on made the message that the step would click."""
    try:
        step, _ = resolve_step(click, stage.names, stage.scenario.key)
    except Unresolved:
        return False
    act = people.Act(Cue(stage, click, step, start), people.own_fields(step))
    seen = act.foresee() if act.is_possible() else None
    entries = stage.world.entries
    made = [e.seq for e in entries[start:] if seen and e.kind == "effect" and e.data["record"] == seen.target]
    return bool(made) and (step.key is None or correlate(entries)[made[0]].key in (None, step.key))
