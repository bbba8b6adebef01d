"""What a probe expects of an answer, and the saved values that it may use."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from greenroom.fidelity.values import ABSENT, dig, same, type_of, written

_NAME = re.compile(r"\$\{([^{}]+?)(?: ([+-]) (\d+))?\}")


class Unsaved(Exception):
    """An earlier answer lacks a value that a step uses."""


def names_in(value: Any) -> set[str]:
    """The saved values that these templates use."""
    return {match[1].partition(".")[0] for match in _NAME.finditer(written(value))}


def fill(value: Any, saved: Mapping[str, Any]) -> Any:
    """Replace each `${name.path}` or `${name.path + 60}`. A text that is only that takes the value's type."""
    if isinstance(value, dict):
        return {key: fill(item, saved) for key, item in value.items()}
    if isinstance(value, list):
        return [fill(item, saved) for item in value]
    if not isinstance(value, str):
        return value
    if whole := _NAME.fullmatch(value):
        return _look_up(whole, saved)
    return _NAME.sub(lambda match: str(_look_up(match, saved)), value)


def _look_up(match: re.Match[str], saved: Mapping[str, Any]) -> Any:
    found = dig(saved, match[1])
    if found is ABSENT or (match[2] and type_of(found) != "number"):
        raise Unsaved(f"{match[0]} has no value")
    return found + int(match[2] + match[3]) if match[2] else found


def _contains(found: Any, wanted: Any) -> bool:
    if isinstance(found, list):
        return any(holds(item, wanted) for item in found)
    return isinstance(found, str) and str(wanted) in found


MATCHERS: Mapping[str, Callable[[Any, Any], bool]] = {
    "equals": same,
    "type": lambda found, wanted: type_of(found) == wanted,
    "absent": lambda found, wanted: (found is ABSENT) == wanted,
    "not": lambda found, wanted: found is not ABSENT and not holds(found, wanted),
    "in": lambda found, wanted: any(same(found, item) for item in wanted),
    "matches": lambda found, wanted: isinstance(found, str) and re.search(wanted, found) is not None,
    "contains": _contains,
    "length": lambda found, wanted: isinstance(found, str | list | dict) and holds(len(found), wanted),
    "min": lambda found, wanted: type_of(found) == type_of(wanted) == "number" and found >= wanted,
    "max": lambda found, wanted: type_of(found) == type_of(wanted) == "number" and found <= wanted,
}


def holds(found: Any, wanted: Any) -> bool:
    if isinstance(wanted, dict) and wanted:
        return all(MATCHERS[name](found, argument) for name, argument in wanted.items())
    return same(found, wanted)


def check_matchers(wanted: Any) -> None:
    """Raises ValueError for a matcher that could not be applied."""
    for name, argument in wanted.items() if isinstance(wanted, dict) else ():
        if name not in MATCHERS:
            raise ValueError(f"{name!r} is none of {', '.join(MATCHERS)}. Use a dotted path, or `equals` for an object")
        if name in ("not", "contains", "length"):
            check_matchers(argument)
        elif name == "in" and not isinstance(argument, list):
            raise ValueError("`in` takes a list")
        elif name == "matches":
            try:
                re.compile(argument)
            except (re.error, TypeError) as error:
                raise ValueError(f"{argument!r} is not a regular expression: {error}") from error


def unmet(expected: Mapping[str, Any], value: Any, saved: Mapping[str, Any]) -> Iterator[str]:
    """A sentence for each path at which the value is not as expected."""
    for path, template in expected.items():
        found, wanted = dig(value, path), fill(template, saved)
        if not (holds(found, wanted) if isinstance(template, dict) else same(found, wanted)):
            yield f"{path} is {written(found)}, expected {written(wanted)}"
