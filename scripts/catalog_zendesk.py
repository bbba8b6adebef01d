"""Write the Zendesk twin's catalog: every route of the vendor, with the names of its parameters.

    python scripts/catalog_zendesk.py OPENAPI_JSON

A parameter in a body is named by its dotted path, such as `ticket.comment.uploads`. Read-only ones are left out,
since Zendesk ignores them. The spec covers Support alone, so the routes that zenpy knows beyond it are added.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from zenpy.lib.endpoint import BaseEndpoint, EndpointFactory

CATALOG = Path(__file__).parent.parent / "twins/zendesk/greenroom_zendesk/catalog.json"
METHODS = ("get", "post", "put", "patch", "delete")
BODY_DEPTH = 3
FAMILY_DEPTH = 5
# Beside those that zenpy names: families of routes that the spec leaves out, in whole or in part.
FAMILIES = ("apps", "channels", "chat", "agent_availabilities", "user_profiles", "tickets/{}/side_conversations")

Json = dict[str, Any]


def resolve(spec: Json, node: Json) -> Json:
    while "$ref" in node:
        parts, node = node["$ref"].removeprefix("#/").split("/"), spec
        for part in parts:
            node = node[part]
    return node


def body_names(spec: Json, schema: Json, prefix: str = "") -> Iterator[str]:
    schema = resolve(spec, schema)
    for part in (*schema.get("allOf", ()), *schema.get("oneOf", ()), *schema.get("anyOf", ())):
        yield from body_names(spec, part, prefix)
    if "items" in schema:
        yield from body_names(spec, schema["items"], prefix)
    for name, child in schema.get("properties", {}).items():
        if not resolve(spec, child).get("readOnly"):
            yield prefix + name
            if prefix.count(".") + 1 < BODY_DEPTH:
                yield from body_names(spec, child, f"{prefix}{name}.")


def spec_routes(spec: Json) -> Iterator[tuple[str, list[str]]]:
    for path, item in spec["paths"].items():
        for method in filter(item.__contains__, METHODS):
            declared = [*item.get("parameters", ()), *item[method].get("parameters", ())]
            names = {p["name"] for p in (resolve(spec, node) for node in declared) if p["in"] == "query"}
            for content in resolve(spec, item[method].get("requestBody", {})).get("content", {}).values():
                names.update(body_names(spec, content.get("schema", {})))
            yield f"{method.upper()} {path}", sorted(names)


def sdk_paths(holder: object) -> Iterator[str]:
    """zenpy's paths under /api/v2, with `{}` for each variable."""
    for name, value in vars(holder).items():
        if isinstance(value, BaseEndpoint):
            if isinstance(value.endpoint, str) and not type(value).__name__.startswith("Chat"):
                yield re.sub(r"%\(id\)s|\{\d\}", "{}", value.endpoint.removesuffix(".json"))
            yield from sdk_paths(value)
        elif not name.startswith("_") and type(value).__module__ == BaseEndpoint.__module__:
            yield from sdk_paths(value)


def catalog(spec: Json) -> dict[str, list[str]]:
    routes = dict(spec_routes(spec))
    known = {re.sub(r"\{\w+\}", "{}", path).removeprefix("/api/v2/") for path in spec["paths"]}
    heads = {path.split("/")[0] for path in known}
    missing = {path for path in sdk_paths(EndpointFactory) if re.fullmatch(r"\w[\w/{}]*", path)} - known
    families = {path.split("/")[0] for path in missing} - heads | set(FAMILIES)
    added = {path for path in missing if path.split("/")[0] not in families}
    added |= {family + "/{}" * depth for family in families for depth in range(FAMILY_DEPTH + 1)}
    return dict(sorted((routes | {f"* /api/v2/{path.replace('{}', '{id}')}": [] for path in added}).items()))


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    routes = catalog(json.loads(Path(sys.argv[1]).read_text()))
    lines = (f"{json.dumps(route)}:{json.dumps(names, separators=(',', ':'))}" for route, names in routes.items())
    CATALOG.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    print(f"Wrote {len(routes)} routes to {CATALOG}")


if __name__ == "__main__":
    main()
