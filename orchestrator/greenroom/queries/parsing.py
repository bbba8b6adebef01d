"""A query's parameters, from text."""

import re
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import fields
from functools import cache
from importlib.metadata import entry_points

from greenroom.store import Query, QueryError
from greenroom.store.cursors import read_entry_cursor
from greenroom.store.terms import is_text
from greenroom_core.clock import from_iso
from greenroom_core.effects import EFFECTS, FAMILIES
from greenroom_core.errors import did_you_mean
from greenroom_core.trace import ENTRY_KINDS
from greenroom_core.values import parse_duration

PARAMETERS = (*(field.name for field in fields(Query)), "after", "limit")
_LARGEST = 999_999_999
_SHOWN = 100
_LOST_PLUS = re.compile(r"(:[0-9]{2}(?:\.[0-9]+)?) (?=[0-9]{2}:?[0-9]{2}$)")
"""An offset's plus sign, put in a URL unescaped, arrives as a space."""


def parse_query(params: Mapping[str, str]) -> Query:
    """Raises `QueryError`. `after` and `limit` are checked too, and left for the caller to pass to the store."""
    for name, text in params.items():
        _require_known(ascii(name)[1:-1][:_SHOWN], "parameter", name, PARAMETERS)
        if not is_text(text):
            raise QueryError(name, f"The {name} {text[:_SHOWN]!r} is not valid UTF-8.")
    for name, known in (("service", _services()), ("kind", ENTRY_KINDS), ("effect", [*EFFECTS, *FAMILIES])):
        if name in params:
            _require_known(name, name, params[name], known)
    read_entry_cursor(params.get("after"))
    parse_limit(params, most=_LARGEST)
    since, until = parse_period(params.get("since"), params.get("until"))
    return Query(
        run=params.get("run"),
        key=params.get("key"),
        service=params.get("service"),
        kind=params.get("kind"),
        effect=params.get("effect"),
        record=params.get("record"),
        since=since,
        until=until,
        after_seq=_whole("after_seq", params["after_seq"], -1, _LARGEST) if "after_seq" in params else None,
    )


def parse_limit(params: Mapping[str, str], *, default: int = 100, most: int = 1000) -> int:
    return _whole("limit", params["limit"], 1, most) if "limit" in params else default


def parse_period(since: str | None, until: str | None) -> tuple[float | None, float | None]:
    now = time.time()
    start = None if since is None else parse_time("since", since, now)
    end = None if until is None else parse_time("until", until, now)
    if start is not None and end is not None and start > end:
        raise QueryError("until", f"`until` ({until}) is before `since` ({since}). Swap them.")
    return start, end


def parse_time(field: str, text: str, now: float) -> float:
    """An ISO 8601 date or time, which is UTC unless it says otherwise, or a duration before `now`."""
    with suppress(ValueError, OverflowError):
        return from_iso(_LOST_PLUS.sub(r"\1+", text))
    with suppress(ValueError):
        return now - parse_duration(text)
    raise QueryError(
        field,
        f"`{field}` cannot be {text[:_SHOWN]!r}. Give a time such as 2026-12-25T10:00:00Z, a date, "
        "or how long ago, such as 30m, 2h or 7d (at most 100 years).",
    )


def _whole(field: str, text: str, least: int, most: int) -> int:
    if not re.fullmatch(r"-?[0-9]{1,12}", text) or not least <= int(text) <= most:
        raise QueryError(field, f"`{field}` cannot be {text[:_SHOWN]!r}. Give a whole number from {least} to {most:,}.")
    return int(text)


def _require_known(field: str, what: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        name = name[:_SHOWN]
        hint = did_you_mean(name, known)
        raise QueryError(field, f"There is no {what} {name!r}.{hint} The {what}s are {', '.join(known)}.")


@cache
def _services() -> list[str]:
    return sorted(entry_points(group="greenroom.twins").names)
