"""What a rehearsal file says for comparisons: each scenario's `applies`, and the `compare` section."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from greenroom.compare.terms import Declared
from greenroom.errors import InputError
from greenroom.judge.conditions import has_problems
from greenroom.play.file.document import read_document
from greenroom.play.file.mistakes import Mistakes, collecting
from greenroom.play.file.scope import Scope
from greenroom.play.file.source import FILE_NAMES, rehearsal_file
from greenroom.play.file.templates import Filler
from greenroom.play.file.validation import validate
from greenroom.play.file.values import Later, Node, as_text, describe, is_scalar, leaves, with_spellings


def read_applies(scope: Scope, node: Node) -> dict[str, Any] | None:
    if node.value is None:
        return None
    if not isinstance(node.value, Mapping):
        example = "{billing_interval: month, tier: full}"
        scope.report(node, f"'applies' takes names and values, as in {example}, not {describe(node.value)}")
        return None
    filler = Filler(scope.names)
    filled = filler.fill(node.value)
    applies: dict[str, Any] = with_spellings(filled)
    problems = [(each.path, each.message) for each in (has_problems(applies, (), money=False) if applies else ())]
    for trail, leaf in leaves(filled) if not filler.problems else ():
        if isinstance(leaf, Later):
            problems.append((trail, "'applies' must be known before the run. Use plain values or vars"))
        elif leaf is None and len(trail) == 1:
            problems.append((trail, f"{trail[0]!r} has no value, so no case could meet it. Give it one"))
    scope.mistakes.extend(node, [*filler.problems, *problems])
    return applies


def read_declared(node: Node, mistakes: Mistakes) -> Declared:
    if node.value is None:
        return Declared()
    empty = [key for key in ("comparable", "accept") if node[key].value is None and key in node]
    declared, _, problems = validate(Declared, node.without(*empty).value if empty else node.value, "'compare'")
    mistakes.extend(node, problems)
    return declared or Declared()


def load_declared(path: Path) -> tuple[str, Declared]:
    """A file's workflow name and its `compare` section. The rest is not read, since a receipt stands without it."""
    with collecting() as mistakes:
        path = rehearsal_file(path)
        root = read_document(path, mistakes)
        declared = read_declared(root["compare"], mistakes)
    written = (root["workflow"].value, root["workflow"]["name"].value, path.resolve().parent.name or "workflow")
    return as_text(next(name for name in written if is_scalar(name))), declared


def declared_for(file: Path | None, workflow: str) -> Declared:
    """Without a `file`, the one in the working folder. That may be another workflow's, and then has no say."""
    if file is None and not any(map(os.path.exists, FILE_NAMES)):
        return Declared()
    name, declared = load_declared(file or Path(FILE_NAMES[0]))
    if name != workflow and file is not None:
        raise InputError(f"{file}: this file is of the workflow {name!r}, and the receipt of {workflow!r}.")
    return declared if name == workflow else Declared()
