"""The OpenAPI 3.1 description of a route table."""

import inspect
import re
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import JsonSchemaMode

from greenroom.service.api.models import Error
from greenroom.service.api.table import Route
from greenroom_core.effects import EFFECTS, FAMILIES
from greenroom_core.trace import ENTRY_KINDS

_TEXT = {"type": "string"}
_TIME = "An ISO 8601 time, or how long ago, such as 2h. It is the real time, not the world's."
_PARAMETERS: dict[str, tuple[str, dict[str, Any]]] = {
    "id": ("A run's id, or `default` for the default world.", _TEXT),
    "run": ("Only this run.", _TEXT),
    "key": ("A case's business key.", _TEXT),
    "service": ("Only this service, such as stripe.", _TEXT),
    "kind": ("Only this kind of entry.", {"enum": [*ENTRY_KINDS]}),
    "effect": ("Only this effect, or family of effects.", {"enum": [*EFFECTS, *FAMILIES]}),
    "record": ("Only the changes and effects of this record, by its id or its full name.", _TEXT),
    "since": (_TIME, _TEXT),
    "until": (_TIME, _TEXT),
    "after_seq": ("Only the entries beyond this `seq`.", {"type": "integer", "minimum": -1, "maximum": 999_999_999}),
    "after": ("Where to go on: the last page's `next`.", _TEXT),
    "limit": ("The most to answer.", {"type": "integer", "minimum": 1, "maximum": 1000, "default": 100}),
}
_MODE: JsonSchemaMode = "validation"


def describe(routes: Sequence[Route]) -> dict[str, Any]:
    types = {Error, *(kind for route in routes for kind in (route.body, route.answer) if kind is not None)}
    found, shared = TypeAdapter.json_schemas(
        [(kind, _MODE, TypeAdapter(kind)) for kind in types], ref_template="#/components/schemas/{model}"
    )
    schemas = {kind: schema for (kind, _), schema in found.items()}
    paths: dict[str, dict[str, Any]] = {}
    for route in routes:
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Greenroom control API", "version": version("greenroom")},
        "security": [{"token": []}],
        "paths": paths,
        "components": {"schemas": shared["$defs"], "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _operation(route: Route, schemas: dict[Any, Any]) -> dict[str, Any]:
    def content(kind: Any, media: str = "application/json") -> dict[str, Any]:
        return {} if kind is None else {"content": {media: {"schema": schemas[kind]}}}

    summary, _, more = (inspect.getdoc(route.handler) or "").partition("\n\n")
    places = dict.fromkeys(re.findall(r"\{(\w+)\}", route.path), "path") | dict.fromkeys(route.query, "query")
    return {
        "operationId": route.path.strip("/") if route.public else route.handler.__name__,
        "summary": summary,
        **({"description": more} if more else {}),
        **({"security": []} if route.public else {}),
        "parameters": [_parameter(name, place) for name, place in places.items()],
        **({} if route.body is None else {"requestBody": content(route.body)}),
        "responses": {
            str(route.status): {"description": "Done."} | content(route.answer, route.media),
            "4XX": {"description": "Refused. The message says why, and what to do."} | content(Error),
            "503": {"description": "The store is away, or the service is stopping. Try again."} | content(Error),
        },
    }


def _parameter(name: str, place: str) -> dict[str, Any]:
    description, schema = _PARAMETERS.get(name, ("", _TEXT))
    return {"name": name, "in": place, "required": place == "path", "description": description, "schema": schema}
