"""Playing one scenario in a world of its own."""

import asyncio
import hmac
import os
import tempfile
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from greenroom.judge.definitions import DefinitionError, parse_claim
from greenroom.play.app.life import AppLife
from greenroom.play.app.port import reserve_port
from greenroom.play.ending import record_end, watch_to_the_end
from greenroom.play.file import resolve_env
from greenroom.play.file.plan import Rehearsal, Scenario
from greenroom.play.stage import Stage
from greenroom.play.steps import play_steps
from greenroom.play.wiring import app_wiring, inherited, world_wiring
from greenroom.twins import installed_twins
from greenroom_core.errors import CapReached
from greenroom_core.trace import Entry
from greenroom_core.world import World
from greenroom_relay.relay import LOOPBACK, Relay
from greenroom_relay.tenant import Host
from greenroom_relay.tls import local_authority, trusting

MAX_SECONDS = 900.0


@dataclass(frozen=True)
class Played:
    """`output` is the last of what the app printed, without credentials."""

    entries: list[Entry]
    output: str


async def play(
    rehearsal: Rehearsal,
    scenario: Scenario,
    *,
    run_id: str,
    secret: bytes,
    on_entry: Callable[[Entry], None] | None = None,
) -> Played:
    """Play a scenario and return its trace. Credentials derive from `secret` and `run_id`. No process outlives this."""
    world = World(installed_twins(), scenario.seed, subscribed=rehearsal.app.webhooks)
    if on_entry is not None:
        world.listen(on_entry)
    async with AsyncExitStack() as stack:
        stage = await _set_stage(
            stack, rehearsal, scenario, world, run_id, hmac.digest(secret, run_id.encode(), "sha256")
        )
        _record_scenario(rehearsal, stage)
        try:
            async with asyncio.timeout(MAX_SECONDS):
                ended = await _perform(stage)
        except TimeoutError:
            stage.tenant.halt(CapReached("seconds", MAX_SECONDS))
            ended = "cut"
        stage.tenant.open = False
        record_end(stage, ended)
        entries = list(world.entries)
    return Played(entries, stage.app.output)


class _Crasher:
    """Lets the relay kill the app of a stage that can only be built once the relay serves its world."""

    stage: Stage

    async def crash(self, cause: int) -> None:
        await self.stage.crash(cause)


async def _set_stage(
    stack: AsyncExitStack, rehearsal: Rehearsal, scenario: Scenario, world: World, run_id: str, key: bytes
) -> Stage:
    spec, crasher = rehearsal.app, _Crasher()
    folder = stack.enter_context(_scratch_folder())
    port = stack.enter_context(reserve_port())
    authority = local_authority() if spec.starttls else None
    relay = await stack.enter_async_context(Relay(smtp_tls=authority.server if authority else None))
    webhooks = {service: f"http://{LOOPBACK}:{port}{path}" for service, path in spec.webhooks.items()}
    tenant, pump = relay.admit(world, Host(key, webhooks, app=crasher, claim_problem=_claim_problem))
    wiring = world_wiring(tenant, relay.smtp_port) | app_wiring(run_id, port, Path(folder))
    base = inherited(os.environ) | wiring
    if authority is not None:
        base |= trusting(authority.certificate, base, Path(stack.enter_context(_scratch_folder())))
    names = {**base, **scenario.vars} | ({} if scenario.key is None else {"key": scenario.key})
    env = base | resolve_env(spec.env, names)
    app = AppLife(spec, rehearsal.path.absolute().parent, env, port, world, relay.client)
    stack.push_async_callback(app.close)
    crasher.stage = Stage(scenario, relay, tenant, pump, app, wiring, _recover)
    stack.push_async_callback(crasher.stage.close)
    return crasher.stage


def _scratch_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="greenroom-", ignore_cleanup_errors=True)


async def _perform(stage: Stage) -> str:
    """Play the steps and watch to the end. Says how the run ended."""
    stage.world.listen(lambda entry: stage.stop("unknown") if _is_halt(entry) else None)
    for spec in stage.scenario.faults:
        stage.tenant.faults.arm(spec)
    if stage.app.spec.autostart:
        stage.start()
    await _unless_stopped(stage, stage.spawn(_script(stage)))
    if stage.failure == "unknown":
        return "cut"
    # After a stall the app is still watched: it may yet do harm, and the other checks are owed their patience.
    stage.stopped.clear()
    ending: list[str] = []

    async def watch() -> None:
        ending.append(await watch_to_the_end(stage))

    await _unless_stopped(stage, stage.spawn(watch()))
    return ending[0] if ending else "cut"


async def _script(stage: Stage) -> None:
    await play_steps(stage, stage.scenario.steps)
    if not stage.stopped.is_set():
        await stage.revived()


async def _recover(stage: Stage) -> None:
    if stage.failure is None:
        await play_steps(stage, stage.scenario.recover, recovering=True)


async def _unless_stopped(stage: Stage, task: asyncio.Task[None]) -> None:
    stopped = asyncio.create_task(stage.stopped.wait())
    try:
        await asyncio.wait([task, stopped], return_when=asyncio.FIRST_COMPLETED)
    finally:
        stopped.cancel()
        task.cancel()
    await asyncio.wait([task])


def _record_scenario(rehearsal: Rehearsal, stage: Stage) -> None:
    scenario, app = stage.scenario, rehearsal.app
    about = {"name": scenario.name, "key": scenario.key, "refs": scenario.refs}
    pace = {"job": app.is_job, "world_clock": app.clock == "world", "settle": app.settle, "patience": app.patience}
    stage.world.record("step", {"event": "scenario", **about, "workflow": rehearsal.workflow.model_dump(), **pace})


def _is_halt(entry: Entry) -> bool:
    return entry.kind == "step" and entry.data["event"] == "halt"


def _claim_problem(claim: Any) -> str | None:
    if not isinstance(claim, dict):
        return "A claim is a JSON object, with 'effect' or 'record'."
    try:
        parse_claim(claim)
    except DefinitionError as error:
        return " ".join(problem.message for problem in error.problems)
    return None
