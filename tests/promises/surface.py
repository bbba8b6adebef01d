"""All that a user's program may rest on, a name a line. `python -m tests.promises.surface` adds the new ones."""

import dataclasses
import importlib
import inspect
import re
from pathlib import Path

import typer

from greenroom.cli.commands import app
from greenroom.mcp.server import TOOLS
from greenroom.play.file.schema import rehearsal_schema
from greenroom.play.wiring import wiring_names
from greenroom.service.api.listener import ROUTES
from greenroom.twins import installed_twins
from greenroom_core.effects import EFFECTS, FAMILIES
from tests.support import ROOT

PROMISED = Path(__file__).with_name("surface.txt")


def surface():
    return {*_commands(typer.main.get_command(app), "greenroom"), *_api(), *_file(), *_wiring(), *_python()}


def promised():
    return set(PROMISED.read_text().splitlines())


def _commands(command, name):
    yield f"command {name}"
    for param in command.params:
        yield from (f"command {name} {flag}" for flag in param.opts if flag.startswith("-"))
    for word, below in getattr(command, "commands", {}).items():
        yield from _commands(below, f"{name} {word}")


def _api():
    for route in ROUTES:
        yield f"route {route.method} {route.path}"
        yield from (f"route {route.method} {route.path} ?{name}" for name in route.query)
        yield from (f"route {route.method} {route.path} .{name}" for name in getattr(route.body, "model_fields", ()))
    for name, tool in TOOLS.items():
        yield f"tool {name}"
        yield from (f"tool {name} .{argument}" for argument in tool.arguments.model_fields)


def _file():
    """Each key and fixed value by its path. A seed's items are the vendors' own parameters, so it stops above them."""
    schema = rehearsal_schema()

    def walk(node, path, within):
        if not isinstance(node, dict):
            return
        if (ref := node.get("$ref")) and within.count(ref) < 1:
            folder, name = ref.split("/")[1:]
            yield from walk(schema[folder][name], path, (*within, ref))
        yield from (f"file {path} = {value}" for value in node.get("enum", ()) if value not in {*EFFECTS, *FAMILIES})
        for key, below in node.get("properties", {}).items():
            yield f"file {path}.{key}"
            if not re.search(r"seed\.\w+$", path) and key not in ("recover", "together", "any", "where"):
                yield from walk(below, f"{path}.{key}", within)
        choices = [each for word in ("anyOf", "oneOf", "allOf") for each in node.get(word, ())]
        for below in [*choices, *(node.get(word) for word in ("items", "additionalProperties", "then", "else"))]:
            yield from walk(below, path, within)

    # A scenario's seed and checks have the keys of the file's.
    return (line for line in walk(schema, "", ()) if not re.match(r"file \.scenarios\.(seed|checks)\.", line))


def _wiring():
    yield from (f"variable {name}" for name in wiring_names())
    yield from (f"effect {name}" for name in (*EFFECTS, *FAMILIES))
    yield from (f"effect {name} .{field}" for name, fields in EFFECTS.items() for field in fields)
    for service, twin in installed_twins().items():
        yield from (f"record {service}/{kind.name}" for kind in twin.kinds if not kind.internal)


def _python():
    """The names that the docs call public, with their members and parameters."""
    table = (ROOT / "docs" / "twins.md").read_text().partition("## The public Python API")[2]
    listed = [("greenroom.testing", ["World", "AsyncWorld"])]
    for modules, names in re.findall(r"^\| (`.*?) \| (.*) \|$", table, re.MULTILINE):
        for module, group in zip(re.findall(r"`(\w+)`", modules), names.split(";"), strict=True):
            listed.append((f"greenroom_core.{module}", re.findall(r"`(\w+)`", group)))
    for module, names in listed:
        for name in names:
            yield from _members(f"python {module}.{name}", getattr(importlib.import_module(module), name))


def _members(name, thing):
    yield name
    if inspect.isfunction(thing):
        yield from (f"{name}({each})" for each in inspect.signature(thing).parameters if each != "self")
    elif inspect.isclass(thing):
        ours = [base for base in thing.__mro__ if base.__module__.startswith("greenroom")]
        fields = [field.name for field in dataclasses.fields(thing)] if dataclasses.is_dataclass(thing) else []
        for member in {*fields, *(key for base in ours for key in (*vars(base), *inspect.get_annotations(base)))}:
            if not member.startswith(("_", "model_")):
                found = inspect.getattr_static(thing, member, None)
                yield from _members(f"{name}.{member}", found if inspect.isfunction(found) else None)


if __name__ == "__main__":
    known = promised() if PROMISED.exists() else set()
    PROMISED.write_text("".join(f"{line}\n" for line in sorted(known | surface())))
