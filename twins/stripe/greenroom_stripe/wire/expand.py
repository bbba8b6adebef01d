"""`expand`, and the note of which records an answer shows."""

from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import orjson

from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe.errors import BadRequest
from greenroom_stripe.kinds import DISCOUNTS, KINDS
from greenroom_stripe.objects import present
from greenroom_stripe.wire.additions import as_released
from greenroom_stripe.wire.older_shapes import ACACIA_EXPANSIONS, BASIL_EXPANSIONS, shaped
from greenroom_stripe.wire.paging import Page
from greenroom_stripe.wire.versions import before

Tree = dict[str, "Tree"]
Includer = Callable[[Transaction, Record], Any]

MAX_DEPTH = 4

_INCLUDERS: dict[tuple[str, str], Includer] = {}
# Stripe leaves these out of every record of the sorts that the twin makes.
_ALWAYS_ABSENT = ("transfer", "tiers", "failure_balance_transaction", "applies_to")


def includes(object: str, field: str) -> Callable[[Includer], Includer]:
    """Declare a field that is absent until it is expanded, or that is not expanded to the record of its id."""
    return lambda includer: _INCLUDERS.setdefault((object, field), includer)


def render(tx: Transaction, result: Record | Page, paths: Sequence[str], version: str) -> Record:
    """An answer's body."""
    if isinstance(result, Page):
        type, body = f"list:{result.of}", result.body
        if result.count is not None and "total_count" in paths:
            body, paths = body | {"total_count": result.count()}, [path for path in paths if path != "total_count"]
    else:
        type, body = result["object"], result
    tree: Tree = {}
    for path in paths:
        _check(type, path, version)
        node = tree
        for field in path.split("."):
            node = node.setdefault(field, {})
    return as_released(_expand(tx, body, [type], tree, version), version, tx.now)


@cache
def _graph() -> dict[str, dict[str, list[str]]]:
    graph: dict[str, dict[str, list[str]]] = orjson.loads((files("greenroom_stripe") / "expansions.json").read_bytes())
    return graph


def _follow(types: Sequence[str], field: str, version: str) -> list[str] | None:
    """What a field may hold, or None if none of `types` can expand it."""
    found = None
    for type in types:
        fields = {"data": [type.removeprefix("list:")]} if type.startswith("list:") else _graph().get(type, {})
        if before(version, "clover"):
            fields = fields | BASIL_EXPANSIONS.get(type, {})
        if before(version, "basil"):
            fields = fields | ACACIA_EXPANSIONS.get(type, {})
        if field in fields or (type, field) in _INCLUDERS:
            found = [*(found or ()), *fields.get(field, ())]
    return found


def _check(type: str, path: str, version: str) -> None:
    fields, types = path.split("."), [type]
    if len(fields) > MAX_DEPTH:
        message = f"You cannot expand more than {MAX_DEPTH} levels of a property. Property: {path}"
        raise BadRequest(message, code="property_expansion_max_depth")
    for field in fields:
        found = _follow(types, field, version)
        if found is None:
            # Reports differ on whether Stripe now refuses these or passes over them.
            if any(field in ACACIA_EXPANSIONS.get(name, ()) for name in types):
                raise Unsupported(f"expanding {path}, which only API versions before basil have,")
            listed = type.startswith("list:") and fields[0] != "data"
            hint = f" You may want to try expanding 'data.{path}' instead." if listed else ""
            raise BadRequest(f"This property cannot be expanded ({path}).{hint}")
        types = found


def _expand(tx: Transaction, value: Any, types: Sequence[str], tree: Tree, version: str) -> Any:
    if isinstance(value, list):
        return [_expand(tx, item, types, tree, version) for item in value]
    if isinstance(value, str):
        value = _load(tx, value, types)
    if not isinstance(value, dict):
        return value
    kind = KINDS.get(value.get("object", ""))
    if kind is not None and not kind.internal:
        if tx.ever(kind, value["id"]):  # a preview is no record
            tx.show(kind, value["id"])
        if value.get("deleted"):
            return shaped(tx, value, version) if kind is DISCOUNTS else value
        value = present(tx, value)
    if types and types[0].startswith("list:"):
        tree = {"data": {}} | tree
    expanded = dict(shaped(tx, value, version)) if tree else shaped(tx, value, version)
    for field, below in tree.items():
        if includer := _INCLUDERS.get((value.get("object", ""), field)):
            expanded[field] = includer(tx, value)
        if field in expanded:
            expanded[field] = _expand(tx, expanded[field], _follow(types, field, version) or (), below, version)
        elif kind is not None and field not in _ALWAYS_ABSENT:
            raise Unsupported(f"expanding the {field} of a {kind.name}")
    return expanded


def _load(tx: Transaction, id: str, types: Sequence[str]) -> Record:
    for type in types:
        if type in KINDS and tx.ever(KINDS[type], id):
            return tx.get(KINDS[type], id) or {"id": id, "object": type, "deleted": True}
    raise Unsupported(f"expanding a {' or '.join(types)}")
