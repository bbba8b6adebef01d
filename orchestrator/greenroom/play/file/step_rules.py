"""What a step's fields must be together. The rules read fields, not models, so they hold while a value is unknown."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from greenroom.judge.definitions import DefinitionError, parse_check, parse_pattern
from greenroom.play.file.mistakes import Problem, advice
from greenroom.play.file.steps import STEPS, Deciding, Sending
from greenroom.play.file.templates import NAME
from greenroom.play.file.values import Later, describe, leaves

METHODS = ("get", "post", "put", "patch", "delete")
SAVED_FIELDS = {
    "http": ("status", "headers", "json", "text"),
    "call": ("status", "json"),
    "exec": ("status", "json", "text"),
}

Fields = Mapping[str, Any]

_ONE_OF = {"http": METHODS, "call": METHODS, "wait": ("checkpoint", "effect", "quiet", "exit"), "advance": ("by", "to")}
_MAY_BE_BLANK = ("json", "subject", "text")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_ADDRESS = re.compile(r"[^@\s<>,]+@[^@\s<>,]+")


def conflicts(do: str, fields: Fields) -> Iterator[Problem]:
    yield from _common(do, fields)
    if issubclass(STEPS[do], Sending):
        yield from _request(fields)
    if issubclass(STEPS[do], Deciding):
        yield from _decision(do, fields)
    if do == "wait":
        yield from _wait(fields)
    if do in ("http", "exec") and isinstance(fields.get("until"), Mapping):
        yield from _until(do, fields)
    yield from _person(do, fields)
    if do == "mark" and str(fields.get("name")).startswith("checkpoint:"):
        yield ("name",), "a check would read this mark as a checkpoint. Give it a name without 'checkpoint:'."
    if "\0" in str(fields.get("command")):
        yield ("command",), "a command cannot hold a NUL character. Remove it."


def known_text(value: object) -> str | None:
    return value if isinstance(value, str) and not isinstance(value, Later) else None


def path_mistake(path: str) -> str | None:
    if isinstance(path, Later) and path.startswith("${"):
        return None
    if not path.startswith("/") or path.startswith("//"):
        fix = "Leave out the scheme and the host" if "//" in path else f"Write {describe('/' + path)}"
        return f"{describe(path)} is not a path, which starts with one /. {fix}."
    if _CONTROL.search(path) or "#" in path:
        return f"the path {describe(path)} holds a # or a control character. Percent-encode it, as in %23."
    return None


def _common(do: str, fields: Fields) -> Iterator[Problem]:
    for name, value in fields.items():
        if name not in _MAY_BE_BLANK and (value is None or (isinstance(value, str) and not value.strip())):
            yield (name,), f"{name!r} has no value. Give it one, or remove it."
    if do in _ONE_OF and len(given := [name for name in fields if name in _ONE_OF[do]]) != 1:
        if given:
            yield (given[1],), f"{do!r} takes {given[0]!r} or {given[1]!r}, not both. Make a step of each."
        else:
            yield (), f"{do!r} needs one of: {', '.join(_ONE_OF[do])}."
    if (save := known_text(fields.get("save"))) and not NAME.fullmatch(save):
        yield ("save",), f"{describe(save)} cannot stand in ${{...}}. Use a letter, then letters, digits, _ and -."


def _person(do: str, fields: Fields) -> Iterator[Problem]:
    for name in ("from", "to") if do == "email" else ("from",):
        if (address := known_text(fields.get(name))) and not _ADDRESS.fullmatch(address):
            yield (name,), f"{describe(address)} is not an e-mail address. Write it alone, as in ana@example.com."
    if do == "reply" and not fields.keys() & {"from", "ticket"}:
        yield (), "'reply' needs 'from' or 'ticket', to tell which ticket it answers. Add one."
    if do == "say" and fields.keys() >= {"thread", "message"}:
        yield ("message",), "'thread' and 'message' both name the message to reply under. Keep one."
    if do == "command" and (command := known_text(fields.get("command"))) and not command.startswith("/"):
        yield ("command",), f"a slash command starts with /. Write {describe('/' + command)}."


def _request(fields: Fields) -> Iterator[Problem]:
    for method in METHODS:
        if isinstance(path := fields.get(method), str) and (mistake := path_mistake(path)):
            yield (method,), mistake
    if "json" in fields and "form" in fields:
        yield ("form",), "a request has one body. Keep 'json' or 'form'."
    headers = fields.get("headers")
    for name, value in headers.items() if isinstance(headers, Mapping) else ():
        if not _HEADER_NAME.fullmatch(name) and "${" not in name:
            yield ("headers", name), f"{describe(name)} is not a header's name. Use letters, digits and -."
        elif isinstance(value, str) and _CONTROL.search(value.replace("\t", " ")):
            yield ("headers", name), f"the header {name!r} holds a line break or a control character. Remove it."


def _decision(do: str, fields: Fields) -> Iterator[Problem]:
    if "decision" in fields:
        if do == "http" and "user" not in fields:
            yield ("decision",), "'decision' records who decided, so it needs 'user'. Add it."
        return
    for name in ("amount", "target", "reject_button", *(["user"] if do == "http" else [])):
        if name in fields:
            yield (name,), f"{name!r} is part of a decision. Add 'decision: approve' or 'decision: reject'."


def _wait(fields: Fields) -> Iterator[Problem]:
    if "effect" not in fields:
        if "where" in fields:
            yield ("where",), "'where' narrows an 'effect'. Add one, or remove 'where'."
        return
    try:
        parse_pattern(fields["effect"], fields.get("where"), open_paths=open_paths(fields))
    except DefinitionError as error:
        yield from ((problem.path, problem.message) for problem in error.problems)


def _until(do: str, fields: Fields) -> Iterator[Problem]:
    parts, until = SAVED_FIELDS[do], fields["until"]
    if "decision" in fields:
        yield ("until",), "'until' repeats the request, and a decision is made once. Make a step of each."
    if not until:
        yield ("until",), "'until' is empty. Say what the answer must have, as in until: {json.state: done}."
        return
    for path in until:
        if (part := path.partition(".")[0]) not in parts and "${" not in part:
            fix = f" For a field of its JSON, write {describe('json.' + path)}."
            yield ("until", path), f"the answer has no {describe(part)}.{advice(part, parts)}{fix}"
    check = {"name": "until", "saved": "answer", "has": until}
    try:
        parse_check(check, open_paths=open_paths(check))
    except DefinitionError as error:
        yield from ((("until", *problem.path[1:]), problem.message) for problem in error.problems)


def open_paths(filled: Any) -> list[tuple[str | int, ...]]:
    return [trail for trail, leaf in leaves(filled) if isinstance(leaf, Later)]
