"""Where the resources declare the routes that they serve."""

from collections.abc import Callable
from dataclasses import dataclass

from greenroom_core.records import Record
from greenroom_core.wire import Response

Function = Callable[..., Record | Response]
"""Takes a `Context` and the path's variables. A plain dict is the body of a 200."""


@dataclass(frozen=True)
class Served:
    """`query` lists the query parameters that `function` honours. Zendesk's other ones there get a 501."""

    method: str
    template: str
    function: Function
    query: frozenset[str]
    end_users: bool
    admins: bool


SERVED: list[Served] = []


def route(name: str, *query: str, end_users: bool = False, admins: bool = False) -> Callable[[Function], Function]:
    """Serve a route, named without `/api/v2`, to agents and admins: `@route("GET /tickets/{id}", "include")`.

    `end_users` opens it to them too, and `admins` closes it to all others.
    """
    method, path = name.split()

    def declare(function: Function) -> Function:
        SERVED.append(Served(method, f"/api/v2{path}", function, frozenset(query), end_users, admins))
        return function

    return declare
