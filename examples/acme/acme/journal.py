"""Makes each step of a case happen once, across retries and restarts.

An event that is cut short is handled again from its start. The steps that had ended then give their stored outcome,
so the workflow takes the same path, up to the step that had not.
"""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

from acme.errors import Refused, Unavailable
from acme.store import Store

T = TypeVar("T")
log = logging.getLogger(__name__)

PAUSES = (0.25, 0.5, 1.0)
"""Seconds before each retry, unless the vendor asks for longer."""


class Later(Exception):
    """The event must be handled again after a pause. Other cases go on meanwhile."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


class GaveUp(Exception):
    """A step failed for good."""

    def __init__(self, step: str, reason: str) -> None:
        super().__init__(f'The step "{step}" failed: {reason}.')
        self.step = step


class Journal:
    def __init__(self, store: Store, key: str) -> None:
        self._store = store
        self._key = key

    def once(self, step: str, do: Callable[[], T], find: Callable[[], T | None] | None = None) -> T:
        """Run `do` and store its result, which must be JSON.

        The attempt is stored before it is made. Where an earlier one may have reached the vendor, `find` looks for
        its result there first. A step without `find` must be safe to repeat.
        """
        attempt, outcome = self._store.begin_step(self._key, step)
        if outcome is None:
            try:
                found = find() if find and attempt > 1 else None
                outcome = {"result": do() if found is None else found}
            except Exception as error:
                log.warning("%s: attempt %d at %r failed: %r", self._key, attempt, step, error)
                outcome = _give_up_or_wait(error, attempt)
            self._store.end_step(self._key, step, outcome)
        if "failure" in outcome:
            raise GaveUp(step, outcome["failure"])
        return cast(T, outcome["result"])

    def reopen(self, step: str) -> None:
        """Allow a step that failed one more attempt."""
        self._store.reopen_step(self._key, step)


def _give_up_or_wait(error: Exception, attempt: int) -> dict[str, Any]:
    if isinstance(error, Refused):
        return {"failure": str(error)}
    # Each SDK has its own exceptions for a broken connection. They all mean that the outcome is unknown.
    trouble = error if isinstance(error, Unavailable) else Unavailable("no usable answer came")
    if attempt > len(PAUSES):
        return {"failure": f"{trouble}, and it may have taken effect all the same"}
    raise Later(max(PAUSES[attempt - 1], trouble.retry_after))
