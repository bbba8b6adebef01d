"""Write the Square twin's catalog.json (every route, with its parameters' names) and event_types.txt beside it.

Usage: python scripts/catalog_square.py SPEC

SPEC is Square's OpenAPI description. The installed `squareup` SDK adds what is newer than the spec.
"""

import argparse
import ast
import importlib.util
import json
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

CATALOG = Path(__file__).parents[1] / "twins/square/greenroom_square/catalog.json"

Found = Iterator[tuple[str, set[str]]]


def spec_routes(spec: dict[str, Any]) -> Found:
    for path, operations in spec["paths"].items():
        for method, operation in operations.items():
            names = {param["name"] for param in operation.get("parameters", ()) if param["in"] == "query"}
            for content in operation.get("requestBody", {}).get("content", {}).values():
                schema = content["schema"]
                if "$ref" in schema:
                    schema = spec["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
                names |= schema.get("properties", {}).keys()
            yield f"{method.upper()} {path}", names


def sdk_routes(package: Path) -> Found:
    for source in sorted(package.rglob("raw_client.py")):
        for call in ast.walk(ast.parse(source.read_text(encoding="utf-8"))):
            if isinstance(call, ast.Call) and ast.unparse(call.func).endswith("httpx_client.request"):
                keywords = {keyword.arg: keyword.value for keyword in call.keywords}
                sent = [
                    value for name in ("params", "json", "data") if isinstance(value := keywords.get(name), ast.Dict)
                ]
                names = {ast.literal_eval(key) for fields in sent for key in fields.keys if key is not None}
                path = re.sub(r"\{\w+\((\w+)\)\}", r"{\1}", ast.unparse(call.args[0]).removeprefix("f").strip("'"))
                yield f"{ast.literal_eval(keywords['method'])} /{path}", names


def event_types(spec: dict[str, Any]) -> list[str]:
    """The description names an event's type only in its example."""
    examples = (
        schema.get("example", {}) for name, schema in spec["components"]["schemas"].items() if name.endswith("Event")
    )
    return sorted({example["type"] for example in examples if "event_id" in example and "type" in example})


def render(routes: Found) -> str:
    """One route a line. Where two templates differ only in the names of their variables, the first stands."""
    merged: dict[str, tuple[str, set[str]]] = {}
    for route, names in routes:
        merged.setdefault(re.sub(r"\{\w+\}", "{}", route), (route, set()))[1].update(names)
    ordered = sorted(merged.values(), key=lambda item: item[0].split()[::-1])
    lines = (f"{json.dumps(route)}:{json.dumps(sorted(names), separators=(',', ':'))}" for route, names in ordered)
    return "{\n" + ",\n".join(lines) + "\n}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description="Write the Square twin's catalog.json.")
    parser.add_argument("spec", type=Path, help="Square's OpenAPI description, as JSON")
    parser.add_argument("--out", type=Path, default=CATALOG)
    args = parser.parse_args()
    sdk = importlib.util.find_spec("square")
    if sdk is None or sdk.origin is None:
        parser.error("the Square SDK is missing: install squareup")
    try:
        spec = json.loads(args.spec.read_bytes())
    except (OSError, ValueError) as error:
        parser.error(f"cannot read {args.spec}: {error}")
    args.out.write_text(render(chain(spec_routes(spec), sdk_routes(Path(sdk.origin).parent))), encoding="utf-8")
    args.out.with_name("event_types.txt").write_text("\n".join(event_types(spec)) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
