"""The look that the terminal's reports share. All text goes to rich as `Text`, so none of it is read as markup."""

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.text import Text

from greenroom.report.text import printable

VERDICT_STYLES = {"held": "green", "violated": "red", "inconclusive": "yellow"}
KIND_STYLES = {
    "effect": "bold",
    "decision": "magenta",
    "fault": "yellow",
    "app": "blue",
    "checkpoint": "cyan",
    "change": "dim",
    "seed": "dim",
}
_SIGNS = {"held": "✓", "violated": "✗", "inconclusive": "?"}


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style=style)


def verdict_label(verdict: str, width: int = 0) -> Text:
    return Text(f"{_SIGNS[verdict]} {verdict:<{width}}", style=f"bold {VERDICT_STYLES[verdict]}")


def say(console: Console, *parts: Text | str, indent: int = 0) -> None:
    """Print a sentence: wrapped under its indent on a terminal, and on one line in a log."""
    text = _joined(parts)
    if console.is_terminal:
        text.overflow = "fold"
        indented: RenderableType = Padding(text, (0, 0, 0, indent), expand=False)
        console.print(indented)
    else:
        console.print(Text(" " * indent) + text, soft_wrap=True)


def say_whole(console: Console, *parts: Text | str) -> None:
    """Print a line that must stay one line, to be copied."""
    console.print(_joined(parts), soft_wrap=True)


def say_row(console: Console, row: Text) -> None:
    """Print a row of a table: cut to a terminal's width, and whole in a log."""
    if console.is_terminal:
        row.truncate(console.width, overflow="ellipsis")
    console.print(row, soft_wrap=True)


def _joined(parts: tuple[Text | str, ...]) -> Text:
    return Text.assemble(*(plain(part) if isinstance(part, str) else part for part in parts))
