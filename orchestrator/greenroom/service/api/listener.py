"""The control port: the routes behind one guard, and every failure of the API as JSON."""

import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from greenroom.errors import InputError
from greenroom.service.api import comparisons, health, runs, stream, traces
from greenroom.service.api.agents import answer_agent
from greenroom.service.api.guard import MAX_BODY, TOO_LARGE, Guard
from greenroom.service.api.openapi import describe
from greenroom.service.api.table import Ask, Route, json_response
from greenroom.service.errors import Refused
from greenroom.service.importing import import_aside
from greenroom.service.listening import answering
from greenroom.service.service import Service
from greenroom.store import QueryError, StoreError
from greenroom_relay.guards import Hosts
from greenroom_relay.tenant import Closed, Unavailable

if TYPE_CHECKING:
    from greenroom.service.web.pages import Pages

log = logging.getLogger("greenroom.service")

_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
_BY_STATUS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}
_FROM_AIOHTTP = {404: "There is no such route. /api/openapi.json lists them.", 413: TOO_LARGE}


async def read_description(ask: Ask) -> Any:
    """Read the OpenAPI 3.1 description of these routes."""
    return _description()


ROUTES = (
    *(route for module in (runs, traces, comparisons, stream, health) for route in module.routes),
    Route("GET", "/api/openapi.json", read_description, dict[str, Any]),
)
_description = cache(partial(describe, ROUTES))


@asynccontextmanager
async def control_listener(service: Service, listener: socket.socket, hosts: Hosts, token: str) -> AsyncIterator[None]:
    guard, routes = Guard(hosts, token), dict[web.AbstractRoute, Route]()

    @cache
    def pages() -> "Pages":
        from greenroom.service.web.pages import Pages

        return Pages(guard, service.store, service.home, service)

    @web.middleware
    async def guarded(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            if request.match_info.http_exception is not None:  # no route of the API, so perhaps a page
                await import_aside("greenroom.service.web.pages")
                if pages().claims(request):
                    return await pages().answer(request)
            route = routes.get(request.match_info.route)
            guard.admit(request, route)
            if service.stopping and (route is None or route.handler is not health.health):
                raise Refused(503, "The service is stopping.")
            return await handler(request)
        except Exception as error:
            return _failure(error)

    app = web.Application(middlewares=[guarded], client_max_size=MAX_BODY)
    app.on_response_prepare.append(_add_headers)
    for route in ROUTES:
        # Left to itself, aiohttp takes no brace in a variable, and a key may hold any text.
        path = route.path.replace("}", ":[^/]+}")
        for method in (route.method, "HEAD") if route.public else (route.method,):  # some probes ask with HEAD
            routes[app.router.add_route(method, path, partial(_answer, service, route))] = route
    app.router.add_post("/mcp", partial(answer_agent, service))
    async with answering(app, listener):
        yield


async def _answer(service: Service, route: Route, request: web.Request) -> web.StreamResponse:
    answer = await route.handler(Ask(service, request))
    if isinstance(answer, web.StreamResponse):
        return answer
    return web.Response(status=route.status) if answer is None else json_response(route.status, answer)


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS | _BY_STATUS.get(response.status, {}))


def _failure(error: Exception) -> web.Response:
    status, message = _explain(error)
    problem = {"message": message} | ({"field": error.field} if isinstance(error, QueryError) else {})
    response = json_response(status, {"error": {k: v.encode(errors="replace").decode() for k, v in problem.items()}})
    if isinstance(error, web.HTTPMethodNotAllowed):
        response.headers["Allow"] = error.headers["Allow"]
    return response


def _explain(error: Exception) -> tuple[int, str]:
    match error:
        case Refused():
            return error.status, str(error)
        case StoreError() | Unavailable():
            # What the store says names its address, and a probe needs no token. The log has it.
            log.info("A request was put off: %s", error)
            return 503, "The store cannot be used just now, or this run is being rebuilt from it. Try again."
        case Closed():
            return 409, "This run takes no more work. Finish it or delete it."
        case InputError():
            return 400, str(error)
        case web.HTTPException():
            return error.status, _FROM_AIOHTTP.get(error.status, f"{error.reason}.")
        case HttpProcessingError() | web.RequestPayloadError() | ConnectionError():
            return 400, "The request cannot be read."
    log.error("A request failed", exc_info=error)
    return 500, "Greenroom itself failed. Its log says more. Please report this bug."
