"""The app's WebSockets to the twins that deliver over one."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import orjson
from aiohttp import WSCloseCode, WSMsgType, web

from greenroom_core.jsonbody import decode_json
from greenroom_core.twin import SocketTwin
from greenroom_core.wire import Outcome, Site, Webhook
from greenroom_core.world import World

MAX_CONNECTIONS = 10
MAX_FRAME = 1024 * 1024


@dataclass(eq=False)
class _Line:
    socket: web.WebSocketResponse
    awaited: dict[str, asyncio.Future[Outcome]] = field(default_factory=dict)

    def end(self, id: str, outcome: Outcome) -> None:
        if (answer := self.awaited.pop(id, None)) is not None and not answer.done():
            answer.set_result(outcome)


class Switchboard:
    """Once the app has opened a socket to a service, none of that service's deliveries goes over HTTP."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._lines: dict[str, list[_Line]] = {}

    def carries(self, service: str) -> bool:
        return service in self._lines

    def switch_on(self, service: str) -> None:
        self._lines.setdefault(service, [])
        self._world.subscribed.add(service)

    async def connect(
        self, twin: SocketTwin, incoming: web.BaseRequest, is_open: Callable[[], bool]
    ) -> web.StreamResponse:
        """Serve one connection until it closes. The world may cease to be open during the handshake."""
        if len(self._lines.get(twin.service, ())) >= MAX_CONNECTIONS:
            return web.Response(status=429, text=f"An app has at most {MAX_CONNECTIONS} sockets open.")
        line = _Line(web.WebSocketResponse(max_msg_size=MAX_FRAME, compress=False, timeout=0.1))
        await line.socket.prepare(incoming)
        await line.socket.send_str(orjson.dumps(twin.greeting(len(self._lines.get(twin.service, ())) + 1)).decode())
        if not is_open():
            return line.socket
        self.switch_on(twin.service)
        self._lines[twin.service].append(line)
        try:
            self._world.record("app", {"event": "socket"}, service=twin.service)
            async for message in line.socket:
                if message.type in (WSMsgType.TEXT, WSMsgType.BINARY):
                    with suppress(ValueError):  # the vendor ignores what it cannot read
                        if (acknowledged := twin.acknowledgement(decode_json(message.data))) is not None:
                            line.end(acknowledged[0], Outcome(200, body=acknowledged[1]))
        finally:
            self._lines[twin.service].remove(line)
            for id in list(line.awaited):
                line.end(id, Outcome(failure="connection"))
        return line.socket

    async def close(self) -> None:
        """Hang up, so that the app connects again."""
        lines = [line for lines in self._lines.values() for line in lines]
        await asyncio.gather(*(line.socket.close(code=WSCloseCode.GOING_AWAY, drain=False) for line in lines))

    async def send(self, twin: SocketTwin, webhook: Webhook, site: Site) -> Outcome:
        """Send over the newest connection, and wait for the acknowledgement for as long as that stays open."""
        if not (lines := self._lines[twin.service]):
            return Outcome(failure="connection")
        line, (id, frame) = lines[-1], twin.frame(webhook, site)
        answer = line.awaited[id] = asyncio.Future[Outcome]()
        try:
            await line.socket.send_str(orjson.dumps(frame).decode())
            return await answer
        except ConnectionError:
            return Outcome(failure="connection")
        finally:
            line.awaited.pop(id, None)
