"""What the steps and the watch know of the app, whether Greenroom runs it or not."""

from typing import Literal, Protocol

from greenroom.play.app.launch import Launch
from greenroom.play.file.plan import App


class Presence(Protocol):
    """`AppLife` says what each of these means. An app that runs elsewhere has no `launch`."""

    spec: App
    url: str
    launch: Launch | None
    ready: bool
    starts: int
    kills: int

    @property
    def down(self) -> bool: ...

    @property
    def gone(self) -> bool: ...

    @property
    def running(self) -> bool: ...

    async def start(self, command: str | None, cause: int | None) -> None: ...

    async def kill(self, by: Literal["step", "fault"], cause: int | None) -> None: ...
