"""The HTTP listener: all the vendors' APIs on one port, with the relay's own routes."""

from collections.abc import Awaitable
from dataclasses import replace

import orjson
from aiohttp import hdrs, web
from aiohttp.http import HttpProcessingError
from multidict import CIMultiDict

from greenroom_core.clock import to_iso
from greenroom_core.twin import SocketTwin
from greenroom_core.wire import HANDOUT_PREFIX, SOCKET_PATH, Request, Response, Site, Trouble
from greenroom_relay.checkpoints import take_checkpoints
from greenroom_relay.directory import Directory, Door
from greenroom_relay.doors import Barred, find_door, owner_of
from greenroom_relay.exchange import Exchange
from greenroom_relay.guards import Hosts
from greenroom_relay.otlp import drop_signal, take_spans
from greenroom_relay.tenant import Closed, Tenant, Unavailable

MAX_BODY = 8 * 1024 * 1024
_NOWHERE = Site("relay", "", b"")


class HttpListener:
    def __init__(self, directory: Directory, hosts: Hosts | None = None) -> None:
        self._directory = directory
        self._hosts = hosts

    async def __call__(self, incoming: web.BaseRequest) -> web.StreamResponse:
        if self._hosts is not None and (refusal := self._hosts.refusal(incoming)):
            return _to_wire(_error(403, refusal))
        if self._directory.shared:
            await self._directory.loaded.wait()
        return await self._serve(incoming)

    async def _serve(self, incoming: web.BaseRequest) -> web.StreamResponse:
        request = _head(incoming)
        try:
            if (door := self._socket_door(request)) is not None:
                return await _connect(door, incoming)
            body = await self._receive(incoming) if incoming.body_exists else b""
            request.body = body or b""
            if (response := await self._answer(request, too_large=body is None)) is not None:
                return _to_wire(response)
        except Unavailable:
            return _to_wire(self._put_off(request))
        except Closed:
            return _to_wire(_error(503, "This run has ended."))
        except (HttpProcessingError, web.RequestPayloadError, web.HTTPBadRequest):
            return _to_wire(_error(400, "The request cannot be read."))
        except ConnectionError:
            pass
        except Exception as error:  # left off the record, Greenroom's failure would be judged as the app's
            if self._directory.shared:
                raise
            if self._directory.default is not None:
                self._directory.default.halt(error)
        if incoming.transport is not None:
            incoming.transport.abort()
        return web.Response()

    def _socket_door(self, request: Request) -> Door | None:
        if not request.path.startswith(HANDOUT_PREFIX) or request.headers.get("upgrade", "").lower() != "websocket":
            return None
        door = self._directory.handouts.get(request.path.removeprefix(HANDOUT_PREFIX).removesuffix(SOCKET_PATH))
        return door if door is not None and isinstance(door.tenant.apis[door.service], SocketTwin) else None

    async def _receive(self, incoming: web.BaseRequest) -> bytes | None:
        """A call is in flight while its body comes, except on a shared relay: there only the body may say whose."""
        if self._directory.shared or self._directory.default is None:
            return await _read_body(incoming)
        with self._directory.default.traffic.call():
            return await _read_body(incoming)

    async def _answer(self, request: Request, *, too_large: bool) -> Response | None:
        if not self._directory.serving:
            raise Unavailable
        if request.path.rstrip("/") in _OWN_ROUTES:
            return await self._own_route(request, None if too_large else request.body)
        if request.path.startswith(HANDOUT_PREFIX):
            token, _, rest = request.path.removeprefix(HANDOUT_PREFIX).partition("/")
            if (door := self._directory.handouts.get(token)) is None:
                return _error(404, "No open world handed out this URL.")
            return await _enter(door, replace(request, path=f"/{rest}", handout=True), too_large=too_large)
        found = find_door(self._directory, request)
        if isinstance(found, Door):
            return await _enter(found, request, too_large=too_large)
        match found:
            case Barred(service, reason, Tenant() as witness):
                return await _enter(Door(witness, service), request, too_large=too_large, barred=reason)
            case Barred(service):
                return self._directory.apis[service].trouble(request, Trouble("auth_error"))
        return _error(404, "This is no path of a vendor that Greenroom has a twin of.")

    async def _own_route(self, request: Request, body: bytes | None) -> Response | None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        tenant = self._directory.relay_tokens.get(token.strip()) if scheme.lower() == "bearer" else None
        if tenant is None:
            return _error(401, "Send 'Authorization: Bearer' and the value of GREENROOM_RELAY_TOKEN.")
        method, handler = _OWN_ROUTES[request.path.rstrip("/")]
        if request.method != method:
            return replace(_error(405, f"{request.path} takes {method}."), headers={"Allow": method})
        return await _once_stored(tenant, handler(tenant, request, body))

    def _put_off(self, request: Request) -> Response:
        """A 503 that the vendor's SDK reads, and retries."""
        door = self._directory.handouts.get(request.path.removeprefix(HANDOUT_PREFIX).partition("/")[0])
        service = door.service if door else owner_of(self._directory, request)
        if service is None:
            response = _error(503, "Nothing can be stored just now. Try again.")
        else:
            response = self._directory.apis[service].trouble(request, Trouble("server_error"))
        return replace(response, status=503, headers={**response.headers, "Retry-After": "1"})


def _head(incoming: web.BaseRequest) -> Request:
    path, _, query = _text(incoming.rel_url.raw_path_qs).partition("?")
    headers: dict[str, str] = {}
    for name, value in incoming.headers.items():
        name, value = name.lower(), value if value.isascii() else _text(value)
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    path = "/" + path.lstrip("/")  # a base URL with a slash at its end, joined to a path
    return Request(_NOWHERE, incoming.method, path, query, headers)


async def _connect(door: Door, incoming: web.BaseRequest) -> web.StreamResponse:
    with door.tenant.working():
        twin = door.tenant.apis[door.service]
    assert isinstance(twin, SocketTwin)
    return await door.tenant.sockets.connect(twin, incoming, lambda: door.tenant.open)


def _enter(door: Door, request: Request, *, too_large: bool, barred: str | None = None) -> Awaitable[Response | None]:
    """`barred` is why the call's credential is refused, if it is."""
    request.site = door.tenant.sites[door.service]
    return _once_stored(door.tenant, _exchange(door.tenant, request, too_large, barred))


async def _exchange(tenant: Tenant, request: Request, too_large: bool, barred: str | None) -> Response | None:
    exchange = Exchange(tenant, request)
    if too_large:
        return _refuse_size(exchange)
    return await exchange.answer() if barred is None else exchange.turn_away(Trouble("auth_error"), barred)


async def _once_stored(tenant: Tenant, answering: Awaitable[Response | None]) -> Response | None:
    """Every answer of a world leaves by here, so none tells of what could yet be lost. A bug halts that world alone."""
    with tenant.traffic.call():
        try:
            response = await answering
        except Closed:
            await tenant.stored()
            raise
        except Exception as error:
            tenant.halt(error)
            raise Closed from error
        await tenant.stored()
    return response


async def _clock(tenant: Tenant, request: Request, body: bytes | None) -> Response | None:
    if tenant.suspended:
        raise Unavailable
    clock = tenant.world.clock
    now = clock.now()
    return Response(200, {"now": to_iso(now, "milliseconds"), "epoch": now, "pinned": clock.pinned})


_OWN_ROUTES = {
    "/checkpoints": ("POST", take_checkpoints),
    "/v1/traces": ("POST", take_spans),
    "/v1/metrics": ("POST", drop_signal),
    "/v1/logs": ("POST", drop_signal),
    "/clock": ("GET", _clock),
}


def _refuse_size(exchange: Exchange) -> Response:
    reason = f"The request's body is larger than Greenroom's limit of {MAX_BODY:,} bytes."
    return exchange.turn_away(Trouble("too_large", reason), reason)


async def _read_body(incoming: web.BaseRequest) -> bytes | None:
    """The body, or None if it is too large."""
    if (incoming.content_length or 0) > MAX_BODY:
        return None
    if incoming.headers.get(hdrs.EXPECT, "").lower() == "100-continue":
        await incoming.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        incoming.writer.output_size = 0
    if incoming.content.is_eof():  # a small body comes with its head
        whole = incoming.content.read_nowait()
        return whole if len(whole) <= MAX_BODY else None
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
    headers = CIMultiDict(response.headers)
    if is_json:
        headers.setdefault(hdrs.CONTENT_TYPE, "application/json")
    body = orjson.dumps(response.body) if is_json else response.body
    return web.Response(status=response.status, body=body, headers=headers)
