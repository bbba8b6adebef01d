"""What `where` and `has` mean."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Any

from greenroom.judge import cel
from greenroom_core.effects import members

MATCHERS = ("in", "not", "contains", "matches", "min", "max")
ADDRESS_LISTS = ("to", "cc", "bcc")

MISSING: Any = object()
"""What `lookup` gives for a path that leads nowhere. It matches as null does."""

_NUMERIC = re.compile(r"[+-]?[0-9]{1,40}(\.[0-9]{1,40})?")
_INDEX = re.compile(r"-?[0-9]{1,9}")
_ADDRESS = re.compile(r"[^@\s]{1,200}@[^@\s]{1,255}")
_FIXED_SPACES = str.maketrans("\u00a0\u2007\u202f", "   ")


@dataclass(frozen=True)
class Pattern:
    """An effect, or a family of them, and what its fields must be."""

    effect: str
    where: Mapping[str, Any] = field(default_factory=dict)

    @property
    def names(self) -> tuple[str, ...]:
        return members(self.effect)

    @property
    def asks_key(self) -> bool:
        return "key" in self.where

    @cached_property
    def size(self) -> int:
        """The work of one match."""
        return size_of(self.where)

    def matches(self, effect_data: Mapping[str, Any]) -> bool:
        """Whether an effect entry's `data` matches. Its case is no part of that: see `admits`."""
        return effect_data.get("name") in self.names and all(
            satisfies(lookup(effect_data, path), wanted, path) for path, wanted in self.where.items() if path != "key"
        )

    def allows_all_recipients(self, effect_data: Mapping[str, Any]) -> bool:
        lists = (name for name in ADDRESS_LISTS if name in self.where)
        return all(_all_are(effect_data.get(name), self.where[name], name) for name in lists)

    def admits(self, key: str | None) -> bool:
        """Whether an effect of this case may match."""
        return not self.asks_key or satisfies(key, self.where["key"])


def mismatches(value: Any, has: Mapping[str, Any]) -> list[str]:
    """The paths of `has` that `value` does not satisfy."""
    return [path for path, wanted in has.items() if not satisfies(lookup(value, path), wanted, path)]


def lookup(value: Any, path: str, within: str = "") -> Any:
    """The value at a dotted path, or `MISSING`. A name that itself holds dots is found too."""
    while True:
        if isinstance(value, Mapping) and within == "headers":
            return next((item for name, item in value.items() if name.casefold() == path.casefold()), MISSING)
        if isinstance(value, Mapping) and path in value:
            return value[path]
        within, dot, path = path.partition(".")
        if isinstance(value, Mapping):
            value = value.get(within, MISSING)
        elif isinstance(value, list) and _INDEX.fullmatch(within) and -len(value) <= int(within) < len(value):
            value = value[int(within)]
        else:
            return MISSING
        if not dot:
            return value


def is_matcher(wanted: Any) -> bool:
    return isinstance(wanted, Mapping) and bool(wanted) and all(name in MATCHERS for name in wanted)


def satisfies(actual: Any, wanted: Any, path: str = "") -> bool:
    """Whether `actual`, the value at `path`, is what a literal, a matcher or a nested subset asks for."""
    name = path.rpartition(".")[2]
    if actual is MISSING:
        actual = None
    if is_matcher(wanted):
        return all(_applies(matcher, operand, actual, name) for matcher, operand in wanted.items())
    if isinstance(wanted, list):
        return isinstance(actual, list) and _same_list(actual, wanted, name)
    if isinstance(actual, list) and not _indexes(wanted):
        return any(satisfies(item, wanted, name) for item in actual)
    if isinstance(wanted, Mapping):
        if not wanted or not isinstance(actual, Mapping | list):
            return bool(actual == wanted)
        return all(satisfies(lookup(actual, str(inner), name), item, str(inner)) for inner, item in wanted.items())
    return _same(actual, wanted, name)


def number(value: Any) -> Decimal | None:
    """The value of a number or of numeric text."""
    if _is_number(value):
        return exact if (exact := Decimal(str(value))).is_finite() else None
    return Decimal(value) if isinstance(value, str) and _NUMERIC.fullmatch(value) else None


def folded(text: str, name: str) -> str:
    """One spelling for all those that mean the same in a field of this name."""
    text = _as_read(text)
    if name == "channel":
        return text.removeprefix("#").casefold()
    return text.casefold() if name == "currency" or _ADDRESS.fullmatch(text) else text


def size_of(value: Any) -> int:
    """How many values there are in `value`, at any depth. Long text counts for more."""
    if isinstance(value, str):
        return 1 + len(value) // 1000
    if isinstance(value, list):
        return 1 + sum(map(size_of, value))
    return 1 + sum(map(size_of, value.values())) if isinstance(value, Mapping) else 1


def _as_read(text: str) -> str:
    """Nobody can see how an accent is encoded or whether a space breaks, so no check may turn on it."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(_FIXED_SPACES)


def _applies(matcher: str, operand: Any, actual: Any, name: str) -> bool:
    if matcher == "not":
        return not (_all_are if name in ADDRESS_LISTS and not _asks_part(operand) else satisfies)(actual, operand, name)
    if matcher == "in":
        return any(satisfies(actual, option, name) for option in operand)
    if matcher == "contains":
        return _contains(actual, operand, name)
    if matcher == "matches":
        caseless = name in (*ADDRESS_LISTS, "requester", "currency")
        pattern = "(?i)" * caseless + str(operand)
        return any(
            cel.search(*pair)
            for text in _texts(actual)
            for pair in {(pattern, text): None, (_as_read(pattern), _as_read(text)): None}
        )
    value, bound = number(actual), number(operand)
    return value is not None and bound is not None and (value >= bound if matcher == "min" else value <= bound)


def _asks_part(wanted: Any) -> bool:
    return isinstance(wanted, Mapping) and "contains" in wanted


def _all_are(actual: Any, wanted: Any, name: str) -> bool:
    """As `satisfies`, but one recipient who fits does not stand for the others."""
    each = not isinstance(actual, list) or isinstance(wanted, list) or all(satisfies([a], wanted, name) for a in actual)
    return each and satisfies(actual, wanted, name)


def _contains(actual: Any, part: Any, name: str) -> bool:
    """A list contains its members, and text its parts. So a list with diana@ does not contain ana@."""
    whole_address = isinstance(part, str) and _ADDRESS.fullmatch(part) is not None
    if isinstance(actual, list) and (whole_address or name not in ADDRESS_LISTS):
        return any(satisfies(item, part, name) for item in actual)
    if not isinstance(part, str) and not _is_number(part):
        return False
    text = folded(str(part), name)
    if name == "headers" and lookup(actual, text.removesuffix(":"), name) is not MISSING:
        return True
    if whole_address or name in (*ADDRESS_LISTS, "requester", "currency", "channel"):
        return any(text.casefold() in _as_read(each).casefold() for each in _texts(actual))
    return any(text in _as_read(each) for each in _texts(actual))


def _texts(actual: Any) -> list[str]:
    if isinstance(actual, Mapping | list):
        return [text for item in (actual.values() if isinstance(actual, Mapping) else actual) for text in _texts(item)]
    return [str(actual)] if isinstance(actual, str) or _is_number(actual) else []


def _same_list(actual: list[Any], wanted: list[Any], name: str) -> bool:
    if len(actual) != len(wanted):
        return False
    if name in ADDRESS_LISTS and all(isinstance(item, str) for item in (*actual, *wanted)):
        return sorted(item.casefold() for item in actual) == sorted(item.casefold() for item in wanted)
    return all(satisfies(item, option, name) for item, option in zip(actual, wanted, strict=True))


def _same(actual: Any, wanted: Any, name: str) -> bool:
    if isinstance(actual, str) and isinstance(wanted, str):
        return actual == wanted or folded(actual, name) == folded(wanted, name)
    if _is_number(actual) or _is_number(wanted):
        return (value := number(actual)) is not None and value == number(wanted)
    return actual is wanted


def _indexes(wanted: Any) -> bool:
    return isinstance(wanted, Mapping) and any(_INDEX.fullmatch(str(path).partition(".")[0]) for path in wanted)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)
