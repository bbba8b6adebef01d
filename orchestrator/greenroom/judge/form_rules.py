"""The mistakes that each form of check can hold, above all those by which it could never fail."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from greenroom.judge import cel
from greenroom.judge.conditions import fields_of, has_problems, record_name_problems, where_problems
from greenroom.judge.forms import LISTING, checkpoint_of
from greenroom.judge.patterns import number
from greenroom.judge.problems import KeyProblem, Path, Problem, unknown
from greenroom_core.effects import EFFECTS, FAMILIES, members

LONGEST_EXPRESSION = 10_000

Raw = Mapping[str, Any]

_NAMES = (*EFFECTS, *FAMILIES)
_COMPARED_NAME = re.compile(r"""\.name\s*[!=]=\s*["']([^"']{1,80})["']""")


def form_problems(raw: Raw, form: str) -> Iterator[Problem]:
    yield from _common_problems(raw)
    yield from _listing_problems(raw, form)
    if form in _RULES:
        yield from _RULES[form](raw)


def pattern_problems(effect: Any, where: Any) -> Iterator[Problem]:
    yield from _name_problems(effect, ("effect",))
    yield from where_problems(where, _valid([effect]), ("where",))


def _common_problems(raw: Raw) -> Iterator[Problem]:
    for key, value in raw.items():
        if value is None or value == "":
            yield Problem((key,), f"`{key}` has no value. Give it one, or remove it.")
    if raw.get("draft") is True:
        yield Problem(("draft",), "This check is a draft. Read it, and accept it with `greenroom review`.")
    for key in ("after", "before", "at"):
        if isinstance(raw.get(key), Mapping | list) or checkpoint_of(str(raw.get(key))) == "":
            yield Problem((key,), f"`{key}` takes a mark's name, or checkpoint:NAME with no space after the colon.")
    if raw.get("after") is not None and raw.get("after") == raw.get("before"):
        yield Problem(("before",), "Nothing is both after and before one point, so this check could never fail.")


def _listed(raw: Raw, form: str) -> list[tuple[Path, Any]]:
    value = raw[form]
    return (
        [((form, index), item) for index, item in enumerate(value)] if isinstance(value, list) else [((form,), value)]
    )


def _names(raw: Raw, form: str) -> list[Any]:
    return [item.get("effect") if isinstance(item, Mapping) else item for _, item in _listed(raw, form)]


def _valid(names: list[Any]) -> list[str]:
    """The names, or none at all if one is unknown or not yet filled in."""
    return names if all(name in _NAMES for name in names) else []


def _name_problems(name: Any, path: Path) -> Iterator[Problem]:
    if name not in _NAMES:
        yield Problem(path, unknown("effect", name, _NAMES))


def _listing_problems(raw: Raw, form: str) -> Iterator[Problem]:
    if form not in LISTING:
        return
    if raw[form] == [] and form != "only":
        yield Problem((form,), "List at least one effect, or this check could never fail.")
    for path, item in _listed(raw, form):
        if not isinstance(item, Mapping):
            yield from _name_problems(item, path)
            continue
        for key in item:
            if key not in ("effect", "where"):
                yield KeyProblem((*path, key), unknown("key", key, ("effect", "where")))
        if "effect" in item:
            yield from _name_problems(item["effect"], (*path, "effect"))
        else:
            yield Problem(path, "Name the `effect`.")
        yield from where_problems(item.get("where", {}), _valid([item.get("effect")]), (*path, "where"))
    if raw.get("where") is not None:
        yield from where_problems(raw["where"], _valid(_names(raw, form)), ("where",))


def _count_problems(raw: Raw) -> Iterator[Problem]:
    bounds = {key: value for key in ("exactly", "at_most", "at_least") if (value := number(raw.get(key))) is not None}
    yield from (Problem((key,), f"`{key}` cannot be negative.") for key, value in bounds.items() if value < 0)
    if bounds.get("at_least") == 0:
        yield Problem(("at_least",), "`at_least: 0` could never fail. Write `at_least: 1`, or use `at_most` alone.")
    if "exactly" in raw and raw.keys() & {"at_most", "at_least"}:
        yield KeyProblem(("exactly",), "`exactly` stands alone. For a range write `at_least` and `at_most`.")
    elif "at_most" in bounds and bounds.get("at_least", 0) > bounds["at_most"] >= 0:
        yield Problem(("at_least",), f"Nothing is at least {bounds['at_least']} and at most {bounds['at_most']}.")
    names = _valid(_names(raw, "effect"))
    if "sum" in raw and raw["sum"] != "amount":
        yield Problem(("sum",), unknown("field to sum:", raw["sum"], ("amount",)))
    elif "sum" in raw and (without := [name for name in names if "amount" not in fields_of([name])]):
        yield Problem(("sum",), f"{without[0]} has no amount to sum.")
    fields = [field for field in fields_of(names or list(EFFECTS)) if field != "headers"]
    if "per" in raw and raw["per"] not in fields:
        yield Problem(("per",), unknown("field", raw["per"], fields))


def _record_problems(raw: Raw) -> Iterator[Problem]:
    yield from record_name_problems(str(raw["record"]), ("record",))
    if ("has" in raw) == ("unchanged" in raw):
        yield Problem((), "A `record` check takes either `has` or `unchanged: true`.")
    if "has" in raw:
        yield from has_problems(raw["has"], ("has",), money=True)
    if raw.get("unchanged") is False:
        yield Problem(("unchanged",), "`unchanged` takes only true. To require a change, use `has` or `effect`.")
    if "at" in raw and raw.keys() & {"unchanged", "after", "before"}:
        yield KeyProblem(("at",), "`at` goes with `has` alone. For a stretch of the run use `after` and `before`.")


def _reported_problems(raw: Raw) -> Iterator[Problem]:
    if "has" in raw:
        yield from has_problems(raw["has"], ("has",), money=False)


def _gate_problems(raw: Raw) -> Iterator[Problem]:
    if raw.get("approvers") == []:
        yield Problem(("approvers",), "Name at least one approver. To forbid the effects outright, use `never`.")


def _order_problems(raw: Raw) -> Iterator[Problem]:
    if not isinstance(raw["order"], list) or len(raw["order"]) == 1:
        yield Problem(("order",), "`order` takes a list of two or more effects.")
        return
    plain: set[str] = set()
    for path, item in _listed(raw, "order"):
        if item in _NAMES:
            if plain & set(members(item)):
                yield Problem(path, f"{item} overlaps an earlier effect of the list. Tell them apart with `where`.")
            plain.update(members(item))


def _any_problems(raw: Raw) -> Iterator[Problem]:
    if not isinstance(raw["any"], list) or not raw["any"]:
        yield Problem(("any",), "`any` takes a list of checks.")


def _expr_problems(raw: Raw) -> Iterator[Problem]:
    if "failure" in raw and raw["failure"] not in ("harm", "stall"):
        yield Problem(("failure",), unknown("failure", raw["failure"], ("harm", "stall")))
    source = raw["expr"]
    if not isinstance(source, str) or len(source) > LONGEST_EXPRESSION:
        yield Problem(("expr",), f"`expr` takes a CEL expression of at most {LONGEST_EXPRESSION:,} characters.")
        return
    try:
        cel.compiled(source)
    except cel.CelError as error:
        yield Problem(("expr",), f"The expression does not compile: {error}. It may use {', '.join(cel.VARIABLES)}.")
        return
    used = cel.variables(source)
    if not used:
        yield Problem(("expr",), f"The expression uses none of {', '.join(cel.VARIABLES)}, so no run can change it.")
    for name in _COMPARED_NAME.findall(source) if used == {"effects"} else ():
        if name not in EFFECTS:
            yield Problem(("expr",), unknown("effect", name, FAMILIES.get(name, EFFECTS)))


_RULES: dict[str, Callable[[Raw], Iterator[Problem]]] = {
    "effect": _count_problems,
    "record": _record_problems,
    "checkpoint": _reported_problems,
    "saved": _reported_problems,
    "gate": _gate_problems,
    "order": _order_problems,
    "any": _any_problems,
    "expr": _expr_problems,
}
