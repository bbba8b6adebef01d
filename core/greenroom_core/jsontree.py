"""Looking through JSON of any shape, and leaving fields out of it."""

from collections.abc import Iterator, Mapping
from typing import Any


def nodes(value: Any) -> Iterator[Any]:
    """A value and all that it holds, at any depth. Each comes before its own parts."""
    yield value
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from nodes(child)


def objects(value: Any) -> Iterator[dict[str, Any]]:
    return (node for node in nodes(value) if isinstance(node, dict))


def without(record: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in record.items() if name not in names}
