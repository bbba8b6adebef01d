"""A rehearsal file, read and found valid."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import StrictBool, field_validator

from greenroom.play.file.app_parts import AppHost, Command, NamedProcess, ReadyCheckpoint, Trials
from greenroom.play.file.validation import SomeTime
from greenroom_core.values import Model
from greenroom_relay.faults import FaultSpec
from greenroom_relay.stubs import Stub


class Workflow(Model):
    name: str
    version: str | None = None


class App(Model):
    command: Command
    ready: str | ReadyCheckpoint | None = None
    build: Command | None = None
    setup: Command | None = None
    teardown: Command | None = None
    processes: dict[str, NamedProcess] = {}
    kill: Command | None = None
    host: AppHost | None = None
    webhooks: dict[str, str] = {}
    env: dict[str, str] = {}
    settle: SomeTime = 0.2
    patience: SomeTime = 5.0
    ready_timeout: SomeTime = 30.0
    autostart: bool = True
    starttls: bool = True
    proxy: bool = False
    allow: list[str] = []
    clock: Literal["world"] | None = None

    @property
    def is_job(self) -> bool:
        return self.ready is None

    def hears(self, service: str) -> bool:
        """Whether the service's deliveries have a way to the app."""
        readiness = [self.ready, *(process.ready for process in self.processes.values())]
        return service in self.webhooks or (service == "slack" and "socket" in readiness)


class StepMove(Model):
    """What a schedule does to one of the scenario's steps."""

    when: str
    do: Literal["withhold", "reject", "stranger", "twice", "twice_at_once", "early", "kill_before"]

    @field_validator("when")
    @classmethod
    def _a_step(cls, when: str) -> str:
        if not re.fullmatch(r"step [0-9]+(\.[0-9]+)?", when):
            raise ValueError("write 'step' and the step's number, as in 'step 4'")
        return when

    @property
    def step(self) -> str:
        return self.when.removeprefix("step ")


Move = FaultSpec | StepMove


class Skip(Model):
    """What a sweep leaves untried. A field that is left out matches anything."""

    scenario: str | None = None
    when: str | None = None
    do: str | list[str] = []
    times: Literal["once", "retries"] | None = None
    reason: str | None = None

    @property
    def faults(self) -> list[str]:
        return [self.do] if isinstance(self.do, str) else self.do


class SweepSettings(Model):
    skip: list[Skip] = []
    share: StrictBool = True


@dataclass(frozen=True)
class PlannedStep:
    """`number` is `3`, `3.1` inside a `together`, or `recover.1`. `fields` are in long form and still hold `${...}`."""

    do: str
    number: str
    line: int
    fields: Mapping[str, Any]
    children: tuple["PlannedStep", ...] = ()


@dataclass(frozen=True)
class Scenario:
    """`vars` and `checks` include the file's; the checks still hold `${...}`. `refs` are full record names.

    `seed` is the data of entry 0. Scenarios with the same seed share one object.
    """

    name: str
    line: int
    key: str | None
    refs: tuple[str, ...]
    vars: Mapping[str, Any]
    seed: dict[str, Any]
    faults: tuple[FaultSpec, ...]
    steps: tuple[PlannedStep, ...]
    recover: tuple[PlannedStep, ...]
    checks: tuple[Mapping[str, Any], ...]
    trials: Trials | None = None
    trial: int | None = None
    """Which of its trials this play of it is, from 1."""
    schedule: tuple[Move, ...] = ()
    escalation: tuple[Any, ...] = ()
    """The effects by which the app tells a person, as `never` would list them."""
    sweep: Mapping[str, Any] | None = None
    """What the run is to the sweep that plays it."""
    applies: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Rehearsal:
    """`path` is the file, as the user would type it."""

    path: Path
    workflow: Workflow
    app: App
    scenarios: tuple[Scenario, ...]
    stubs: tuple[Stub, ...] = ()
    sweep: SweepSettings = field(default_factory=SweepSettings)
