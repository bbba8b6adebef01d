"""Reading one scenario."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from greenroom.judge.definitions import parse_check, references
from greenroom.play.file.app_parts import read_trials
from greenroom.play.file.comparing import read_applies
from greenroom.play.file.mistakes import Mistakes
from greenroom.play.file.naming import read_refs
from greenroom.play.file.plan import App, Scenario
from greenroom.play.file.planning import Planner, read_faults
from greenroom.play.file.resolve import fill_check, fill_env, with_text_fields
from greenroom.play.file.schedule import read_moves
from greenroom.play.file.scope import Scope
from greenroom.play.file.seed_building import SeedBuilder
from greenroom.play.file.seed_reading import Seed, SeedReader
from greenroom.play.file.seeded import Seeded
from greenroom.play.file.step_shapes import read_steps
from greenroom.play.file.templates import Names, names_in
from greenroom.play.file.values import Later, Map, Node, Place, as_text, describe, leaves, unplaced
from greenroom.play.file.variables import fill_vars, read_vars
from greenroom.play.file.vendor_routes import VendorRoutes
from greenroom.play.wiring import wiring_names
from greenroom_core.twin import Twin

KEYS = {
    "name": "Required, and unique in the file.",
    "key": "The business key that names the scenario's case across all services, such as `cancel-1001`.",
    "refs": "Seeded records of that case: ids, or `service/kind/id` where two records share an id. Needs `key`.",
    "vars": "Added to the file's. A var of the same name replaces the file's.",
    "seed": "Added to the file's.",
    "faults": "Faults armed before the app starts.",
    "steps": "What people, the clock and the app's host do, in turn.",
    "recover": "Steps played after each restart. No `kill`, `start`, `restart` or `mark`.",
    "checks": "Added to the file's. Names are unique within a scenario. A run with no check is inconclusive.",
    "trials": "`{count, pass}`: play it many times, and judge its pass rate.",
    "extends": "The name of a scenario above, from which this one takes each key that it lacks.",
    "schedule": "Faults laid over the scenario, and judged, as a sweep does. `greenroom pin` writes it.",
    "applies": "Which production cases it stands for, by what their checkpoints report.",
}
"""What each means, for editors and the manual."""


@dataclass
class _Shared:
    """A check of the file's, and what each scenario found wrong with it."""

    node: Node
    found: dict[tuple[Place, str], list[str]] = field(default_factory=dict)


class ScenarioReader:
    """Holds what the file gives to all its scenarios."""

    def __init__(
        self, root: Node, folder: Path, app: App | None, twins: Mapping[str, Twin], mistakes: Mistakes
    ) -> None:
        self._folder = folder
        self._app = app
        self._twins = twins
        self._mistakes = mistakes
        self._routes = VendorRoutes(twins)
        self._vars = read_vars(root["vars"], wiring_names(), mistakes)
        self._env = _Shared(root["app"]["env"])
        self._checks = [_Shared(node) for node in mistakes.items(root["checks"], "'checks'")]
        self._escalation = _Shared(root["escalation"])
        self._written: dict[str, Node] = {}
        self._seed_reader = SeedReader(twins, mistakes)
        self._seed_builder = SeedBuilder(twins, mistakes)
        self._seed = self._read_seed(root["seed"], self._vars)
        self._indexes: dict[int, Seeded] = {}
        self._names: dict[str, Place] = {}
        self._read = 0

    def read_all(self, listed: Node) -> tuple[Scenario, ...]:
        nodes = self._mistakes.items(listed, "'scenarios'")
        if not nodes:
            self._seed_builder.build(self._seed)
        scenarios = tuple(scenario for node in nodes if (scenario := self._scenario(node)) is not None)
        for shared in (self._env, self._escalation, *self._checks):
            for (place, message), where in shared.found.items():
                # A mistake that every scenario meets is the check's own.
                is_own = len(where) == self._read and not message.startswith("no step")
                others = f" and {len(where) - 1} more" if len(where) > 1 else ""
                self._mistakes.add(place, message if is_own else f"in the scenario {where[0]}{others}, {message}")
        return scenarios

    def _scenario(self, node: Node) -> Scenario | None:
        mistakes = self._mistakes
        if not isinstance(node.value, Mapping):
            mistakes.add(node, f"a scenario is a mapping with 'name', 'steps' and 'checks', not {describe(node.value)}")
            return None
        self._read += 1
        mistakes.keys(node, KEYS)
        name = self._name(node)
        node = self._written[name] = _extended(node, self._written, mistakes)
        written = {**self._vars, **read_vars(node["vars"], wiring_names(), mistakes)}
        known = fill_vars(written, node["key"], wiring_names(), mistakes)
        names = Names(known.known, dict.fromkeys(wiring_names(), ()), known.barred)
        seed = self._seed_builder.build(self._seed.plus(self._read_seed(node["seed"], written)))
        scope = Scope(mistakes, self._routes, self._app, self._index(seed), names)
        steps = read_steps(node["steps"], "'steps'", "", mistakes)
        recover = read_steps(node["recover"], "'recover'", "recover.", mistakes)
        planner = Planner(scope, [*steps, *recover])
        label = f"{describe(name)} (line {node.place.line})"
        if self._app is not None:
            for trail, message in fill_env(self._app.env, names)[1]:
                self._env.found.setdefault((self._env.node.at(trail).place, message), []).append(label)
        planned = planner.plan(steps)
        return Scenario(
            name=name,
            line=node.place.line,
            key=scope.key,
            refs=read_refs(scope, node["refs"]),
            vars={name: value for name, value in names.known.items() if name != "key"},
            seed=seed or {},
            faults=read_faults(scope, node["faults"]),
            steps=planned,
            recover=planner.plan(recover, recovery=True),
            checks=self._read_checks(scope, node["checks"], label),
            trials=read_trials(node, mistakes),
            schedule=read_moves(node["schedule"], planned, self._routes, mistakes),
            escalation=self._read_escalation(scope, label),
            applies=read_applies(scope, node["applies"]),
        )

    def _name(self, node: Node) -> str:
        if "name" not in node:
            self._mistakes.add(node, "a scenario needs a 'name'. Add one")
            return ""
        name = self._mistakes.text(node["name"], "a scenario's 'name'") or ""
        if name and name in self._names:
            line = self._names[name].line
            self._mistakes.add(node["name"], f"the scenario on line {line} is also named {describe(name)}. Rename one")
        self._names.setdefault(name, node.place)
        return name

    def _read_seed(self, node: Node, variables: Mapping[str, Node]) -> Seed:
        for trail, leaf in leaves(node.value):
            if name := next((name for name in names_in(leaf) if name == "key" or name in variables), None):
                self._mistakes.add(
                    node.at(trail), f"${{{name}}} is not filled in within a seed. Write the value itself"
                )
        return self._seed_reader.read(node, self._folder)

    def _index(self, seed: dict[str, Any] | None) -> Seeded | None:
        if seed is not None and id(seed) not in self._indexes:
            self._indexes[id(seed)] = Seeded(seed, self._twins)
        return self._indexes.get(id(seed))

    def _read_escalation(self, scope: Scope, label: str) -> tuple[Any, ...]:
        node = self._escalation.node
        if node.value is None:
            return ()
        check = Map()
        check.update(name="escalation", never=node.value if isinstance(node.value, list) else [node.value])
        filled, problems = fill_check(check, Names(scope.names.known))
        problems += [(each.path, mistake) for each in references(filled) if (mistake := scope.mistake_in(each))]
        if not problems and any(pattern.asks_key for pattern in parse_check(filled).patterns()):
            problems.append(((), "an escalation counts whichever case it is of. Remove 'key'"))
        for trail, message in dict.fromkeys(problems):
            place = Node(check, node.place).at(trail).place
            self._escalation.found.setdefault((place, message.replace("`never`", "`escalation`")), []).append(label)
        return () if problems else tuple(filled["never"])

    def _read_checks(self, scope: Scope, listed: Node, label: str) -> tuple[Mapping[str, Any], ...]:
        own = self._mistakes.items(listed, "'checks'")
        taken: dict[str, Place] = {}
        for shared in self._checks:
            for found in dict.fromkeys(check_mistakes(scope, shared.node, taken)):
                shared.found.setdefault(found, []).append(label)
        for node in own:
            for place, message in check_mistakes(scope, node, taken):
                self._mistakes.add(place, message)
        return tuple(with_text_fields(unplaced(node.value)) for node in [*(each.node for each in self._checks), *own])


def _extended(node: Node, earlier: Mapping[str, Node], mistakes: Mistakes) -> Node:
    """A scenario with each key that it lacks taken from the one that it `extends`. Only `applies` is not."""
    if "extends" not in node:
        return node
    name = as_text(node["extends"].value)
    if name not in earlier:
        mistakes.add(node["extends"], f"{describe(name)} is not the name of a scenario above this one. Mend the name")
        return node.without("extends")
    base, own = earlier[name].without("name", "applies"), node.without("extends")
    base.value.update(own.value)
    base.value.places = {**base.value.places, **own.value.places}
    return Node(base.value, node.place)


def check_mistakes(scope: Scope, node: Node, taken: dict[str, Place]) -> list[tuple[Place, str]]:
    if not isinstance(node.value, Mapping):
        return [(node.place, f"a check is a mapping with a 'name' and one form, not {describe(node.value)}")]
    check, problems = fill_check(node.value, scope.with_saves())
    refused = {trail for trail, _ in problems}
    for reference in references(check):
        if reference.path not in refused and (mistake := scope.mistake_in(reference)):
            problems.append((reference.path, mistake))
    name = check.get("name")
    if isinstance(name, Later):
        if ("name",) not in refused:
            problems.append((("name",), "a check's name must be known before the run. Use plain text or a var"))
    elif isinstance(name, str):
        if name in taken:
            problems.append((("name",), f"the check {taken[name].near} is also named {describe(name)}. Rename one"))
        taken.setdefault(name, node.place)
    return [(node.at(trail).place, message) for trail, message in problems]
