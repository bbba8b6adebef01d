"""Making any text safe to show, and a few phrases that all reports share."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable

# Control characters, line separators, overrides of the writing direction, and what XML or UTF-8 cannot hold.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_COLOURS = re.compile(r"\x1b\[[0-9;]{0,40}m")


def printable(text: str) -> str:
    """One line, with each character that could steer a terminal written as its escape."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def printable_lines(text: str) -> list[str]:
    """A program's output or a long message, line by line and without its colours."""
    return [printable(line.expandtabs(4)) for line in re.split(r"\r?\n", _COLOURS.sub("", text).rstrip())]


def clip(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def shell_command(words: Iterable[str]) -> str:
    """A printable command that gives a shell exactly these words."""
    return " ".join(_escaped(word) if _UNSAFE.search(word) else shlex.quote(word) for word in words)


def count(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def tally(verdicts: Iterable[str]) -> str:
    """`25 held, 2 violated`."""
    found = Counter(verdicts)
    return ", ".join(f"{found[word]} {word}" for word in ("held", "violated", "inconclusive") if found[word])


def _escaped(word: str) -> str:
    def as_bytes(match: re.Match[str]) -> str:
        return "".join(f"\\{byte:03o}" for byte in match[0].encode(errors="surrogateescape"))

    return "$'" + _UNSAFE.sub(as_bytes, word.replace("\\", "\\\\").replace("'", "\\'")) + "'"
