"""Running a command's coroutine, so that a signal cancels it and its clean-up is awaited."""

import asyncio
import signal
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from greenroom.cli.exits import Stopped, ignore_signals, stop_signals
from greenroom.loops import new_loop

T = TypeVar("T")


def run_until_stopped(work: Callable[[], Coroutine[Any, Any, T]]) -> T:
    """Raises `Stopped` if a signal came. Only the first signal cancels."""
    received: list[int] = []
    handlers = {number: signal.getsignal(number) for number in stop_signals()}

    async def main() -> T:
        task, loop = asyncio.current_task(), asyncio.get_running_loop()
        assert task is not None

        def stop(number: int, _: object) -> None:
            received.append(number)
            if len(received) == 1 and not loop.is_closed():
                loop.call_soon_threadsafe(task.cancel)

        for number in handlers:
            signal.signal(number, stop)
        return await work()

    try:
        with asyncio.Runner(loop_factory=new_loop) as runner:
            return runner.run(main())
    finally:
        if received:
            ignore_signals()
            raise Stopped(received[0])
        for number, handler in handlers.items():
            signal.signal(number, handler)
