"""All that the control port asks of a request before a route sees it."""

import hashlib
import hmac

from aiohttp import web

from greenroom.service.api.table import Route
from greenroom.service.errors import Refused
from greenroom.service.sessions import COOKIE, Sessions
from greenroom.store import QueryError
from greenroom_core.errors import did_you_mean
from greenroom_relay.guards import Hosts

MAX_BODY = 8 * 1024 * 1024
TOO_LARGE = f"The body is larger than the limit of {MAX_BODY:,} bytes."


class Guard:
    def __init__(self, hosts: Hosts, token: str) -> None:
        self._hosts = hosts
        self._token = _digest(token)
        self.sessions = Sessions(token)

    def admit(self, request: web.Request, route: Route | None) -> None:
        """Raises. A probe comes under whatever name its platform gives the service, so a public route takes any."""
        if route is not None and route.public:
            return
        if refusal := self._hosts.refusal(request):
            raise Refused(403, refusal)
        if not self._bears_token(request):
            raise Refused(
                401, "Send 'Authorization: Bearer' and the token that 'greenroom serve' printed or was given."
            )
        if (request.content_length or 0) > MAX_BODY:
            raise Refused(413, TOO_LARGE)
        if route is not None:
            _require_known_parameters(request, route)

    def admit_to_page(self, request: web.Request, place: str, *, public: bool) -> None:
        """Raises. A session opens pages and never the API. `public` is for the form that signs in, and its assets."""
        if refusal := self._hosts.refusal(request):
            raise Refused(403, refusal)
        if self._bears_token(request):
            return
        if request.method == "POST" and "Origin" not in request.headers:
            raise Refused(403, "A form must be posted from one of these pages. Open the page again, and post it there.")
        if not (public or (place and self.sessions.is_valid(place, request.cookies.get(COOKIE, "")))):
            raise Refused(401, "Sign in first.")

    def is_token(self, given: str) -> bool:
        return hmac.compare_digest(_digest(given.strip()), self._token)

    def _bears_token(self, request: web.Request) -> bool:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        return self.is_token(token) and scheme.lower() == "bearer"


def _require_known_parameters(request: web.Request, route: Route) -> None:
    for name in request.query:
        shown = ascii(name[:100])
        if name not in route.query:
            takes = f" It takes {', '.join(route.query)}." if route.query else ""
            hint = did_you_mean(name[:100], route.query)
            raise QueryError(shown[1:-1], f"This route has no parameter {shown}.{hint}{takes}")
        if len(request.query.getall(name)) > 1:
            raise QueryError(name, f"The parameter {shown} is given twice. Give it once.")


def _digest(token: str) -> bytes:
    """Digests have one length, so comparing them does not even tell the token's."""
    return hashlib.sha256(token.encode(errors="replace")).digest()
