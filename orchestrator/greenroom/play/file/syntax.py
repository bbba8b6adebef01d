"""From YAML text to nodes, with plain words for what the parser refuses."""

import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import Composer, ComposerError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.events import AliasEvent, ScalarEvent
from ruamel.yaml.reader import ReaderError
from ruamel.yaml.scanner import Scanner

from greenroom.play.file.mistakes import Unreadable
from greenroom.play.file.source import CURLY_QUOTES, ODD_SPACES, USE_PLAIN_SPACES
from greenroom.play.file.values import DEEPEST, TOO_DEEP, Place
from greenroom_core.errors import did_you_mean

_HINTS = (
    (re.compile(r"^ *\t"), "the line is indented with a tab. YAML needs spaces."),
    (re.compile(f"^ *[{ODD_SPACES}]|[:-][{ODD_SPACES}]"), USE_PLAIN_SPACES),
    (re.compile(r"^(<{7}|={7}|>{7})"), "this is the marker of a merge conflict. Resolve it."),
    (re.compile(r"^```"), "this is a Markdown code fence. Remove it."),
    (re.compile(r"^ *[\u2013\u2014\u2022] "), "a list item starts with a plain hyphen, not a dash or a bullet."),
    (re.compile(rf"(^|[:,\[{{-]) *[{CURLY_QUOTES}]"), "curly quotes do not quote in YAML. Type straight ones."),
)
_BARE_NAME = re.compile(r"\$\{")


class _Refusal(ComposerError):
    """Its problem is already in the user's words."""


class _Scanner(Scanner):
    """Takes a tab between tokens for a space, as YAML 1.2 does. It still never indents."""

    def fetch_flow_collection_start(self, *args: Any, **kwargs: Any) -> None:
        # The scanner looks far ahead at a cost that grows with the depth, before the composer sees any of it.
        if self.flow_level > DEEPEST:
            raise _Refusal(None, None, TOO_DEEP, self.reader.get_mark())
        super().fetch_flow_collection_start(*args, **kwargs)

    def scan_flow_scalar(self, style: Any) -> Any:
        start = self.reader.get_mark()
        try:
            return super().scan_flow_scalar(style)
        except (ValueError, OverflowError) as error:
            raise _Refusal(None, None, "a \\U escape here is beyond Unicode. Use single quotes.", start) from error

    def scan_to_next_token(self) -> Any:
        super().scan_to_next_token()
        while self.reader.peek() == "\t":
            width = 1
            while self.reader.peek(width) in " \t":
                width += 1
            start = self.reader.pointer
            indents = not self.reader.buffer[start - self.reader.column : start].strip()
            if indents and self.reader.peek(width) not in "#\n\0":
                return
            self.reader.forward(width)
            super().scan_to_next_token()


class _Composer(Composer):
    def __init__(self, loader: Any = None) -> None:
        super().__init__(loader)
        self.warn_double_anchors = False
        self._open = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.parser.peek_event()
        if isinstance(event, AliasEvent):
            if event.anchor not in self.anchors:
                fix = did_you_mean(event.anchor, self.anchors) or " Put text that starts with * in quotes."
                raise _Refusal(None, None, f"no anchor &{event.anchor} comes before this.{fix}", event.start_mark)
        elif isinstance(event, ScalarEvent) and event.tag in ("!", "tag:yaml.org,2002:str"):
            event.style = '"'
        elif event.tag is not None:
            problem = "YAML tags are not supported. Remove the tag, or put text that starts with ! in quotes."
            raise _Refusal(None, None, problem, event.start_mark)
        if self._open > DEEPEST:
            raise _Refusal(None, None, TOO_DEEP, event.start_mark)
        self._open += 1
        node = super().compose_node(parent, index)
        self._open -= 1
        return node


def compose(text: str, file: str) -> Any:
    """The root node of the one document, or None for an empty file. Raises Unreadable."""
    yaml = YAML(typ="safe", pure=True)
    yaml.Scanner, yaml.Composer = _Scanner, _Composer
    try:
        documents = [node for node in yaml.compose_all(text) if node.value != ""]
    except MarkedYAMLError as error:
        line, message = _explain(error, text.split("\n"))
        raise Unreadable(Place(file, line + 1), message) from error
    except ReaderError as error:
        place = Place(file, text.count("\n", 0, error.position) + 1)
        raise Unreadable(place, f"the control character U+{error.character:04X} is not allowed. Remove it.") from error
    except (AssertionError, ValueError) as error:
        # How the parser refuses a version that it does not know.
        place = Place(file, text.count("\n", 0, max(text.find("%YAML"), 0)) + 1)
        raise Unreadable(place, "this is not valid YAML 1.2. Remove its %YAML or %TAG line.") from error
    if len(documents) > 1:
        place = Place(file, documents[1].start_mark.line + 1)
        raise Unreadable(place, "a second YAML document starts here. Remove the '---' above it, or split the file.")
    return documents[0] if documents else None


def _explain(error: MarkedYAMLError, lines: list[str]) -> tuple[int, str]:
    problem, context = str(error.problem), str(error.context or "")
    line = min(error.problem_mark.line, len(lines) - 1)
    opened = min(error.context_mark.line, line) if error.context_mark else line
    if isinstance(error, _Refusal):
        return line, problem
    if "simple key" in context:
        line = opened
    for suspect in (line, max(line - 1, 0)):
        for pattern, hint in _HINTS:
            if pattern.search(lines[suspect]):
                return suspect, hint
    if "escape" in problem:
        return line, "a backslash starts an escape inside double quotes. Use single quotes, or double the backslash."
    if "quoted scalar" in context:
        return opened, "the quote that opens here is never closed. Close it."
    if "flow" in context and "'{'" in problem and _BARE_NAME.search(lines[line]):
        return line, 'inside {...} or [...], a value with ${...} needs quotes. Write "${name}".'
    if "flow" in context and opened < line:
        return opened, f"the bracket that opens here is not closed, or a comma is missing before line {line + 1}."
    return line, f"this is not valid YAML: {problem}. {_fix(problem, context)}"


def _fix(problem: str, context: str) -> str:
    if "flow" in context:
        return "Check the brackets and commas, and put text that holds any of , : [ ] { } # in quotes."
    if "mapping values" in problem:
        return "Check the indentation here and on the line above, and put text that holds ': ' in quotes."
    if "cannot start any token" in problem:
        return "Put the value in quotes."
    if "simple key" in context:
        return "Write 'key: value', with a space after the colon."
    return "Check the indentation and the quotes."
