"""Filling in `${...}`."""

import re
import shlex
from collections import ChainMap
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from greenroom.play.file.mistakes import MOST_MISTAKES, Problem, advice
from greenroom.play.file.values import DEEPEST, Later, Trail, as_text, describe, is_scalar

NAME = re.compile(r"[^\W\d][\w-]*")
LARGEST_FILL = 4 * 2**20
_MARKUP = re.compile(r"\$\$\{|\$\{(?:([^{}]*)\})?")
_REFERENCE = re.compile(r"[^\s.\[\]$]+(\.[^\s.\[\]]+|\[-?\d+\])*")
_INDEX = re.compile(r"-?[0-9]{1,9}")

Escape = Callable[[str, str], str]
"""Given a value's text and the template before it, gives the text that stays one value there."""


class Unresolved(Exception):
    """A `${...}` has no value, or one that does not fit its field."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message


@dataclass(frozen=True)
class Names:
    """What `${...}` may name.

    Before a scenario is played, `later` are the names that will have a value, each with its fields where those are
    certain, and `barred` says why a name that exists cannot be used here.
    """

    known: Mapping[str, Any]
    later: Mapping[str, Collection[str] | None] = field(default_factory=dict)
    barred: Mapping[str, str] = field(default_factory=dict)

    def look_up(self, reference: str) -> Any:
        """Raises Unresolved."""
        written = f"${{{reference}}}"
        name, *path = _split(reference)
        if name in self.later:
            fields = self.later[name]
            if path and fields is not None and path[0] not in fields:
                raise Unresolved(f"{written}: {name!r} has no {path[0]!r}.{advice(path[0], fields)}")
            return Later(written)
        if name == "key" and self.known.get(name) is None and name not in self.barred:
            raise Unresolved("${key} has no value, because the scenario has no 'key'. Give it one.")
        if name not in self.known:
            fix = advice(name, {*self.known, *self.later}) or " Add it to 'vars', or write $${ for a plain ${."
            raise Unresolved(self.barred.get(name) or f"{written}: nothing is named {name!r}.{fix}")
        value = self.known[name]
        for key in path:
            if isinstance(value, Later):
                break
            value, name = _step_into(value, key, name, written), f"{name}.{key}"
        return value


def layered(*mappings: Any) -> Mapping[str, Any]:
    """The mappings as one, the first winning, without the cost of a copy for every step."""
    return ChainMap(*mappings)


def _split(reference: str) -> list[str]:
    if not _REFERENCE.fullmatch(reference.strip()):
        raise Unresolved(
            f"{describe('${' + reference + '}')} does not hold a name. "
            "Write ${name} or ${name.field.0}, or $${ for a plain ${."
        )
    return re.findall(r"[^.\[\]]+", reference.strip())


def _step_into(value: Any, key: str, name: str, written: str) -> Any:
    if isinstance(value, Mapping):
        if key not in value and name.endswith(".headers"):
            key = next((header for header in value if header.lower() == key.lower()), key)
        if key in value:
            return value[key]
        raise Unresolved(f"{written}: {name!r} has no {key!r}.{advice(key, list(value))}")
    if isinstance(value, list) and _INDEX.fullmatch(key):
        if -len(value) <= int(key) < len(value):
            return value[int(key)]
        raise Unresolved(f"{written}: {name!r} has no item {key}. It has {len(value)}, and they count from 0.")
    raise Unresolved(f"{written}: {name!r} is {describe(value)}, so it has no {key!r}.")


def literal(value: Any) -> Any:
    """The same data, written so that filling it in leaves it as it is."""
    if isinstance(value, Mapping):
        return {literal(key): literal(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [literal(item) for item in value]
    return value.replace("${", "$${") if isinstance(value, str) else value


def names_in(value: Any) -> Iterator[str]:
    """The names that a value's `${...}` start with."""
    if isinstance(value, str):
        for markup in _MARKUP.finditer(value):
            if markup[1] and (name := NAME.match(markup[1].strip())):
                yield name[0]
    elif isinstance(value, Mapping | list):
        for item in [*value, *value.values()] if isinstance(value, Mapping) else value:
            yield from names_in(item)


class Filler:
    """Fills values in one pass, so filled-in text is never read again. What fails is left as a `Later`."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self.problems: list[Problem] = []
        self._room = LARGEST_FILL

    def fill(self, value: Any, trail: Trail = (), escape: Escape | None = None) -> Any:
        if isinstance(value, Mapping):
            return self._mapping(value, trail)
        if isinstance(value, list | tuple):
            return [self.fill(item, (*trail, index)) for index, item in enumerate(value)]
        if not isinstance(value, str) or "${" not in value:
            return value
        if len(self.problems) <= MOST_MISTAKES:
            try:
                return self._text(value, len(trail), escape)
            except Unresolved as error:
                self.problems.append((trail, error.message))
        return Later(value)

    def _mapping(self, value: Mapping[str, Any], trail: Trail) -> dict[str, Any]:
        filled: dict[str, Any] = {}
        for written, item in value.items():
            key = self.fill(written, (*trail, written))
            if not is_scalar(key):
                self.problems.append(((*trail, written), f"the key {written} is {describe(key)}, not text."))
            elif as_text(key) in filled:
                self.problems.append(((*trail, written), f"{written} repeats the key {describe(key)}."))
            else:
                filled[as_text(key)] = self.fill(item, (*trail, written))
        return filled

    def _text(self, text: str, depth: int, escape: Escape | None) -> Any:
        if (whole := _MARKUP.fullmatch(text)) and whole[1] is not None:
            value = self.names.look_up(whole[1])
            self._spend(value, depth)
            return value
        waits = False

        def replace(markup: re.Match[str]) -> str:
            nonlocal waits
            if markup[0] == "$${":
                return "${"
            if markup[1] is None:
                raise Unresolved(f"{describe(text)} has a ${{ with no }}. Close it, or write $${{ for a plain ${{.")
            value = self.names.look_up(markup[1])
            if not is_scalar(value):
                raise Unresolved(f"{markup[0]} is {describe(value)}, so it cannot stand inside text.")
            self._spend(value, depth)
            if isinstance(value, Later):
                waits = True
                return markup[0]
            if escape is None:
                return as_text(value)
            self._spend(before := text[: markup.start()], depth)
            return escape(as_text(value), before)

        filled = _MARKUP.sub(replace, text)
        return Later(filled) if waits else filled

    def _spend(self, value: Any, depth: int) -> None:
        """Vars that hold vars could otherwise double in size on every line."""
        self._room -= 16 + (len(value) if isinstance(value, str) else 0)
        if self._room < 0 or depth > DEEPEST:
            raise Unresolved(
                f"what ${{...}} fills in here is over the limit of {LARGEST_FILL // 2**20} MiB or {DEEPEST} levels."
            )
        if isinstance(value, Mapping | list):
            for item in [*value, *value.values()] if isinstance(value, Mapping) else value:
                self._spend(item, depth + 1)


def in_url(text: str, before: str) -> str:
    """A value that opens the path is its beginning; any other is one segment or one query value."""
    if not before:
        return text
    return text.replace(".", "%2E") if text in (".", "..") else quote(text, safe="@:")


def in_shell(text: str, before: str) -> str:
    """One word for the shell, inside or outside quotes."""
    opened = ""
    for token in re.findall(r"""\\?['"]|\\\\""", before):
        if opened == "'":
            opened = "" if token.endswith("'") else opened
        elif token == opened:
            opened = ""
        elif not opened and len(token) == 1:
            opened = token
    if opened == '"':
        return re.sub(r'([\\"$`])', r"\\\1", text)
    return text.replace("'", "'\\''") if opened else shlex.quote(text)
