"""Playing steps in an open world, judging it on the way, and ending it."""

import asyncio
from collections.abc import Coroutine, Mapping, Sequence
from dataclasses import replace
from typing import Any

from greenroom.errors import InputError
from greenroom.play.ending import record_end, watch_to_the_end
from greenroom.play.file import Unresolved, resolve_check
from greenroom.play.file.naming import Named
from greenroom.play.file.plain import Setting, plan_checks, plan_steps
from greenroom.play.file.templates import literal
from greenroom.play.runner import MAX_SECONDS
from greenroom.play.steps import play_steps
from greenroom.service.errors import Refused
from greenroom.service.interim import Checked, bounded, free_mark, judge_so_far, watch_for, with_names
from greenroom.service.run import CUT, ServedRun
from greenroom.service.script import digest_of, require_same_checks
from greenroom_core.errors import CapReached
from greenroom_core.trace import Entry
from greenroom_relay.tenant import Unavailable


class Player:
    """What may be done with a run in one turn at it."""

    def __init__(self, run: ServedRun) -> None:
        self.run = run
        self._script = run.script
        self._stage = run.stage
        self._tenant = run.tenant
        self._world = run.world

    async def play(self, written: object) -> list[Entry]:
        """Play steps until one fails. Returns the `done` entry of each. Raises InputError before any is played."""
        self._require_open()
        setting, start = self._setting(self._script.played), self._script.steps
        steps, named = await asyncio.to_thread(plan_steps, written, setting, start)
        self._require_open()
        first = len(self._world.entries)
        with self._tenant.working():
            self._script.record_plan(len(steps), named)
        self._stage.stopped.clear()
        await self._attend(self._stage.unless_stopped(play_steps(self._stage, steps)))
        self._script.abandon("The run halted." if self._script.halted else CUT)
        done = [
            entry for entry in self._world.entries[first:] if entry.kind == "step" and entry.data["event"] == "done"
        ]
        await self._tenant.stored()
        return done

    async def settle(self) -> None:
        """Wait for quiet, so that what is read next is all that the app is about to do."""
        self._require_open()
        await self._wait_for(())
        await self._tenant.stored()

    async def check(self, written: object, mark: str | None = None) -> Checked:
        """Judge checks on the run so far, and keep them for its receipt. Raises InputError first for a mistake."""
        self._require_open()
        named = self._script.planned
        mark = free_mark(mark, named.marks)
        checks = await self.read_checks(with_names(written))
        ended = await self._wait_for(checks)
        self._require_open()
        with self._tenant.working():
            self._script.record_plan(0, replace(named, marks=[*named.marks, mark]))
            kept = self._world.record("step", {"event": "mark", "mark": mark, "checks": bounded(checks, mark)})
        entries = self.run.so_far(kept.data["checks"], ended)
        await self._tenant.stored()
        return await asyncio.to_thread(judge_so_far, entries)

    async def read_checks(self, written: object) -> list[dict[str, Any]]:
        """Valid, and filled in with what has been saved so far. Raises InputError."""
        planned = await asyncio.to_thread(plan_checks, written, self._setting(self._script.played))
        try:
            return [resolve_check(check, self._stage.names) for check in planned]
        except Unresolved as error:
            raise InputError(str(error)) from None

    async def end(self, checks: object) -> None:
        """Watch the app to the end, and store the last entry. Raises InputError first if a check has a mistake."""
        self._require_available()
        if self._script.ended:
            require_same_checks(self._world.entries, checks)
        else:
            planned = await asyncio.to_thread(plan_checks, checks, self._setting(self._script.planned))
            self._require_available()
            stage, planned = self._stage, (*map(literal, self._script.kept), *planned)
            stage.scenario, stage.failure = replace(stage.scenario, checks=planned), self._script.failure
            ended = await self._attend(watch_to_the_end(stage))
            self._require_available()
            self._tenant.open = False
            record_end(stage, ended or "cut", self._script.steps, asked_sha256=digest_of(checks))
        await self._tenant.stored()

    def _setting(self, named: Named) -> Setting:
        setup = self.run.setup
        app = setup.app.model_copy(update={"webhooks": dict.fromkeys(self._world.subscribed, "")})
        known = setup.vars | {"key": setup.key}
        return Setting(app, setup.app_url is not None, known, self.run.env, dict(self._script.records), named)

    def _require_available(self) -> None:
        if self._tenant.suspended:
            raise Unavailable

    def _require_open(self) -> None:
        self._require_available()
        if self._script.ended:
            raise Refused(409, "This run has finished. Open another.")
        if self._script.halted:
            raise Refused(409, f"This run has halted. {self._script.halted} Finish it or delete it.")

    async def _wait_for(self, checks: Sequence[Mapping[str, Any]]) -> str:
        ended: list[str] = []

        async def watch() -> None:
            ended.append(await watch_for(self._stage, checks))

        self._stage.stopped.clear()
        await self._attend(self._stage.unless_stopped(watch()))
        return ended[0] if ended else "cut"

    async def _attend(self, work: Coroutine[Any, Any, str | None]) -> str | None:
        with self.run.watched():
            try:
                async with asyncio.timeout(MAX_SECONDS):
                    return await work
            except TimeoutError:
                self._tenant.halt(CapReached("seconds", MAX_SECONDS))
                return None
