"""Tables that cost nothing until they are read, so that a command does not pay for a twin that it leaves unused."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import TypeVar

Value = TypeVar("Value")


class Deferred(Mapping[str, Value]):
    """The mapping that `load` returns. It is called once, at the first look inside."""

    def __init__(self, load: Callable[[], Mapping[str, Value]]) -> None:
        self._loaded = cache(load)

    def __getitem__(self, name: str) -> Value:
        return self._loaded()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._loaded())

    def __len__(self) -> int:
        return len(self._loaded())
