"""What the steps and the watch know of the app, whether Greenroom runs it or not."""

from typing import Literal, Protocol

from greenroom.play.file.plan import App


class Presence(Protocol):
    """`AppLife` says what each of these means. Only an `AppLife` can run a command."""

    spec: App
    url: str
    kills: int

    @property
    def ready(self) -> bool: ...

    @property
    def down(self) -> bool: ...

    @property
    def deaf(self) -> bool: ...

    @property
    def gone(self) -> bool: ...

    @property
    def running(self) -> bool: ...

    @property
    def killable(self) -> bool: ...

    @property
    def lost(self) -> bool: ...

    def busy_seconds(self) -> float: ...

    async def start(self, cause: int | None) -> bool: ...

    async def kill(self, by: Literal["step", "fault"], cause: int | None, name: str | None = None) -> None: ...
