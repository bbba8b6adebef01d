"""A trace entry as a line of JSON, the same in a receipt and from `greenroom trace --json`."""

import hashlib
import re
from datetime import datetime, timedelta
from typing import Any

import orjson

from greenroom.judge.results import Attribution
from greenroom_core.trace import ENTRY_KINDS, Entry

_EPOCH = datetime(1970, 1, 1)
_MILLISECOND = timedelta(milliseconds=1)
_CYCLE = timedelta(days=146_097) // _MILLISECOND  # the calendar repeats every 400 years
_TIME = re.compile(r"(\d{4}|\+\d{5,12})(-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3})Z")


def write_time(seconds: float) -> str:
    """ISO 8601 in UTC, to the millisecond. A clock that was advanced past the year 9999 gets the expanded form."""
    cycles, rest = divmod(round(seconds * 1000), _CYCLE)
    moment = _EPOCH + rest * _MILLISECOND
    year = moment.year + 400 * cycles
    return f"{'+' * (year > 9999)}{year:04}{moment.isoformat(timespec='milliseconds')[4:]}Z"


def read_time(text: object) -> float:
    """Exactly the number that `write_time` was given. Raises ValueError."""
    match = _TIME.fullmatch(text) if isinstance(text, str) else None
    if match is None:
        raise ValueError("a time is not in the form 2026-12-25T10:00:00.000Z")
    cycles, year = divmod(int(match[1]) - 1970, 400)
    moment = datetime.fromisoformat(f"{1970 + year}{match[2]}")
    return ((moment - _EPOCH) // _MILLISECOND + cycles * _CYCLE) / 1000


def to_line(run: str, entry: Entry, case: Attribution) -> dict[str, Any]:
    return {
        "run": run,
        "seq": entry.seq,
        "at": write_time(entry.at),
        "wall": write_time(entry.wall),
        "kind": entry.kind,
        "service": entry.service,
        "key": case.key,
        "via": case.via,
        **({"candidates": list(case.candidates)} if case.via == "ambiguous" else {}),
        "cause": entry.cause,
        "data": entry.data | {"key": case.key} if entry.kind == "effect" else entry.data,
    }


def to_entry(line: dict[str, Any]) -> Entry:
    """The evidence in a line, without what was derived from it. Raises ValueError."""
    for name, types in (("seq", [int]), ("service", [str, type(None)]), ("cause", [int, type(None)]), ("data", [dict])):
        if name not in line or type(line[name]) not in types:
            raise ValueError(f"its {name!r} is missing or of the wrong type")
    if line.get("kind") not in ENTRY_KINDS:
        raise ValueError("its 'kind' is not a kind of entry")
    data = line["data"]
    if line["kind"] == "effect":
        data = {name: value for name, value in data.items() if name != "key"}
    at, wall = read_time(line.get("at")), read_time(line.get("wall"))
    return Entry(line["seq"], at, wall, line["kind"], line["service"], line["cause"], data)


def to_case(line: dict[str, Any]) -> Attribution:
    return Attribution(line["key"], line["via"], tuple(line.get("candidates", ())))


def line_digest(line: dict[str, Any]) -> str:
    """A short digest of all of a line but its `digest`. It finds an edit; the file's SHA-256 is the strong one."""
    content = {name: value for name, value in line.items() if name != "digest"}
    return hashlib.sha256(orjson.dumps(content, option=orjson.OPT_SORT_KEYS)).hexdigest()[:12]
