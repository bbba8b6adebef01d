"""Holding a scenario's steps and faults against the app, the seed and each other."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from greenroom.judge.definitions import references
from greenroom.play.file.app_parts import process_mistake
from greenroom.play.file.plan import PlannedStep
from greenroom.play.file.resolve import fill_step
from greenroom.play.file.scope import Scope, is_known
from greenroom.play.file.step_rules import METHODS, SAVED_FIELDS
from greenroom.play.file.step_shapes import WrittenStep
from greenroom.play.file.templates import Filler
from greenroom.play.file.validation import validate
from greenroom.play.file.values import Later, Node, as_text, describe, is_scalar, leaves, unplaced
from greenroom_relay.faults import FaultSpec

_NOT_IN_RECOVERY = ("kill", "start", "restart", "mark")
_FLAGS = ("optional", "settle")

Fields = Mapping[str, Any]


def flattened(steps: Iterable[WrittenStep]) -> Iterator[WrittenStep]:
    for step in steps:
        yield step
        yield from flattened(step.children)


class Planner:
    """Takes a scenario's steps in the order in which they play, so that it knows what has been saved."""

    def __init__(self, scope: Scope, steps: Iterable[WrittenStep]) -> None:
        self._scope = scope
        self._mistakes = scope.mistakes
        self._too_early = {
            save: f"${{{save}}} is used before the step {step.place.near} saves it. Move it later."
            for step in flattened(steps)
            if isinstance(save := step.fields["save"].value, str)
        }

    def plan(self, steps: Iterable[WrittenStep], *, recovery: bool = False) -> tuple[PlannedStep, ...]:
        planned = []
        for step in steps:
            saves: dict[str, tuple[str, ...] | None] = {}
            planned.append(self._step(step, {}, saves))
            for name, fields in saves.items():
                self._scope.saves[name] = fields if self._scope.saves.get(name, fields) == fields else None
        for step in flattened(steps) if recovery else ():
            if step.do in _NOT_IN_RECOVERY:
                self._mistakes.add(
                    step.place,
                    f"'recover' plays after every restart, so it cannot hold {step.do!r}. Move this to 'steps'",
                )
        return tuple(planned)

    def _step(self, step: WrittenStep, shared: Fields, saves: dict[str, tuple[str, ...] | None]) -> PlannedStep:
        """`shared` is the key of an enclosing `together`.

        What the step saves goes to `saves`: steps that play together cannot see each other's.
        """
        fields = long_form = {**shared, **unplaced(step.fields.value)}
        reported: set[str | int] = set()
        if step.sound:
            filled = fill_step(step.do, long_form, self._scope.with_saves(self._too_early), self._scope.key)
            self._mistakes.extend(step.fields, filled.problems)
            fields, reported = filled.fields, {trail[0] for trail, _ in filled.problems if trail}
            self._cross_check(step, {name: value for name, value in fields.items() if name not in reported})
            long_form |= {name: fields[name] for name in _FLAGS if isinstance(fields.get(name), bool)}
        if step.do == "mark" and is_scalar(fields.get("name")) and "name" not in reported:
            self._mark(step, fields["name"])
        key = {"key": long_form["key"]} if "key" in long_form and "key" not in reported else {}
        children = tuple(self._step(child, key, saves) for child in step.children)
        if is_scalar(fields.get("save")) and "save" not in reported:
            self._save(step, fields["save"], saves)
        return PlannedStep(step.do, step.number, step.place.line, long_form, children)

    def _mark(self, step: WrittenStep, name: Any) -> None:
        if isinstance(name, Later):
            self._mistakes.add(step.place, "a mark's name must be known before the run. Use plain text or a var")
        elif (first := self._scope.marks.get(as_text(name))) is not None:
            self._mistakes.add(step.place, f"the mark {describe(name)} is already set {first.near}. Rename one")
        else:
            self._scope.marks[as_text(name)] = step.place

    def _save(self, step: WrittenStep, name: Any, saves: dict[str, tuple[str, ...] | None]) -> None:
        node, names = step.fields["save"], self._scope.names
        if isinstance(name, Later):
            self._mistakes.add(node, "'save' takes the name alone, without ${...}")
        elif name in names.known or name in names.later or name in names.barred:
            self._mistakes.add(node, f"${{{name}}} already has a meaning. Save under another name")
        elif name in saves:
            self._mistakes.add(node, f"two steps of one 'together' save {describe(name)}. Give each its own name")
        else:
            saves[as_text(name)] = SAVED_FIELDS.get(step.do)

    def _cross_check(self, step: WrittenStep, fields: Fields) -> None:
        scope, node = self._scope, step.fields
        match step.do:
            case "click" | "say" | "command" | "submit":
                self._in_slack(step.do, node, fields)
            case "call":
                self._call(node, fields)
            case "wait":
                self._wait(node, fields)
            case "kill" | "start" | "restart" if "process" in fields and scope.app is not None:
                scope.report(node["process"], process_mistake(fields["process"], scope.app.processes))
            case "fault" if isinstance(fields.get("when"), str):
                scope.report(node["when"], scope.routes.fault(fields["when"]))
            case "http" if isinstance(fields.get("user"), str):
                scope.deciders.append(fields["user"])
        if scope.seeded is not None:
            subscription = Node(fields, node.place)["to"]["next_billing"].value
            if step.do == "advance" and is_known(subscription):
                scope.report(node["to"]["next_billing"], scope.seeded.id(subscription, "subscription", scope.made))
            if step.do in ("http", "click", "submit") and is_known(target := fields.get("target")):
                scope.report(node["target"], scope.seeded.target(target, scope.made))

    def _in_slack(self, do: str, node: Node, fields: Fields) -> None:
        scope = self._scope
        if do != "say" and scope.app is not None and not scope.app.hears("slack"):
            fix = "Add 'webhooks: {slack: /path}' to 'app', or 'ready: socket' for Socket Mode"
            scope.report(node, f"a {do} reaches the app through its Slack webhook. {fix}")
        if scope.seeded is not None and is_known(fields.get("user")):
            scope.report(node["user"], scope.seeded.person(fields["user"]))
        if scope.seeded is not None and is_known(channel := fields.get("channel")):
            scope.report(node["channel"], scope.seeded.place(channel, scope.made))

    def _call(self, node: Node, fields: Fields) -> None:
        scope, service = self._scope, fields.get("service")
        for trail, leaf in leaves([fields.get("json"), fields.get("form")]):
            if trail[-1] in ("id", "name") and is_scalar(leaf):
                scope.made.add(as_text(leaf))
        if not is_known(service):
            return
        if mistake := scope.routes.service(service):
            scope.report(node["service"], mistake)
            return
        for method in METHODS:
            if isinstance(path := fields.get(method), str):
                scope.report(node[method], scope.routes.call(service, method.upper(), path))

    def _wait(self, node: Node, fields: Fields) -> None:
        scope = self._scope
        if "exit" in fields and scope.app is not None and not scope.app.is_job:
            scope.report(
                node["exit"], "only a job exits, and this app has 'ready'. Remove that, or wait for something else"
            )
        for reference in references({"where": fields.get("where")}):
            scope.report(node.at(reference.path), scope.mistake_in(reference))


def read_faults(scope: Scope, listed: Node) -> tuple[FaultSpec, ...]:
    faults = []
    for node in scope.mistakes.items(listed, "'faults'"):
        filler = Filler(scope.names)
        filled = filler.fill(node.value)
        if isinstance(filled, dict) and is_known(filled.get("when")):
            filled["when"] = scope.routes.respelled(filled["when"])
        fault, fields, problems = validate(FaultSpec, filled, "a fault")
        scope.mistakes.extend(node, [*filler.problems, *problems])
        for trail, leaf in leaves(filled) if not filler.problems else ():
            if isinstance(leaf, Later):
                scope.report(node.at(trail), "a scenario's faults are armed before the run. Use only vars and the key")
        if isinstance(when := Node(fields, node.place)["when"].value, str):
            scope.report(node["when"], scope.routes.fault(when))
        if fault is not None:
            faults.append(fault)
    return tuple(faults)
