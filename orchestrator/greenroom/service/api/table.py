"""The route table, from which both the router and the OpenAPI description are made."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import orjson
from aiohttp import web
from pydantic import BaseModel

from greenroom.errors import InputError
from greenroom.play.file.validation import validated
from greenroom.service.service import Service
from greenroom_core.jsonbody import decode_json

M = TypeVar("M", bound=BaseModel)


@dataclass(frozen=True)
class Ask:
    """A request that has passed the guard."""

    service: Service
    request: web.Request

    @property
    def run(self) -> str:
        return self.service.id_of(self.request.match_info["id"])

    @property
    def query(self) -> dict[str, str]:
        return dict(self.request.query)

    async def json(self) -> Any:
        """No body counts as `{}`."""
        try:
            return decode_json(await self.request.read() or b"{}")
        except ValueError as error:
            raise InputError(f"The body is not JSON that can be taken: {error}.") from error

    async def body(self, model: type[M], bare: str | None = None) -> M:
        """A list alone stands for the field `bare`."""
        sent = await self.json()
        return validated(model, {bare: sent} if bare and isinstance(sent, list) else sent, "the body")


Handler = Callable[[Ask], Awaitable[Any]]
"""It returns JSON, None for no body, or a response of its own. Its docstring describes the route."""


@dataclass(frozen=True)
class Route:
    """`body` and `answer` are types that pydantic can describe. A `public` route needs no token."""

    method: str
    path: str
    handler: Handler
    answer: Any = None
    body: Any = None
    query: Sequence[str] = ()
    status: int = 200
    media: str = "application/json"
    public: bool = False


class Routes:
    def __init__(self) -> None:
        self._routes: list[Route] = []

    def __iter__(self) -> Iterator[Route]:
        return iter(self._routes)

    def add(self, line: str, answer: Any = None, **details: Any) -> Callable[[Handler], Handler]:
        """`line` is the method and the path."""
        method, path = line.split()

        def add(handler: Handler) -> Handler:
            self._routes.append(Route(method, path, handler, answer, **details))
            return handler

        return add


def json_response(status: int, body: Any) -> web.Response:
    return web.Response(status=status, body=orjson.dumps(body), content_type="application/json")
