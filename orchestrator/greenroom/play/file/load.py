"""Reading a rehearsal file."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from greenroom.play.file.app_parts import part_problems
from greenroom.play.file.comparing import read_declared
from greenroom.play.file.document import read_document
from greenroom.play.file.mistakes import Mistakes, Problem, Unreadable, collecting, unknown
from greenroom.play.file.plan import App, Rehearsal, Workflow
from greenroom.play.file.production import Production, read_production
from greenroom.play.file.proxy_rules import proxy_problems
from greenroom.play.file.scenario import ScenarioReader
from greenroom.play.file.schedule import read_settings
from greenroom.play.file.source import rehearsal_file
from greenroom.play.file.step_rules import path_mistake
from greenroom.play.file.stubs import read_stubs
from greenroom.play.file.validation import validate
from greenroom.play.file.values import Node, as_text, describe, is_scalar
from greenroom.play.file.vendor_routes import VendorRoutes
from greenroom.twins import installed_twins
from greenroom_core.twin import ApiTwin

FORMAT = 1
KEYS = {
    "format": "The version of the file's format, `1`. Optional.",
    "workflow": "A name, or `{name, version}`, for the receipt. The default name is the folder's.",
    "seed": "The world's first records: a built-in name, a path, or records by service. The default is `empty`.",
    "app": "How to start the app, and where it takes webhooks. Required.",
    "vars": "Values for `${...}`.",
    "stubs": "Fixed answers for read routes that a twin lacks.",
    "checks": "Checks for every scenario. Each scenario must set the marks, and save the names, that they use.",
    "escalation": "For a sweep: the effects by which the app tells a person.",
    "sweep": "What a sweep leaves untried.",
    "scenarios": "One or more. Each gets a fresh world and a fresh app.",
    "production": "What `greenroom observe` reads. A rehearsal only checks it.",
    "compare": "Comparable versions and accepted changes, for `greenroom compare`.",
}
"""What each means, for editors and the manual."""


def load_rehearsal(path: Path) -> Rehearsal:
    """Read a file, or a folder's greenroom.yaml, and build its seeds. Raises InputError, which lists the mistakes."""
    with collecting() as mistakes:
        path = rehearsal_file(path)
        root = read_document(path, mistakes)
        _check_outline(root, mistakes)
        workflow = _workflow(root["workflow"], path, mistakes)
        app = _app(root["app"], mistakes)
        if "production" in root:
            read_production(root["production"], mistakes)
        read_declared(root["compare"], mistakes)
        if not root["scenarios"].value:
            mistakes.add(
                root["scenarios"], "the file has no scenarios. Add 'scenarios', each with a name, steps and checks"
            )
        scenarios = ScenarioReader(root, path.parent, app, installed_twins(), mistakes).read_all(root["scenarios"])
        stubs = read_stubs(root["stubs"], installed_twins(), scenarios[0].seed if scenarios else None, mistakes)
        names = (scenario.name for scenario in scenarios)
        sweep = read_settings(root["sweep"], names, VendorRoutes(installed_twins()), mistakes)
    assert workflow is not None and app is not None
    return Rehearsal(path, workflow, app, scenarios, stubs=stubs, sweep=sweep)


def load_production(path: Path) -> tuple[Workflow, Production]:
    """Read what `greenroom observe` needs, which may be all that the file holds. Raises InputError."""
    with collecting() as mistakes:
        path = rehearsal_file(path)
        root = read_document(path, mistakes)
        if isinstance(root.value, Mapping):
            _check_outline(root, mistakes)
        if not isinstance(root.value, Mapping) or "production" not in root:
            example = "production: {stripe: {}, slack: {channels: [approvals]}}"
            raise Unreadable(root.place, f"the file has no 'production'. Say what to observe, as in '{example}'.")
        workflow = _workflow(root["workflow"], path, mistakes)
        production = read_production(root["production"], mistakes)
    assert workflow is not None and production is not None
    return workflow, production


def _check_outline(root: Node, mistakes: Mistakes) -> None:
    """Its kind, format and keys. In a file of another kind or format, every other message would mislead."""
    if root.value is None:
        raise Unreadable(
            root.place, "the file is empty. Add 'app' and 'scenarios', or start one with 'greenroom init'."
        )
    if not isinstance(root.value, Mapping):
        raise Unreadable(root.place, f"a rehearsal file holds 'app' and 'scenarios', not {describe(root.value)}.")
    written = as_text(root["format"].value) if "format" in root else str(FORMAT)
    if written.isdecimal() and len(written) < 10 and int(written) > FORMAT:
        message = f"this file has format {written}, and this Greenroom reads format {FORMAT}. Upgrade Greenroom."
        raise Unreadable(root["format"].place, message)
    if written not in (str(FORMAT), f"{FORMAT}.0"):
        raise Unreadable(root["format"].place, f"'format' is {describe(root['format'].value)}. Write 'format: 1'.")
    mistakes.keys(root.without(*(key for key in root.value if key.startswith("x-"))), KEYS)


def _workflow(node: Node, path: Path, mistakes: Mistakes) -> Workflow | None:
    written = {"name": node.value} if is_scalar(node.value) else {} if node.value is None else node.value
    if isinstance(written, Mapping):
        written = {"name": path.resolve().parent.name or "workflow", **written}
    workflow, _, problems = validate(Workflow, written, "'workflow'")
    mistakes.extend(node, problems)
    return workflow


def _app(node: Node, mistakes: Mistakes) -> App | None:
    if not isinstance(node.value, Mapping):
        found = (
            "the file has no 'app'" if node.value is None else f"'app' must be a mapping, not {describe(node.value)}"
        )
        mistakes.add(node, f"{found}. Say how to start the app, as in 'app: {{command: python app.py}}'")
        return None
    written = node.without(*(key for key in ("env", "webhooks", "allow", "processes") if node[key].value is None)).value
    app, fields, problems = validate(App, written, "'app'")
    mistakes.extend(node, [*problems, *_app_problems(Node(fields, node.place))])
    return app


def _app_problems(app: Node) -> Iterator[Problem]:
    ready, webhooks, env = app["ready"].value, app["webhooks"].value, app["env"].value
    if "ready" in app and ready is None:
        yield ("ready",), "'ready' has no value. Give a path such as /health, or remove it for a job that exits."
    elif isinstance(ready, str) and ready != "socket" and (mistake := _fixed_path_mistake(ready)):
        yield ("ready",), mistake
    services = [service for service, twin in installed_twins().items() if isinstance(twin, ApiTwin)]
    for service, path in webhooks.items() if isinstance(webhooks, Mapping) else ():
        if service not in services:
            yield ("webhooks", service), unknown("service", service, services)
        if isinstance(path, str) and (mistake := _fixed_path_mistake(path)):
            yield ("webhooks", service), mistake
    for name, value in env.items() if isinstance(env, Mapping) else ():
        if not name or "=" in name or "\0" in f"{name}{value}":
            yield ("env", name), f"{describe(name)} cannot be set in an environment. Write NAME: value."
    yield from part_problems(app)
    yield from proxy_problems(app["proxy"].value, app["allow"].value, env)


def _fixed_path_mistake(path: str) -> str | None:
    return "${...} is not filled in here. Write the path itself." if "${" in path else path_mistake(path)
