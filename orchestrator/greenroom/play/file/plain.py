"""Planning from plain JSON, a request at a time, for an app that runs elsewhere. Nothing here reads a file.

Each function raises InputError, which lists the mistakes by their paths, such as `steps[2].http`.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from greenroom.play.file.document import adopted
from greenroom.play.file.mistakes import Mistakes, collecting
from greenroom.play.file.naming import Named
from greenroom.play.file.plan import App, PlannedStep
from greenroom.play.file.planning import Planner, flattened
from greenroom.play.file.resolve import with_text_fields
from greenroom.play.file.scenario import check_mistakes
from greenroom.play.file.scope import Scope
from greenroom.play.file.seeded import Seeded
from greenroom.play.file.step_shapes import WrittenStep, read_steps
from greenroom.play.file.templates import Filler, Names
from greenroom.play.file.values import Later, Node, Place, unplaced
from greenroom.play.file.vendor_routes import VendorRoutes
from greenroom.twins import installed_twins

MOST_ITEMS = 1000
"""Of the steps, or the checks, of one request."""

_PROCESS_STEPS = ("kill", "start", "restart", "exec")
_NO_PROCESS = "Greenroom does not run this app, and no request makes it run, start or stop a process"
_EARLIER = Place("an earlier request")


@dataclass(frozen=True)
class Setting:
    """What a request is read against. `known` are the vars and the key, and `records` all that the world has held."""

    app: App
    has_url: bool
    known: Mapping[str, Any]
    wiring: Collection[str]
    records: Mapping[str, Any]
    named: Named


def plan_steps(written: object, setting: Setting, before: int) -> tuple[tuple[PlannedStep, ...], Named]:
    """The steps, numbered on from `before`, and all that is named once they are played."""
    with collecting() as mistakes:
        node = _listed(written, "steps", mistakes)
        _refuse_process_steps(node, mistakes)
    with collecting() as mistakes:
        scope = _scope(setting, mistakes)
        steps = read_steps(node, "'steps'", "", mistakes)
        for step in flattened(steps):
            scope.report(step.fields, _remote_mistake(step, scope, setting))
        planned = Planner(scope, steps).plan(steps)
    deciders = [str(user) for user in scope.deciders]
    return _renumbered(planned, before), Named([*scope.marks], scope.saves, deciders, sorted(scope.made))


def plan_checks(written: object, setting: Setting) -> tuple[Mapping[str, Any], ...]:
    with collecting() as mistakes:
        scope = _scope(setting, mistakes)
        nodes = mistakes.items(_listed(written, "checks", mistakes), "'checks'")
        taken: dict[str, Place] = {}
        for node in nodes:
            for place, message in check_mistakes(scope, node, taken):
                mistakes.add(place, message)
    return tuple(with_text_fields(unplaced(node.value)) for node in nodes)


def _listed(written: object, name: str, mistakes: Mistakes) -> Node:
    if isinstance(written, list) and len(written) > MOST_ITEMS:
        mistakes.add(Place(name), f"a request holds at most {MOST_ITEMS:,} {name}")
        written = []
    return adopted(written, name)


def _scope(setting: Setting, mistakes: Mistakes) -> Scope:
    twins, named = installed_twins(), setting.named
    seeded = Seeded({"records": [{"record": ref, "after": after} for ref, after in setting.records.items()]}, twins)
    names = Names(setting.known, dict.fromkeys(setting.wiring, ()))
    scope = Scope(mistakes, VendorRoutes(twins), setting.app, seeded, names, dict.fromkeys(named.marks, _EARLIER))
    scope.saves.update(named.saves)
    scope.deciders += [Later(user) if "${" in user else user for user in named.deciders]
    scope.made.update(named.made)
    return scope


def _refuse_process_steps(listed: Node, mistakes: Mistakes) -> None:
    """By their names alone, so that it holds whatever fields they have or gain."""
    for index, item in enumerate(listed.value if isinstance(listed.value, list) else ()):
        node = listed[index]
        for do in _PROCESS_STEPS:
            if item == do or do in node:
                mistakes.add(node, f"the step {do!r} is refused: {_NO_PROCESS}. Do it yourself, between two requests")
        if "together" in node:
            _refuse_process_steps(node["together"], mistakes)
            _refuse_process_steps(node["together"]["steps"], mistakes)


def _remote_mistake(step: WrittenStep, scope: Scope, setting: Setting) -> str | None:
    if step.do == "http" and not setting.has_url:
        return "an 'http' step calls the app, and this run has no 'app_url'. Open one that has"
    if step.do == "wait" and "exit" in step.fields:
        return f"an exit cannot be awaited: {_NO_PROCESS}"
    if step.do == "fault" and isinstance(written := step.fields["do"].value, str):
        do = Filler(scope.with_saves()).fill(written)
        if isinstance(do, Later) or "${key}" in written:
            return "a fault's 'do' must be known before the steps play. Use plain text or a var"
        if str(do).startswith("kill"):
            return f"the fault {do!r} is refused: {_NO_PROCESS}"
    return None


def _renumbered(steps: Iterable[PlannedStep], before: int) -> tuple[PlannedStep, ...]:
    def moved(step: PlannedStep) -> PlannedStep:
        first, dot, rest = step.number.partition(".")
        return replace(step, number=f"{int(first) + before}{dot}{rest}", children=_renumbered(step.children, before))

    return tuple(map(moved, steps))
