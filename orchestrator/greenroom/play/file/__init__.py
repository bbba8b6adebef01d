"""Reading rehearsal files."""

from greenroom.play.file.load import load_rehearsal
from greenroom.play.file.plan import App, PlannedStep, Rehearsal, Scenario, Workflow
from greenroom.play.file.resolve import resolve_check, resolve_env, resolve_step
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
