"""The faults that are armed in one world, and which of them a call sets off."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cache

import orjson

from greenroom_core.effects import members
from greenroom_core.wire import Call, Request
from greenroom_core.world import World
from greenroom_relay.faults.spec import FaultSpec, OnCall, OnEffect


@dataclass(frozen=True)
class Fired:
    spec: FaultSpec
    seq: int


@dataclass
class _Armed:
    number: int
    spec: FaultSpec
    trigger: OnCall | OnEffect
    matches: int = 0
    fired: int = 0
    hit: set[bytes] = field(default_factory=set)

    def wants(self, request: Request, call: Call, identity: bytes, effects: Callable[[], Collection[str]]) -> bool:
        times = self.spec.times
        if isinstance(times, int) and self.fired >= times:
            return False
        # A repeat counts even where it would make no effect, because the twin would replay its answer.
        if identity in self.hit:
            return True
        if times == "retries" and self.fired:
            return False
        if isinstance(self.trigger, OnCall):
            matched = self.trigger.matches(request.site.service, request.method, call.path)
        else:
            matched = any(name in effects() for name in members(self.trigger.name))
        self.matches += matched
        return matched and self.matches >= self.spec.nth


class FaultBoard:
    def __init__(self, world: World) -> None:
        self._world = world
        self._armed: list[_Armed] = []

    @property
    def any_unfired(self) -> bool:
        return any(not armed.fired for armed in self._armed)

    def arm(self, spec: FaultSpec, *, cause: int | None = None) -> None:
        armed = _Armed(len(self._armed) + 1, spec, spec.trigger)
        self._armed.append(armed)
        self._world.record("fault", _data("armed", armed), cause=cause)

    def fire(self, request: Request, call: Call, effects: Callable[[], Collection[str]]) -> Fired | None:
        """Record and return the fault that hits this call. `effects` says what the call would make.

        Where several want it, the first armed fires and the others wait for their next match.
        """
        if not self._armed:
            return None
        service = request.site.service
        sent = [service, request.method, call.path, call.params, call.idempotency_key]
        identity = orjson.dumps(sent, option=orjson.OPT_SORT_KEYS)
        effects = cache(effects)
        wanting = [armed for armed in self._armed if armed.wants(request, call, identity, effects)]
        if not wanting:
            return None
        armed = wanting[0]
        armed.fired += 1
        armed.hit.add(identity)
        data = _data("fired", armed) | {"call": f"{request.method} {call.path}"}
        return Fired(armed.spec, self._world.record("fault", data, service=service).seq)


def _data(event: str, armed: _Armed) -> dict[str, object]:
    return {"event": event, "fault": armed.number, "when": armed.spec.when, "do": armed.spec.do}
