"""Reading rehearsal files."""

from importlib import import_module
from typing import TYPE_CHECKING

from greenroom.play.file.plan import App, PlannedStep, Rehearsal, Scenario, Workflow
from greenroom.play.file.templates import Unresolved

__all__ = [
    "App",
    "PlannedStep",
    "Rehearsal",
    "Scenario",
    "Unresolved",
    "Workflow",
    "load_rehearsal",
    "resolve_check",
    "resolve_env",
    "resolve_step",
]

if TYPE_CHECKING:
    from greenroom.play.file.load import load_rehearsal
    from greenroom.play.file.resolve import resolve_check, resolve_env, resolve_step
else:

    def __getattr__(name: str) -> object:
        """The functions bring every step's model with them, which a service needs only once it is given a step."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{'load' if name == 'load_rehearsal' else 'resolve'}"), name)
