"""A fault as a rehearsal file declares it."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal, Self

from pydantic import field_validator, model_validator

from greenroom_core.effects import EFFECTS, FAMILIES
from greenroom_core.errors import did_you_mean
from greenroom_core.values import Duration, Model, Whole
from greenroom_relay.faults.kinds import BEHAVIOURS

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "*")
LONGEST_HOLD = 120.0

Do = Literal[
    "rate_limit",
    "server_error",
    "auth_error",
    "refuse",
    "slow",
    "reset",
    "timeout_before",
    "kill_before",
    "lose_reply",
    "error_after",
    "timeout_after",
    "kill_after",
    "fail_later",
    "duplicate",
    "duplicate_at_once",
    "drop",
    "delay",
    "reorder",
    "bad_signature",
    "defer",
    "reject",
]
_HOLDING = ("slow", "timeout_before", "timeout_after", "fail_later", "delay", "reorder", "bad_signature")


@dataclass(frozen=True)
class OnCall:
    """`SERVICE METHOD PATH`: a call. `*` is any method or one segment, and a final `**` the rest of the path."""

    service: str
    method: str
    path: str

    def matches(self, service: str, method: str, path: str) -> bool:
        if service != self.service or self.method not in ("*", method):
            return False
        wanted, given = self.path.strip("/").split("/"), path.strip("/").split("/")
        if wanted[-1] == "**":
            wanted, given = wanted[:-1], given[: len(wanted) - 1]
        return len(wanted) == len(given) and all(part in ("*", seen) for part, seen in zip(wanted, given, strict=True))


@dataclass(frozen=True)
class OnEffect:
    """`effect NAME`: any call that would make that effect."""

    name: str


@dataclass(frozen=True)
class OnWebhook:
    """`webhook SERVICE TYPE`: a delivery to the app. In the type, `*` is any text.

    - duplicate: The app gets it twice, in turn. One that is down gets both once it is back.
    - duplicate_at_once: The app gets it twice at the same time.
    - drop: The app never gets it, and it is not retried.
    - delay: It comes `hold` late, and others pass it. The app does not count as quiet meanwhile.
    - reorder: It comes once the app has dealt with a later one of that service, or else after `hold`. The scenario goes
      on meanwhile.
    - bad_signature: Once the app is quiet it gets a forged copy, and once it is quiet again the true one, `hold` later
      if it answered the copy with a 2xx. To accept the copy and write is harm. Socket frames are not signed, so it
      never hits one.
    """

    service: str
    type: str

    def matches(self, service: str, type: str) -> bool:
        return service == self.service and fnmatchcase(type, self.type)


@dataclass(frozen=True)
class OnSmtp:
    """`smtp`: a mail that the app sends.

    - defer: The mail gets a 451, and is not delivered.
    - reject: The mail gets a 550, and is not delivered.
    - lose_reply: The mail is delivered, and the app gets a closed connection.
    - kill_after: The mail is delivered, and the app is killed and started again.
    """


@dataclass(frozen=True)
class OnCheckpoint:
    """`checkpoint NAME`: a checkpoint of that name, or with `*` of any.

    - kill_before: The app is killed before the checkpoint is recorded, and started again.
    - kill_after: The app is killed after the checkpoint is recorded, and started again.
    """

    name: str


Trigger = OnCall | OnEffect | OnWebhook | OnSmtp | OnCheckpoint

FITTING: dict[type[Trigger], tuple[str, ...]] = {
    OnCall: tuple(BEHAVIOURS),
    OnEffect: tuple(BEHAVIOURS),
    OnWebhook: ("duplicate", "duplicate_at_once", "drop", "delay", "reorder", "bad_signature"),
    OnSmtp: ("defer", "reject", "lose_reply", "kill_after"),
    OnCheckpoint: ("kill_before", "kill_after"),
}
"""The faults that each sort of `when` takes."""


def parse_when(when: str) -> Trigger:
    """Raises ValueError. Whether the service and its route exist is for the caller, who knows the twins."""
    match when.split():
        case ["effect", name]:
            if name not in EFFECTS and name not in FAMILIES:
                raise ValueError(f"unknown effect {name!r}.{did_you_mean(name, [*EFFECTS, *FAMILIES])}")
            return OnEffect(name)
        case ["webhook", service, type]:
            return OnWebhook(service.lower(), type)
        case ["smtp"]:
            return OnSmtp()
        case ["checkpoint", _, *_]:
            return OnCheckpoint(when.strip().removeprefix("checkpoint").strip())
        case [service, method, path] if service not in ("effect", "smtp"):
            return _on_call(service, method, path)
    raise ValueError(
        f"{when!r} is none of 'SERVICE METHOD PATH' (such as 'stripe POST /v1/refunds'), 'effect NAME', "
        "'webhook SERVICE TYPE', 'smtp' and 'checkpoint NAME'"
    )


def _on_call(service: str, method: str, path: str) -> OnCall:
    if method.upper() not in METHODS:
        raise ValueError(f"unknown method {method!r}.{did_you_mean(method, METHODS)}")
    if not re.fullmatch(r"\*\*|(/(\*|[^/*?]+))*(/\*\*|/)?", path):
        raise ValueError(
            f"{path!r} is not a path. It starts with /, has no query, and may hold * for one whole segment "
            "and a final ** for the rest"
        )
    return OnCall(service.lower(), method.upper(), path)


class FaultSpec(Model):
    when: str
    """What it hits."""
    do: Do
    """What it does there."""
    nth: Whole = 1
    """The first match that it hits."""
    times: Whole | Literal["retries", "always"] = 1
    """How many it hits: a number, `retries` (that call and all its repeats, with the same parameters and idempotency
    key) or `always`.
    """
    code: str | None = None
    """The vendor's error code, for `refuse`."""
    hold: Duration = 2.0
    """How long `slow`, `timeout_*`, `fail_later`, `delay`, `reorder` and `bad_signature` hold it. At most 120 s."""
    target: str | None = None
    """Only a call or mail with this value among its parameters, or a checkpoint with this key. `nth` counts those
    alone.
    """
    lasts: Duration | None = None
    """With `times`: how long after its first hit the fault ends."""
    behind: Whole = 1
    """For `reorder`: how many later webhooks pass it."""

    @property
    def trigger(self) -> Trigger:
        return parse_when(self.when)

    @field_validator("when")
    @classmethod
    def _readable(cls, when: str) -> str:
        parse_when(when)
        return when

    @field_validator("nth", "times", "behind")
    @classmethod
    def _from_one(cls, count: int | str) -> int | str:
        if isinstance(count, int) and count < 1:
            raise ValueError("it counts from 1")
        return count

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.do not in (fitting := FITTING[type(self.trigger)]):
            raise ValueError(f"{self.do!r} does not go with {self.when!r}, which takes {', '.join(fitting)}")
        if self.do == "refuse" and not self.code:
            raise ValueError("'refuse' needs the vendor's error 'code'")
        if self.do != "refuse" and self.code is not None:
            raise ValueError("'code' goes with 'do: refuse' only")
        if "hold" in self.model_fields_set and self.do not in _HOLDING:
            raise ValueError(f"'hold' goes with {', '.join(_HOLDING)} only")
        if self.hold > LONGEST_HOLD:
            raise ValueError(f"'hold' is at most {LONGEST_HOLD:.0f}s")
        if "behind" in self.model_fields_set and self.do != "reorder":
            raise ValueError("'behind' goes with 'do: reorder' only")
        if self.lasts is not None and self.times == 1:
            raise ValueError("'lasts' ends a fault that hits more than once. Add 'times: retries' or 'times: always'")
        if self.target is not None and isinstance(self.trigger, OnWebhook):
            raise ValueError("'target' goes with calls, mail and checkpoints only")
        return self


def mentions(sent: object, target: str) -> bool:
    """Whether one of the values in a call's parameters is `target`."""
    if isinstance(sent, dict | list | tuple):
        return any(mentions(value, target) for value in (sent.values() if isinstance(sent, dict) else sent))
    return isinstance(sent, str | int) and str(sent) == target
