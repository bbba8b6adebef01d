"""What an entry opens to: its request, its response, and the fields that it changed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import orjson

from greenroom.pages.words import effect_words
from greenroom.report.text import clip
from greenroom_core.records import Record
from greenroom_core.trace import Entry

MAX_FIELDS = 200
_WIDTH = 300
_OWN = ("internal", "shown", "params", "response", "payload", "write")
_EMPTY: tuple[object, ...] = (None, "", [], {})


@dataclass(frozen=True)
class Changed:
    """`fields` are dotted paths, each with its value before and after. `more` says that some were left out."""

    record: str
    op: str
    fields: list[tuple[str, str, str]]
    more: bool


@dataclass(frozen=True)
class Details:
    """`bodies` are JSON texts under their headings."""

    head: Entry
    about: list[tuple[str, str]]
    bodies: list[tuple[str, str]]
    changes: list[Changed]
    effects: list[tuple[int, str, str]]


def details(entries: Sequence[Entry], before: Mapping[str, Record | None], *, most: int = 100_000) -> Details:
    """`entries` are a head and what it caused. `before` has their records as they were. `most` caps each body."""
    head, data = entries[0], entries[0].data
    bodies: list[tuple[str, object]] = []
    about = {name: value for name, value in data.items() if name not in _OWN}
    if head.kind == "call":
        bodies = [("Request", data.get("params") or {}), ("Response", data.get("response"))]
    elif head.kind == "delivery":
        bodies = [("Payload", data.get("payload"))]
    elif head.kind == "checkpoint":
        bodies = [(f"{name.title()}, as the app reports", about.pop(name, None)) for name in ("state", "claims")]
    elif head.kind in ("seed", "change"):
        about = {name: data[name] for name in ("clock", "by") if name in data}
    return Details(
        head,
        [(name, _shown(value)) for name, value in about.items() if value not in _EMPTY and value is not False],
        [(name, clip(_json(body, orjson.OPT_INDENT_2), most)) for name, body in bodies if body not in (None, [])],
        [_changed(entry.data, before.get(entry.data["record"])) for entry in entries if entry.kind == "change"],
        [(e.seq, e.data["name"], ", ".join(effect_words(e.data))) for e in entries if e.kind == "effect"],
    )


def differences(before: Any, after: Any, path: str = "") -> Iterator[tuple[str, Any, Any]]:
    """The leaves that differ. Empty and absent are alike."""
    if before == after or (before in _EMPTY and after in _EMPTY):
        return
    if any(isinstance(side, dict) for side in (before, after)) and all(
        side is None or isinstance(side, dict) for side in (before, after)
    ):
        before, after = before or {}, after or {}
        for name in {**after, **before}:
            yield from differences(before.get(name), after.get(name), f"{path}{name}.")
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        for index, pair in enumerate(zip(before, after, strict=True)):
            yield from differences(*pair, f"{path}{index}.")
    else:
        yield path[:-1], before, after


def _changed(data: Mapping[str, Any], before: Record | None) -> Changed:
    found = list(islice(differences(before, data["after"]), MAX_FIELDS + 1))
    fields = [(path, _shown(was), _shown(now)) for path, was, now in found[:MAX_FIELDS]]
    return Changed(data["record"], data["op"], fields, len(found) > MAX_FIELDS)


def _shown(value: object) -> str:
    if value is None:
        return ""
    return clip(" ".join(value[: 4 * _WIDTH].split()) if isinstance(value, str) else _json(value), _WIDTH)


def _json(value: object, option: int = 0) -> str:
    return orjson.dumps(value, option=option).decode()
