"""From a request to the function that serves its route, and from that function's result to a response."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import TypeVar

import orjson

from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_core.routes import RouteTable
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Request, Response
from greenroom_square.kinds import ORDERS, PUBLIC, plural
from greenroom_square.wire import idempotency
from greenroom_square.wire.decode import decode, uses_query
from greenroom_square.wire.errors import SquareError
from greenroom_square.wire.idempotency import Key
from greenroom_square.wire.params import Params, parse
from greenroom_square.wire.versions import as_of

API_VERSION = "2025-08-20"

_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_KIND_UNDER = {name: kind for kind in PUBLIC for name in (kind.name, plural(kind))} | {"order_entries": ORDERS}

Function = TypeVar("Function", bound=Callable[..., Record])


@dataclass(frozen=True)
class Handler:
    """`function` takes the transaction, the path's variables and, where there is a `model`, the parameters.

    It returns the body. A body with `errors` is a refusal that commits, such as a declined payment.
    """

    method: str
    template: str
    function: Callable[..., Record]
    model: type[Params] | None
    key: Key | None


class Routes(list[Handler]):
    """The routes of one resource. Called with `"POST /v2/refunds"`, it decorates the function that serves that."""

    def __call__(
        self, route: str, model: type[Params] | None = None, *, key: Key | None = None
    ) -> Callable[[Function], Function]:
        method, template = route.split()

        def register(function: Function) -> Function:
            self.append(Handler(method, template, function, model, key))
            return function

        return register


def route_table(resources: Iterable[Routes]) -> RouteTable[Handler]:
    table: RouteTable[Handler] = RouteTable(orjson.loads((files("greenroom_square") / "catalog.json").read_bytes()))
    for routes in resources:
        for handler in routes:
            table.serve(handler.method, handler.template, handler)
    return table


def dispatch(table: RouteTable[Handler], request: Request, tx: Transaction) -> Response:
    try:
        response = _answer(table, request, tx)
    except SquareError as error:
        tx.rollback()
        response = error.response()
    _show(tx, response.body)
    return with_version(request, response)


def with_version(request: Request, response: Response) -> Response:
    version = request.headers.get("square-version", "")
    version = version if _DATE.fullmatch(version) else API_VERSION
    return replace(response, body=as_of(version, response.body), headers={"Square-Version": version})


def _answer(table: RouteTable[Handler], request: Request, tx: Transaction) -> Response:
    if not _DATE.fullmatch(request.headers.get("square-version") or API_VERSION):
        raise SquareError("INVALID_SQUARE_VERSION_FORMAT", "The Square-Version header must be a date, YYYY-MM-DD.")
    found = table.match(request.method, request.path)
    if found is None:
        raise SquareError("NOT_FOUND", "Resource not found.")
    route, variables = found
    handler = route.handler
    if handler is None:
        raise Unsupported(str(route))
    data = decode(request)
    declared = {*(handler.model.model_fields if handler.model else ()), *([idempotency.FIELD] if handler.key else ())}
    for name, value in data.items():
        if name in route.params and name not in declared and value is not None:
            raise Unsupported(f"the parameter {name} of {route}")
    key = tx.idempotency_key = handler.key.read(data) if handler.key else None
    params = [parse(handler.model, data, route=str(route), from_query=uses_query(request))] if handler.model else []

    def run() -> Response:
        body = handler.function(tx, *variables, *params)
        return Response(400, body, refused=body["errors"][0]["code"]) if "errors" in body else Response(200, body)

    if key is None:
        return run()
    return idempotency.once(tx, str(route), key, [variables, *(model.given() for model in params)], run)


def _show(tx: Transaction, body: Record) -> None:
    """Note the records in a response. Shared ones under other names, such as the catalog's, tie nothing to a case."""
    for name, value in body.items():
        if kind := _KIND_UNDER.get(name):
            for record in value if isinstance(value, list) else [value]:
                if tx.get(kind, id := record.get("id") or record.get("order_id", "")):
                    tx.show(kind, id)
        elif name in ("checkout", "responses"):
            for part in value.values() if name == "responses" else [value]:
                _show(tx, part)
