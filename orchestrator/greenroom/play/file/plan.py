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
    """Run by the shell in the file's folder. `${...}` in it is the shell's to expand."""
    ready: str | ReadyCheckpoint | None = None
    """A path that answers a GET with 2xx once the app is up, `{checkpoint: NAME}`, or `socket` (it has opened a Slack
    Socket Mode connection). Without it the app is a job that runs and exits.
    """
    build: Command | None = None
    """A command for once before all runs."""
    setup: Command | None = None
    """A command for the start of each run."""
    teardown: Command | None = None
    """A command for the end of each run."""
    processes: dict[str, NamedProcess] = {}
    """More processes by name, such as a worker."""
    kill: Command | None = None
    """For an app in containers: the command that kills it."""
    host: AppHost | None = None
    """For an app in containers: how it reaches Greenroom."""
    webhooks: dict[str, str] = {}
    """The app's path for each service's webhooks. `click`, `command` and `submit` need `slack`, or `ready: socket`."""
    env: dict[str, str] = {}
    """More variables, beside the wiring."""
    settle: SomeTime = 0.2
    """How long nothing must happen for the app to count as quiet."""
    patience: SomeTime = 5.0
    """How long the app may be quiet before something that it owes counts as missing."""
    ready_timeout: SomeTime = 30.0
    """How long it may take to become ready."""
    autostart: bool = True
    """With `false`, a `start` step starts it."""
    starttls: bool = True
    """With `false`, the mailbox does not offer STARTTLS."""
    proxy: bool = False
    """Routes an app with no setting for a base URL through the proxy."""
    allow: list[str] = []
    """With `proxy`: other hosts that the app may reach."""
    clock: Literal["world"] | None = None
    """`world` declares that the app takes its time from `GET /clock`, and so sees an `advance`."""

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
