"""One test's world, from its opening to its verdict. The coroutines here run on the engine's thread."""

import asyncio
import inspect
import os
import tempfile
from collections.abc import Callable, Coroutine, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

import pytest

from greenroom.cli.hints import command
from greenroom.errors import InputError
from greenroom.judge import Judgement, correlate, judge
from greenroom.judge.facts import Facts
from greenroom.judge.standing import Standing
from greenroom.play.app.port import reserve_port
from greenroom.play.wiring import app_wiring, inherited
from greenroom.project.advice import how_to_wire
from greenroom.receipts import keys
from greenroom.receipts.reading import PAGE
from greenroom.report.findings import findings
from greenroom.report.timeline import latest
from greenroom.service import reading
from greenroom.service.errors import Refused
from greenroom.service.interim import with_names
from greenroom.service.run import ServedRun
from greenroom.testing._engine import Engine
from greenroom.testing._failures import NotHeld, failure, mistakes_shown, not_held
from greenroom.testing._marks import read_marks
from greenroom.testing._world import AsyncWorld, Json, World
from greenroom_core.trace import Entry
from greenroom_relay.relay import LOOPBACK

T = TypeVar("T")
Work = Callable[..., Coroutine[Any, Any, T]]

TIMELINE_ROWS = 60
_OURS = (NotHeld, InputError)
"""These say all there is to say, so they are raised afresh from the test's own line."""


class Sitting:
    _served: ServedRun

    def __init__(self, item: pytest.Item, engine: Engine) -> None:
        self._item = item
        self._engine = engine
        self._service = engine.service
        self._is_async = inspect.iscoroutinefunction(getattr(item, "obj", None))
        self._unawaited: list[str] = []
        self._was_read = False
        self._ended = False
        self._late: Exception | None = None
        self.world = AsyncWorld(self) if self._is_async else World(self)

    def __enter__(self) -> "Sitting":
        with ExitStack() as stack, mistakes_shown():
            port = stack.enter_context(reserve_port())
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="greenroom-", ignore_cleanup_errors=True))
            setup, seed, self._checks = read_marks(self._item, f"http://{LOOPBACK}:{port}", self._service.reach)
            self._served = self._engine.call(self._service.add(setup, seed))
            stack.callback(lambda: self._engine.call(self._let_go()))
            self.id = self._served.id
            self.env = self._served.env | app_wiring(self.id, port, Path(folder))
            # The engine shares this environment, and signs the receipt with the key that it names.
            own = {name: value for name, value in os.environ.items() if name.upper() == keys.VARIABLE}
            _set_environment(stack.enter_context(pytest.MonkeyPatch.context()), inherited(os.environ) | own | self.env)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def blocking(self, work: Work[T], *arguments: object) -> T:
        __tracebackhide__ = True
        self._require_open()
        try:
            return self._engine.call(work(*arguments))
        except Refused as error:
            raise NotHeld("inconclusive", str(error)) from None
        except _OURS as error:
            raise error.with_traceback(None) from None

    def awaited(self, work: Work[T], *arguments: object) -> Coroutine[Any, Any, T]:
        async def ask() -> T:
            __tracebackhide__ = True
            self._unawaited.remove(work.__name__)
            try:
                return await self._engine.ask(work(*arguments))
            except Refused as error:
                raise NotHeld("inconclusive", str(error)) from None
            except _OURS as error:
                raise error.with_traceback(None) from None

        self._require_open()
        self._unawaited.append(work.__name__)
        return ask()

    @contextmanager
    def ending_in_its_loop(self) -> Iterator[None]:
        """An async test's app may live on the test's loop, which stands still once the test has returned."""
        __tracebackhide__ = True
        if not self._is_async:
            yield
            return
        test = self._item.obj  # type: ignore[attr-defined]

        @wraps(test)
        async def then_end(*args: object, **kwargs: object) -> None:
            __tracebackhide__ = True
            await test(*args, **kwargs)
            try:
                await self.awaited(self._end)
            except _OURS as error:  # raised from here, its report would be the source of the event loop
                self._late = error

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(self._item, "obj", then_end)
            yield

    def end(self) -> None:
        __tracebackhide__ = True
        if not self._ended:
            try:
                self.blocking(self._end)
            except _OURS as error:
                self._late = error
        if self._late is not None:
            raise failure(str(self._late), getattr(self._late, "greenroom_verdict", "inconclusive"))

    def timeline(self) -> str:
        entries = [*self._served.world.entries]
        rows = latest(entries, correlate(entries), TIMELINE_ROWS)
        return "\n".join([*map(str, rows), f"Trace: {command('trace', self.id)}"])

    def _require_open(self) -> None:
        __tracebackhide__ = True
        if self._ended:
            raise InputError("This world was judged when its test returned. Put last checks in the mark's `checks`.")

    async def play(self, steps: list[object]) -> Json:
        async with self._served.turn() as player:
            done = await player.play(steps)
        if failed := [entry.data for entry in done if entry.data["outcome"] in ("stalled", "unknown")]:
            # Whether a step that was not met is the app's fault is the judge's to say.
            judgement = await asyncio.to_thread(judge, self._served.so_far())
            step, verdict = failed[0], "violated" if judgement.verdict == "violated" else "inconclusive"
            raise NotHeld(verdict, f"step {step['step']} ({step['do']}): {step['reason']}")
        if self._served.script.halted:
            raise NotHeld("inconclusive", self._served.script.halted)
        return deepcopy(self._served.script.saved)

    async def effects(self, name: str | None, where: Mapping[str, Any]) -> list[Json]:
        async with self._served.turn() as player:
            await player.settle()
            found = await reading.effects(player, name, where)
        self._was_read = True
        return deepcopy(found)

    async def record(self, name: str) -> Json:
        async with self._served.turn() as player:
            await player.settle()
        self._was_read = True
        known = reading.records(self._served)
        return deepcopy(dict(known[reading.record_name(name, known)]))

    async def check(self, checks: list[object]) -> None:
        async with self._served.turn() as player:
            checked = await player.check(checks)
        if checked.judgement.verdict != "held":
            raise self._not_held(checked.entries, checked.judgement, {})

    async def _end(self) -> None:
        self._ended = True
        if self._unawaited:
            raise NotHeld("inconclusive", f"world.{self._unawaited[0]}() was never awaited. An async test must.")
        served = self._served
        checks = with_names(self._checks) if self._checks else []
        if not (checks or served.script.kept or await self._is_troubled()):
            await self._service.delete(self.id)
            return
        receipt = await self._service.finish(self.id, checks)
        page = str(self._service.home.receipts / receipt["id"] / PAGE)
        self._item.user_properties.append(("greenroom_receipt", page))
        if receipt["verdict"] != "held":
            entries = served.world.entries
            raise self._not_held(entries, judge(entries), {"Receipt": page})

    def _not_held(self, entries: Sequence[Entry], judgement: Judgement, more: Mapping[str, str]) -> NotHeld:
        found = findings(entries, judgement, "")
        advice = () if found.called else how_to_wire(self._item.config.rootpath, proxied=None)
        return not_held(judgement.verdict, found, more, advice)

    async def _is_troubled(self) -> bool:
        """A test with no check stands on its own asserts, unless the run gives a reason to doubt what they saw."""
        served = self._served
        async with served.turn() as player:
            if len(served.world.entries) > 2 and not served.script.halted:
                await player.settle()
        entries = served.so_far()
        run = Standing(Facts(entries))
        blockers = len(run.blockers) - (not run.alive and not self._was_read)
        others = [check for check in judge(entries).checks if check.definition.get("built_in") != "completes"]
        doubted = run.alive and any(check.verdict != "held" for check in others)
        return bool(blockers or run.unfired or run.stopped or doubted)

    async def _let_go(self) -> None:
        if (served := self._service.worlds.open.get(self.id)) is not None:
            await self._service.abandon(served)


def _set_environment(patch: pytest.MonkeyPatch, wanted: Mapping[str, str]) -> None:
    for name in os.environ.keys() - wanted.keys():
        patch.delenv(name)
    for name, value in wanted.items():
        if os.environ.get(name) != value:
            patch.setenv(name, value)
