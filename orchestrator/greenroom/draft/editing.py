"""Finds the drafts in a rehearsal file's text, and changes that text no more than it must."""

import json
import re
import textwrap
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from ruamel.yaml.nodes import MappingNode, ScalarNode, SequenceNode

from greenroom.errors import InputError
from greenroom.judge.forms import FORMS
from greenroom.play.file.mistakes import Unreadable
from greenroom.play.file.syntax import compose
from greenroom.play.file.values import read_scalar, with_numbers

_COMMENT = re.compile(r"(?:^|(?<=\s))#.*", re.MULTILINE)


@dataclass(frozen=True)
class Found:
    """A draft: its mapping, the list that holds it, and the index of its scenario."""

    node: Any
    parent: Any
    scenario: int

    @property
    def line(self) -> int:
        return int(self.node.start_mark.line) + 1


class Document:
    """The text must be within a rehearsal file's limits. Each change gives new text. Raises InputError."""

    def __init__(self, text: str, name: str) -> None:
        self.text, self.name = text, name
        try:
            self.root = compose(text, name)
        except Unreadable as error:
            raise InputError(str(error)) from error

    def drafts(self) -> list[Found]:
        found: dict[int, Found] = {}
        scenarios = child(self.root, "scenarios")
        places = [(child(self.root, "checks"), 0)]
        places += [(each, index) for index, each in enumerate(scenarios.value if is_list(scenarios) else ())]
        for place, index in places:
            for node, parent in _checks(place, None):
                found.setdefault(id(node), Found(node, parent, index))
        return sorted(found.values(), key=lambda each: each.node.start_mark.index)

    def accepted(self, drafts: list[Found]) -> str:
        pairs = [next(pair for pair in each.node.value if pair[0].value == "draft") for each in drafts]
        text = self.text
        for draft, (key, value) in reversed(list(zip(drafts, pairs, strict=True))):
            start, end = key.start_mark.index, value.end_mark.index
            text = _cut_item(text, start, end) if draft.node.flow_style else _cut_pair(text, start, end)
        return self._verified(text, {id(key) for key, _ in pairs}, drafts[0])

    def dropped(self, draft: Found) -> str:
        """Comments among its lines stay."""
        start, end, indent = self._span(draft)
        masked = list(self.text[start:end])
        for scalar in _scalars(draft.node):
            for at in range(max(scalar.start_mark.index, start), min(scalar.end_mark.index, end)):
                masked[at - start] = "\n" if masked[at - start] == "\n" else "x"
        comments = "".join(f"{indent}{each}\n" for each in _COMMENT.findall("".join(masked)))
        if draft.parent.flow_style:
            text = _cut_item(self.text, start, end, comments and f" {comments}{' ' * draft.node.start_mark.column}")
        else:
            text = self.text[:start] + comments + self.text[end:]
        return self._verified(text, {id(draft.node)}, draft)

    def excerpt(self, draft: Found) -> str:
        """The draft as a list of one, to edit."""
        start, end, indent = self._span(draft)
        if draft.parent.flow_style:
            return f"- {self.text[start:end]}\n"
        return re.sub(f"(?m)^ {{0,{len(indent)}}}", "", self.text[start:end])

    def replaced(self, draft: Found, excerpt: str) -> str:
        start, end, indent = self._span(draft)
        edited = Document(excerpt, "the edited check")
        if not is_list(edited.root) or edited.root.flow_style:
            raise InputError("The edited text must be a list of checks. Start each with '- '.")
        if draft.parent.flow_style:
            new = ", ".join(json.dumps(value, ensure_ascii=False) for value in data(edited.root))
        else:
            new = textwrap.indent(textwrap.dedent(excerpt).rstrip("\n") + "\n", indent)
        return Document(self.text[:start] + new + self.text[end:], self.name).text

    def remarks(self, draft: Found) -> list[str]:
        """The comment lines right above it."""
        found: list[str] = []
        for line in reversed(self.text.split("\n")[: draft.line - 1]):
            if not line.lstrip().startswith("#"):
                break
            found.insert(0, line.strip().lstrip("# "))
        return found

    def _span(self, draft: Found) -> tuple[int, int, str]:
        """In a block list, whole lines: from the dash to the last line that is indented under it."""
        start, end = draft.node.start_mark.index, draft.node.end_mark.index
        if not is_list(draft.parent):
            raise self._too_tangled(draft)
        if draft.parent.flow_style:
            return start, end, ""
        dashes = list(re.finditer(r"(?m)^( *)-(?=\s)", self.text[: start + 1]))
        if not dashes:
            raise self._too_tangled(draft)
        start, indent = dashes[-1].start(), dashes[-1][1]
        return start, block_end(self.text, start, len(indent)), indent

    def _verified(self, text: str, gone: Collection[int], draft: Found) -> str:
        try:
            is_right = data(Document(text, self.name).root) == data(self.root, gone)
        except InputError:
            is_right = False
        if not is_right:
            raise self._too_tangled(draft)
        return text

    def _too_tangled(self, draft: Found) -> InputError:
        return InputError(f"{self.name}:{draft.line}: this draft shares an anchor or a layout. Change it by hand.")


def block_end(text: str, start: int, indent: int) -> int:
    """The end of the line at `start`, and of the lines after it that are indented by more than `indent`."""
    end = at = text.find("\n", start) + 1 or len(text)
    while at < len(text):
        line = text[at : text.find("\n", at) + 1 or len(text)]
        at += len(line)
        if line.strip() and not line.lstrip().startswith("#"):
            if len(line) - len(line.lstrip(" ")) <= indent:
                break
            end = at
    return end


def child(node: Any, name: str) -> Any:
    pairs = node.value if isinstance(node, MappingNode) else ()
    return next((value for key, value in pairs if key.value == name), None)


def is_list(node: Any) -> bool:
    return isinstance(node, SequenceNode)


def data(node: Any, gone: Collection[int] = ()) -> Any:
    """Plain data, less the items and keys with those ids. A block list with no item left reads as nothing."""
    if node is None or isinstance(node, ScalarNode):
        return None if node is None else node.value if node.style else with_numbers(read_scalar(node.value))
    if is_list(node):
        items = [data(item, gone) for item in node.value if id(item) not in gone]
        return items if items or node.flow_style else None
    return {str(key.value): data(value, gone) for key, value in node.value if id(key) not in gone}


def _checks(node: Any, parent: Any) -> Iterator[tuple[Any, Any]]:
    if is_list(node):
        for item in node.value:
            yield from _checks(item, node)
    elif isinstance(node, MappingNode):
        flag = child(node, "draft")
        if isinstance(flag, ScalarNode) and data(flag) is True and any(child(node, form) for form in (*FORMS, "name")):
            yield node, parent
        for name in ("checks", "<<", "any"):
            yield from _checks(child(node, name), node)


def _scalars(node: Any) -> Iterator[Any]:
    if isinstance(node, ScalarNode):
        yield node
    else:
        for item in node.value:
            for part in item if isinstance(item, tuple) else (item,):
                yield from _scalars(part)


def _cut_pair(text: str, start: int, end: int) -> str:
    """Removes `draft: true` from a block mapping. A comment after it stays on its line."""
    line_start, line_end = text.rfind("\n", 0, start) + 1, text.find("\n", end) + 1 or len(text)
    if text[end:line_end].strip():
        return text[:start] + text[end:].lstrip(" \t")
    if not text[line_start:start].strip():
        return text[:line_start] + text[line_end:]
    following = text[line_end:].lstrip(" ")
    return text[:start] + following if following[:1].isalpha() else text[:start].rstrip(" ") + "\n" + text[line_end:]


def _cut_item(text: str, start: int, end: int, kept: str = "") -> str:
    """Removes an item of a flow collection, with one comma."""
    if after := re.compile(r"\s*,[ \t]*").match(text, end):
        return text[:start] + kept + text[after.end() :]
    before = text[:start].rstrip()
    if before.endswith(",") and "#" not in before[before.rfind("\n") + 1 :]:
        return before[:-1] + kept + text[end:]
    return text[:start] + kept + text[end:]
