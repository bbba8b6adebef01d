"""The faults that are armed in one world, and which of them a call, a webhook, a mail or a checkpoint sets off."""

import hashlib
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cache

import orjson

from greenroom_core.effects import members
from greenroom_core.trace import Entry
from greenroom_core.wire import Call, Request
from greenroom_core.world import World
from greenroom_relay.faults.spec import FaultSpec, OnCall, OnCheckpoint, OnEffect, OnSmtp, OnWebhook, Trigger, mentions


@dataclass(frozen=True)
class Fired:
    number: int
    spec: FaultSpec
    seq: int


@dataclass
class _Armed:
    number: int
    spec: FaultSpec
    trigger: Trigger
    matches: int = 0
    fired: int = 0
    hit: set[str] = field(default_factory=set)
    since: float | None = None
    """The real time at which it first fired."""
    notes: dict[str, object] = field(default_factory=dict)

    @property
    def follows_new_keys(self) -> bool:
        """A schedule's outage also hits an app that makes a new idempotency key for each attempt."""
        return "laid" in self.notes and self.spec.times == "retries"

    def wants(self, matches: Callable[[Trigger], bool], identities: Collection[str], sent: object) -> bool:
        times, lasts, target = self.spec.times, self.spec.lasts, self.spec.target
        if lasts is not None and self.since is not None and time.time() - self.since > lasts:
            return False
        if isinstance(times, int) and self.fired >= times:
            return False
        # A repeat counts even where it would make no effect, because the twin would replay its answer.
        if not self.hit.isdisjoint(identities):
            return True
        if times == "retries" and self.fired:
            return False
        matched = matches(self.trigger) and (target is None or mentions(sent, target))
        self.matches += matched
        return matched and self.matches >= self.spec.nth


class FaultBoard:
    """Each `on_` method records and returns the fault that hits, if any does.

    Where several want to, the first armed fires and the others wait for their next match. A `lasting` board
    records all that it counts, so that another can `recall` it from the trace.
    """

    def __init__(self, world: World, *, lasting: bool = False) -> None:
        self._lasting = lasting
        self._world = world
        self._armed: list[_Armed] = []

    @property
    def any_armed(self) -> bool:
        return bool(self._armed)

    @property
    def any_unfired(self) -> bool:
        return any(not armed.fired for armed in self._armed)

    def arm(self, spec: FaultSpec, *, cause: int | None = None, laid: int | None = None) -> None:
        """`laid` is the fault's place in the run's schedule, if it comes from there."""
        armed = _Armed(len(self._armed) + 1, spec, spec.trigger, notes={} if laid is None else {"laid": laid})
        self._armed.append(armed)
        rest = {"spec": spec.model_dump(include=set(FaultSpec.model_fields))} if self._lasting else {}
        self._world.record("fault", fault_data("armed", armed.number, spec) | armed.notes | rest, cause=cause)

    def recall(self, entry: Entry) -> None:
        """Count a `fault` entry that a lasting board recorded."""
        data = entry.data
        if data["event"] == "armed":
            spec = FaultSpec.model_construct(**data["spec"])
            self._armed.append(_Armed(data["fault"], spec, spec.trigger))
        elif "matches" in data:
            armed = self._armed[data["fault"] - 1]
            armed.matches = data["matches"]
            if data["event"] == "fired":
                armed.fired += 1
                armed.since = armed.since or entry.wall
                armed.hit.add(data["identity"])

    def on_call(self, request: Request, call: Call, effects: Callable[[], Collection[str]]) -> Fired | None:
        """`effects` says what the call would make."""
        if not self._armed:
            return None
        service, effects = request.site.service, cache(effects)

        def matches(trigger: Trigger) -> bool:
            if isinstance(trigger, OnEffect):
                return any(name in effects() for name in members(trigger.name))
            return isinstance(trigger, OnCall) and trigger.matches(service, request.method, call.path)

        dooming = any(armed.spec.do == "fail_later" for armed in self._armed)
        but = ("fail_later",) if dooming and "refund.issued" not in effects() else ()
        label, keyless = f"{request.method} {call.path}", None
        if any(armed.follows_new_keys for armed in self._armed):
            # After another decision, the same call under another key is another payment.
            keyless = _identity(service, label, call.params, sum(e.kind == "decision" for e in self._world.entries))
        return self._fire(matches, service, label, [call.params, call.idempotency_key], but, keyless)

    def on_webhook(self, service: str, type: str, id: str, *, signed: bool) -> Fired | None:
        def matches(trigger: Trigger) -> bool:
            return isinstance(trigger, OnWebhook) and trigger.matches(service, type)

        return self._fire(matches, service, f"webhook {type}", id, but=() if signed else ("bad_signature",))

    def on_mail(self, service: str, call: Call) -> Fired | None:
        return self._fire(lambda trigger: isinstance(trigger, OnSmtp), service, "SMTP", call.params)

    def on_checkpoint(self, key: str, name: str) -> Fired | None:
        def matches(trigger: Trigger) -> bool:
            return isinstance(trigger, OnCheckpoint) and trigger.name in (name, "*")

        return self._fire(matches, None, f"checkpoint {name}", key)

    def _fire(
        self,
        matches: Callable[[Trigger], bool],
        service: str | None,
        label: str,
        sent: object,
        but: Collection[str] = (),
        keyless: str | None = None,
    ) -> Fired | None:
        """`sent` is what a repeat has in common with the first attempt, besides its `label`."""
        if not self._armed:
            return None
        identity = _identity(service, label, sent)
        identities = (identity, keyless or identity)
        counts = [armed.matches for armed in self._armed]
        fitting = (armed for armed in self._armed if armed.spec.do not in but)
        wanting = [armed for armed in fitting if armed.wants(matches, identities, sent)]
        for armed, count in zip(self._armed, counts, strict=True):
            if self._lasting and armed.matches > count and armed not in wanting[:1]:
                data = fault_data("matched", armed.number, armed.spec) | {"call": label, "matches": armed.matches}
                self._world.record("fault", data, service=service)
        if not wanting:
            return None
        armed = wanting[0]
        armed.fired += 1
        armed.since = armed.since or time.time()
        armed.hit.update(identities if armed.follows_new_keys else [identity])
        data = fault_data("fired", armed.number, armed.spec) | {"call": label} | armed.notes
        data |= {"matches": armed.matches, "identity": identity} if self._lasting else {}
        return Fired(armed.number, armed.spec, self._world.record("fault", data, service=service).seq)


def _identity(*parts: object) -> str:
    return hashlib.sha256(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)).hexdigest()[:32]


def fault_data(event: str, number: int, spec: FaultSpec) -> dict[str, object]:
    return {"event": event, "fault": number, "when": spec.when, "do": spec.do}
