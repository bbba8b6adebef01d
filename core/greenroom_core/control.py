"""What the relay may ask of whoever runs it. It knows neither the store nor the runner."""

from typing import Protocol


class Durability(Protocol):
    async def stored(self, seq: int) -> None:
        """Return once the trace is safe up to and including `seq`."""


class AppControl(Protocol):
    async def crash(self, cause: int) -> None:
        """Kill the app for the fault recorded at `cause`. Return once every process of it is dead."""
