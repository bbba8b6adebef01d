"""JSON values: their types, their parts, and how a report shows them."""

from typing import Any

import orjson

from greenroom.report.text import clip

ABSENT: Any = type("Absent", (), {})()
_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "list", dict: "object"}


def type_of(value: Any) -> str:
    return "absent" if value is ABSENT else _TYPES.get(type(value), "null")


def same(one: Any, other: Any) -> bool:
    """Equality in which true is not 1."""
    if type_of(one) != type_of(other):
        return False
    if isinstance(one, dict):
        return one.keys() == other.keys() and all(same(item, other[key]) for key, item in one.items())
    if isinstance(one, list):
        return len(one) == len(other) and all(map(same, one, other))
    return bool(one == other)


def dig(value: Any, path: str) -> Any:
    """The value at a dotted path, or ABSENT. A number is a position in a list, and `*` is each of its items."""
    if path in ("", "."):
        return value
    name, _, rest = path.partition(".")
    if isinstance(value, dict):
        return dig(value[name], rest) if name in value else ABSENT
    if isinstance(value, list) and name == "*":
        return [found for item in value if (found := dig(item, rest)) is not ABSENT]
    if isinstance(value, list) and name.removeprefix("-").isdecimal() and -len(value) <= int(name) < len(value):
        return dig(value[int(name)], rest)
    return ABSENT


def written(value: Any) -> str:
    return "absent" if value is ABSENT else orjson.dumps(value, default=str).decode()


def brief(value: Any) -> str:
    return clip(written(value), 300)
