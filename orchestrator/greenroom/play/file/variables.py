"""A scenario's `vars` and `key`, which may use each other."""

from collections.abc import Collection, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any

from greenroom.play.file.mistakes import Mistakes
from greenroom.play.file.templates import NAME, Filler, Names, names_in
from greenroom.play.file.values import Later, Node, as_text, describe, is_scalar

_FAILED = Later("${}")


def read_vars(node: Node, wiring: Collection[str], mistakes: Mistakes) -> dict[str, Node]:
    written = {}
    for name, value in mistakes.mapping(node, "'vars'").items():
        if name == "key" or name in wiring:
            mistakes.add(value, f"${{{name}}} already has a meaning. Give this var another name")
        elif not NAME.fullmatch(name):
            mistakes.add(
                value, f"{describe(name)} cannot stand in ${{...}}. Use a letter, then letters, digits, _ and -"
            )
        else:
            written[name] = value
    return written


def fill_vars(written: Mapping[str, Node], key: Node, wiring: Collection[str], mistakes: Mistakes) -> Names:
    """The vars and the key. A var that needs a key which the scenario lacks is a mistake only where it is used."""
    nodes = {**written, "key": key}
    uses = {name: [used for used in names_in(node.value) if used in nodes] for name, node in nodes.items()}
    try:
        order = list(TopologicalSorter(uses).static_order())
    except CycleError as error:
        circle = error.args[1][::-1]
        mistakes.add(nodes[circle[0]], f"these names need each other: {' -> '.join(circle)}. Write one of them out")
        return Names(dict.fromkeys(nodes, _FAILED))
    known: dict[str, Any] = {}
    keyless: dict[str, str] = {}
    unborn = {name: f"${{{name}}} has no value until a run starts. Use it in a step or a check." for name in wiring}
    for name in order:
        if any(used in keyless or (used == "key" and key.value is None) for used in uses[name]):
            keyless[name] = f"${{{name}}} needs ${{key}}, and the scenario has no 'key'. Give it one."
            continue
        filler = Filler(Names(known, barred=unborn))
        known[name] = filler.fill(nodes[name].value)
        mistakes.extend(nodes[name], filler.problems)
        if name == "key" and key.value is not None:
            known[name] = _key(known[name], key, mistakes)
    return Names(known, barred=keyless)


def _key(filled: Any, node: Node, mistakes: Mistakes) -> str:
    if is_scalar(filled) and as_text(filled).strip():
        return filled if isinstance(filled, Later) else as_text(filled)
    mistakes.add(node, f"'key' must be some text, not {describe(filled)}")
    return _FAILED
