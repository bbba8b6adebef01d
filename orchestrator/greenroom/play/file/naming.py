"""The names that a run is opened with, and those that its steps add."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from greenroom.play.file.document import adopted
from greenroom.play.file.mistakes import collecting
from greenroom.play.file.scope import Scope
from greenroom.play.file.seeded import Seeded
from greenroom.play.file.templates import Filler
from greenroom.play.file.values import Node, as_text, describe, is_scalar, unplaced
from greenroom.play.file.variables import fill_vars, read_vars
from greenroom.play.file.vendor_routes import VendorRoutes
from greenroom.play.wiring import wiring_names
from greenroom.twins import installed_twins


@dataclass(frozen=True)
class Named:
    """What steps have named, for later steps and checks to use. `saves` gives each value's fields, where known."""

    marks: Collection[str] = ()
    saves: Mapping[str, tuple[str, ...] | None] = field(default_factory=dict)
    deciders: Collection[str] = ()
    made: Collection[str] = ()


def plan_names(written: Mapping[str, Any], seed: Mapping[str, Any]) -> tuple[dict[str, Any], tuple[str, ...]]:
    """From plain `vars`, `key` and `refs`: the vars with the key, and the full names of the refs. Raises InputError."""
    with collecting() as mistakes:
        variables, key, refs = (adopted(written.get(name), name) for name in ("vars", "key", "refs"))
        names = fill_vars(read_vars(variables, wiring_names(), mistakes), key, wiring_names(), mistakes)
        twins = installed_twins()
        full = read_refs(Scope(mistakes, VendorRoutes(twins), None, Seeded(seed, twins), names), refs)
    return unplaced(names.known), full


def read_refs(scope: Scope, listed: Node) -> tuple[str, ...]:
    filler = Filler(scope.names)
    filled = filler.fill(listed.value)
    scope.mistakes.extend(listed, filler.problems)
    if not filled or filler.problems:
        return ()
    if scope.key is None:
        scope.report(listed, "'refs' tie records to the scenario's 'key', and it has none. Give it one")
    refs = []
    for index, ref in enumerate(filled if isinstance(filled, list) else [filled]):
        if not is_scalar(ref):
            scope.report(listed[index], f"'refs' lists the ids of seeded records, and one is {describe(ref)}")
        elif scope.seeded is not None:
            full_name, mistake = scope.seeded.full_name(as_text(ref))
            scope.report(listed[index], mistake)
            refs.append(full_name)
    return tuple(dict.fromkeys(refs))
