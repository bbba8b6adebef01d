"""Where the app sends its checkpoints, and the vendors their webhooks."""

import socket
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import orjson
from aiohttp import web
from aiohttp.typedefs import Handler

from greenroom.observe.reports import parse_checkpoints
from greenroom.observe.watcher import Watcher
from greenroom.store import StoreError
from greenroom_core.clock import to_iso
from greenroom_core.jsonbody import json_or_text
from greenroom_core.observing import MALFORMED, same_signature
from greenroom_relay.checkpoints import MAX_BYTES, Malformed
from greenroom_relay.relay import quiet_log


def _json(status: int, body: Any, **headers: str) -> web.Response:
    return web.Response(status=status, body=orjson.dumps(body), content_type="application/json", headers=headers)


def _error(status: int, message: str, field: str | None = None) -> web.Response:
    headers = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}.get(status, {})
    return _json(status, {"error": {"message": message, "field": field}}, **headers)


@web.middleware
async def _errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except Malformed as error:
        return _error(error.status, str(error), error.field or None)
    except StoreError:
        return _error(503, "The store cannot be written. Send this again.")
    except web.HTTPRequestEntityTooLarge:
        return _error(413, f"The body is larger than the limit of {MAX_BYTES:,} bytes.")
    except web.HTTPClientError as error:
        return _error(error.status, "The routes are POST /checkpoints, GET /clock and POST /webhooks/SERVICE.")
    except (web.RequestPayloadError, ConnectionError):
        return _error(400, "The body broke off, or is not encoded as it says.")


class _Routes:
    def __init__(self, watcher: Watcher, token: str) -> None:
        self._watcher = watcher
        self._token = token

    def _require_token(self, request: web.Request) -> None:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not same_signature(token.strip(), self._token):
            raise Malformed("", "Send the observer's token, as 'Authorization: Bearer TOKEN'.", 401)

    async def checkpoints(self, request: web.Request) -> web.Response:
        self._require_token(request)
        checkpoints, listed = parse_checkpoints(await request.read())
        answers = [{"seq": number} for number in await self._watcher.report(checkpoints)]
        return _json(201, answers if listed else answers[0])

    async def clock(self, request: web.Request) -> web.Response:
        self._require_token(request)
        now = round(time.time(), 3)
        return _json(200, {"now": to_iso(now, "milliseconds"), "epoch": now, "pinned": False})

    async def health(self, request: web.Request) -> web.Response:
        return _json(200, {"ok": True})

    async def webhook(self, request: web.Request) -> web.Response:
        access = self._watcher.accesses.get(request.match_info["service"])
        if access is None or access.secret is None:
            return _error(404, "That service is not observed, or the secret that signs its webhooks is not set.")
        body, headers = await request.read(), {name.lower(): value for name, value in request.headers.items()}
        if not access.observer.is_signed(headers, body, access.secret, access.env, time.time()):
            return _error(401, "The signature is wrong, or too old.")
        payload, records = json_or_text(body), list[str]()
        with suppress(*MALFORMED):  # It is about nothing that is read.
            records = [str(name) for name in access.observer.hinted(payload)]
        await self._watcher.hint(access.service, records)
        return _json(200, access.observer.reply(payload) if isinstance(payload, dict) else {})


@asynccontextmanager
async def listening(watcher: Watcher, listener: socket.socket, token: str) -> AsyncIterator[None]:
    routes, app = _Routes(watcher, token), web.Application(middlewares=[_errors_as_json], client_max_size=MAX_BYTES)
    app.router.add_post("/checkpoints", routes.checkpoints)
    app.router.add_get("/clock", routes.clock)
    app.router.add_get("/healthz", routes.health)
    app.router.add_post("/webhooks/{service}", routes.webhook)
    runner = web.AppRunner(app, access_log=None, logger=quiet_log, shutdown_timeout=2)
    await runner.setup()
    try:
        await web.SockSite(runner, listener).start()
        yield
    finally:
        await runner.cleanup()
