"""Routes that open, play, finish, read and delete runs."""

from typing import Any

from greenroom.queries import parse_limit
from greenroom.service.api import models
from greenroom.service.api.table import Ask, Routes
from greenroom.service.script import count_played
from greenroom.service.service import Service
from greenroom.service.setup import Opening
from greenroom.store import Run
from greenroom_core.clock import to_iso

routes = Routes()


@routes.add("POST /api/runs", models.Wiring, body=Opening, status=201)
async def open_run(ask: Ask) -> Any:
    """Open a world, and get the wiring that leads an app to it."""
    served = await ask.service.open(await ask.body(Opening))
    return {"id": served.id, "env": served.env}


@routes.add("GET /api/runs", models.Listed[models.RunState], query=("after", "limit"))
async def list_runs(ask: Ask) -> Any:
    """List the runs in the store, newest first."""
    page = await ask.service.store.run_page(after=ask.query.get("after"), limit=parse_limit(ask.query))
    return {"data": [_state(ask.service, run) for run in page.runs], "next": page.next}


@routes.add("GET /api/runs/{id}", models.RunState)
async def read_run(ask: Ask) -> Any:
    """Read a run."""
    return _state(ask.service, await ask.service.stored(ask.run))


@routes.add("DELETE /api/runs/{id}", status=204)
async def delete_run(ask: Ask) -> None:
    """Remove a run and its trace. An open one is closed."""
    await ask.service.delete(ask.run)


@routes.add("GET /api/runs/{id}/env", models.Wiring)
async def read_wiring(ask: Ask) -> Any:
    """Get an open world's wiring again."""
    served = await ask.service.held(ask.run)
    return {"id": served.id, "env": served.env}


@routes.add("POST /api/runs/{id}/steps", models.Played, body=models.Steps | models.StepList)
async def play_steps(ask: Ask) -> Any:
    """Play steps until one fails. None is played if any has a mistake, or would run, start or stop a process."""
    steps = (await ask.body(models.Steps, bare="steps")).steps
    served = await ask.service.held(ask.run)
    async with served.turn() as player:
        done = await player.play(steps)
    played = [{name: value for name, value in e.data.items() if name != "event"} | {"seq": e.seq} for e in done]
    return {"ok": count_played(done) == len(steps), "steps": played}


@routes.add("POST /api/runs/{id}/finish", models.Receipt, body=models.Finishing)
async def finish_run(ask: Ask) -> Any:
    """Watch the app to the end, close the world and judge it. A repeat with the same checks gets the same receipt."""
    checks = (await ask.body(models.Finishing, bare="checks")).checks
    return await ask.service.finish(ask.run, checks)


@routes.add("GET /api/runs/{id}/receipt", models.Receipt)
async def read_receipt(ask: Ask) -> Any:
    """Read a finished run's receipt."""
    return await ask.service.receipt(ask.run)


def _state(service: Service, run: Run) -> dict[str, Any]:
    return {
        "id": run.id,
        "scenario": run.scenario,
        "workflow": {"name": run.workflow, "version": run.workflow_version},
        "started": to_iso(run.started),
        "open": run.open,
        "default": run.id == service.default.id,
        "verdict": run.verdict,
        "receipt": run.receipt,
    }
