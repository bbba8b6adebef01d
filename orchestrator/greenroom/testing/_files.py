"""Rehearsal files as tests: one for each scenario."""

import asyncio
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from greenroom.cli.hints import command
from greenroom.errors import InputError
from greenroom.loops import new_loop
from greenroom.play.app.build import build_app
from greenroom.play.file import Rehearsal, Scenario, load_rehearsal
from greenroom.project.advice import wiring_advice
from greenroom.receipts.reading import PAGE
from greenroom.rehearse import Unwatched, rehearse
from greenroom.report.text import printable
from greenroom.report.trials import worth_showing
from greenroom.testing._engine import home_of
from greenroom.testing._failures import NotHeld, not_held


class RehearsalFile(pytest.File):
    _built = False

    async def built(self, rehearsal: Rehearsal) -> Rehearsal:
        """The rehearsal, with nothing left to build: its scenarios share one build."""
        if not self._built:
            await build_app(rehearsal)
            self._built = True
        return replace(rehearsal, app=rehearsal.app.model_copy(update={"build": None}))

    def collect(self) -> Iterator["ScenarioItem"]:
        try:
            rehearsal = load_rehearsal(self.path)
        except InputError as error:
            raise self.CollectError(str(error)) from None
        for scenario in rehearsal.scenarios:
            yield ScenarioItem.from_parent(self, name=printable(scenario.name), rehearsal=rehearsal, scenario=scenario)


class ScenarioItem(pytest.Item):
    def __init__(self, *, rehearsal: Rehearsal, scenario: Scenario, **given: Any) -> None:
        super().__init__(**given)
        self._rehearsal = rehearsal
        self._scenario = scenario
        self.add_marker("greenroom")

    def runtest(self) -> None:
        home = home_of(self.config)
        with asyncio.Runner(loop_factory=new_loop) as runner:
            assert isinstance(self.parent, RehearsalFile)
            rehearsal = runner.run(self.parent.built(self._rehearsal))
            work = rehearse(rehearsal, [self._scenario], home=home, out=None, workers=1, watcher=Unwatched())
            result = runner.run(work)
        verdict, page = result.receipt["verdict"], str(result.folder / PAGE)
        self.user_properties.append(("greenroom_receipt", page))
        if verdict != "held":
            runs = worth_showing(result.receipt) or result.receipt["runs"]
            run = next((run for run in runs if run["verdict"] == verdict), runs[0])
            more = {"Trace": command("trace", run["id"]), "Receipt": page}
            if "trials" in result.receipt:
                more["Trials"] = result.receipt["trials"][0]["reason"]
            advice = wiring_advice(self._rehearsal, result.findings.values())
            raise not_held(verdict, result.findings[run["id"]], more, advice)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, NotHeld | InputError):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, max(self._scenario.line - 1, 0), self.name
