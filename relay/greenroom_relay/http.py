"""The HTTP listener: all the vendors' APIs on one port, with `/checkpoints` and `/clock`."""

from dataclasses import replace

import orjson
from aiohttp import hdrs, web
from aiohttp.http import HttpProcessingError

from greenroom_core.clock import to_iso
from greenroom_core.twin import SocketTwin
from greenroom_core.wire import HANDOUT_PREFIX, SOCKET_PATH, Request, Response, Site, Trouble
from greenroom_relay.checkpoints import take_checkpoints
from greenroom_relay.directory import Directory, Door
from greenroom_relay.exchange import Exchange
from greenroom_relay.tenant import Closed, Tenant

MAX_BODY = 8 * 1024 * 1024


class HttpListener:
    def __init__(self, directory: Directory) -> None:
        self._directory = directory

    async def __call__(self, incoming: web.BaseRequest) -> web.StreamResponse:
        try:
            if (door := self._socket_door(incoming)) is not None:
                with door.tenant.working():
                    twin = door.tenant.apis[door.service]
                assert isinstance(twin, SocketTwin)
                return await door.tenant.sockets.connect(twin, incoming)
            if (response := await self._answer(incoming)) is not None:
                return _to_wire(response)
        except Closed:
            return _to_wire(_error(503, "This run has ended."))
        except (HttpProcessingError, web.RequestPayloadError, web.HTTPBadRequest):
            return _to_wire(_error(400, "The request cannot be read."))
        except ConnectionError:
            pass
        except Exception as error:  # left off the record, Greenroom's failure would be judged as the app's
            if self._directory.default is not None:
                self._directory.default.halt(error)
        if incoming.transport is not None:
            incoming.transport.abort()
        return web.Response()

    def _socket_door(self, incoming: web.BaseRequest) -> Door | None:
        if (
            not incoming.path.startswith(HANDOUT_PREFIX)
            or incoming.headers.get(hdrs.UPGRADE, "").lower() != "websocket"
        ):
            return None
        door = self._directory.handouts.get(incoming.path.removeprefix(HANDOUT_PREFIX).removesuffix(SOCKET_PATH))
        return door if door is not None and isinstance(door.tenant.apis[door.service], SocketTwin) else None

    async def _answer(self, incoming: web.BaseRequest) -> Response | None:
        default = self._directory.default
        if default is None:
            raise Closed
        path, _, query = _text(incoming.rel_url.raw_path_qs).partition("?")
        headers = {name.lower(): _text(", ".join(incoming.headers.getall(name))) for name in incoming.headers}
        path = "/" + path.lstrip("/")  # a base URL with a slash at its end, joined to a path
        with default.traffic.call():
            body = await _read(incoming)
        request = Request(Site("relay", default.origin, b""), incoming.method, path, query, headers, body or b"")
        if path.rstrip("/") in ("/checkpoints", "/clock"):
            return await self._own_route(request, body)
        return await self._vendor_route(default, request, too_large=body is None)

    async def _own_route(self, request: Request, body: bytes | None) -> Response | None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        tenant = self._directory.relay_tokens.get(token.strip()) if scheme.lower() == "bearer" else None
        if tenant is None:
            return _error(401, "Send 'Authorization: Bearer' and the value of GREENROOM_RELAY_TOKEN.")
        method = "GET" if request.path.startswith("/clock") else "POST"
        if request.method != method:
            return replace(_error(405, f"{request.path} takes {method}."), headers={"Allow": method})
        if method == "GET":
            clock = tenant.world.clock
            now = clock.now()
            return Response(200, {"now": to_iso(now, "milliseconds"), "epoch": now, "pinned": clock.pinned})
        response = await take_checkpoints(tenant, body)
        await tenant.stored()
        return response

    async def _vendor_route(self, default: Tenant, request: Request, *, too_large: bool) -> Response | None:
        if request.path.startswith(HANDOUT_PREFIX):
            token, _, rest = request.path.removeprefix(HANDOUT_PREFIX).partition("/")
            door, request = self._directory.handouts.get(token), replace(request, path=f"/{rest}", handout=True)
            if door is None:
                return _error(404, "No open world handed out this URL.")
        elif (door := self._door(default, request)) is None:
            return self._stranger(default, request, too_large=too_large)
        exchange = Exchange(door.tenant, replace(request, site=door.tenant.sites[door.service]))
        if too_large:
            return _refuse_size(exchange)
        with door.tenant.traffic.call():
            return await exchange.answer()

    def _door(self, default: Tenant, request: Request) -> Door | None:
        """A minted credential opens its own service, but not a route that is plainly another vendor's."""
        for service, twin in default.apis.items():
            door = self._directory.credentials.get(twin.presented(request) or "")
            if door is not None and door.service == service:
                if twin.knows(request.method, request.path):
                    return door
                owner = _owner(default, request)
                return None if owner and default.apis[owner].knows(request.method, request.path) else door
        return None

    def _stranger(self, default: Tenant, request: Request, *, too_large: bool) -> Response:
        service = _owner(default, request)
        if service is None:
            return _error(404, "This is no path of a vendor that Greenroom has a twin of.")
        twin, request = default.apis[service], replace(request, site=default.sites[service])
        exchange = Exchange(default, request)
        if too_large:
            return _refuse_size(exchange)
        reason = "a credential that this run did not mint" if twin.presented(request) else "no credential"
        return exchange.turn_away(Trouble("auth_error"), reason)


def _owner(tenant: Tenant, request: Request) -> str | None:
    """The service whose path this is: one that has the very route, or else the one with the longest prefix."""
    claims = [
        (twin.knows(request.method, request.path), len(prefix), service)
        for service, twin in tenant.apis.items()
        for prefix in twin.prefixes
        if request.path.startswith(prefix)
    ]
    return max(claims)[2] if claims else None


def _refuse_size(exchange: Exchange) -> Response:
    reason = f"The request's body is larger than Greenroom's limit of {MAX_BODY:,} bytes."
    return exchange.turn_away(Trouble("too_large", reason), reason)


async def _read(incoming: web.BaseRequest) -> bytes | None:
    """The body, or None if it is too large."""
    if (incoming.content_length or 0) > MAX_BODY:
        return None
    if incoming.headers.get(hdrs.EXPECT, "").lower() == "100-continue":
        await incoming.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        incoming.writer.output_size = 0
    body = bytearray()
    while chunk := await incoming.content.readany():
        body += chunk
        if len(body) > MAX_BODY:
            return None
    return bytes(body)


def _text(raw: str) -> str:
    """aiohttp keeps bytes that are not UTF-8 as surrogates, which JSON cannot hold."""
    return raw if raw.isascii() else raw.encode(errors="replace").decode()


def _error(status: int, message: str) -> Response:
    return Response(status, {"error": {"message": message}})


def _to_wire(response: Response) -> web.Response:
    is_json = response.body is not None and not isinstance(response.body, bytes)
    wire = web.Response(status=response.status, body=orjson.dumps(response.body) if is_json else response.body)
    if is_json:
        wire.headers[hdrs.CONTENT_TYPE] = "application/json"
    wire.headers.update(response.headers)
    return wire
