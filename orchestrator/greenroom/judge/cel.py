"""CEL expressions and RE2 patterns. Neither can run away: RE2 is linear, and CEL bounds its own loops."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

VARIABLES = ("effects", "records", "checkpoints")


class CelError(Exception):
    """An expression or a pattern that does not compile, or that fails on its data."""


def search(pattern: str, text: str) -> bool:
    """Whether the RE2 `pattern` is found anywhere in `text`."""
    return _truth(_searcher(), {"text": _portable(text), "pattern": pattern})


def variables(source: str) -> set[str]:
    """The variables that an expression may use: all whose names stand in it."""
    return {name for name in VARIABLES if re.search(rf"\b{name}\b", source)}


def evaluate(source: str, data: Mapping[str, Any]) -> bool:
    return _truth(compiled(source), _portable(data))


@lru_cache(maxsize=256)
def compiled(source: str) -> Any:
    from cel_expr_python import cel

    try:
        expression = _environment().compile(source)
    except (RuntimeError, TypeError) as error:
        raise CelError(_plain(error)) from error
    if expression.return_type() not in (cel.Type.BOOL, cel.Type.DYN):
        raise CelError(f"it gives {expression.return_type().name().lower()}, not true or false")
    return expression


@cache
def _environment() -> Any:
    from cel_expr_python import cel

    fields = cel.Type.Map(cel.Type.STRING, cel.Type.DYN)
    rows = cel.Type.List(fields)
    return cel.NewEnv(variables={"effects": rows, "records": fields, "checkpoints": rows})


@cache
def _searcher() -> Any:
    from cel_expr_python import cel

    return cel.NewEnv(variables={"text": cel.Type.STRING, "pattern": cel.Type.STRING}).compile("text.matches(pattern)")


def _truth(expression: Any, data: Mapping[str, Any]) -> bool:
    try:
        value = expression.eval(data=data).value()
    except (RuntimeError, TypeError) as error:
        raise CelError(_plain(error)) from error
    # The library hands an error back as its text, which would pass for true.
    if not isinstance(value, bool):
        raise CelError(_plain(value) if isinstance(value, str) else "it gives neither true nor false")
    return value


def _portable(value: Any) -> Any:
    """The library cuts a string at its first NUL, which would hide the rest from a check."""
    if isinstance(value, str):
        return value.replace("\0", "\ufffd")
    if isinstance(value, Mapping):
        return {name: _portable(item) for name, item in value.items()}
    return [_portable(item) for item in value] if isinstance(value, list) else value


def _plain(error: object) -> str:
    line = str(error).partition("\n")[0]
    for noise in ("INVALID_ARGUMENT: ", "NOT_FOUND: ", "INTERNAL: ", "ERROR: ", " [INTERNAL]", " (in container '')"):
        line = line.replace(noise, "")
    return line.replace("<input>:", "at ")[:300]
