"""Reads checks and claims, and refuses those that are mistaken or could never fail."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from typing import Any

from pydantic import ValidationError

from greenroom.judge.form_rules import Raw, form_problems, pattern_problems
from greenroom.judge.forms import FORMS, LISTING, Check
from greenroom.judge.naming import Reference, references
from greenroom.judge.patterns import Pattern
from greenroom.judge.problems import DefinitionError, KeyProblem, Path, Problem, unknown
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

_CLAIM_FORMS = ("effect", "never", "record")
_NOT_IN_CLAIMS = ("after", "before", "at", "draft", "source")
_HINTS = {"key": " To look at one case, write where: {key: ...}.", "where": " Write it as {effect, where} in the list."}
_SURROGATE = re.compile("[\ud800-\udfff]")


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
    problems = [*pattern_problems(effect, where)]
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
        problems += form_problems(fields, form)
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
