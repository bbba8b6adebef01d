"""Validating values with a pydantic model, in plain words and without losing how they were written."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

from pydantic import AfterValidator, BaseModel, ValidationError
from pydantic_core import ErrorDetails

from greenroom.errors import InputError
from greenroom.play.file.mistakes import MOST_MISTAKES, Problem, sentence, unknown
from greenroom.play.file.values import Later, Spelled, Trail, as_text, describe, holds, leaves, with_spellings
from greenroom_core.errors import did_you_mean, nearest
from greenroom_core.values import Duration

M = TypeVar("M", bound=BaseModel)


def _longer_than_zero(seconds: float) -> float:
    if seconds == 0:
        raise ValueError("it must be longer than zero")
    return seconds


SomeTime = Annotated[Duration, AfterValidator(_longer_than_zero)]

_WANTED = {
    "string": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "list": "a list",
    "tuple": "a list",
    "dict": "a mapping",
    "model": "a mapping",
}
_MONEY = re.compile("amount|balance")
_WRONG_TYPE = re.compile(r"([a-z]+)_(type|parsing|from_float|attributes_type)")


def validate(model: type[M], value: Any, what: str, also: Collection[str] = ()) -> tuple[M | None, Any, list[Problem]]:
    """The model, the plain data that it was made from, and the mistakes.

    A scalar is read as text or as a number, whichever its field takes. A `Later` is no mistake, though it may leave
    no model. `also` are keys that the caller has taken out.
    """
    data = with_spellings(value)
    made, errors = _attempt(model, data)
    respelled = [trail for trail in errors if _respell(data, value, trail)]
    if respelled:
        first = errors
        made, errors = _attempt(model, data)
        for trail in respelled:
            if trail in errors and all(error["type"] != "string_type" for error in first[trail]):
                errors[trail] = first[trail]
    if made is None:
        return None, data, _problems(model, value, errors, what, also)
    coerced = _coerced(made, value)
    fix = "is not a whole number. Money is in minor units: write 4800 for 48.00."
    if rounded := [(trail, f"{_name(trail, what)}: {leaf} {fix}") for trail, leaf, kind in coerced if kind is int]:
        return None, data, rounded
    if retold := [(trail, leaf) for trail, leaf, kind in coerced if kind is str and _get(data, trail) != leaf]:
        for trail, leaf in retold:
            _get(data, trail[:-1])[trail[-1]] = leaf
        made = _attempt(model, data)[0] or made
    return made, data, []


def validated(model: type[M], value: Any, what: str, also: Collection[str] = ()) -> M:
    """For a value that no file holds. Raises InputError, with a line for each mistake."""
    made, _, problems = validate(model, value, what, also)
    if made is None:
        raise InputError("\n".join(sentence(message) for _, message in problems))
    return made


def _coerced(made: BaseModel, value: Any) -> list[tuple[Trail, str, type]]:
    """Each flag and fraction as it was written, and the type that the model made of it.

    A lenient model reads 48.00 as 48, which as money is not what was meant, and `True` as the text "true".
    """
    suspects = [
        (trail, as_text(leaf))
        for trail, leaf in leaves(value)
        if isinstance(leaf.value if isinstance(leaf, Spelled) else leaf, bool | float)
    ]
    result = made.model_dump(by_alias=True, warnings=False) if suspects else {}
    return [(trail, text, type(_get(result, trail))) for trail, text in suspects]


def _attempt(model: type[M], data: Any) -> tuple[M | None, dict[Trail, list[ErrorDetails]]]:
    try:
        return model.model_validate(data), {}
    except ValidationError as refusal:
        errors: dict[Trail, list[ErrorDetails]] = {}
        for error in refusal.errors(include_url=False):
            errors.setdefault(_trail(data, error), []).append(error)
        return None, errors


def _trail(data: Any, error: ErrorDetails) -> Trail:
    """The error's place in the data: its location, less the labels of a union's members."""
    trail: list[str | int] = []
    for key in error["loc"]:
        if holds(data, key):
            data = data[key]
            trail.append(key)
    return (*trail, error["loc"][-1]) if error["type"] == "missing" else tuple(trail)


_ABSENT = object()


def _get(value: Any, trail: Trail) -> Any:
    for key in trail:
        if not holds(value, key):
            return _ABSENT
        value = value[key]
    return value


def _respell(data: Any, value: Any, trail: Trail) -> bool:
    written = _get(value, trail)
    if not trail or not isinstance(written, Spelled | int | float):
        return False
    holder = _get(data, trail[:-1])
    was_text = isinstance(holder[trail[-1]], str)
    holder[trail[-1]] = written.value if was_text and isinstance(written, Spelled) else as_text(written)
    return True


def _problems(
    model: type[BaseModel],
    value: Any,
    errors: Mapping[Trail, list[ErrorDetails]],
    what: str,
    also: Collection[str],
) -> list[Problem]:
    # Of a union's members, the one that got inside the value is the one that was meant.
    entered = {trail[:length] for trail in errors for length in range(len(trail))}
    problems: list[Problem] = []
    absent: list[Trail] = []
    meant: set[Trail] = set()
    for trail, found in errors.items():
        kinds = {error["type"] for error in found}
        if len(problems) > MOST_MISTAKES:
            break
        if "extra_forbidden" in kinds:
            key, allowed = str(trail[-1]), [*_keys(model, trail[:-1]), *(also if len(trail) == 1 else ())]
            problems.append((trail, unknown("key", key, allowed)))
            meant.add((*trail[:-1], nearest(key[:200], allowed) or key))
        elif kinds == {"missing"}:
            absent.append(trail)
        elif trail not in entered and not isinstance(written := _get(value, trail), Later):
            problems.append((trail, _wrong(_name(trail, what), written, found)))
    lacking = [trail for trail in absent if trail not in meant]
    return problems + [(trail, f"{_name(trail[:-1], what)} needs {trail[-1]!r}. Add it.") for trail in lacking]


def _name(trail: Trail, what: str) -> str:
    path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in trail).removeprefix(".")
    return repr(path) if path else what


def _wrong(name: str, written: Any, errors: list[ErrorDetails]) -> str:
    wanted: list[str] = []
    choices: list[str] = []
    reasons: list[str] = []
    for error in errors:
        wrong_type = _WRONG_TYPE.fullmatch(error["type"])
        if wrong_type and wrong_type[1] in _WANTED:
            wanted.append(_WANTED[wrong_type[1]])
        elif "is not a whole number" in error["msg"] and not _MONEY.search(name):
            wanted.append(_WANTED["int"])
        elif error["type"] in ("literal_error", "enum"):
            wanted.append(str(error["ctx"]["expected"]))
            choices += re.findall(r"'([^']*)'", wanted[-1])
        else:
            reasons.append(re.sub(r"^(Value error|Assertion failed), ", "", error["msg"]))
    if written is None:
        return f"{name} has no value. Give it one, or remove it."
    near = did_you_mean(written[:200], choices) if isinstance(written, str) else ""
    if reasons and not (near and choices):
        reason = re.sub(r"^(Input|String|List|Value|Dictionary) should", "it must", reasons[0]).rstrip(".")
        reason = reason.replace(" after validation", "")
        others = f". It may also be {' or '.join(dict.fromkeys(wanted))}" if wanted and len(reasons) == 1 else ""
        return f"{name}: {reason}" + ("" if reason.endswith("?") else f"{others}.")
    return f"{name} must be {' or '.join(dict.fromkeys(wanted))}, not {describe(written)}.{near}"


def _keys(model: type[BaseModel], trail: Trail) -> list[str]:
    """The keys that the mapping at `trail` may have."""
    fields = fields_of(model)
    for key in trail:
        if isinstance(key, str) and key in fields:
            fields = {name: kind for inner in _models(fields[key]) for name, kind in fields_of(inner).items()}
    return list(fields)


def fields_of(model: type) -> dict[str, Any]:
    """The type of each field, by the name that a file gives it."""
    if issubclass(model, BaseModel):
        return {field.alias or name: field.annotation for name, field in model.model_fields.items()}
    return get_type_hints(model)


def _models(annotation: Any) -> Iterator[type]:
    if get_origin(annotation) is None and isinstance(annotation, type) and issubclass(annotation, BaseModel | dict):
        yield annotation
    for argument in get_args(annotation):
        yield from _models(argument)
