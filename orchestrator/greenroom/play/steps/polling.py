"""`until`: asking again while the answer is not yet the one that is wanted."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from greenroom.judge.checks import phrases
from greenroom.judge.patterns import mismatches
from greenroom.play.outcomes import Stalled, StepFailed
from greenroom.play.steps.cue import Cue

Answer = dict[str, Any]

_FIRST_PAUSE = 0.05
_LONGEST_PAUSE = 1.0


async def ask_until(cue: Cue, ask: Callable[[], Awaitable[Answer | None]], wanted: Mapping[str, Any]) -> Answer:
    """The first answer that has what is wanted. `ask` gives None where a kill cut it.

    Asking is no activity, and an answer that has changed is. So this gives up as a `wait` does.
    """
    watch = cue.stage.watch
    last: Answer | None = None

    async def attempt() -> Answer | None:
        nonlocal last
        with watch.asking():
            answer = await ask()
        if answer is None:
            return None
        if last is None or any(answer[part] != last[part] for part in ("status", "text")):
            watch.stir()
        last = answer
        return None if mismatches(answer, wanted) else answer

    async def keep_asking() -> Answer:
        pause = _FIRST_PAUSE
        while (answer := await attempt()) is None:
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)
            if not cue.recovering:
                await cue.stage.revived()
        return answer

    watch.stir()
    asking = asyncio.create_task(keep_asking())
    asking.add_done_callback(lambda _: watch.wake())
    try:
        await cue.until(lambda: asking.done() or None, f"The answer never had {phrases.fields(wanted)}")
    except StepFailed as failure:
        asking.cancel()
        await asyncio.gather(asking, return_exceptions=True)
        # The app may have finished since it was last asked.
        if isinstance(failure, Stalled) and (answer := await attempt()) is not None:
            return answer
        if last is None:
            raise
        said = phrases.actual(last, mismatches(last, wanted))
        raise type(failure)(f"{failure} The last one had {said}.", saved=last, status=last["status"]) from failure
    finally:
        asking.cancel()
    return asking.result()
