"""Signing in and out, and the files that the form for it needs."""

import re

from aiohttp import web

from greenroom.pages.rendering import asset
from greenroom.service.errors import Refused
from greenroom.service.sessions import COOKIE, SESSION_SECONDS
from greenroom.service.web.visit import Table, Visit, redirect

pages = Table()

_ASSETS = {
    "base.css": "text/css",
    "timeline.css": "text/css",
    "results.css": "text/css",
    "world.css": "text/css",
    "pages.js": "text/javascript",
    "icon.svg": "image/svg+xml",
}


def form(visit: Visit, *, problem: str | None = None, onward: str | None = None) -> web.Response:
    """In place of the page that was asked for, which it then leads to."""
    if onward is None:
        onward = visit.request.raw_path.removeprefix(visit.place) if visit.request.method == "GET" else "/"
    return visit.page("sign_in.html", status=401, problem=problem, onward=_own_path(onward))


@pages.add("GET /static/{name}", public=True)
async def static(visit: Visit) -> web.Response:
    name = visit.parts["name"]
    if name not in _ASSETS:
        raise Refused(404, "There is no such file.")
    return web.Response(text=asset(name), content_type=_ASSETS[name])


@pages.add("GET /sign-in", public=True)
async def sign_in_by_link(visit: Visit) -> web.Response:
    ticket, onward = visit.asked("ticket"), visit.asked("next") or "/"
    if ticket and visit.site.guard.sessions.redeem(ticket):
        return _signed_in(visit, onward)
    return form(visit, problem=ticket and "That link has been used, or is more than five minutes old.", onward=onward)


@pages.add("POST /sign-in", public=True)
async def sign_in(visit: Visit) -> web.Response:
    sent = await visit.form()
    token, onward = (sent.get(name, [""])[0] for name in ("token", "next"))
    if visit.site.guard.is_token(token):
        return _signed_in(visit, onward)
    return form(visit, problem="That is not this service's token.", onward=onward)


@pages.add("POST /sign-out")
async def sign_out(visit: Visit) -> web.Response:
    response = redirect(visit.url())
    response.del_cookie(COOKIE, path=f"{visit.place}/")
    return response


def _signed_in(visit: Visit, onward: str) -> web.Response:
    place, cookie = visit.site.guard.sessions.begin()
    response = redirect(place + _own_path(onward))
    secure = visit.request.headers.get("Origin", "").startswith("https:") or None
    response.set_cookie(
        COOKIE, cookie, path=f"{place}/", max_age=SESSION_SECONDS, httponly=True, samesite="Lax", secure=secure
    )
    return response


def _own_path(path: str) -> str:
    return path if re.fullmatch(r"/(?!/)[!-\[\]-~]{0,2000}", path) and ".." not in path.partition("?")[0] else "/"
