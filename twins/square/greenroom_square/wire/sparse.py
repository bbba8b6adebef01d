"""Sparse updates: only what is sent changes, null clears, and the items of a list are matched by `uid`."""

import re
from collections.abc import Iterable
from typing import Any

from greenroom_core.records import Record
from greenroom_square.wire.errors import SquareError, missing_parameter

_STEP = r"[\w-]+(?:\[[^\[\]]+\])?"


def merged(record: Record, sent: Record, fields_to_clear: Iterable[str] = ()) -> Record:
    """What the caller asks for. It is unchecked, so it goes through the model of the create route next."""
    for path in fields_to_clear:
        if len(path) > 255 or not re.fullmatch(rf"{_STEP}(?:\.{_STEP})*", path):
            raise SquareError("INVALID_VALUE", "Expected a path such as line_items[uid].note.", "fields_to_clear")
        record = _cleared(record, [key or name for key, name in re.findall(r"\[([^\]]+)\]|([\w-]+)", path)])
    result: Record = _merged(record, sent)
    return result


def check_version(record: Record, version: object, *field: str) -> None:
    if version is None:
        raise missing_parameter(*field)
    if not isinstance(version, int) or isinstance(version, bool):
        raise SquareError("EXPECTED_INTEGER", "Expected an integer value.", *field)
    if version != record["version"]:
        detail = f"Version {version} does not match the current version, {record['version']}."
        raise SquareError("VERSION_MISMATCH", detail, *field)


def _uid(item: object) -> str | None:
    return item["uid"] if isinstance(item, dict) and isinstance(item.get("uid"), str) else None


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        both = old | {name: _merged(old.get(name), value) for name, value in new.items()}
        return {name: value for name, value in both.items() if value is not None}
    if isinstance(old, list) and isinstance(new, list) and all(map(_uid, old)):
        known, edits = set(map(_uid, old)), {_uid(item): item for item in new}
        kept = [_merged(item, edits.get(_uid(item), {})) for item in old]
        return [item for item in kept if not item.get("remove")] + [item for item in new if _uid(item) not in known]
    return new


def _cleared(value: Any, path: list[str]) -> Any:
    head, *rest = path
    if isinstance(value, dict):
        return {k: _cleared(v, rest) if k == head else v for k, v in value.items() if rest or k != head}
    if isinstance(value, list):
        return [_cleared(v, rest) if _uid(v) == head else v for v in value if rest or _uid(v) != head]
    return value
