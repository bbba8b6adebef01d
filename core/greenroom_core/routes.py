"""Matching a request to one of a vendor's routes, served or not."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic, TypeVar
from urllib.parse import unquote

Handler = TypeVar("Handler")

ANY_METHOD = "*"


@dataclass
class Route(Generic[Handler]):
    """One of the vendor's routes. `params` are the names that the vendor takes; no `handler` means a 501."""

    method: str
    template: str
    params: frozenset[str]
    handler: Handler | None = None

    @cached_property
    def name(self) -> str:
        return f"{self.method} {self.template}"

    def __str__(self) -> str:
        return self.name


@dataclass
class _Node(Generic[Handler]):
    children: dict[str | None, "_Node[Handler]"] = field(default_factory=dict)  # None stands for a `{variable}`
    routes: dict[str, Route[Handler]] = field(default_factory=dict)


class RouteTable(Generic[Handler]):
    """Every route of a vendor, from its catalog: `{"POST /v1/refunds/{refund}": ["expand", "metadata"]}`.

    A literal segment beats a variable, so `/v1/customers/search` is never taken for a customer's id.
    """

    def __init__(self, catalog: Mapping[str, Sequence[str]]) -> None:
        self._root: _Node[Handler] = _Node()
        self._routes: list[Route[Handler]] = []
        for name, params in catalog.items():
            method, template = name.split(" ", 1)
            route: Route[Handler] = Route(method, template, frozenset(params))
            if self._node(template).routes.setdefault(method, route) is route:
                self._routes.append(route)
        self._fixed = {(route.method, route.template): route for route in self._routes if "{" not in route.template}
        self._last: tuple[object, tuple[Route[Handler], list[str]] | None] = None, None

    def __iter__(self) -> Iterator[Route[Handler]]:
        return iter(self._routes)

    def serve(self, method: str, template: str, handler: Handler) -> None:
        """Give a route of the catalog its handler. The names of variables need not be the catalog's."""
        route = self._node(template).routes.get(method)
        if route is None or route.handler is not None:
            raise ValueError(f"{method} {template} is not in the vendor's catalog, or is served twice")
        route.handler = handler

    def match(self, method: str, path: str) -> tuple[Route[Handler], list[str]] | None:
        """The route and the decoded values of its variables, or None where the vendor has no such route."""
        if (route := self._fixed.get((method, path))) is not None:
            return route, []
        asked, found = self._last  # the relay asks whose a call is, and then its twin asks again
        if asked != (method, path):
            found = self._descend(self._root, method, path.strip("/").split("/"))
            self._last = (method, path), found
        return found and (found[0], [*found[1]])

    def _descend(self, node: _Node[Handler], method: str, rest: list[str]) -> tuple[Route[Handler], list[str]] | None:
        if not rest:
            route = node.routes.get(method) or node.routes.get(ANY_METHOD)
            return (route, []) if route else None
        if (literal := node.children.get(rest[0])) and (found := self._descend(literal, method, rest[1:])):
            return found
        if rest[0] and (variable := node.children.get(None)) and (found := self._descend(variable, method, rest[1:])):
            return found[0], [unquote(rest[0]), *found[1]]
        return None

    def _node(self, template: str) -> _Node[Handler]:
        node = self._root
        for segment in template.strip("/").split("/"):
            node = node.children.setdefault(None if segment.startswith("{") else segment, _Node())
        return node
