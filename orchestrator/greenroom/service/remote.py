"""An app that runs elsewhere. Greenroom sees its calls and its answers, and nothing of its processes."""

import asyncio
from collections.abc import Callable
from typing import Literal

from yarl import URL

from greenroom.play.app.life import Unplayable
from greenroom.play.file.plan import App
from greenroom.service.reach import Reach
from greenroom_core.trace import Entry
from greenroom_core.world import World

_PROBE_EVERY = 0.2
_PROBE_WITHIN = 2.0


class RemoteApp:
    """It is `ready` unless its last delivery could not reach it. Hurried retries would then only be used up."""

    kills = 0
    down = False
    deaf = False
    killable = False
    lost = False
    gone = False
    running = True

    def __init__(self, spec: App, url: str, world: World, reach: Reach) -> None:
        self.spec = spec
        self.url = url
        self.ready = True
        self._reach = reach
        self._unreached: str | None = None
        world.listen(self._on_entry, "delivery", "app")

    def busy_seconds(self) -> float:
        return 0.0

    async def start(self, cause: int | None) -> bool:
        raise Unplayable("Greenroom does not run this app.")

    async def kill(self, by: Literal["step", "fault"], cause: int | None, name: str | None = None) -> None:
        raise Unplayable("Greenroom does not run this app.")

    async def look_out(self, needed: Callable[[], bool]) -> None:
        """Notice when an app that was away listens again."""
        while needed():
            if not self.ready and self._unreached is not None and await self._listens(URL(self._unreached)):
                self.ready = True
            await asyncio.sleep(_PROBE_EVERY)

    async def _listens(self, url: URL) -> bool:
        if not self._reach.allows(url):
            return False
        try:
            async with asyncio.timeout(_PROBE_WITHIN):
                _, writer = await asyncio.open_connection(url.raw_host, url.port)
        except (OSError, TimeoutError):
            return False
        writer.close()
        return True

    def _on_entry(self, entry: Entry) -> None:
        if entry.kind == "delivery" and entry.data["type"] != "mail" and entry.data["failure"] != "dropped":
            self.ready = entry.data["failure"] != "connection"
            self._unreached = self.spec.webhooks.get(entry.service or "")
        elif entry.kind == "app" and entry.data["event"] == "socket":
            self.ready = True
