"""The words in which findings name patterns, effects and values."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from greenroom.judge.patterns import MISSING, Pattern, lookup
from greenroom_core.trace import Entry

MOST_EVIDENCE = 50
TIE_ADVICE = "Name the case's records in the scenario's `refs`, or have the app put the key in what it writes."


def seqs(entries: Iterable[Entry]) -> tuple[int, ...]:
    """The evidence for a finding: the latest of these entries."""
    return tuple(sorted({entry.seq for entry in entries})[-MOST_EVIDENCE:])


def value(item: Any) -> str:
    if item is MISSING:
        return "missing"
    text = item if isinstance(item, str) and item.isprintable() and item else json.dumps(item, default=str)
    return text if len(text) <= 120 else f"{text[:117]}..."


def fields(wanted: Mapping[str, Any]) -> str:
    return ", ".join(f"{path}: {value(item)}" for path, item in wanted.items())


def actual(record: Any, paths: Iterable[str]) -> str:
    return fields({path: lookup(record, path) for path in paths})


def patterns(listed: Iterable[Pattern], joint: str = " or ") -> str:
    return joint.join(each.effect + (f" ({fields(each.where)})" if each.where else "") for each in listed)


def effect(entry: Entry) -> str:
    data = entry.data
    amount = f" of {data['amount']} {data.get('currency') or ''}".rstrip() if data.get("amount") is not None else ""
    place = f"to {value(', '.join(data['to']))}" if data.get("to") else f"on {data['record']}"
    return f"{data['name']}{amount} {place}"


def located(entry: Entry) -> str:
    return f"{effect(entry)} (entry {entry.seq})"


def uncertain(entry: Entry) -> str:
    return f"The verdict depends on which case {located(entry)} belongs to, and the trace does not tell. {TIE_ADVICE}"
