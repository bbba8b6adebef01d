"""Commands that a report offers, written so that they work when pasted into the same shell."""

import shutil
import sys
from pathlib import Path

from greenroom.report.text import shell_command


def command(*arguments: str | Path) -> str:
    words = (f"./{word}" if isinstance(word, Path) and str(word).startswith("-") else str(word) for word in arguments)
    return shell_command([*_program(), *words])


def _program() -> list[str]:
    """`greenroom` if that is on the PATH, and otherwise the way in which this process was started."""
    started = Path(sys.argv[0])
    if started.name != "greenroom":
        return [sys.executable, "-m", "greenroom"]
    found = shutil.which("greenroom")
    return ["greenroom"] if found and Path(found).resolve() == started.resolve() else [sys.argv[0]]
