"""Values as a file holds them: with their places, and with the way that numbers were spelled."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

Trail = tuple[str | int, ...]
"""The keys and indexes that lead to a value."""

DEEPEST = 50
TOO_DEEP = f"values are nested deeper than the limit of {DEEPEST} levels. Flatten them."

_FLAGS = {"true": True, "True": True, "TRUE": True, "false": False, "False": False, "FALSE": False}
_NULLS = ("", "~", "null", "Null", "NULL")
_DECIMAL = re.compile(r"[-+]?[0-9]+(_[0-9]+)*")
_BASED = re.compile(r"0x[0-9a-fA-F]+|0o[0-7]+")
_FRACTION = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_LONGEST_NUMBER = 64


@dataclass(frozen=True, order=True)
class Place:
    """Data that came from no file has the line 0."""

    file: str
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    @property
    def near(self) -> str:
        """The place, as a message about another part of the same input names it."""
        return f"on line {self.line}" if self.line else f"in {self.file}"


class Map(dict[str, Any]):
    """A mapping that knows where each of its keys stands."""

    def __init__(self) -> None:
        self.places: dict[str | int, Place] = {}


class Seq(list[Any]):
    """A list that knows where each of its items stands."""

    def __init__(self) -> None:
        self.places: dict[str | int, Place] = {}


class Spelled(str):
    """A number or flag that JSON would write another way: `1.10`, `007`, `+1555`, `True`.

    It is its text until a field asks for its `value`.
    """

    @property
    def value(self) -> bool | int | float | None:
        return _typed(self)


class Later(str):
    """Text with a `${...}` whose value is not known until the scenario is played."""


@dataclass(frozen=True)
class Node:
    """A value and its place. `node["a"][0]` never fails: what is missing is None, at the nearest place."""

    value: Any
    place: Place

    def __getitem__(self, key: str | int) -> "Node":
        if not holds(self.value, key):
            return Node(None, self.place)
        return Node(self.value[key], getattr(self.value, "places", {}).get(key, self.place))

    def __contains__(self, key: str) -> bool:
        return holds(self.value, key)

    def at(self, trail: Iterable[str | int]) -> "Node":
        node = self
        for key in trail:
            node = node[key]
        return node

    def without(self, *keys: str) -> "Node":
        """This mapping, less some keys."""
        rest = Map()
        rest.update((key, value) for key, value in self.value.items() if key not in keys)
        rest.places = getattr(self.value, "places", {})
        return Node(rest, self.place)


def holds(value: object, key: str | int) -> bool:
    if isinstance(value, list):
        return isinstance(key, int) and 0 <= key < len(value)
    return isinstance(value, Mapping) and key in value


def read_scalar(text: str) -> Any:
    """What unquoted text means in YAML 1.2. Dates, and numbers that JSON cannot hold, stay text."""
    if text in _NULLS:
        return None
    value = _typed(text)
    if value is None:
        return text
    return value if as_text(value) == text else Spelled(text)


def _typed(text: str) -> bool | int | float | None:
    if text in _FLAGS or len(text) > _LONGEST_NUMBER:
        return _FLAGS.get(text)
    if _DECIMAL.fullmatch(text) or _BASED.fullmatch(text):
        whole = int(text, 0 if _BASED.fullmatch(text) else 10)
        return whole if -(2**63) <= whole < 2**63 else None
    return float(text) if _FRACTION.fullmatch(text) and math.isfinite(float(text)) else None


def as_text(value: object) -> str:
    """A scalar as it was written."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def is_scalar(value: object) -> bool:
    return isinstance(value, str | int | float)


def convert(value: Any, change: Callable[[Any], Any]) -> Any:
    """A copy in plain dicts and lists, with each scalar and null changed."""
    if isinstance(value, Mapping):
        return {str(key): convert(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [convert(item, change) for item in value]
    return change(value)


def unplaced(value: Any) -> Any:
    return convert(value, lambda leaf: leaf)


def with_numbers(value: Any) -> Any:
    """Plain JSON in which `1.10` is a number."""
    return convert(value, lambda leaf: leaf.value if isinstance(leaf, Spelled) else leaf)


def with_spellings(value: Any) -> Any:
    """Plain JSON in which `1.10` is text, and `1.1` and `True` are not."""

    def keep(leaf: Any) -> Any:
        if isinstance(leaf, Spelled):
            return leaf.value if isinstance(leaf.value, bool) else str(leaf)
        return leaf

    return convert(value, keep)


def with_text(value: Any) -> Any:
    """Plain JSON in which every scalar is text, and null is empty."""
    return convert(value, lambda leaf: leaf if isinstance(leaf, Later) else "" if leaf is None else as_text(leaf))


def leaves(value: Any, trail: Trail = ()) -> Iterator[tuple[Trail, Any]]:
    if isinstance(value, Mapping | list):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from leaves(item, (*trail, key))
    else:
        yield trail, value


def describe(value: object) -> str:
    """A value as a message names it."""
    if isinstance(value, Mapping | list):
        return "a list" if isinstance(value, list) else "a mapping"
    if value is None:
        return "empty"
    text = as_text(value)
    text = text if len(text) <= 60 else text[:57] + "..."
    return repr(text) if isinstance(value, str) and not isinstance(value, Spelled) else text
