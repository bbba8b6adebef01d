"""Every request for a page comes through here: the guard, the route, the content policy, and failures as pages."""

import logging
from typing import TYPE_CHECKING

from aiohttp import web

from greenroom.errors import InputError
from greenroom.service.errors import Refused
from greenroom.service.sessions import PLACE
from greenroom.service.web import comparing, fidelity, lists, receipts, runs, signing, worlds
from greenroom.service.web.states import States
from greenroom.service.web.visit import Given, Page, Site, Visit
from greenroom.store import Home, Store, StoreError
from greenroom_relay.tenant import Unavailable

if TYPE_CHECKING:
    from greenroom.service.api.guard import Guard
    from greenroom.service.service import Service

log = logging.getLogger("greenroom.service")

_PAGES: list[Page] = [
    page for module in (signing, lists, receipts, runs, worlds, comparing, fidelity) for page in module.pages
]
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
        "frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",  # with `no-referrer`, a browser would post our own forms with `Origin: null`
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_NO_PAGE = "There is no page at this address."


class Pages:
    def __init__(
        self, guard: "Guard", store: Store, home: Home, service: "Service | None" = None, given: Given | None = None
    ) -> None:
        self._site = Site(guard, store, home, service, States(store), given or Given())

    def claims(self, request: web.Request) -> bool:
        return bool(PLACE.match(request.path)) or any(page.path.fullmatch(request.path) for page in _PAGES)

    async def answer(self, request: web.Request) -> web.Response:
        place = found[0] if (found := PLACE.match(request.path)) else ""
        visit = Visit(self._site, request, place, request.path[len(place) :].encode(errors="replace").decode())
        try:
            response = await self._answer(visit)
        except Exception as error:
            status, message = _explain(error)
            response = signing.form(visit) if status == 401 else _failure(visit, status, message)
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    async def _answer(self, visit: Visit) -> web.Response:
        method = "GET" if visit.request.method == "HEAD" else visit.request.method
        matches = ((page, page.path.fullmatch(visit.path)) for page in _PAGES if page.method == method)
        page, match = next(((page, match) for page, match in matches if match), (None, None))
        self._site.guard.admit_to_page(visit.request, visit.place, public=page is not None and page.public)
        if page is None or match is None:
            raise Refused(404, _NO_PAGE)
        if self._site.service is not None and self._site.service.stopping:
            raise Refused(503, "The service is stopping. Start it again, and load this page again.")
        visit.parts = match.groupdict()
        return await page.handler(visit)


def _failure(visit: Visit, status: int, message: str) -> web.Response:
    return visit.page("failure.html", status=status, code=status, message=message)


def _explain(error: Exception) -> tuple[int, str]:
    match error:
        case Refused():
            return error.status, str(error)
        case StoreError() | Unavailable():
            log.info("A page was put off: %s", error)
            return 503, "The store cannot be used just now. Load this page again in a moment. The log says why."
        case InputError():
            return 400, str(error)
        case web.HTTPException() | web.RequestPayloadError() | ConnectionError():
            return 400, "The request cannot be read. Load the page again."
    log.error("A page failed", exc_info=error)
    return 500, "Greenroom itself failed. Its log says more. Please report this bug."
