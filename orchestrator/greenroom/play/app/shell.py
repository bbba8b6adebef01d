"""Where the app's commands run, and what they have printed."""

import asyncio
from collections.abc import Callable, Mapping
from pathlib import Path

from greenroom.play.app.launch import Launch, Sink
from greenroom_core.values import format_duration

OUTPUT_KEPT = 64 * 1024


class Shell:
    """Each command that has a `label` prints under it."""

    def __init__(self, folder: Path, env: Mapping[str, str]) -> None:
        self.folder = folder
        self.env = env
        self._printed = bytearray()
        self._last_label: str | None = None

    def output(self, scrub: Callable[[bytes], bytes]) -> str:
        # Cut after scrubbing, or half a secret would go unrecognised.
        return scrub(bytes(self._printed))[-OUTPUT_KEPT:].decode(errors="replace")

    async def launch(
        self,
        command: str,
        label: str | None,
        on_exit: Callable[[int], None] = lambda status: None,
        on_stdout: Sink | None = None,
    ) -> Launch:
        def on_output(chunk: bytes) -> None:
            self._print(label, chunk)

        return await Launch.start(command, self.folder, self.env, on_output, on_exit, on_stdout)

    async def run(self, command: str, label: str | None, within: float) -> str | None:
        """Run a command and kill what it leaves behind. None if it succeeded, or else how it failed."""
        launch = await self.launch(command, label)
        try:
            return await failure_of(launch, within)
        finally:
            await launch.kill()

    @property
    def _mid_line(self) -> bool:
        return bool(self._printed) and not self._printed.endswith(b"\n")

    def _print(self, label: str | None, chunk: bytes) -> None:
        if label != self._last_label and self._mid_line:
            self._printed += b"\n"
        self._last_label = label
        if label is not None:
            prefix = f"[{label}] ".encode()
            opening = b"" if self._mid_line else prefix
            chunk = opening + chunk[:-1].replace(b"\n", b"\n" + prefix) + chunk[-1:]
        self._printed += chunk
        del self._printed[: -2 * OUTPUT_KEPT]


async def failure_of(launch: Launch, within: float) -> str | None:
    """Wait for a command to exit. None if it succeeded, or else how it failed."""
    try:
        async with asyncio.timeout(within):
            status = await launch.ended()
    except TimeoutError:
        return f"did not end within {format_duration(within)}"
    return "was killed" if status is None else f"exited with status {status}" if status else None
