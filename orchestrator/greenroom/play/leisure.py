"""How much of its time Greenroom itself has had nothing to do."""

import time
from contextlib import suppress


class Leisure:
    """For the thread that reads it. While that works or waits for a CPU, an app's call may be lying unread."""

    def __init__(self) -> None:
        self._last = _spare_clock()

    def seconds(self) -> float:
        """Since the last call."""
        last, self._last = self._last, _spare_clock()
        return self._last - last


def _spare_clock() -> float:
    waited = 0.0
    with suppress(OSError, IndexError, ValueError), open("/proc/thread-self/schedstat", "rb", 0) as file:  # noqa: PTH123
        waited = int(file.read(256).split()[1]) / 1e9
    return time.monotonic() - time.thread_time() - waited
