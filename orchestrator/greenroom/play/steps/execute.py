"""The `exec` step."""

import asyncio
from collections.abc import Mapping
from typing import Any

from greenroom.play.app.launch import Launch
from greenroom.play.file.steps import Exec
from greenroom.play.outcomes import OutOfTime, Stalled, Unknown
from greenroom.play.steps.cue import Cue, Played
from greenroom.play.steps.polling import Answer, ask_until
from greenroom.play.steps.process import own_app
from greenroom.play.steps.requests import MAX_ANSWER, json_or_none
from greenroom.play.watch import DEFAULT_TIMEOUT, TICK
from greenroom_core.values import format_duration

_NOT_RUN = (126, 127)
"""The shell's statuses for a command that it could not find or run."""


async def execute(cue: Cue, step: Exec) -> Played:
    own_app(cue)
    await cue.settle()
    answer: Answer | None
    if step.until is not None:
        answer = await _run_until(cue, step, step.until)
    else:
        answer = await _run(cue, step)
        if answer is None and step.resend:
            if not cue.recovering:
                await cue.stage.revived()
            answer = await _run(cue, step)
        cue.stage.watch.stir()  # it may have left work for the app
    if answer is None:
        return Played(data={"reason": "A kill cut the command, so it has no answer."})
    _hold_to_status(cue, step, answer)
    return Played(answer, {"status": answer["status"]})


async def _run_until(cue: Cue, step: Exec, until: Mapping[str, Any]) -> Answer:
    try:
        return await ask_until(cue, lambda: _run(cue, step), until)
    except Stalled as stall:
        if "saved" in stall.data and not _names_status(until):
            _hold_to_status(cue, step, stall.data["saved"])  # a command that is broken shows nothing about the app
        raise


async def _run(cue: Cue, step: Exec) -> Answer | None:
    """None if a kill cut it."""
    printed = bytearray()
    within = step.timeout or DEFAULT_TIMEOUT

    def on_stdout(chunk: bytes) -> None:
        printed.extend(chunk[: MAX_ANSWER + 1 - len(printed)])

    async with own_app(cue).command(step.command, on_stdout) as launch:
        try:
            async with asyncio.timeout(within):
                status = await launch.ended()
                await _await_leftovers(cue, launch)
        except TimeoutError:
            raise OutOfTime(f"The command did not end within {format_duration(within)}.") from None
        if launch.lost:
            raise Unknown("The process that watches the command was killed.")
    if status is None:
        return None
    if len(printed) > MAX_ANSWER:
        raise Unknown(f"The command printed more than the limit of {MAX_ANSWER:,} bytes.")
    text = printed.decode(errors="replace").rstrip("\r\n")
    return {"status": status, "json": json_or_none(bytes(printed)), "text": text}


async def _await_leftovers(cue: Cue, launch: Launch) -> None:
    """What the command left in the background may yet act, so it has its patience before it is killed."""
    watch, rested = cue.stage.watch, 0.0
    while launch.alive and rested < own_app(cue).spec.patience:
        activity = watch.activity
        await asyncio.sleep(TICK)
        rested = rested + max(TICK - launch.load.busy_seconds(), 0.0) if watch.activity == activity else 0.0


def _hold_to_status(cue: Cue, step: Exec, answer: Any) -> None:
    """The empty output of a command that failed would satisfy a check that something is absent."""
    status = answer["status"]
    expected = [step.expect] if isinstance(step.expect, int) else step.expect
    if expected is not None and status in expected:
        return
    if status in _NOT_RUN:
        raise Unknown(f"The shell could not run the command (status {status}).", status=status)
    if expected is not None:
        reason = f"The command exited with status {status}, not {' or '.join(map(str, expected))}."
        raise Stalled(reason, saved=answer, status=status)
    judged = any(_reads_status(check, step.save) for check in cue.stage.scenario.checks)
    if status != 0 and not judged and not _names_status(step.until):
        raise Unknown(
            f"The command exited with status {status}. If that is meant, say so with 'expect'.", status=status
        )


def _reads_status(check: Mapping[str, Any], save: str | None) -> bool:
    return save is not None and check.get("saved") == save and _names_status(check.get("has"))


def _names_status(has: object) -> bool:
    return isinstance(has, Mapping) and "status" in has
