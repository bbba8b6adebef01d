"""How a step fails."""

from typing import Literal

Outcome = Literal["stalled", "unknown"]


class StepFailed(Exception):
    """`data` goes into the step's `done` entry."""

    outcome: Outcome

    def __init__(self, reason: str, **data: object) -> None:
        super().__init__(reason)
        self.data = data


class Stalled(StepFailed):
    """The app had its chance: it answered, exited, or was quiet for `patience`."""

    outcome = "stalled"


class Unknown(StepFailed):
    """The step could not be played, which says nothing about the app."""

    outcome = "unknown"


class OutOfTime(Unknown):
    """The step's time ran out while the app may still have been at work."""
