"""The routes that the twin serves, among all that Stripe has.

A handler takes the transaction, its parameters and then the path's variables, and returns a record, a `Page` or
a `Sketch`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import TypeVar

import orjson

from greenroom_core.records import Kind, Record
from greenroom_core.routes import RouteTable
from greenroom_stripe.objects import at_path
from greenroom_stripe.wire import search as searching
from greenroom_stripe.wire.paging import Page
from greenroom_stripe.wire.params import Params


@dataclass(frozen=True)
class Sketch:
    """An answer whose writes are undone, but only once it is rendered, since it may expand what they made."""

    record: Record


Handler = Callable[..., Record | Page | Sketch]
H = TypeVar("H", bound=Handler)


@dataclass(frozen=True)
class Endpoint:
    model: type[Params]
    handler: Handler


SERVED: dict[tuple[str, str], Endpoint] = {}
CONTROL_PREFIX = "/v1/greenroom"
CONTROLS: dict[tuple[str, str], Endpoint] = {}
"""The twin's own routes, for what a customer does on Stripe's pages. A step may call them, and the app may not."""


@dataclass(frozen=True)
class _Verb:
    method: str

    def __call__(self, template: str, model: type[Params] = Params) -> Callable[[H], H]:
        def register(handler: H) -> H:
            SERVED[self.method, template] = Endpoint(model, handler)
            return handler

        return register


get, post, delete = _Verb("GET"), _Verb("POST"), _Verb("DELETE")


def control(template: str, model: type[Params] = Params) -> Callable[[H], H]:
    def register(handler: H) -> H:
        CONTROLS["POST", CONTROL_PREFIX + template] = Endpoint(model, handler)
        return handler

    return register


def retrieve(template: str, kind: Kind, param: str = "id") -> None:
    """Serve a plain look-up. `param` is what Stripe's 404 calls the id."""
    get(template)(lambda tx, params, id: at_path(tx, kind, id, param))


def search(template: str, kind: Kind, fields: searching.Fields) -> None:
    get(template, searching.Search)(lambda tx, params: searching.search(tx, kind, params, template, fields))


@cache
def table() -> RouteTable[Endpoint]:
    catalog = orjson.loads((files("greenroom_stripe") / "catalog.json").read_bytes())
    routes: RouteTable[Endpoint] = RouteTable(catalog | {" ".join(route): [] for route in CONTROLS})
    for (method, template), endpoint in (SERVED | CONTROLS).items():
        routes.serve(method, template, endpoint)
    return routes
