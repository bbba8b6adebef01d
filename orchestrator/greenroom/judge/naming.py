"""The names that a check uses, for the file loader to hold against the scenario and the seed."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from greenroom.judge.forms import LISTING, Check, checkpoint_of
from greenroom.judge.problems import Path

Sort = Literal["mark", "checkpoint", "saved", "record", "record_field", "id", "channel", "approver", "key", "service"]

_SORTS: dict[str, Sort] = {
    "customer": "id",
    "subscription": "id",
    "charge": "id",
    "id": "id",
    "record": "id",
    "channel": "channel",
    "key": "key",
    "service": "service",
}


class Reference(NamedTuple):
    """A `record_field` is a path of `has`, as written, and comes with its `record`. A channel has no `#`."""

    path: Path
    sort: Sort
    value: str
    record: str | None = None


def references(check: Mapping[str, Any] | Check) -> list[Reference]:
    """What a check, or the `effect` and `where` of a `wait`, names. A value that holds `${` is left out."""
    raw = check if isinstance(check, Mapping) else _written(check)
    return [found for found in _of_check(raw, ()) if "${" not in found.value + (found.record or "")]


def _written(check: Check) -> dict[str, Any]:
    return check.model_dump(by_alias=True, exclude_unset=True, serialize_as_any=True, warnings=False)


def _of_check(raw: Mapping[str, Any], path: Path) -> Iterator[Reference]:
    for name in ("after", "before", "at"):
        for here, point in _literals(raw.get(name), (*path, name)):
            checkpoint = checkpoint_of(point)
            yield Reference(here, "checkpoint", checkpoint) if checkpoint else Reference(here, "mark", point)
    named: dict[str, Sort] = {"checkpoint": "checkpoint", "saved": "saved", "record": "record", "approvers": "approver"}
    for name, sort in named.items():
        yield from (Reference(here, sort, value) for here, value in _literals(raw.get(name), (*path, name)))
    yield from _of_has(raw, path)
    yield from _of_where(raw.get("where"), (*path, "where"))
    for form in LISTING:
        for here, item in _mappings(raw.get(form), (*path, form)):
            yield from _of_where(item.get("where"), (*here, "where"))
    for here, part in _mappings(raw.get("any"), (*path, "any")):
        yield from _of_check(part, here)


def _of_has(raw: Mapping[str, Any], path: Path) -> Iterator[Reference]:
    has = raw.get("has")
    if isinstance(has, Mapping) and isinstance(record := raw.get("record"), str):
        yield from (Reference((*path, "has", name), "record_field", str(name), record) for name in has)
    elif isinstance(has, Mapping) and "checkpoint" in raw:
        yield from (Reference(here, "key", key) for here, key in _literals(has.get("key"), (*path, "has", "key")))


def _of_where(where: Any, path: Path) -> Iterator[Reference]:
    for field, sort in _SORTS.items() if isinstance(where, Mapping) else ():
        for here, value in _literals(where.get(field), (*path, field)):
            yield Reference(here, sort, value.removeprefix("#") if sort == "channel" else value)


def _mappings(value: Any, path: Path) -> Iterator[tuple[Path, Mapping[str, Any]]]:
    if isinstance(value, Mapping):
        yield path, value
    elif isinstance(value, list):
        yield from (((*path, index), item) for index, item in enumerate(value) if isinstance(item, Mapping))


def _literals(value: Any, path: Path) -> Iterator[tuple[Path, str]]:
    if isinstance(value, Mapping):
        for matcher in ("in", "not"):
            yield from _literals(value.get(matcher), (*path, matcher))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _literals(item, (*path, index))
    elif isinstance(value, str | int | float) and not isinstance(value, bool):
        yield path, str(value)
