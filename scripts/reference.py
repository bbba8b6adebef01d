"""Makes the manual's reference tables from the code's registries. `make docs` runs it.

A page marks a table's place. The lines after the first make links of phrases in the table:

    <!-- table: options run
    pass rates: apps.md#trials
    -->
    <!-- end -->
"""

import ast
import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import typer
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from greenroom.cli.commands import app
from greenroom.judge.forms import FORMS, Check
from greenroom.mcp.server import TOOLS
from greenroom.play.file.steps import STEPS, Deciding, Step
from greenroom.play.wiring import wiring_names
from greenroom.service.api.listener import ROUTES
from greenroom.settings import PREFIX, Settings
from greenroom.twins import installed_observers, installed_twins
from greenroom_core.effects import EFFECTS, FAMILIES
from greenroom_core.twin import ApiTwin
from greenroom_core.values import format_duration
from greenroom_core.wire import Site
from greenroom_relay.faults.kinds import BEHAVIOURS, Behaviour
from greenroom_relay.faults.spec import FITTING

DOCS = Path(__file__).resolve().parents[1] / "docs"
REGION = re.compile(r"^(<!-- table: ([^\n]*?)(\n.*?)?\s-->\n).*?^(?=<!-- end -->)", re.DOTALL | re.MULTILINE)

Rows = Iterator[Sequence[str]]
"""A table's heading, and then its rows."""
TABLES: dict[str, Callable[..., Rows]] = {}


def table(make: Callable[..., Rows]) -> Callable[..., Rows]:
    TABLES[make.__name__] = make
    return make


def code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def paragraphs(thing: object) -> list[str]:
    if not thing.__doc__:
        raise ValueError(f"{thing} needs a docstring, for its row in the manual")
    return [" ".join(part.split()) for part in thing.__doc__.split("\n\n")]


def spelling(name: str, field: FieldInfo) -> str:
    return f"**`{field.alias or name}`**" if field.is_required() else f"`{field.alias or name}`"


def default(value: object) -> str:
    shown = format_duration(value) if isinstance(value, float) else str(value).lower()
    return "" if value in (None, "", [], {}) else f"`{shown}`"


def described(model: type[BaseModel]) -> Iterator[tuple[str, FieldInfo, str]]:
    """A model's own fields, each with its description or else the docstring below it."""
    below = {
        ast.unparse(field.target): str(text.value.value)
        for field, text in pairwise(ast.parse(inspect.getsource(model)).body[0].body)  # type: ignore[attr-defined]
        if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr) and isinstance(text.value, ast.Constant)
    }
    for name, field in model.model_fields.items():
        if name in inspect.get_annotations(model):
            if not (meaning := field.description or below.get(name)):
                raise ValueError(f"{model.__name__}.{name} needs a docstring, for its row in the manual")
            yield name, field, " ".join(meaning.split())


def all_commands(group: Any = None, above: str = "") -> dict[str, Any]:
    found: dict[str, Any] = {}
    group = group or typer.main.get_command(app)
    for name, command in group.commands.items():
        found |= all_commands(command, f"{name} ") if hasattr(command, "commands") else {above + name: command}
    return found


def apis() -> list[ApiTwin]:
    return [twin for twin in installed_twins().values() if isinstance(twin, ApiTwin)]


@table
def commands() -> Rows:
    yield "Command", "Takes", "Does"
    for name, command in all_commands().items():
        arguments = [each.metavar for each in command.params if not each.opts[0].startswith("-")]
        yield f"`greenroom {name}`", " ".join(f"`{each}`" for each in arguments), command.help.partition("\n")[0]


@table
def options(*command: str) -> Rows:
    yield f"`greenroom {' '.join(command)}`", "Variable", "Default", "Meaning"
    for param in all_commands()[" ".join(command)].params:
        flags = [flag for flag in (*param.opts, *param.secondary_opts) if flag.startswith("-")]
        usage = " ".join(filter(None, [" / ".join(flags), param.metavar]))
        meaning = re.sub(r"--[a-z-]+|GREENROOM_\w+", r"`\g<0>`", param.help)
        meaning += " It may be repeated." * param.multiple + " Required." * bool(flags and param.required)
        given = "" if param.metavar is None else default(param.default)
        yield f"`{usage}`", code(filter(None, [param.envvar])), given, meaning


@table
def settings() -> Rows:
    yield "Variable", "Default", "Meaning"
    for name, field, meaning in described(Settings):
        yield f"`{PREFIX}{name.upper()}`", default(field.default), meaning


@table
def meanings(registry: str) -> Rows:
    yield "Key", "Meaning"
    yield from ((f"`{key}`", meaning) for key, meaning in resolve_name(registry).items())


@table
def keys(model: str) -> Rows:
    yield "Key", "Default", "Meaning"
    for name, field, meaning in described(resolve_name(model)):
        yield f"`{field.alias or name}`", "required" if field.is_required() else default(field.default), meaning


@table
def fields(model: str) -> Rows:
    yield "Field", "Meaning"
    for name, field, meaning in described(resolve_name(model)):
        yield f"`{field.alias or name}`", "Required. " * field.is_required() + meaning


@table
def steps() -> Rows:
    yield "Step", "Fields", "Does", "Saves"
    for name, step in STEPS.items():
        shared = Deciding if issubclass(step, Deciding) else Step
        own = [
            spelling(key, f)
            for key, f in step.model_fields.items()
            if f.is_required() or key not in shared.model_fields
        ]
        listed = ", ".join(own + ["`decision`"] * (shared is Deciding)) or f"**`{step.shorthand}`**"
        does, _, saves = " ".join(paragraphs(step)).partition(" Saves: ")
        yield f"`{name}`", listed, does, saves


@table
def checks() -> Rows:
    yield "Form", "Fields", "Holds when", "Fails as"
    for form, check in FORMS.items():
        own = [each for each in check.model_fields.items() if each[0] not in Check.model_fields][1:]
        holds, fails = " ".join(paragraphs(check)).split(" Fails as: ")
        yield f"`{form}`", ", ".join(spelling(*each) for each in own), holds, fails


@table
def effects() -> Rows:
    yield "Effect", "Own fields"
    yield from ((code(names), code(own)) for own, names in groupby(EFFECTS, EFFECTS.__getitem__))


@table
def families() -> Rows:
    yield "Family", "Matches"
    yield from ((f"`{family}`", code(members)) for family, members in FAMILIES.items())


@table
def triggers() -> Rows:
    yield "`when`", "Hits"
    for trigger in FITTING:
        when, hits = paragraphs(trigger)[0].split(": ", 1)
        yield when, hits[0].upper() + hits[1:]


def outcome(fault: Behaviour) -> tuple[str, str]:
    if fault.killed:
        gets = "Killed, and started again"
    elif fault.error:
        gets = "A server error" if fault.commits else "That error, in the vendor's shape"
    elif fault.doomed:
        gets = "A pending refund, which fails after `hold`"
    else:
        gets = "The answer" if fault.answered else "A closed connection"
    later = ", after `hold`"
    return ("yes" if fault.commits else "no") + later * fault.delayed, gets + later * fault.held


@table
def call_faults() -> Rows:
    yield "`do` on a call", "The vendor does the work", "The app gets"
    yield from ((code(names), *same) for same, names in groupby(BEHAVIOURS, lambda do: outcome(BEHAVIOURS[do])))


@table
def other_faults() -> Rows:
    yield "`when`", "`do`", "What happens"
    for trigger, faults in FITTING.items():
        if faults != tuple(BEHAVIOURS):
            when, listed = paragraphs(trigger)
            happens = dict(re.findall(r"- (\w+): (.*?)(?= - |$)", listed))
            yield from (
                (code(re.findall(r"\w+", when)[:1]) * (do == faults[0]), f"`{do}`", happens[do]) for do in faults
            )


@table
def wiring() -> Rows:
    yield "For", "Variables"
    theirs = {twin.service: twin.environment(Site(twin.service, "http://127.0.0.1:1", b"")) for twin in apis()}
    yield from ((service.title(), code(names)) for service, names in theirs.items())
    ours = sorted(wiring_names().difference(*theirs.values()))
    for purpose, prefix in (("Mail", "SMTP_"), ("Checkpoints", "GREENROOM_RELAY_"), ("The app itself", "")):
        yield purpose, code(name for name in ours if name.startswith(prefix))
        ours = [name for name in ours if not name.startswith(prefix)]


@table
def collections() -> Rows:
    yield "Service", "Collections"
    yield from ((f"`{twin.service}`", code(twin.collections)) for twin in apis())


@table
def hosts() -> Rows:
    yield "Twin", "Answers for"
    yield from ((twin.service.title(), code(twin.hosts)) for twin in apis())


@table
def observers() -> Rows:
    yield "Service", "`lag`", "`rate`"
    yield from ((f"`{name}`", default(each.lag), f"{each.rate:g}") for name, each in installed_observers().items())


@table
def routes() -> Rows:
    yield "Route", "Query", "Does"
    for handler, same in groupby(ROUTES, lambda route: route.handler):
        first, *more = same
        does = " ".join(paragraphs(handler)) + " It needs no token." * first.public
        does += f" The status is {first.status}." * (first.status != 200)
        yield code(f"{route.method} {route.path}" for route in (first, *more)), code(first.query), does


@table
def tools() -> Rows:
    yield "Tool", "Takes", "Does"
    for name, tool in TOOLS.items():
        does = " ".join(re.split(r"(?<=\.)\n", tool.description)[0].split()) + " Over stdio only." * tool.local
        yield f"`{name}`", ", ".join(spelling(*each) for each in tool.arguments.model_fields.items()), does


def render(region: re.Match[str]) -> str:
    """The region with its table made anew, less any column that is empty."""
    name, *arguments = region[2].split()
    columns = [column for column in zip(*TABLES[name](*arguments), strict=True) if any(column[1:])]
    heading, *rows = ("| " + " | ".join(row) + " |\n" for row in zip(*columns, strict=True))
    body = "".join(rows)
    for phrase, target in re.findall(r"^(.+): (\S+)$", region[3] or "", re.MULTILINE):
        if phrase not in body:
            raise ValueError(f"The table {region[2]!r} has no {phrase!r} to link. Mend the page's marker")
        place = f"| {phrase} |" if f"| {phrase} |" in body else phrase  # a whole cell before a mention
        body = body.replace(place, place.replace(phrase, f"[{phrase}]({target})"), 1)
    return f"{region[1]}{heading}{'|---' * len(columns)}|\n{body}"


def renewed(page: str) -> str:
    return REGION.sub(render, page)


if __name__ == "__main__":
    for path in sorted(DOCS.glob("*.md")):
        path.write_text(renewed(path.read_text()))
