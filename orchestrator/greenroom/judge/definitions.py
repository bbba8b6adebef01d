"""Reads checks and claims, and refuses those that are mistaken or could never fail."""

import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import lru_cache
from typing import Any

from pydantic import ValidationError

from greenroom.judge import cel
from greenroom.judge.conditions import fields_of, has_problems, record_name_problems, where_problems
from greenroom.judge.forms import FORMS, LISTING, Check, checkpoint_of
from greenroom.judge.naming import Reference, references
from greenroom.judge.patterns import Pattern, number
from greenroom.judge.problems import DefinitionError, KeyProblem, Path, Problem, unknown
from greenroom_core.effects import EFFECTS, FAMILIES, members
from greenroom_core.errors import nearest

__all__ = [
    "Check",
    "DefinitionError",
    "Problem",
    "Reference",
    "parse_check",
    "parse_claim",
    "parse_pattern",
    "references",
]

DEEPEST = 24
LARGEST = 10_000
LONGEST_EXPRESSION = 10_000

Raw = Mapping[str, Any]

_NAMES = (*EFFECTS, *FAMILIES)
_CLAIM_FORMS = ("effect", "never", "record")
_NOT_IN_CLAIMS = ("after", "before", "at", "draft", "source")
_HINTS = {"key": " To look at one case, write where: {key: ...}.", "where": " Write it as {effect, where} in the list."}
_SURROGATE = re.compile("[\ud800-\udfff]")
_COMPARED_NAME = re.compile(r"""\.name\s*[!=]=\s*["']([^"']{1,80})["']""")


def parse_check(raw: Raw, open_paths: Collection[Path] = ()) -> Check:
    """Raises `DefinitionError`. Nothing is said of the values at `open_paths`; such a check is not fit to judge."""
    return _Reader(open_paths, claim=False).read(raw)


def parse_recorded(raw: Raw) -> Check:
    """`parse_check` for a definition that is plain JSON. A sweep judges the same few thousands of times."""
    return _parse_json(json.dumps(raw))


@lru_cache(maxsize=256)
def _parse_json(text: str) -> Check:
    return parse_check(json.loads(text))


def parse_claim(raw: Raw) -> Check:
    """A claim needs no name and no bound, and takes no window: it is judged at its checkpoint."""
    return _Reader((), claim=True).read(raw)


def parse_pattern(effect: Any, where: Any = None, open_paths: Collection[Path] = ()) -> Pattern:
    """What a `wait` step waits for. The paths of problems begin with `effect` or `where`."""
    where = {} if where is None else where
    _require_readable(where)
    problems = [*_name_problems(effect, ("effect",)), *where_problems(where, _valid([effect]), ("where",))]
    if isinstance(where, Mapping) and "key" in where:
        problems.append(KeyProblem(("where", "key"), "Give the step itself the `key`, beside `effect`."))
    _Reader(open_paths, claim=False).refuse(problems)
    return Pattern(str(effect), where if isinstance(where, Mapping) else {})


class _Reader:
    def __init__(self, open_paths: Collection[Path], *, claim: bool) -> None:
        self._open = {tuple(map(str, path)) for path in open_paths}
        self._claim = claim
        self._problems: list[Problem] = []

    def read(self, raw: Raw) -> Check:
        _require_readable(raw)
        check = self._check(raw, ())
        if isinstance(raw, Mapping) and not self._claim and not str(raw.get("name") or "").strip():
            self._problems.append(Problem((), "A check needs a `name`, which the report shows."))
        self.refuse(self._problems)
        return check

    def refuse(self, problems: list[Problem]) -> None:
        if standing := [problem for problem in problems if not self._is_open(problem)]:
            raise DefinitionError(dict.fromkeys(Problem(*problem) for problem in standing))

    def _is_open(self, problem: Problem) -> bool:
        path = tuple(map(str, problem.path[:-1] if isinstance(problem, KeyProblem) else problem.path))
        return any(path[:length] in self._open for length in range(len(path) + 1))

    def _check(self, raw: Any, path: Path) -> Check:
        form = self._form(raw, path)
        if form is None:
            return Check()
        model = FORMS[form]
        keys = [field.alias or name for name, field in model.model_fields.items()]
        keys = [key for key in keys if not (self._claim and key in _NOT_IN_CLAIMS)]
        problems: list[Problem] = [
            KeyProblem((key,), unknown(f"key of `{form}`:", key, keys) + _HINTS.get(key, "") * (form in LISTING))
            for key in raw
            if key not in keys
        ]
        fields = {key: value for key, value in raw.items() if key in keys}
        problems += [*_common_problems(fields), *_listing_problems(fields, form), *_RULES.get(form, _fine)(fields)]
        if form == "effect" and not self._claim and not fields.keys() & {"exactly", "at_most", "at_least"}:
            problems.append(Problem((), "Say how many: add `exactly`, `at_most` or `at_least`."))
        if form == "any" and isinstance(fields["any"], list):
            fields["any"] = [self._check(part, (*path, "any", index)) for index, part in enumerate(fields["any"])]
        try:
            check = model.model_validate(_with_text_keys(fields))
        except ValidationError as error:
            problems += _shape_problems(error, {problem.path[0] for problem in problems if problem.path})
            check = model.model_construct(**fields)
        self._problems += [type(problem)((*path, *problem.path), problem.message) for problem in problems]
        return check

    def _form(self, raw: Any, path: Path) -> str | None:
        allowed = _CLAIM_FORMS if self._claim else tuple(FORMS)
        what = "claim" if self._claim else "check"
        if not isinstance(raw, Mapping):
            self._problems.append(Problem(path, f"A {what} is a mapping with one of: {', '.join(allowed)}."))
            return None
        found = [form for form in allowed if form in raw]
        if len(found) == 1:
            return found[0]
        known = {key for model in FORMS.values() for key in model.model_fields} - {*FORMS, "parts"}
        strays = [key for key in raw if key not in known]
        if found:
            message = f"A {what} has one form, and this has {' and '.join(found)}. Make a {what} of each."
            self._problems.append(KeyProblem((*path, found[1]), message))
        elif strays:
            stray = next((key for key in strays if nearest(str(key), allowed)), strays[0])
            self._problems.append(KeyProblem((*path, stray), unknown(f"form of {what}", stray, allowed)))
        else:
            self._problems.append(Problem(path, f"A {what} needs one of: {', '.join(allowed)}."))
        return None


def _require_readable(raw: Any) -> None:
    level, size = [raw], 0
    for _ in range(DEEPEST):
        if any(isinstance(value, str) and _SURROGATE.search(value) for value in level):
            raise DefinitionError([Problem((), "This holds half of a surrogate pair. Write the character itself.")])
        nested = [value for value in level if isinstance(value, Mapping | list)]
        size += sum(map(len, nested))
        if size > LARGEST:
            raise DefinitionError([Problem((), f"This has more than the limit of {LARGEST:,} values.")])
        level = [item for value in nested for item in (value.values() if isinstance(value, Mapping) else value)]
    if level:
        raise DefinitionError([Problem((), f"This is nested deeper than the limit of {DEEPEST} levels.")])


def _with_text_keys(value: Any) -> Any:
    """YAML reads the list index in `{0: x}` as a number."""
    if isinstance(value, Mapping):
        return {str(name): _with_text_keys(item) for name, item in value.items()}
    return [_with_text_keys(item) for item in value] if isinstance(value, list) else value


def _shape_problems(error: ValidationError, reported: set[str | int]) -> Iterator[Problem]:
    for detail in error.errors():
        key = detail["loc"][0]
        if key in reported:
            continue
        reported.add(key)
        if detail["type"] == "missing":
            yield Problem((), f"This check needs `{key}`.")
        elif detail["type"] == "value_error":
            yield Problem((key,), f"{detail['ctx']['error']}.")
        else:
            yield Problem((key,), f"{detail['msg'].replace('Input', f'`{key}`', 1)}.")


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


def _fine(raw: Raw) -> Iterator[Problem]:
    yield from ()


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
