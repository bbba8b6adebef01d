"""The parts of `app` beyond its one command, and a scenario's `trials`."""

import re
from collections.abc import Collection, Iterator, Mapping
from ipaddress import ip_address
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from greenroom.play.file.mistakes import Mistakes, Problem, unknown
from greenroom.play.file.templates import NAME
from greenroom.play.file.validation import validate
from greenroom.play.file.values import Later, Node, as_text, describe, is_scalar
from greenroom_core.values import Model, Whole
from greenroom_relay.guards import split_authority

MAIN = "app"
"""What a step's `process` calls the app's own command."""
MOST_PROCESSES = 20
MOST_TRIALS = 1000

_SHARE = re.compile(r"([0-9]{1,3}(?:\.[0-9]{0,9})?|\.[0-9]{1,9}) ?(%?)")


def _runnable(command: str) -> str:
    if not command.strip() or "\0" in command:
        raise ValueError("write a command for the shell")
    return command


Command = Annotated[str, AfterValidator(_runnable)]


class ReadyCheckpoint(Model):
    checkpoint: str


class NamedProcess(Model):
    """Its command alone is short for `{command: ...}`."""

    command: Command
    """Started together with the app's, in the same environment. A command alone is short for this."""
    ready: Literal["socket"] | ReadyCheckpoint | None = None
    """`{checkpoint: NAME}` or `socket`. Without it, the process is not waited for."""
    kill: Command | None = None
    """As the app's, for a process in a container."""

    @model_validator(mode="before")
    @classmethod
    def _long_form(cls, written: Any) -> Any:
        return {"command": as_text(written)} if is_scalar(written) else written


class AppHost(Model):
    """`name` is how the app reaches Greenroom, and `listen` the address of this machine that it leads to."""

    name: str
    listen: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _long_form(cls, written: Any) -> Any:
        return {"name": written} if isinstance(written, str) else written

    @field_validator("name")
    @classmethod
    def _a_host(cls, name: str) -> str:
        host, port = split_authority(name) or ("", None)
        if host in ("0.0.0.0", "::"):
            raise ValueError(f"no app can call {host}. Write {{name: NAME, listen: '{host}'}}")
        if not host or port is not None:
            raise ValueError(f"{describe(name)} is not a host. Write a name or an address, with no scheme and no port")
        return host

    @field_validator("listen")
    @classmethod
    def _an_address(cls, listen: str | None) -> str | None:
        try:
            return listen if listen is None else ip_address(listen).compressed
        except ValueError:
            raise ValueError(f"{describe(listen)} is not an IP address. Write one such as 172.17.0.1") from None


def _share(written: object) -> float:
    parts = _SHARE.fullmatch(as_text(written).strip())
    share = round(float(parts[1]) / (100 if parts[2] else 1), 12) if parts else 0
    if not 0 < share <= 1:
        raise ValueError(f"{describe(written)} is not a share of the trials above zero. Write one such as 90% or 0.9")
    return share


class Trials(Model):
    """`share` is how many of them must hold."""

    count: Whole
    share: Annotated[float, BeforeValidator(_share)] = Field(1.0, alias="pass")

    @field_validator("count")
    @classmethod
    def _some(cls, count: int) -> int:
        if not 1 <= count <= MOST_TRIALS:
            raise ValueError(f"it must be from 1 to {MOST_TRIALS:,}")
        return count


def read_trials(scenario: Node, mistakes: Mistakes) -> Trials | None:
    if "trials" not in scenario:
        return None
    node = scenario["trials"]
    trials, _, problems = validate(Trials, {"count": node.value} if is_scalar(node.value) else node.value, "'trials'")
    mistakes.extend(node, problems)
    return trials


def part_problems(app: Node) -> Iterator[Problem]:
    for key in ("build", "setup", "teardown", "kill", "host"):
        if key in app and app[key].value is None:
            yield (key,), f"{key!r} has no value. Give it one, or remove it."
    if app["host"].value is not None and app["proxy"].value is True:
        yield (
            ("host",),
            "the proxy is on loopback only. Remove 'proxy', and pass on the base URLs.",
        )
    processes = app["processes"].value
    if not isinstance(processes, Mapping):
        return
    if len(processes) > MOST_PROCESSES:
        yield ("processes",), f"an app has at most {MOST_PROCESSES} processes. Have one command start several."
    for name in processes:
        if name == MAIN:
            yield ("processes", name), f"{MAIN!r} is the name of the app's own command. Give this one another."
        elif not NAME.fullmatch(name):
            yield ("processes", name), f"{describe(name)} is no name. Use a letter, then letters, digits, _ and -."


def process_mistake(name: object, processes: Collection[str]) -> str | None:
    if isinstance(name, Later):
        return "a process's name must be known before the run. Use plain text or a var"
    if name == MAIN or as_text(name) in processes:
        return None
    if not processes:
        return f"the app has no process {describe(name)}. Name it under 'processes' in 'app'"
    return unknown("process", as_text(name), [MAIN, *processes])
