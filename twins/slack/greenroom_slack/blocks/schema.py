"""A small schema language whose complaints are worded as Slack's are.

A shape takes a value, its place and a list for problems, and returns the value with Slack's defaults filled in.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from greenroom_core.errors import Unsupported
from greenroom_core.jsontree import without

Place = tuple[str | int, ...]


@dataclass(frozen=True)
class Problem:
    place: Place
    complaint: str

    def __str__(self) -> str:
        return f"{self.complaint} [json-pointer:{pointer(self.place)}]"


Shape = Callable[[Any, Place, list[Problem]], Any]


def pointer(place: Place) -> str:
    return "".join(f"/{step}" for step in place)


def _plain(complaint_about: Callable[[Any], str | None]) -> Shape:
    def check(value: Any, place: Place, problems: list[Problem]) -> Any:
        if complaint := complaint_about(value):
            problems.append(Problem(place, complaint))
        return value

    return check


ANY = _plain(lambda value: None)
BOOLEAN = _plain(lambda value: None if isinstance(value, bool) else "must provide a boolean")
COUNT = _plain(lambda value: None if type(value) is int and value >= 0 else "must provide an integer")


def string(longest: int | None = None, *, empty: bool = False) -> Shape:
    def complaint_about(value: Any) -> str | None:
        if not isinstance(value, str):
            return "must provide a string"
        if longest is not None and len(value) > longest:
            return f"must be less than {longest + 1} characters"
        return None if value or empty else "must be more than 0 characters"

    return _plain(complaint_about)


def choice(*allowed: str) -> Shape:
    return _plain(lambda value: None if value in allowed else "must be a valid enum value")


def unsupported(value: Any, place: Place, problems: list[Problem]) -> Any:
    """The shape of a property that Slack has and the twin lacks."""
    raise Unsupported(f"the property {pointer(place)} of a Slack {_surface(place)}")


def _surface(place: Place) -> str:
    return "view" if place[0] == "view" else "message"


def array(item: Shape, most: int | None = None, *, empty: bool = False) -> Shape:
    def check(value: Any, place: Place, problems: list[Problem]) -> Any:
        if not isinstance(value, list):
            complaint = "must provide an array"
        elif most is not None and len(value) > most:
            complaint = f"no more than {most} items allowed"
        elif not value and not empty:
            complaint = "must provide at least 1 items"
        else:
            return [item(child, (*place, index), problems) for index, child in enumerate(value)]
        problems.append(Problem(place, complaint))
        return value

    return check


def fields(
    shapes: Mapping[str, Shape], needs: str = "", *, defaults: Mapping[str, Any] | None = None, others: bool = False
) -> Shape:
    """An object. `needs` names its required fields, with `a|b` for either; `others` lets unlisted ones pass."""

    def check(value: Any, place: Place, problems: list[Problem]) -> Any:
        if not isinstance(value, dict):
            problems.append(Problem(place, "must provide an object"))
            return value
        given = {name: child for name, child in value.items() if child is not None}
        for names in (need.split("|") for need in needs.split()):
            if given.keys().isdisjoint(names):
                problems.append(Problem(place, f"missing required field: {names[0]}"))
        for name, child in given.items():
            if name in shapes:
                given[name] = shapes[name](child, (*place, name), problems)
            elif not others:
                problems.append(Problem(place, f"invalid additional property: {name}"))
        return given | {name: default for name, default in (defaults or {}).items() if name not in given}

    return check


def tagged(shapes: Mapping[str, Shape], *, lacking: Collection[str] = ()) -> Shape:
    """One of several objects, told apart by `type`. `lacking` are the types that Slack has and the twin does not."""

    def check(value: Any, place: Place, problems: list[Problem]) -> Any:
        tag = value.get("type") if isinstance(value, dict) else None
        if isinstance(tag, str) and tag in lacking:
            raise Unsupported(f"the Block Kit type {tag} at {pointer(place)} of a Slack {_surface(place)}")
        if isinstance(tag, str) and tag in shapes:
            return {"type": tag} | shapes[tag](without(value, "type"), place, problems)
        problems.append(Problem(place, "failed to match all allowed schemas"))
        if not isinstance(value, dict):
            problems.append(Problem(place, "must provide an object"))
        elif tag is None:
            problems.append(Problem(place, "missing required field: type"))
        else:
            problems.append(Problem((*place, "type"), f"unsupported type: {tag}"))
        return value

    return check
