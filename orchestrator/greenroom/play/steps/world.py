"""Steps that act on the world itself: its clock, its faults and its marks."""

from contextlib import suppress

from greenroom.play.file.steps import Advance, Fault, Mark
from greenroom.play.outcomes import Unknown
from greenroom.play.stage import Stage
from greenroom.play.steps.cue import Cue, Played
from greenroom_core.clock import from_iso, to_iso
from greenroom_core.errors import Invalid

PAST_BILLING = 2 * 3600
"""How far `next_billing` goes beyond the period's end: a renewal is a draft for an hour before it is charged."""

_LAST_MOMENT = from_iso("9000-01-01")


async def advance(cue: Cue, step: Advance) -> Played:
    await cue.settle()
    world = cue.stage.world
    seconds = step.by or 0.0
    if step.to is not None:
        seconds = max(_period_end(cue.stage, step.to.next_billing) + PAST_BILLING - world.clock.now(), 0.0)
    if world.clock.now() + seconds > _LAST_MOMENT:
        raise Unknown("The clock cannot be advanced beyond the year 9000.")
    with cue.stage.tenant.working():
        world.advance(round(seconds, 3), cause=cue.seq)
    return Played({"now": to_iso(world.clock.now())})


async def fault(cue: Cue, step: Fault) -> None:
    cue.stage.tenant.faults.arm(step, cause=cue.seq)


async def mark(cue: Cue, step: Mark) -> None:
    if cue.stage.course.fired and cue.stage.watch.holding:
        # a webhook that a schedule keeps back must not cross a mark that checks rest on
        watch = cue.stage.watch
        await watch.quiet(cue.stage.app.spec.settle, timeout=None, hold=lambda: watch.holding)
    await cue.settle()
    cue.stage.world.record("step", {"event": "mark", "mark": step.name}, cause=cue.seq)


def _period_end(stage: Stage, subscription: str) -> float:
    for service, twin in stage.tenant.apis.items():
        with suppress(Invalid):
            return twin.next_billing(stage.world.begin(service, "person"), subscription.rpartition("/")[2])
    raise Unknown(f"No service has a subscription {subscription!r} that will be billed again.")
