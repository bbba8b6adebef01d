"""What the relay knows of whether the app is still at work."""

import asyncio
from typing import Self

import orjson

from greenroom_core.trace import Entry
from greenroom_core.wire import Response

Target = tuple[str, str, str]
"""A call's service, method and path."""

Ask = tuple[Target, bytes]
"""A call's target and parameters, which its retry shares. An idempotency key is left out: a faulty retry changes it."""


def ask_of(target: Target, params: object) -> Ask:
    return target, orjson.dumps(params, option=orjson.OPT_SORT_KEYS)


class Traffic:
    def __init__(self) -> None:
        self.in_flight = 0
        self.pulses = 0
        """Counts activity that makes no entry, such as the commands of a mail under way."""
        self.slowed = asyncio.Event()
        """Wakes its waiters whenever a fault slows a call."""
        self.slowed_for = 0.0
        self._answers: set[int] = set()
        self._owed: dict[Ask, int] = {}

    def call(self) -> Self:
        """A block in which a call is in flight."""
        return self

    def __enter__(self) -> None:
        self.in_flight += 1

    def __exit__(self, *_: object) -> None:
        self.in_flight -= 1

    def slow_down(self, seconds: float) -> None:
        self.slowed_for = seconds
        self.slowed.set()
        self.slowed.clear()

    def is_repeat(self, target: Target, response: Response) -> bool:
        """Whether a read has had this answer before. Its parameters may differ: polls often carry the time."""
        body = response.body if isinstance(response.body, bytes) else orjson.dumps(response.body)
        answer = hash((target, response.status, body))
        seen = answer in self._answers
        self._answers.add(answer)
        return seen

    @property
    def retry_owed(self) -> bool:
        """Whether a fault hit a call that the app has not tried again."""
        return bool(self._owed)

    def hit(self, ask: Ask, do: str, fault: int) -> None:
        """The app may give up even on a slow call. Only `fail_later` leaves it nothing to try again."""
        if do != "fail_later":
            self._owed[ask] = fault

    def tried(self, ask: Ask) -> None:
        self._owed.pop(ask, None)

    def recall(self, call: Entry) -> None:
        """Owe, or no longer owe, the retry of a call in a stored trace."""
        data = call.data
        if data["by"] == "app" and (self._owed or "fault" in data):
            ask = ask_of((call.service or "", data["method"], data["path"]), data["params"])
            self.tried(ask)
            if "fault" in data and call.cause is not None:
                self.hit(ask, data["fault"], call.cause)

    def forgive(self, before: int) -> None:
        """Expect no retry for the faults recorded before that entry."""
        self._owed = {ask: fault for ask, fault in self._owed.items() if fault >= before}
