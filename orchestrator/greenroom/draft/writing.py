"""Drafts as a rehearsal file, or as one more scenario of a file that exists."""

import json
import re
import textwrap
from collections.abc import Mapping
from typing import Any

from greenroom.draft.editing import Document, block_end, child, data, is_list
from greenroom.draft.result import Drafted
from greenroom.errors import InputError
from greenroom.play.file.values import read_scalar
from greenroom.report.text import printable

NOT_UNDERSTOOD = "Not understood, and so not checked: "
_BARE = re.compile(r"[A-Za-z_][\w.@/-]*")
_WORDS = re.compile(r"[A-Za-z][\w .,@/$£€'()-]*[\w.)]")
_OPENING = """\
# Drafted checks. Set `app`, accept them with `greenroom review`, then `greenroom run`. Money is in minor units.
format: 1
seed: {seed}

app:
  command: python app.py  # a job that runs and exits; for a server add `ready`, and steps in place of the `wait`

scenarios:
"""


def new_file(drafted: Drafted, seed: str) -> str:
    """`seed` is a built-in name, or a path from the file's folder."""
    return _OPENING.format(seed=_flow(seed)) + textwrap.indent(_scenario(drafted, "from the brief", 1), "  ")


def with_scenario(document: Document, drafted: Drafted, seed: str | None) -> str:
    """The file's text with one more scenario, which adds `seed` to the file's own. Raises InputError."""
    scenarios, text = child(document.root, "scenarios"), document.text.rstrip("\n") + "\n"
    whole = data(document.root)
    if not isinstance(whole, dict) or not whole.keys() & {"app", "scenarios"}:
        raise InputError(f"{document.name} exists, and is no rehearsal file. Give --out another name.")
    before = whole.get("scenarios") or []
    names = [each.get("name") for each in before if isinstance(each, dict)] if isinstance(before, list) else []
    options = (f"from the brief {number}".removesuffix(" 1") for number in range(1, len(names) + 2))
    name = next(each for each in options if each not in names)
    is_job = not (isinstance(whole.get("app"), dict) and whole["app"].get("ready"))
    block = _scenario(drafted, name, len(names) + 1, seed=seed, is_job=is_job)
    if scenarios is None:
        text += "\nscenarios:\n" + textwrap.indent(block, "  ")
    elif is_list(scenarios) and not scenarios.flow_style:
        end = start = text.rfind("\n", 0, scenarios.start_mark.index) + 1
        indent = scenarios.start_mark.column
        for dash in re.compile(f"(?m)^ {{{indent}}}-\\s").finditer(text, start, scenarios.end_mark.index):
            end = block_end(text, dash.start(), indent)
        text = text[:end] + "\n" + textwrap.indent(block, " " * indent) + text[end:]
    try:
        expected = whole | {"scenarios": [*before, *data(Document(block, "").root)]}
        is_right = data(Document(text, document.name).root) == expected
    except InputError:
        is_right = False
    if not is_right:
        raise InputError(f"{document.name}: a scenario can be added only to a list of '- ' items. Use another --out.")
    return text


def _scenario(drafted: Drafted, name: str, number: int, *, seed: str | None = None, is_job: bool = True) -> str:
    lines = [f"- name: {name}", f"  key: batch-{number}"]
    lines += [f"  seed: {_flow(seed)}"] if seed else []
    if drafted.customer and any("gate" in check for check in drafted.checks):
        lines.append(f"  refs: {_flow([drafted.customer])}")
    lines.append("  steps:")
    lines.append(
        "    - wait: {exit: 0}" if is_job else "    # Add the steps that set the app to work, and wait for it."
    )
    lines += [f"    - {key}: {_flow(value)}" for step in drafted.steps for key, value in step.items()]
    for each in drafted.not_understood:
        lines += [f"  # {NOT_UNDERSTOOD}{printable(each.sentence)}", f"  #   {printable(each.reason)}"]
    lines.append("  checks:")
    for draft in drafted.drafts:
        lines += [f"    # {printable(draft.note)}"] if draft.note else []
        for index, (key, value) in enumerate(draft.check.items()):
            lines += _entry("      " if index else "    - ", key, value)
    return "\n".join(lines) + "\n"


def _entry(indent: str, key: str, value: Any) -> list[str]:
    if isinstance(value, list) and any(isinstance(item, Mapping) for item in value):
        return [f"{indent}{key}:", *(f"        - {_flow(item)}" for item in value)]
    is_plain = isinstance(value, str) and _WORDS.fullmatch(value) and isinstance(read_scalar(value), str)
    return [f"{indent}{key}: {value if is_plain else _flow(value)}"]


def _flow(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_flow, value))}]"
    if isinstance(value, str) and _BARE.fullmatch(value) and isinstance(read_scalar(value), str):
        return value
    return json.dumps(value, ensure_ascii=isinstance(value, str) and not value.isprintable())
