"""Schedules: the faults and kills laid over one run, and the file's `sweep` settings."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from greenroom.play.file.document import read_document
from greenroom.play.file.mistakes import Mistakes, collecting, unknown
from greenroom.play.file.plan import Move, PlannedStep, Scenario, Skip, StepMove, SweepSettings
from greenroom.play.file.validation import validate
from greenroom.play.file.values import Node, as_text, unplaced
from greenroom.play.file.vendor_routes import VendorRoutes
from greenroom.twins import installed_twins
from greenroom_relay.faults import FaultSpec
from greenroom_relay.faults.spec import parse_when

FORMAT = 1
MOST_MOVES = 100


def under_schedule(path: Path, scenarios: Iterable[Scenario]) -> Scenario:
    """The scenario that a schedule file names, with that schedule laid over it. Raises InputError."""
    by_name = {scenario.name: scenario for scenario in scenarios}
    with collecting() as mistakes:
        root = read_document(path, mistakes)
        if not isinstance(root.value, Mapping) or "schedule" not in root or "scenario" not in root:
            mistakes.add(root, "a schedule file holds 'scenario' and 'schedule'. 'greenroom sweep' writes one")
        elif as_text(root["format"].value if "format" in root else FORMAT) != str(FORMAT):
            mistakes.add(root["format"], f"this Greenroom reads schedules of format {FORMAT}. Upgrade Greenroom")
        else:
            mistakes.keys(root, ("format", "scenario", "schedule"))
            name = as_text(root["scenario"].value)
            if name in by_name:
                moves = read_moves(root["schedule"], by_name[name].steps, VendorRoutes(installed_twins()), mistakes)
            else:
                mistakes.add(root["scenario"], unknown("scenario", name, by_name))
    return replace(by_name[name], schedule=moves)


def read_moves(
    listed: Node, steps: Iterable[PlannedStep], routes: VendorRoutes, mistakes: Mistakes
) -> tuple[Move, ...]:
    nodes = mistakes.items(listed, "'schedule'")
    if len(nodes) > MOST_MOVES:
        mistakes.add(listed, f"a schedule holds at most {MOST_MOVES} faults")
        return ()
    by_number = {step.number: step for step in all_steps(steps)}
    moves: list[Move] = []
    for node in nodes:
        written, when = unplaced(node.value), node["when"].value
        move: Move | None
        if isinstance(when, str) and when.startswith("step"):
            move, _, problems = validate(StepMove, written, "a fault")
            mistake = step_mistake(move, by_number) if move else None
        else:
            written = written | {"when": routes.respelled(when)} if isinstance(when, str) else written
            move, _, problems = validate(FaultSpec, written, "a fault")
            mistake = routes.fault(move.when) if move else None
        mistakes.extend(node, problems)
        if mistake:
            mistakes.add(node["when"], mistake)
        moves += [move] if move is not None else []
    return tuple(moves)


def step_mistake(move: StepMove, steps: Mapping[str, PlannedStep]) -> str | None:
    """Why this cannot be done to that step."""
    step, again = steps.get(move.step), "If the steps have changed, mend the number, or sweep again"
    if step is None:
        return f"the scenario has no step {move.step}. {again}"
    if move.do != "kill_before" and "decision" not in step.fields:
        return f"{move.do!r} goes with a decision, and step {move.step} ({step.do}) is none. {again}"
    if move.do in ("reject", "early") and step.do != "click":
        return f"{move.do!r} goes with a click, and step {move.step} is {step.do!r}"
    if move.do == "reject" and "reject_button" not in step.fields:
        return f"step {move.step} has no 'reject_button' to click instead"
    if move.do == "stranger" and step.do == "submit":
        return "only its own user can submit a modal"
    if move.do in ("early", "kill_before") and "." in move.step:
        return f"{move.do!r} does not go with a step inside 'together'"
    return None


def all_steps(steps: Iterable[PlannedStep]) -> Iterator[PlannedStep]:
    for step in steps:
        yield step
        yield from all_steps(step.children)


def as_move(data: Mapping[str, Any]) -> Move:
    return (StepMove if data["when"].startswith("step ") else FaultSpec).model_validate(data)


def as_data(move: Move) -> dict[str, Any]:
    """The move as a file would hold it."""
    data = move.model_dump(exclude_defaults=True)
    seconds = {name: f"{data[name]:f}".rstrip("0").rstrip(".") for name in ("hold", "lasts") if name in data}
    return data | {name: f"{number}s" for name, number in seconds.items()}


def read_settings(node: Node, scenarios: Iterable[str], routes: VendorRoutes, mistakes: Mistakes) -> SweepSettings:
    if not mistakes.mapping(node, "'sweep'"):
        return SweepSettings()
    settings, _, problems = validate(SweepSettings, unplaced(node.value), "'sweep'")
    mistakes.extend(node, problems)
    names = list(scenarios)
    for index, skip in enumerate(settings.skip if settings else ()):
        for field, mistake in _skip_mistakes(skip, names, routes):
            mistakes.add(node["skip"][index][field], mistake)
    return settings or SweepSettings()


def _skip_mistakes(skip: Skip, scenarios: list[str], routes: VendorRoutes) -> Iterator[tuple[str, str]]:
    if skip.scenario is None and skip.when is None and not skip.faults:
        yield "when", "this would skip everything. Give it a 'when', a 'do' or a 'scenario'"
    if skip.scenario is not None and skip.scenario not in scenarios:
        yield "scenario", unknown("scenario", skip.scenario, scenarios)
    known = {*get_args(FaultSpec.model_fields["do"].annotation), *get_args(StepMove.model_fields["do"].annotation)}
    yield from (("do", unknown("fault", do, known)) for do in skip.faults if do not in known)
    if skip.when is None or re.fullmatch(r"step (\*|[0-9]+(\.[0-9]+)?)", skip.when):
        return
    try:
        parse_when(skip.when)
    except ValueError as error:
        yield "when", f"{error}. A skip also takes 'step NUMBER'"
    else:
        if mistake := routes.fault(skip.when):
            yield "when", mistake
