"""Where a twin's answer differs from a recorded one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from greenroom.fidelity.gaps import Gaps, any_of
from greenroom.fidelity.ids import IdMap, child
from greenroom.fidelity.values import ABSENT, brief, type_of
from greenroom_core.fidelity import Answer, Fidelity, Recorded

_URL = ("http://", "https://")


@dataclass(frozen=True)
class Difference:
    """`field` is the name that rules match, and `at` the exact place. Both values are as a report shows them."""

    field: str
    at: str
    kind: str
    recorded: str
    twin: str


@dataclass(frozen=True)
class _Spot:
    field: str
    at: str
    recorded: Any
    twin: Any

    def differs(self, kind: str) -> Difference:
        return Difference(self.field or "(body)", self.at, kind, brief(self.recorded), brief(self.twin))


class Comparer:
    def __init__(self, vendor: Fidelity, gaps: Gaps, ids: IdMap) -> None:
        self._vendor = vendor
        self._ids = ids
        self._volatile = any_of(field for rule in gaps.volatile for field in rule.field)
        self._account = any_of(field for rule in gaps.account for field in rule.field)

    def learn(self, shown: Any, body: Any) -> None:
        """Map the ids of `shown` to those in `body`, even where several then stand for one."""
        for spot in self._spots(_Spot("", "", shown, body)):
            if (id := self._ids.identify(spot.field, spot.recorded)) and type(spot.twin) in (str, int):
                self._ids.bind(id, str(spot.twin))

    def compare(self, call: Recorded, answer: Answer) -> list[Difference]:
        """Also maps the ids that appear for the first time."""
        recorded, vendor = call.answer, self._vendor
        found = []
        if recorded.status != answer.status:
            found.append(Difference("(status)", "", "status", str(recorded.status), self._told(answer)))
        errors = vendor.error(recorded), vendor.error(answer)
        if errors[0] != errors[1] and not found:
            found.append(Difference("(error)", "", "error", brief(errors[0]), self._told(answer)))
        if (errors[0] is None) != (errors[1] is None):
            return found  # the fields of a refusal and of a success have nothing in common
        bodies = vendor.comparable(call, recorded.body), vendor.comparable(call, answer.body)
        spots = list(self._spots(_Spot("", "", *bodies)))
        # Ids first: a text may mention one before the field that holds it.
        verdicts = [self._pair(spot) for spot in spots]
        for spot, paired in zip(spots, verdicts, strict=True):
            if not self._account.match(spot.field) and (kind := self._difference(spot, paired)):
                found.append(spot.differs(kind))
        return found

    def _told(self, answer: Answer) -> str:
        return str(answer.status) if self._vendor.error(answer) is None else f"{answer.status} {brief(answer.body)}"

    def _spots(self, spot: _Spot) -> Iterator[_Spot]:
        """Each place at which the two values cannot be taken further apart, and each pair of lists."""
        recorded, twin = spot.recorded, spot.twin
        if self._account.match(spot.field) or self._volatile.match(spot.field):
            yield spot
        elif isinstance(recorded, dict) and isinstance(twin, dict):
            field = self._vendor.scope(recorded) or spot.field
            for key in recorded | twin:
                pair = recorded.get(key, ABSENT), twin.get(key, ABSENT)
                yield from self._spots(_Spot(child(field, key), child(spot.at, key), *pair))
        else:
            yield spot
            if isinstance(recorded, list) and isinstance(twin, list):
                for index, pair in enumerate(zip(recorded, twin, strict=False)):
                    yield from self._spots(_Spot(spot.field, child(spot.at, str(index)), *pair))

    def _pair(self, spot: _Spot) -> bool | None:
        """Whether the twin's id is the right one; None where there is no pair of ids."""
        id = self._ids.identify(spot.field, spot.recorded)
        if id is None or type(spot.twin) not in (str, int):
            return None
        if id in self._ids and self._ids.swap(id) == str(spot.twin):
            return True
        twins = self._ids.identify(spot.field, spot.twin)
        return twins is not None and twins[0] == id[0] and self._ids.pair(id, twins[1])

    def _difference(self, spot: _Spot, paired: bool | None) -> str | None:
        if type_of(spot.recorded) != type_of(spot.twin):
            return "missing" if spot.twin is ABSENT else "extra" if spot.recorded is ABSENT else "type"
        if self._volatile.match(spot.field):
            return None
        if paired is not None:
            return None if paired else "id"
        if isinstance(spot.recorded, list):
            return None if len(spot.recorded) == len(spot.twin) else "length"
        return None if self._same_value(spot.field, spot.recorded, spot.twin) else "value"

    def _same_value(self, field: str, recorded: Any, twin: Any) -> bool:
        if recorded == twin:
            return True
        if isinstance(recorded, bool):
            return False
        times = self._vendor.time(field, recorded), self._vendor.time(field, twin)
        if times[0] is not None and times[1] is not None:
            return abs(times[0] - times[1]) <= self._vendor.slack
        if not isinstance(recorded, str):
            return False
        if recorded.startswith(_URL) and twin.startswith(_URL) and self._ids.same_url(recorded, twin):
            return True
        return bool(self._ids.text(recorded) == twin)
