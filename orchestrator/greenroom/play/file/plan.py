"""A rehearsal file, read and found valid."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import field_validator

from greenroom.play.file.app_parts import AppHost, Command, NamedProcess, ReadyCheckpoint, Trials
from greenroom_core.values import Duration, Model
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
    settle: Duration = 0.2
    patience: Duration = 5.0
    ready_timeout: Duration = 30.0
    autostart: bool = True
    starttls: bool = True
    proxy: bool = False
    allow: list[str] = []
    clock: Literal["world"] | None = None

    @field_validator("settle", "patience", "ready_timeout")
    @classmethod
    def _some_time(cls, seconds: float) -> float:
        if seconds == 0:
            raise ValueError("it must be longer than zero")
        return seconds

    @property
    def is_job(self) -> bool:
        return self.ready is None

    def hears(self, service: str) -> bool:
        """Whether the service's deliveries have a way to the app."""
        readiness = [self.ready, *(process.ready for process in self.processes.values())]
        return service in self.webhooks or (service == "slack" and "socket" in readiness)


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


@dataclass(frozen=True)
class Rehearsal:
    """`path` is the file, as the user would type it."""

    path: Path
    workflow: Workflow
    app: App
    scenarios: tuple[Scenario, ...]
    stubs: tuple[Stub, ...] = ()
