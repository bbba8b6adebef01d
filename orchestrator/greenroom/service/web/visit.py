"""One request for a page, and the table of pages."""

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

from aiohttp import web

from greenroom.compare.reference import Reference
from greenroom.pages.rendering import environment
from greenroom.service.errors import Refused
from greenroom.service.web.states import States
from greenroom.store import Home, Run, Store

if TYPE_CHECKING:
    from greenroom.service.api.guard import Guard
    from greenroom.service.service import Service

MAX_FORM = 2**20


@dataclass(frozen=True)
class Given:
    """A verified `receipt` that `greenroom open` was given, with its folder, and its `reference`."""

    receipt: tuple[dict[str, Any], Path] | None = None
    reference: Reference | None = None


@dataclass(frozen=True)
class Site:
    """Under `greenroom open` there is no `service`, and so no world to act in."""

    guard: "Guard"
    store: Store
    home: Home
    service: "Service | None"
    states: States
    given: Given


@dataclass
class Visit:
    """`place` is the session's part of the path, `path` the rest, and `parts` the variables in it."""

    site: Site
    request: web.Request
    place: str
    path: str
    parts: Mapping[str, str] = field(default_factory=dict)

    def asked(self, name: str) -> str | None:
        """A form sends an empty field for what was not chosen."""
        return self.request.query.get(name, "").encode(errors="replace").decode() or None

    def number(self, name: str) -> int | None:
        if (text := self.asked(name)) is not None and not re.fullmatch(r"[0-9]{1,9}", text):
            raise Refused(400, f"The address has {name}={text[:40]}, where a whole number belongs. Take it out.")
        return None if text is None else int(text)

    async def form(self) -> dict[str, list[str]]:
        if self.request.content_type != "application/x-www-form-urlencoded":
            raise Refused(415, "This is not one of these pages' forms. Open the page again, and post it there.")
        if (self.request.content_length or MAX_FORM + 1) > MAX_FORM:
            raise Refused(413, f"A form holds at most {MAX_FORM:,} bytes, and states its length. Shorten the text.")
        fields: dict[str, list[str]] = {}
        try:
            for name, value in (await self.request.post()).items():
                fields.setdefault(name, []).append(str(value).replace("\r\n", "\n"))
        except (ValueError, LookupError) as error:
            raise Refused(400, "The form is not in UTF-8. Open the page again, and post it there.") from error
        return fields

    async def run(self) -> Run:
        id, service = self.parts["run"], self.site.service
        run = await self.site.store.run(service.id_of(id) if service else id)
        if run is None:
            raise Refused(404, "There is no run with this id. It may have been pruned, or be in another home.")
        return run

    def url(self, /, *segments: object, **query: object) -> str:
        path = "/".join(quote(str(segment), safe="") for segment in segments)
        given = urlencode({name: value for name, value in query.items() if value is not None})
        return f"{self.place}/{path}{'?' if given else ''}{given}"

    def again(self, /, **changed: object) -> str:
        """This page, with some of its parameters changed."""
        kept = {name: self.asked(name) for name in self.request.query if name not in ("done", "at")}
        return self.url(*self.path[1:].split("/"), **(kept | changed))

    def page(self, template: str, /, *, status: int = 200, **context: Any) -> web.Response:
        text = environment().get_template(template).render(visit=self, url=self.url, again=self.again, **context)
        return web.Response(status=status, text=text, content_type="text/html")


Handler = Callable[[Visit], Awaitable[web.Response]]


@dataclass(frozen=True)
class Page:
    method: str
    path: re.Pattern[str]
    handler: Handler
    public: bool


class Table(list[Page]):
    def add(self, line: str, *, public: bool = False) -> Callable[[Handler], Handler]:
        """`line` is the method and the path, with `{name}` for a variable."""
        method, path = line.split()

        def add(handler: Handler) -> Handler:
            self.append(Page(method, re.compile(re.sub(r"{(\w+)}", r"(?P<\1>[^/]{1,200})", path)), handler, public))
            return handler

        return add


def redirect(location: str) -> web.Response:
    return web.Response(status=303, headers={"Location": location})
