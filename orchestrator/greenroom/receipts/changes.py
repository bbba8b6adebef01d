"""What `verify` finds, and the comparison of a stated value with the one that the evidence gives."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import orjson

from greenroom.report.text import clip

_WIDTH = 160


@dataclass(frozen=True)
class Change:
    """`message` stands alone. The other fields say where the change is, as far as they apply."""

    message: str
    run: str | None = None
    check: str | None = None
    field: str | None = None
    file: str | None = None
    line: int | None = None

    def within(self, place: str, **where: Any) -> "Change":
        return replace(self, message=f"{place}: {self.message}", **where)


def differences(
    stated: Mapping[str, Any], found: Mapping[str, Any], fields: Iterable[str], *, source: str = "the evidence"
) -> Iterator[Change]:
    """The fields in which a receipt says something other than its traces give."""
    for field in fields:
        # As JSON, because Python takes `true` for 1. As values too, because JSON tools may rewrite 2.0 as 2.
        if field not in stated:
            yield Change(f"{field} was removed; {source} gives {clip(_json(found[field]), _WIDTH)}.", field=field)
        elif stated[field] != found[field] or _booleans(stated[field]) != _booleans(found[field]):
            said, given = _differing_parts(_json(stated[field]), _json(found[field]))
            yield Change(f"{field} is {said} in the receipt, but {source} gives {given}.", field=field)


def _json(value: object) -> str:
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS).decode()


def _booleans(value: object) -> list[str]:
    """The booleans and the numbers, in order. Each number is an empty string."""
    return re.findall(r"(true|false)|-?[0-9][0-9.eE+-]*", _json(value))


def _differing_parts(one: str, other: str) -> tuple[str, str]:
    """Both texts, cut so that the first place where they differ still shows."""
    start = next((n for n, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]), None)
    start = min(len(one), len(other)) if start is None else start
    if start > _WIDTH // 2 and max(len(one), len(other)) > _WIDTH:
        one, other = f"…{one[start - 40 :]}", f"…{other[start - 40 :]}"
    return clip(one, _WIDTH), clip(other, _WIDTH)
