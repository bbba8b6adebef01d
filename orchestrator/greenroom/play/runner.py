"""Playing one scenario in a world of its own."""

import asyncio
import os
import tempfile
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from greenroom.play.app.address import past_proxies, relay_address
from greenroom.play.app.life import AppLife
from greenroom.play.app.port import reserve_port
from greenroom.play.ending import record_end, watch_to_the_end
from greenroom.play.file import resolve_env
from greenroom.play.file.plan import Rehearsal, Scenario
from greenroom.play.opening import claim_problem, record_scenario, run_key
from greenroom.play.proxying import open_proxy, preloaded
from greenroom.play.stage import Stage
from greenroom.play.steps import play_steps
from greenroom.play.wiring import app_wiring, inherited, world_wiring
from greenroom.telemetry.context import ROOT, trace_headers
from greenroom.telemetry.logs import entry_logger
from greenroom.twins import installed_twins
from greenroom_core.errors import CapReached
from greenroom_core.trace import Entry
from greenroom_core.world import World
from greenroom_relay.faults import FaultSpec
from greenroom_relay.relay import LOOPBACK, Relay
from greenroom_relay.tenant import Host
from greenroom_relay.tls import local_authority, trusting

MAX_SECONDS = 900.0


@dataclass(frozen=True)
class Played:
    """`output` is the last of what the app printed, without credentials."""

    entries: list[Entry]
    output: str
    rested: float = 0.0
    """The seconds in which the run only waited."""


async def play(
    rehearsal: Rehearsal,
    scenario: Scenario,
    *,
    run_id: str,
    secret: bytes,
    on_entry: Callable[[Entry], None] | None = None,
) -> Played:
    """Play a scenario and return its trace. Credentials derive from `secret` and `run_id`. No process outlives this.

    `build_app` comes before the first play.
    """
    world = World(installed_twins(), scenario.seed, subscribed=rehearsal.app.webhooks)
    world.listen(entry_logger(run_id))
    if on_entry is not None:
        world.listen(on_entry)
    async with AsyncExitStack() as stack:
        stage, app = await _set_stage(stack, rehearsal, scenario, world, run_id, run_key(secret, run_id))
        stubs = {"stubs": [stub.when for stub in rehearsal.stubs]} if rehearsal.stubs else {}
        record_scenario(world, scenario, rehearsal.workflow, rehearsal.app, **stubs)
        try:
            async with asyncio.timeout(MAX_SECONDS):
                ended = await _perform(stage, app)
        except TimeoutError:
            stage.tenant.halt(CapReached("seconds", MAX_SECONDS))
            ended = "cut"
        stage.tenant.open = False
        record_end(stage, ended, len(scenario.steps), **({"left_down": app.left_down} if app.left_down else {}))
        entries = list(world.entries)
        await stage.close()
        if (untidy := await app.close()) is not None:
            entries[-1] = replace(entries[-1], data=entries[-1].data | {"untidy": untidy})
    return Played(entries, app.output, stage.watch.rested)


class _Crasher:
    """Lets the relay kill the app of a stage that can only be built once the relay serves its world."""

    stage: Stage

    async def crash(self, cause: int) -> None:
        await self.stage.crash(cause)


async def _set_stage(
    stack: AsyncExitStack, rehearsal: Rehearsal, scenario: Scenario, world: World, run_id: str, key: bytes
) -> tuple[Stage, AppLife]:
    spec, crasher = rehearsal.app, _Crasher()
    folder = stack.enter_context(_scratch_folder())
    port = stack.enter_context(reserve_port())
    address = relay_address(rehearsal)
    authority = local_authority(*([address.name] if spec.host else [])) if spec.starttls else None
    relay = await stack.enter_async_context(Relay(smtp_tls=authority.server if authority else None, address=address))
    webhooks = {service: f"http://{LOOPBACK}:{port}{path}" for service, path in spec.webhooks.items()}
    host = Host(key, webhooks, app=crasher, claim_problem=claim_problem, trace_headers=trace_headers(run_id))
    tenant, pump = relay.admit(world, replace(host, stubs=rehearsal.stubs))
    wiring = world_wiring(tenant, relay.smtp_port, relay.name) | app_wiring(run_id, port, Path(folder))
    base = inherited(os.environ) | wiring | {name.upper(): value for name, value in host.trace_headers(ROOT).items()}
    base |= past_proxies(base, relay.name)
    if authority is not None:
        base |= trusting(authority.certificate, base, Path(stack.enter_context(_scratch_folder())))
    if spec.proxy:
        base |= await open_proxy(stack, relay, tenant, spec.allow, base, Path(stack.enter_context(_scratch_folder())))
    names = {**base, **scenario.vars} | ({} if scenario.key is None else {"key": scenario.key})
    env = base | resolve_env(spec.env, names)
    env |= preloaded(env) if spec.proxy else {}
    app = AppLife(spec, rehearsal.path.absolute().parent, env, port, world, relay.client)
    stack.push_async_callback(app.close)
    crasher.stage = Stage(scenario, relay, tenant, pump, app, wiring, _recover)
    stack.push_async_callback(crasher.stage.close)
    return crasher.stage, app


def _scratch_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="greenroom-", ignore_cleanup_errors=True)


async def _perform(stage: Stage, app: AppLife) -> str:
    """Play the steps and watch to the end. Says how the run ended."""
    await stage.unless_stopped(app.set_up())
    if stage.stopped.is_set():
        return "cut"
    stage.spawn(stage.watch.run())
    for spec in stage.scenario.faults:
        stage.tenant.faults.arm(spec)
    for index, move in enumerate(stage.scenario.schedule):
        if isinstance(move, FaultSpec):
            stage.tenant.faults.arm(move, laid=index)
    if stage.app.spec.autostart:
        stage.start()
    await stage.unless_stopped(_script(stage))
    return await watch_to_the_end(stage)


async def _script(stage: Stage) -> None:
    await play_steps(stage, stage.scenario.steps)
    if not stage.stopped.is_set():
        await stage.revived()


async def _recover(stage: Stage) -> None:
    if stage.failure is None:
        await play_steps(stage, stage.scenario.recover, recovering=True)
