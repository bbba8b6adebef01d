"""The start of a run, whether `run` plays it or `serve` holds it open."""

import hmac
from typing import Any

from greenroom.judge.definitions import DefinitionError, parse_claim
from greenroom.play.file.plan import App, Scenario, Workflow
from greenroom.play.file.schedule import as_data
from greenroom_core.world import World


def run_key(secret: bytes, run_id: str) -> bytes:
    """The source of a run's credentials. They need not be stored, since they can be derived again."""
    return hmac.digest(secret, run_id.encode(), "sha256")


def record_scenario(world: World, scenario: Scenario, workflow: Workflow, app: App, **notes: object) -> None:
    about = {"name": scenario.name, "key": scenario.key, "refs": scenario.refs, "applies": scenario.applies}
    pace = {"job": app.is_job, "world_clock": app.clock == "world", "settle": app.settle, "patience": app.patience}
    notes |= {"proxy": {"allow": app.allow}} if app.proxy else {}
    if app.kill or any(process.kill for process in app.processes.values()):
        notes["contained"] = True
    if scenario.trials is not None and scenario.trial is not None:
        notes["trial"] = {"number": scenario.trial, **scenario.trials.model_dump(by_alias=True)}
    if scenario.schedule:
        notes["schedule"] = [as_data(move) for move in scenario.schedule]
    if scenario.schedule or scenario.sweep is not None:
        notes |= {"escalation": scenario.escalation, "recovers": bool(scenario.recover)}
    if scenario.sweep is not None:
        notes["sweep"] = scenario.sweep
    world.record("step", {"event": "scenario", **about, "workflow": workflow.model_dump(), **pace, **notes})


def claim_problem(claim: Any) -> str | None:
    if not isinstance(claim, dict):
        return "A claim is a JSON object, with 'effect' or 'record'."
    try:
        parse_claim(claim)
    except DefinitionError as error:
        return " ".join(problem.message for problem in error.problems)
    return None
