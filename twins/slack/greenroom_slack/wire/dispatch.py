"""From a Web API request to its method, and back."""

import re
from typing import Any

from greenroom_core.errors import Unsupported
from greenroom_core.routes import Route
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Request, Response
from greenroom_slack import workspace
from greenroom_slack.wire.args import Args
from greenroom_slack.wire.decode import Decoded, decode, presented_token
from greenroom_slack.wire.errors import JSON, SlackError, explained, refusal
from greenroom_slack.wire.registry import API, Method, routes

API_TEST = f"{API}api.test"
"""The one method that needs no token."""
_OPEN_SOCKET = f"{API}apps.connections.open"
"""The one method that takes the app's token, and not the bot's."""


def call_method(request: Request, tx: Transaction) -> Response:
    found = routes().match(request.method, request.path)
    if found is None:
        return refusal("unknown_method", {"req_method": request.path.removeprefix(API)})
    route = found[0]
    if route.handler is None:
        raise Unsupported(f"{request.method} {route.template}")
    try:
        has_app_token = presented_token(request) == workspace.app_token(request.site)
        if route.template != API_TEST and has_app_token != (route.template == _OPEN_SOCKET):
            raise SlackError("not_allowed_token_type")
        decoded = decode(request)
        reply = route.handler.handler(tx, _arguments(request, decoded, route, route.handler))
    except SlackError as error:
        tx.rollback()
        return refusal(error.code, error.extra)
    return Response(200, _success(reply, decoded.warnings), JSON | {"x-oauth-scopes": workspace.SCOPES})


def _arguments(request: Request, decoded: Decoded, route: Route[Method], served: Method) -> Args:
    if any(re.search(r"\[.*\]", name[:200]) for name in decoded.query | decoded.form):
        raise SlackError("invalid_array_arg")
    args = Args(decoded.query | decoded.form | (decoded.json if served.json else {}), request.site)
    for name in args.values:
        if name in route.params and name not in served.takes:
            raise Unsupported(f"the parameter {name} of {request.method} {route.template}")
    if missing := [name for name in served.needs if name not in args]:
        raise explained("invalid_arguments", [f"missing required field: {name}" for name in missing])
    return args


def _success(reply: dict[str, Any], warnings: tuple[str, ...]) -> dict[str, Any]:
    body = {"ok": True} | reply
    if listed := [*filter(None, [reply.get("warning")]), *warnings]:
        metadata = reply.get("response_metadata", {}) | {"warnings": listed}
        return body | {"warning": ",".join(listed), "response_metadata": metadata}
    return body
