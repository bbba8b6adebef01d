"""Finds known keys in text, in time that does not grow with the number of keys."""

import re
from collections.abc import Iterable
from typing import Any

_TOKEN = re.compile(r"\w+(?:-\w+)*")


class KeyFinder:
    """A key counts as whole tokens only: `case-1` is in `approve:case-1`, and not in `case-12` or `case-1-b`."""

    def __init__(self, keys: Iterable[str]) -> None:
        # Letter case is ignored where it does not tell keys apart, since Zendesk lowers that of tags.
        self._spellings: dict[str, list[str]] = {}
        self._shapes: dict[str, set[tuple[int, int]]] = {}
        for key in keys:
            lowered = key.lower()
            if first := _TOKEN.search(lowered):
                self._spellings.setdefault(lowered, []).append(key)
                self._shapes.setdefault(first.group(), set()).add((len(lowered), first.start()))

    def find_in(self, texts: Iterable[str]) -> set[str]:
        return {key for text in set(texts) for key in self.find(text)}

    def find(self, text: str) -> set[str]:
        lowered = text.lower()
        if not self._shapes or self._shapes.keys().isdisjoint(_TOKEN.findall(lowered)):
            return set()
        tokens = list(_TOKEN.finditer(lowered))
        found: set[str] = set()
        taken = 0
        for index, token in enumerate(tokens):
            shapes = self._shapes.get(token.group(), ()) if token.start() >= taken else ()
            for length, offset in sorted(shapes, reverse=True):
                start = token.start() - offset
                keys = self._spellings.get(lowered[start : start + length]) if start >= 0 else None
                if keys and not _splits(tokens, index, start + length):
                    found.update([key for key in keys if text.startswith(key, start)] or keys)
                    taken = start + length
                    break
        return found


def texts(value: Any) -> list[str]:
    """Every string in a JSON value."""
    found, stack = [], [value]
    while stack:
        value = stack.pop()
        if isinstance(value, str):
            found.append(value)
        elif isinstance(value, dict):
            stack += value.values()
        elif isinstance(value, list):
            stack += value
    return found


def _splits(tokens: list[re.Match[str]], index: int, end: int) -> bool:
    """Whether `end` falls inside a token, looking from the one at `index`."""
    while index < len(tokens) and tokens[index].end() <= end:
        index += 1
    return index < len(tokens) and tokens[index].start() < end
