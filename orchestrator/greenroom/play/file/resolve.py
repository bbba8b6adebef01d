"""Filling in steps, checks and the app's environment. Loading does this too, with the saved values left open."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from greenroom.judge.definitions import DefinitionError, parse_check, parse_recorded
from greenroom.play.file.mistakes import Problem, sentence
from greenroom.play.file.plan import PlannedStep
from greenroom.play.file.step_rules import METHODS, conflicts, open_paths
from greenroom.play.file.steps import STEPS, Step
from greenroom.play.file.templates import Escape, Filler, Names, Unresolved, in_shell, in_url, layered
from greenroom.play.file.validation import fields_of, validate
from greenroom.play.file.values import (
    Later,
    Trail,
    as_text,
    convert,
    describe,
    holds,
    is_scalar,
    leaves,
    with_numbers,
    with_spellings,
    with_text,
)
from greenroom.play.file.vendor_routes import VendorRoutes
from greenroom.play.wiring import inherited
from greenroom.twins import installed_twins

_ESCAPES: dict[str, Escape] = {**dict.fromkeys(METHODS, in_url), "command": in_shell}
_BODIES = {
    "json": with_numbers,
    "form": with_text,
    "values": with_text,
    "where": with_spellings,
    "until": with_spellings,
}
_CHECK_TEXT = ("name", "source", "after", "before", "at", "checkpoint", "saved", "approvers")


@dataclass(frozen=True)
class FilledStep:
    """There is no `step` while a mistake, or a value that is not yet known, stands in the way."""

    step: Step | None
    fields: dict[str, Any]
    key: str | None
    problems: list[Problem]


def resolve_step(
    planned: PlannedStep, names: Mapping[str, Any], default_key: str | None
) -> tuple[Step, dict[str, Any]]:
    """The step, with its `key` set, and its filled-in fields as plain JSON. Raises Unresolved."""
    filled = fill_step(planned.do, planned.fields, Names(names), default_key)
    _require(filled.problems)
    assert filled.step is not None
    return filled.step.model_copy(update={"key": filled.key}), filled.fields


def resolve_check(raw: Mapping[str, Any], names: Mapping[str, Any]) -> dict[str, Any]:
    """A valid definition, as plain JSON. Raises Unresolved."""
    check, problems = fill_check(raw, Names(names))
    _require(problems)
    return check


def resolve_env(env: Mapping[str, str], names: Mapping[str, Any]) -> dict[str, str]:
    """What `names` lacks comes from the environment that the app inherits. Raises Unresolved."""
    filled, problems = fill_env(env, Names(names))
    _require(problems)
    return filled


def _require(problems: list[Problem]) -> None:
    if problems:
        raise Unresolved(" ".join(dict.fromkeys(sentence(message) for _, message in problems)))


def fill_step(do: str, written: Mapping[str, Any], names: Names, default_key: str | None) -> FilledStep:
    filler = Filler(_with_key(names, default_key))
    own_key = filler.fill(written.get("key"), ("key",))
    key = own_key if isinstance(own_key, Later) else as_text(own_key) if is_scalar(own_key) else default_key
    filler.names = _with_key(names, key)
    escapes = {} if do == "command" else _ESCAPES  # a slash command goes to no shell
    filled = {
        name: own_key if name == "key" else filler.fill(value, (name,), escapes.get(name))
        for name, value in written.items()
    }
    for name, as_body in _BODIES.items():
        if name in filled and (name == "json" or isinstance(filled[name], Mapping)):
            filled[name] = as_body(filled[name])
    if do == "fault" and isinstance(filled.get("when"), str) and not isinstance(filled["when"], Later):
        filled["when"] = VendorRoutes(installed_twins()).respelled(filled["when"])
    step, fields, wrong = validate(STEPS[do], filled, repr(do))
    # A misspelt key explains what the step then seems to lack, and one mistake in a field is enough.
    taken = {trail[:1] for trail, _ in wrong} | ({()} if filled.keys() - fields_of(STEPS[do]).keys() else set())
    clashes = [problem for problem in conflicts(do, fields) if problem[0][:1] not in taken]
    problems = [*filler.problems, *wrong, *clashes, *_null_matches(written, filled)]
    if step is not None:
        fields |= {name: getattr(step, name) for name in fields if type(getattr(step, name, None)) in (int, bool)}
    return FilledStep(step, fields, key, [_from_template(written, problem) for problem in problems])


def _with_key(names: Names, key: str | None) -> Names:
    return replace(names, known=layered({"key": key}, names.known))


def _from_template(written: Mapping[str, Any], problem: Problem) -> Problem:
    """Say where a value that does not fit came from."""
    trail, message = problem
    source = _source(written, trail)
    if source is not None and "${" not in message and not message.startswith("unknown key"):
        return trail, f"{sentence(message)} The value comes from {describe(source)}."
    return problem


def _null_matches(written: Any, filled: Any) -> Iterator[Problem]:
    """A `never` whose id came out as null would hold without looking at the record that was meant."""
    for trail, leaf in leaves(filled):
        is_compared = leaf is None and "where" in trail and trail[0] not in ("json", "form", "has")
        if is_compared and (source := _source(written, trail)):
            yield trail, f"{source} gives null, so there is nothing to match. Name a value that is set."


def _source(written: Any, trail: Trail) -> str | None:
    """The template that gave the value at `trail`, or the value that holds it."""
    for key in trail:
        if not isinstance(written, str):
            written = written[key] if holds(written, key) else None
    return written if isinstance(written, str) and "${" in written else None


def fill_check(written: Mapping[str, Any], names: Names) -> tuple[dict[str, Any], list[Problem]]:
    filler = Filler(names)
    check = with_spellings(with_text_fields(filler.fill(written)))
    problems = [*filler.problems, *_null_matches(written, check)]
    try:
        if still_open := open_paths(check):
            parse_check(check, open_paths=still_open)
        else:
            parse_recorded(check)  # as the judge will, and it remembers
    except DefinitionError as error:
        problems += [_from_template(written, (problem.path, problem.message)) for problem in error.problems]
    return check, problems


def with_text_fields(check: Any) -> Any:
    """A check whose names are text, however they look."""
    if not isinstance(check, Mapping):
        return check
    texts = {name: convert(check[name], _as_name) for name in _CHECK_TEXT if name in check}
    if isinstance(check.get("any"), list):
        texts["any"] = [with_text_fields(part) for part in check["any"]]
    return {**check, **texts}


def _as_name(leaf: Any) -> Any:
    return leaf if leaf is None or isinstance(leaf, Later) else as_text(leaf)


def fill_env(env: Mapping[str, Any], names: Names) -> tuple[dict[str, str], list[Problem]]:
    if not any("${" in str(value) for value in env.values()):
        return {name: as_text(value) for name, value in env.items()}, []
    kept = inherited(os.environ)
    withheld = {
        name: f"${{{name}}} holds a vendor's real credential, which the app never gets. Use the wiring's variable."
        for name in os.environ.keys() - kept.keys()
    }
    filler = Filler(Names({**kept, **names.known}, names.later, {**withheld, **names.barred}))
    filled = {name: filler.fill(value, (name,)) for name, value in env.items()}
    for name, value in filled.items():
        if not is_scalar(value) or "\0" in as_text(value):
            filler.problems.append(((name,), f"{env[name]} is {describe(value)}, which {name} cannot hold."))
    return {name: as_text(value) for name, value in filled.items()}, filler.problems
