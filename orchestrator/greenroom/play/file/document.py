"""From a YAML file, or plain data, to values that know their places."""

import math
import re
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from greenroom.play.file.mistakes import Mistakes, Unreadable
from greenroom.play.file.source import CURLY_QUOTES, ODD_SPACES, USE_PLAIN_SPACES, read_text
from greenroom.play.file.values import DEEPEST, TOO_DEEP, Map, Node, Place, Seq, as_text, describe, read_scalar

MOST_VALUES = 1_000_000
MOST_TEXT = 16 * 2**20
_SWALLOWED = re.compile(r"[ \t]*:[ \t]+(#\w\S*)[ \t]*(\n|$)")
_COLON = re.compile(r"\s*:")


def read_document(path: Path, mistakes: Mistakes) -> Node:
    """Raises Unreadable."""
    from greenroom.play.file.syntax import compose  # a service that is given no file needs no YAML parser

    text = read_text(path)
    root = compose(text, str(path))
    if root is None:
        return Node(None, Place(str(path), 1))
    builder = _Builder(text, str(path), mistakes)
    return Node(builder.build(root).value, builder.place(root))


def adopted(value: object, name: str) -> Node:
    return Node(adopt(value, name), Place(name))


def adopt(value: Any, name: str, depth: int = 0) -> Any:
    """Plain data as if a file held it. Its places are paths from `name`. Raises Unreadable."""
    if depth > DEEPEST:
        raise Unreadable(Place(name), TOO_DEEP)
    if isinstance(value, Mapping):
        mapping = Map()
        for key, item in value.items():
            mapping.places[as_text(key)] = Place(f"{name}.{key}")
            mapping[as_text(key)] = adopt(item, f"{name}.{key}", depth + 1)
        return mapping
    if isinstance(value, list | tuple):
        items = Seq()
        items.places = {index: Place(f"{name}[{index}]") for index in range(len(value))}
        items.extend(adopt(item, f"{name}[{index}]", depth + 1) for index, item in enumerate(value))
        return items
    if isinstance(value, int | float) and not (abs(value) < 2**63 and math.isfinite(value)):
        return str(value)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, date):
        return value.isoformat()
    raise Unreadable(Place(name), f"a {type(value).__name__} is not plain data. Use text, numbers, lists and mappings.")


class _Built(NamedTuple):
    """A value, and how large it is with every alias written out."""

    value: Any
    values: int
    text: int
    depth: int


class _Builder:
    def __init__(self, text: str, file: str, mistakes: Mistakes) -> None:
        self._text = text
        self._file = file
        self._mistakes = mistakes
        self._anchored: dict[int, _Built | None] = {}
        self._merged = 0

    def place(self, node: Any) -> Place:
        return Place(self._file, node.start_mark.line + 1)

    def build(self, node: Any) -> _Built:
        if node.anchor is None:
            return self._measure(node)
        if id(node) not in self._anchored:
            self._anchored[id(node)] = None
            self._anchored[id(node)] = self._measure(node)
        built = self._anchored[id(node)]
        if built is None:
            raise Unreadable(self.place(node), f"the anchor &{node.anchor} contains itself. Remove the alias in it.")
        return built

    def _measure(self, node: Any) -> _Built:
        if node.id == "scalar":
            text = self._scalar(node)
            return _Built(text if node.style else read_scalar(text), 1, len(text), 0)
        is_mapping = node.id == "mapping"
        parts = [self.build(child) for item in node.value for child in (item if is_mapping else (item,))]
        values, length = 1 + sum(part.values for part in parts), sum(part.text for part in parts)
        depth = 1 + max((part.depth for part in parts), default=0)
        if values > MOST_VALUES or length > MOST_TEXT:
            self._too_large(node)
        if depth > DEEPEST:
            raise Unreadable(self.place(node), TOO_DEEP)
        if is_mapping:
            return _Built(self._mapping(node, [part.value for part in parts[1::2]]), values, length, depth)
        items = Seq()
        items.extend(part.value for part in parts)
        items.places = {index: self.place(child) for index, child in enumerate(node.value)}
        return _Built(items, values, length, depth)

    def _too_large(self, node: Any) -> None:
        raise Unreadable(
            self.place(node),
            f"with its aliases written out, this is over the limit of {MOST_VALUES:,} values "
            f"or {MOST_TEXT // 2**20} MiB of text. Use fewer aliases.",
        )

    def _scalar(self, node: Any) -> str:
        text: str = node.value
        if text.isascii():
            return text
        if not node.style and text[0] in CURLY_QUOTES and text[-1] in CURLY_QUOTES:
            self._mistakes.add(
                self.place(node),
                f"{describe(text)} is in curly quotes, which do not quote in YAML. Type straight ones; "
                "to keep the curly ones as text, put straight ones around them",
            )
            return text[1:-1]
        if not node.style and text[0] in ODD_SPACES:
            raise Unreadable(self.place(node), USE_PLAIN_SPACES)
        try:
            # JSON writes a character beyond U+FFFF as two escapes.
            return _joined(text) if node.style else text.rstrip(ODD_SPACES + " ")
        except UnicodeDecodeError as error:
            raise Unreadable(self.place(node), "a \\u escape here is half of a character. Remove it.") from error

    def _mapping(self, node: Any, values: list[Any]) -> Map:
        mapping, bases = Map(), []
        for (key_node, value_node), value in zip(node.value, values, strict=True):
            place = self.place(key_node)
            if key_node.id != "scalar":
                raise Unreadable(place, "a key must be text. If this is text with brackets, put it in quotes.")
            key = self._scalar(key_node)
            if value_node.value == "" and not value_node.style and self._is_cut(node, key_node):
                continue
            if key == "<<" and not key_node.style:
                bases += [(base, place) for base in (value if isinstance(value, list) else [value])]
            elif key in mapping:
                first = mapping.places[key].line
                self._mistakes.add(place, f"the key {describe(key)} is already on line {first}. Keep one of them")
            else:
                mapping[key], mapping.places[key] = value, place
        return self._merge(node, mapping, bases) if bases else mapping

    def _merge(self, node: Any, own: Map, bases: list[tuple[Any, Place]]) -> Map:
        merged = Map()
        for base, place in [*reversed(bases), (own, self.place(node))]:
            if not isinstance(base, Map):
                self._mistakes.add(place, f"'<<' merges mappings, not {describe(base)}. Write '<<: *anchor'")
                continue
            self._merged += len(base)
            if self._merged > MOST_VALUES:
                self._too_large(node)
            merged.update(base)
            merged.places.update(base.places)
        return merged

    def _is_cut(self, mapping: Any, key: Any) -> bool:
        """Report a key that has no value because YAML cut the text short at a comma or a #."""
        if swallowed := _SWALLOWED.match(self._text, key.end_mark.index):
            message = f'YAML reads {swallowed[1]} as a comment, so {key.value!r} is empty. Write "{swallowed[1]}"'
        elif not mapping.flow_style or _COLON.match(self._text, key.end_mark.index):
            return False
        elif re.match(r"[\w.-]+:\S", key.value):
            message = f"{describe(key.value)} is read as one key. Put a space after the colon"
        else:
            message = (
                f"{describe(key.value)} stands alone. Inside {{...}} a comma ends a value: "
                "put text with commas in quotes, and write numbers without them"
            )
        self._mistakes.add(self.place(key), message)
        return True


def _joined(text: str) -> str:
    return text.encode("utf-16", "surrogatepass").decode("utf-16")
