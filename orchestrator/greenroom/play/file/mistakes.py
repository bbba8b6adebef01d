"""Collecting a file's mistakes, so that one attempt reports them all."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from greenroom.errors import InputError
from greenroom.play.file.values import Node, Place, Trail, as_text, describe, is_scalar
from greenroom_core.errors import did_you_mean

MOST_MISTAKES = 20
_MOST_LISTED = 24
_LONGEST_NAME = 200

Problem = tuple[Trail, str]
"""A mistake within a value: the way to it, and what to tell the user."""


class Unreadable(Exception):
    """A mistake after which the rest of a file cannot be read."""

    def __init__(self, place: Place, message: str) -> None:
        super().__init__(f"{place}: {message}")
        self.place = place
        self.message = message


class Mistakes:
    """`count` rises with every report, also with one that repeats another."""

    def __init__(self) -> None:
        self._found: dict[tuple[Place, str], None] = {}
        self.count = 0

    def add(self, where: Node | Place, message: str) -> None:
        """Raises InputError once there are more than a person would read."""
        self.count += 1
        found = (where.place if isinstance(where, Node) else where, sentence(message))
        if found not in self._found and len(self._found) == MOST_MISTAKES:
            raise InputError(f"{self}\nThere are more mistakes. Mend these {MOST_MISTAKES} first.")
        self._found[found] = None

    def extend(self, node: Node, problems: Collection[Problem]) -> None:
        for trail, message in problems:
            self.add(node.at(trail), message)

    def __str__(self) -> str:
        return "\n".join(f"{place}: {message}" for place, message in sorted(self._found, key=lambda found: found[0]))

    def mapping(self, node: Node, what: str) -> Mapping[str, Node]:
        """The values of a mapping, which may be left empty."""
        if isinstance(node.value, Mapping):
            return {key: node[key] for key in node.value}
        if node.value is not None:
            self.add(node, f"{what} must be a mapping, not {describe(node.value)}. Write it as 'key: value' lines")
        return {}

    def items(self, node: Node, what: str) -> list[Node]:
        """The items of a list, which may be left empty."""
        if isinstance(node.value, list):
            return [node[index] for index in range(len(node.value))]
        if node.value is not None:
            self.add(node, f"{what} must be a list, not {describe(node.value)}. Start each item with '- '")
        return []

    def text(self, node: Node, what: str) -> str | None:
        if is_scalar(node.value) and as_text(node.value).strip():
            return as_text(node.value)
        self.add(node, f"{what} must be some text, not {describe(node.value)}")
        return None

    def keys(self, node: Node, allowed: Collection[str]) -> None:
        """Refuse the keys of a mapping that do not belong there."""
        for key in node.value:
            if key not in allowed:
                self.add(node[key], unknown("key", key, allowed))


@contextmanager
def collecting() -> Iterator[Mistakes]:
    """Raises InputError at the end if anything was reported."""
    mistakes = Mistakes()
    try:
        yield mistakes
    except Unreadable as error:
        mistakes.add(error.place, error.message)
    if mistakes.count:
        raise InputError(str(mistakes))


def sentence(text: str) -> str:
    return text if text.endswith((".", "?")) else text + "."


def advice(name: str, known: Collection[str]) -> str:
    """A sentence, with its leading space, that offers the nearest name or else a short list of them all."""
    if near := did_you_mean(name[:_LONGEST_NAME], known):
        return near
    return f" Use one of: {', '.join(sorted(known))}." if 0 < len(known) <= _MOST_LISTED else ""


def unknown(what: str, name: str, known: Collection[str]) -> str:
    return f"unknown {what} {describe(name)}.{advice(name, known) or ' Remove or rename it.'}"
