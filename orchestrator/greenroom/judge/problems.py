"""What is wrong with a check's definition, and where."""

from collections.abc import Iterable
from typing import NamedTuple

from greenroom_core.errors import did_you_mean

Path = tuple[str | int, ...]


class Problem(NamedTuple):
    """`path` leads from the check to the key or value at fault."""

    path: Path
    message: str

    def __str__(self) -> str:
        return f"{'.'.join(map(str, self.path))}: {self.message}" if self.path else self.message


class DefinitionError(Exception):
    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return " ".join(map(str, self.problems))


class KeyProblem(Problem):
    """The fault is in the key that `path` ends with, so it stands even while the value is not known."""

    __slots__ = ()


def unknown(what: str, name: object, known: Iterable[str]) -> str:
    options, text = list(known), str(name)[:80]
    return f"Unknown {what} {text!r}.{did_you_mean(text, options)} Choose from: {', '.join(options)}."
