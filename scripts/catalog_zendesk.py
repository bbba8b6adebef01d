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

_WEBHOOK = ("name", "description", "endpoint", "http_method", "request_format", "status", "subscriptions")
_WEBHOOK_BODY = [f"webhook.{name}" for name in (*_WEBHOOK, "custom_headers", "external_source", "signing_secret")]
_REQUEST_BODY = [f"request.{name}" for name in ("collaborators", "additional_collaborators", "email_ccs", "requester")]
# Routes and parameters that Zendesk's clients use and its spec lacks.
UNLISTED = {
    "GET /api/v2/webhooks": ["filter[name_contains]", "filter[status]", "sort"],
    "POST /api/v2/webhooks": ["clone_webhook_id", *_WEBHOOK_BODY],
    "GET /api/v2/webhooks/{id}": [],
    "PUT /api/v2/webhooks/{id}": _WEBHOOK_BODY,
    "PATCH /api/v2/webhooks/{id}": _WEBHOOK_BODY,
    "DELETE /api/v2/webhooks/{id}": [],
    "GET /api/v2/webhooks/{id}/signing_secret": [],
    "POST /api/v2/requests": _REQUEST_BODY,
    "PUT /api/v2/requests/{request_id}": _REQUEST_BODY,
    "GET /api/v2/ticket_audits": ["cursor", "limit"],
}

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


def request_body(operation: Json, method: str) -> Json:
    """Where the spec gives a write no body, the writable fields of its answer stand in."""
    answers = operation.get("responses", {}) if method in ("post", "put") else {}
    return operation.get("requestBody") or answers.get("201") or answers.get("200") or {}


def spec_routes(spec: Json) -> Iterator[tuple[str, list[str]]]:
    for path, item in spec["paths"].items():
        for method in filter(item.__contains__, METHODS):
            declared = [*item.get("parameters", ()), *item[method].get("parameters", ())]
            names = {p["name"] for p in (resolve(spec, node) for node in declared) if p["in"] == "query"}
            for content in resolve(spec, request_body(item[method], method)).get("content", {}).values():
                names.update(body_names(spec, content.get("schema", {})))
            names.update(UNLISTED.get(f"{method.upper()} {path}", ()))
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
    routes = {route: sorted(names) for route, names in UNLISTED.items()} | dict(spec_routes(spec))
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
