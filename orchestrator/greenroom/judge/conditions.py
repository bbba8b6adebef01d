"""Finds the mistakes in a `where` or a `has`, above all those that would let a check pass by never matching."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from greenroom.judge import cel
from greenroom.judge.patterns import ADDRESS_LISTS, MATCHERS, is_matcher, number
from greenroom.judge.problems import KeyProblem, Path, Problem, unknown
from greenroom_core.effects import COMMON_FIELDS, EFFECTS, members

SERVICES = ("stripe", "zendesk", "square", "slack", "mailbox")
LONGEST_PATTERN = 1000

_CLOSED = {"by": ("app", "person", "clock"), "form": ("credit_note", "balance", "gift_card")}
_MAKERS = {"ticket": ("zendesk",), "message": ("slack",), "mail": ("mailbox",), "record": SERVICES}
_NULLABLE = ("customer", "subscription", "charge", "thread", "requester", "subject", "text", "key", "idempotency_key")
_MONEY_FIELD = re.compile(r"(^|_)(amount|balance|total|subtotal)($|_)")
_SLIPS = {"contain": "contains", "match": "matches", "regex": "matches", "gte": "min", "lte": "max", "ne": "not"}


def fields_of(effects: Sequence[str]) -> list[str]:
    own = (name for effect in effects for member in members(effect) for name in EFFECTS[member])
    return list(dict.fromkeys([*own, *COMMON_FIELDS]))


def record_name_problems(name: str, path: Path) -> Iterator[Problem]:
    parts = name.split("/", 2)
    if len(parts) < 3 or not all(parts):
        yield Problem(path, f"{name!r} is not a record's name. Write SERVICE/KIND/ID, as in stripe/customer/cus_1.")
    elif is_misspelt_service(parts[0]):
        yield Problem(path, unknown("service", parts[0], SERVICES))


def is_misspelt_service(name: str) -> bool:
    """Any other name may be an installed twin's. Only the file's loader can tell, since the judge knows no twin."""
    return name not in SERVICES and bool(get_close_matches(name[:80].casefold(), SERVICES, 1, 0.8))


def where_problems(where: Any, effects: Sequence[str], path: Path) -> Iterator[Problem]:
    """`effects` are valid names. Without any, the fields of every effect are allowed."""
    if not isinstance(where, Mapping):
        yield Problem(path, "`where` takes fields and their values, as in {customer: cus_1}.")
        return
    fields = fields_of(effects or list(EFFECTS))
    for name, wanted in where.items():
        here = (*path, name)
        field, dot, rest = str(name).partition(".")
        if field not in fields:
            yield KeyProblem(here, unknown(f"field of {' or '.join(effects) or 'an effect'}:", field, fields))
        elif field == "headers":
            if not dot and not isinstance(wanted, Mapping):
                yield Problem(here, "`headers` takes names and values, as in {reply-to: a@example.com}, or a matcher.")
            yield from _value_problems(wanted, here, str(name), money=False)
        elif dot and not (field in ADDRESS_LISTS and rest.isdecimal()):
            yield KeyProblem(here, f"{field!r} has no parts, so {name!r} can never match. Write {field!r}.")
        else:
            yield from _field_problems(field, wanted, here, effects)


def has_problems(has: Any, path: Path, *, money: bool) -> Iterator[Problem]:
    """With `money`, the fields are a vendor's, whose amounts are whole numbers."""
    if not isinstance(has, Mapping) or not has:
        yield Problem(path, "`has` takes one or more fields and their values, as in {status: active}.")
        return
    for name, wanted in has.items():
        yield from _value_problems(wanted, (*path, name), str(name), money=money)


def _field_problems(field: str, wanted: Any, path: Path, effects: Sequence[str]) -> Iterator[Problem]:
    if isinstance(wanted, list):
        if field not in ADDRESS_LISTS:
            yield Problem(path, f"{field!r} is one value, so it never equals a list. For a choice write {{in: [...]}}.")
            return
        for index, item in enumerate(wanted):
            yield from _field_problems(field, item, (*path, index), effects)
    elif not isinstance(wanted, Mapping):
        yield from _literal_problems(field, wanted, path, effects)
    elif not wanted:
        yield Problem(path, f"Give {field!r} a value, or one of the matchers {', '.join(MATCHERS)}.")
    else:
        yield from _matcher_problems(wanted, path)
        for matcher, operand in wanted.items():
            yield from _operand_problems(field, matcher, operand, (*path, matcher), effects)


def _operand_problems(field: str, matcher: str, operand: Any, path: Path, effects: Sequence[str]) -> Iterator[Problem]:
    if matcher == "in" and isinstance(operand, list):
        for index, option in enumerate(operand):
            yield from _field_problems(field, option, (*path, index), effects)
    elif matcher == "not":
        yield from _field_problems(field, operand, path, effects)
    elif matcher in ("min", "max"):
        if field not in ("amount", "ticket", "id", "thread"):
            yield KeyProblem(path, f"{field!r} is not a number, so `{matcher}` can never match it.")
        elif field == "amount" and number(operand) is not None:
            yield from _literal_problems(field, operand, path, effects)
    elif matcher in ("contains", "matches") and field == "amount":
        yield KeyProblem(path, "'amount' is a number. Give its value, or use min, max or in.")
    elif matcher == "contains" and isinstance(operand, Mapping | list | bool):
        yield Problem(path, "`contains` takes one piece of text here. Put it in quotes.")


def _literal_problems(field: str, value: Any, path: Path, effects: Sequence[str]) -> Iterator[Problem]:
    if value is None:
        if field not in _NULLABLE:
            yield Problem(path, f"{field!r} is never null. Give it a value" + ", or []." * (field in ADDRESS_LISTS))
    elif isinstance(value, bool):
        yield Problem(path, f"{field!r} is never true or false. If this is text, put it in quotes.")
    elif field == "record":
        yield from record_name_problems(str(value), path)
    elif (mistake := _mistake(field, value, effects)) is not None:
        yield Problem(path, mistake)


def _mistake(field: str, value: Any, effects: Sequence[str]) -> str | None:
    text = str(value)
    if field == "amount" and not re.fullmatch(r"\+?[0-9]{1,30}", text):
        return _not_minor_units(value)
    if field in _CLOSED and value not in _CLOSED[field]:
        return unknown(f"value of {field}:", value, _CLOSED[field])
    if field == "service" and is_misspelt_service(text):
        return unknown("value of service:", value, SERVICES)
    if field == "service" and effects and value in SERVICES:
        makers = [name for effect in effects for name in _MAKERS.get(effect.partition(".")[0], ("stripe", "square"))]
        if value not in makers:
            return (
                f"The service of {' or '.join(effects)} is never {value}. Write {' or '.join(dict.fromkeys(makers))}."
            )
    if field == "currency" and not re.fullmatch("[A-Za-z]{3}", text):
        return f"{text!r} is not a currency. Write its three letters, such as usd."
    if field in (*ADDRESS_LISTS, "requester") and not re.fullmatch(r"[^@\s<>,]+@[^@\s<>,]+", text):
        return f"{field!r} holds bare e-mail addresses, which {text!r} is not. For a part of one use {{contains: ...}}."
    if field in ("customer", "subscription", "charge", "ticket", "id") and text.count("/") >= 2:
        return f"{field!r} holds an id, not a full name. Write {text.split('/', 2)[2]!r}."
    if field == "customer" and "@" in text:
        return "'customer' holds the customer's id, not an e-mail address."
    return None


def _not_minor_units(value: Any) -> str:
    return f"{value} is not a whole number of zero or more. Money is in minor units: write 4800 for 48.00."


def _matcher_problems(wanted: Mapping[Any, Any], path: Path) -> Iterator[Problem]:
    for matcher, operand in wanted.items():
        here = (*path, matcher)
        if matcher not in MATCHERS:
            yield KeyProblem(here, unknown("matcher", matcher, MATCHERS))
        elif matcher == "in" and not (isinstance(operand, list) and operand):
            yield Problem(here, "`in` takes a list of one or more values.")
        elif matcher == "contains" and operand in (None, ""):
            yield Problem(here, "`contains` needs something to look for.")
        elif matcher in ("min", "max") and number(operand) is None:
            yield Problem(here, f"`{matcher}` takes a number.")
        elif matcher == "matches":
            yield from _pattern_problems(operand, here)
    least, most = number(wanted.get("min")), number(wanted.get("max"))
    if least is not None and most is not None and least > most:
        yield Problem(path, f"Nothing is at least {least} and at most {most}.")


def _pattern_problems(pattern: Any, path: Path) -> Iterator[Problem]:
    if isinstance(pattern, bool) or not isinstance(pattern, str | int) or pattern == "" or "\0" in str(pattern):
        yield Problem(path, "`matches` takes a regular expression, in quotes.")
    elif len(str(pattern)) > LONGEST_PATTERN:
        yield Problem(path, f"The regular expression is longer than the limit of {LONGEST_PATTERN:,} characters.")
    else:
        try:
            cel.search(str(pattern), "")
        except cel.CelError as error:
            yield Problem(path, f"{error}. The syntax is RE2's, which has no look-around and no back-references.")


def _value_problems(wanted: Any, path: Path, name: str, *, money: bool) -> Iterator[Problem]:
    """For a field whose type is not known."""
    if isinstance(wanted, list):
        for index, item in enumerate(wanted):
            yield from _value_problems(item, (*path, index), name, money=money)
    elif is_matcher(wanted):
        yield from _matcher_problems(wanted, path)
        for matcher, operand in wanted.items():
            if matcher != "matches":
                yield from _value_problems(operand, (*path, matcher), name, money=money)
    elif isinstance(wanted, Mapping):
        mixed = any(inner in MATCHERS for inner in wanted)
        for inner, item in wanted.items():
            if inner in _SLIPS or (mixed and inner not in MATCHERS):
                slip = f"Unknown matcher {inner!r}. Did you mean {_SLIPS[inner]!r}?" if inner in _SLIPS else None
                field = f" For a field of that name, write the path {name}.{inner}."
                yield KeyProblem((*path, inner), (slip or unknown("matcher", inner, MATCHERS)) + field)
            else:
                yield from _value_problems(item, (*path, inner), f"{name}.{inner}", money=money)
    elif money and _is_amount(name) and number(wanted) is not None and "." in str(wanted):
        yield Problem(path, _not_minor_units(wanted))


def _is_amount(path: str) -> bool:
    last = path.rpartition(".")[2]
    return "metadata" not in path and "decimal" not in last and _MONEY_FIELD.search(last) is not None
