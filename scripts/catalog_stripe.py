"""Write the Stripe twin's lists of names: `python scripts/catalog_stripe.py SPEC`.

SPEC is Stripe's OpenAPI description. The installed `stripe` package adds the routes and parameters that are newer.
catalog.json has each route's parameters, to two levels; expansions.json has what `expand` may follow.
"""

import argparse
import ast
import importlib.util
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parent.parent / "twins" / "stripe" / "greenroom_stripe"
Schema = dict[str, Any]

# Stripe still takes these, from the time of plans, and neither the spec nor the SDK lists them.
UNLISTED_PARAMS = {
    "POST /v1/subscriptions": ["plan", "quantity", "items.plan"],
    "POST /v1/subscriptions/{}": ["plan", "quantity", "prorate", "items.plan"],
    "GET /v1/subscriptions": ["plan"],
}
# Routes that basil removed, each with the route whose parameters it took.
RETIRED_ROUTES = dict.fromkeys(
    ("GET /v1/invoices/upcoming", "GET /v1/invoices/upcoming/lines"), "POST /v1/invoices/create_preview"
)
UNLISTED_EXPANSIONS = {
    "subscription": {"plan": ["plan"]},
    "subscription_item": {"plan": ["plan"]},
    "refund": {"customer": ["customer"], "payment_method": ["payment_method"]},
}


def branches(schema: Schema) -> Iterator[Schema]:
    """The plain schemas inside unions and arrays."""
    if "anyOf" in schema:
        for branch in schema["anyOf"]:
            yield from branches(branch)
    elif schema.get("type") == "array":
        yield from branches(schema["items"])
    else:
        yield schema


def spec_routes(spec: Schema) -> Iterator[tuple[str, set[str]]]:
    for path, operations in spec["paths"].items():
        for method, operation in operations.items():
            params = {p["name"]: p["schema"] for p in operation.get("parameters", []) if p["in"] == "query"}
            for content in operation.get("requestBody", {}).get("content", {}).values():
                params |= content["schema"].get("properties", {})
            nested = {
                f"{name}.{inner}"
                for name, schema in params.items()
                for branch in branches(schema)
                for inner in branch.get("properties", {})
            }
            yield f"{method.upper()} {path}", set(params) | nested


def sdk_params(file: Path, name: str) -> set[str]:
    classes = {
        node.name: {ast.unparse(f.target): ast.unparse(f.annotation) for f in node.body if isinstance(f, ast.AnnAssign)}
        for node in ast.parse(file.read_text(encoding="utf-8")).body
        if isinstance(node, ast.ClassDef)
    }
    fields = classes.get(name, {})
    return set(fields) | {
        f"{field}.{inner}"
        for field, annotation in fields.items()
        for word in re.findall(r"\w+", annotation)
        for inner in classes.get(word, ())
    }


def sdk_routes(sdk: Path) -> Iterator[tuple[str, set[str]]]:
    for file in sorted(sdk.rglob("_*_service.py")):
        source = file.read_text(encoding="utf-8")
        modules = {name: module for module, name in re.findall(r"from stripe\.([\w.]+) import \(?\s*(\w+)", source)}
        for function in re.split(r"\n    (?:async )?def ", source)[1:]:
            call = re.search(r'self\._request(?:_stream)?\(\s*"(\w+)",\s*"(/[^"]+)"', function)
            if call is None:
                continue
            typed = re.search(r'params:[^"]*"(\w+)"', function)
            names: set[str] = set()
            if typed and typed[1] in modules:
                names = sdk_params(sdk / f"{modules[typed[1]].replace('.', '/')}.py", typed[1])
            yield f"{call[1].upper()} {call[2]}", names


def catalog(spec: Schema, sdk: Path) -> dict[str, list[str]]:
    spelling: dict[str, str] = {}
    params: dict[str, set[str]] = {}
    for route, names in [*spec_routes(spec), *sdk_routes(sdk)]:
        shape = re.sub(r"\{\w+\}", "{}", route)
        params.setdefault(spelling.setdefault(shape, route), set(UNLISTED_PARAMS.get(shape, ()))).update(names)
    params |= {route: params[successor] for route, successor in RETIRED_ROUTES.items()}
    return {route: sorted(params[route]) for route in sorted(params, key=lambda route: route.split()[::-1])}


def targets(schema: Schema) -> set[str]:
    """The names of the schemas that a field may hold. An embedded list of `x` is `list:x`."""
    found = set()
    for branch in branches(schema):
        if "$ref" in branch:
            found.add(branch["$ref"].rpartition("/")[2])
        elif "data" in branch.get("properties", {}):
            found |= {f"list:{name}" for name in targets(branch["properties"]["data"])}
    return found


def expansions(spec: Schema) -> dict[str, dict[str, list[str]]]:
    graph = {
        name: {field: sorted(targets(schema["properties"][field])) for field in schema.get("x-expandableFields", ())}
        | UNLISTED_EXPANSIONS.get(name, {})
        for name, schema in spec["components"]["schemas"].items()
    }
    # A field that leads to nothing expandable needs no targets, which halves the file.
    schemas = spec["components"]["schemas"]
    return {
        name: {
            field: [t for t in found if t.startswith("list:") or graph[t] or "x-resourceId" in schemas[t]]
            for field, found in fields.items()
        }
        for name, fields in sorted(graph.items())
        if fields
    }


def write(file: Path, table: dict[str, Any]) -> None:
    lines = (f"{json.dumps(key)}:{json.dumps(value, separators=(',', ':'))}" for key, value in table.items())
    file.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec", type=Path)
    spec = json.loads(parser.parse_args().spec.read_bytes())
    sdk = importlib.util.find_spec("stripe")
    if sdk is None or sdk.origin is None:
        parser.error("the stripe package is not installed. Install greenroom[examples].")
    write(PACKAGE / "catalog.json", catalog(spec, Path(sdk.origin).parent))
    write(PACKAGE / "expansions.json", expansions(spec))


if __name__ == "__main__":
    main()
