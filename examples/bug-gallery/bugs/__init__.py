"""One file for each kind of bug. Each swaps a function of the desk for a faulty one."""

import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])


def kinds() -> list[str]:
    return sorted(file.stem.replace("_", "-") for file in Path(__file__).parent.glob("[a-z]*.py"))


def plant(kind: str) -> None:
    if kind not in kinds():
        sys.exit(f"GALLERY_BUG: there is no bug {kind!r}. There are: {', '.join(kinds())}.")
    importlib.import_module(f"bugs.{kind.replace('-', '_')}")


def replaces(module: ModuleType) -> Callable[[F], F]:
    """Put the decorated function in the place of the module's own of that name."""

    def swap(faulty: F) -> F:
        getattr(module, faulty.__name__)  # a misspelt name would plant nothing
        setattr(module, faulty.__name__, faulty)
        return faulty

    return swap
