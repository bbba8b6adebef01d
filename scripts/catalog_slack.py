"""Write the Slack twin's catalog: each Web API method with the names of its arguments.

    python scripts/catalog_slack.py methods.json

The spec is `{"methods": {name: {"args": {...}}}}`. The installed `slack_sdk` adds the methods and arguments it lacks.
"""

import argparse
import ast
import inspect
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from slack_sdk.web import client

CATALOG = Path(__file__).parent.parent / "twins/slack/greenroom_slack/catalog.json"


def sdk_methods() -> Iterator[tuple[str, list[str]]]:
    """Each method that `WebClient` calls, with the keyword arguments of the function that calls it."""
    for function in ast.walk(ast.parse(inspect.getsource(client))):
        if not isinstance(function, ast.FunctionDef):
            continue
        for node in ast.walk(function):
            match node:
                case ast.Call(func=ast.Attribute(attr="api_call"), args=[ast.Constant(value=str(name)), *_]):
                    yield name, [argument.arg for argument in function.args.kwonlyargs]


def main() -> None:
    parser = argparse.ArgumentParser(description="Write the Slack twin's catalog.")
    parser.add_argument("spec", type=Path)
    spec = json.loads(parser.parse_args().spec.read_text())
    methods: dict[str, set[str]] = defaultdict(set)
    for name, method in spec["methods"].items():
        methods[name].update(method["args"])
    for name, arguments in sdk_methods():
        methods[name].update(arguments)
    lines = [f'"* /api/{name}": {json.dumps(sorted(methods[name] - {"token"}))}' for name in sorted(methods)]
    CATALOG.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    print(f"Wrote {len(lines)} methods to {CATALOG}")


if __name__ == "__main__":
    main()
