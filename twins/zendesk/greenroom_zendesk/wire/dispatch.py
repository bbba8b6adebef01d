"""From a request to its route, and back."""

import functools
import json
from dataclasses import replace
from pathlib import Path

import orjson

from greenroom_core.errors import Unsupported
from greenroom_core.routes import RouteTable
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Request, Response, Trouble
from greenroom_zendesk import attachments
from greenroom_zendesk.kinds import is_agent
from greenroom_zendesk.wire import auth, errors
from greenroom_zendesk.wire.context import Context
from greenroom_zendesk.wire.decode import plain_path, read_query
from greenroom_zendesk.wire.routes import SERVED, Served

# The twin enforces no rate limit, so these never run down.
_HEADERS = {
    "X-Zendesk-API-Version": "v2",
    "X-Rate-Limit": "700",
    "X-Rate-Limit-Remaining": "699",
    "ratelimit-limit": "700",
    "ratelimit-remaining": "699",
    "ratelimit-reset": "60",
}
# Zendesk takes these on more routes than its spec says.
_UNLISTED = ("async", "include", "sort", "sort_by", "sort_order")
_LONGEST_WARNING = 2000
_ANONYMOUS = {"id": None, "url": None, "name": "Anonymous user", "email": "invalid@example.com", "role": "end-user"}


@functools.cache
def table() -> RouteTable[Served]:
    routes: RouteTable[Served] = RouteTable(orjson.loads((Path(__file__).parent.parent / "catalog.json").read_bytes()))
    for served in SERVED:
        routes.serve(served.method, served.template, served)
    return routes


def handle(request: Request, tx: Transaction) -> Response:
    tx.idempotency_key = request.headers.get("idempotency-key") or None
    try:
        response = _answer(request, tx)
    except errors.ApiError as error:
        tx.rollback()
        return error.response()
    return replace(response, headers=_HEADERS | dict(response.headers))


def trouble(request: Request, trouble: Trouble) -> Response:
    match trouble.kind:
        case "auth_error":
            asks_who = (request.method, plain_path(request.path)) == ("GET", "/api/v2/users/me")
            if asks_who and "authorization" not in request.headers:
                return Response(200, {"user": _ANONYMOUS}, refused="No credentials: answered as the anonymous user")
            error = errors.unauthenticated(bearer=auth.is_bearer(request))
        case "rate_limit":
            error = errors.coded("APIRateLimitExceeded")
        case "server_error":
            error = errors.coded("InternalError")
        case "refuse":
            error = errors.coded(trouble.detail)
        case "unsupported":
            error = errors.described(501, "NotImplemented", trouble.detail)
        case "too_large":
            error = errors.described(413, "RequestEntityTooLarge", trouble.detail)
    return error.response()


def _answer(request: Request, tx: Transaction) -> Response:
    if request.handout:
        return attachments.download(request, tx)
    user = auth.caller(request, tx)
    matched = table().match(request.method, plain_path(request.path))
    if matched is None:
        raise errors.coded("InvalidEndpoint")
    route, variables = matched
    served = route.handler
    if served is None:
        raise Unsupported(str(route) if route.method == request.method else f"{request.method} {request.path}")
    if not (served.end_users or is_agent(user)) or (served.admins and user["role"] != "admin"):
        raise errors.forbidden()
    query = read_query(request)
    ctx = Context(tx, request, str(route), route.params, user, {n: query[n] for n in query if n in served.query})
    for name, value in query.items():
        if name in served.query:
            continue
        if value and (name in route.params or name in _UNLISTED):
            raise ctx.unsupported(name)
        ctx.ignored.append(name)
    answer = served.function(ctx, *variables)
    response = answer if isinstance(answer, Response) else Response(200, answer)
    return replace(response, headers={**response.headers, **_warning(ctx.ignored)})


def _warning(ignored: list[str]) -> dict[str, str]:
    if not ignored:
        return {}
    # As ASCII JSON, because the names are the caller's own text.
    keys = json.dumps(list(dict.fromkeys(ignored)))[:_LONGEST_WARNING]
    return {"X-Zendesk-API-Warn": f"{{:allowed_parameters=>{{:unpermitted_keys=>{keys}, :invalid_values=>[]}}}}"}
