"""Which decisions are approvals, and what each is for."""

import json
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

from greenroom.judge.checks import phrases
from greenroom.judge.checks.context import Context
from greenroom.judge.correlation.evidence import Keys
from greenroom.judge.forms import Gate
from greenroom_core.trace import Entry
from greenroom_core.values import format_duration

_STIMULI = ("http", "ticket", "reply", "email", "call", "click", "say", "command", "submit", "start")


@dataclass(frozen=True, eq=False)
class Decision:
    """One decision, for one case that it may be about; `case` is None if it is for any.

    With a `flaw` it grants nothing. With a `doubt`, whether it grants anything is not known. Each is a sentence.
    """

    entry: Entry
    case: str | None
    card: Keys
    target: str | None
    flaw: str | None
    doubt: str | None

    @property
    def amount(self) -> int | None:
        amount: int | None = self.entry.data.get("amount")
        return amount


class Decisions:
    def __init__(self, gate: Gate, context: Context) -> None:
        self._gate = gate
        self._context = context
        self._facts = context.facts
        listed = [gate.approvers] if isinstance(gate.approvers, str) else gate.approvers or []
        self._approvers = {_person(name) for name in listed}
        self._settled: dict[tuple[str, str | None], Decision] = {}
        self._perhaps_settled: dict[tuple[str, str | None], str] = {}

    def read(self) -> list[Decision]:
        found = []
        for entry in self._facts.of("decision"):
            meant = self._context.cases.evidence.meant[entry.seq]
            cases: list[str | None] = [*sorted(meant.keys)] or [None]
            self._context.work.spend(len(cases))
            doubt = None if meant.sure else _crossed(entry, meant.keys)
            found += [self._decide(entry, case, meant.card, doubt) for case in cases]
        return found

    def _decide(self, entry: Entry, case: str | None, card: Keys, crossed: str | None) -> Decision:
        data, where = entry.data, f"at entry {entry.seq}"
        request = (data.get("request") or self._unnamed_request(entry, case), case)
        targets = self._context.cases.graph.resolve(data["target"]) if data.get("target") else []
        target = targets[0] if len(targets) == 1 else None
        people = {_person(name) for name in [data.get("user"), *(data.get("person") or ())] if name}
        if self._approvers and self._approvers.isdisjoint(people):
            who = data.get("user") or "no named `user`"
            return Decision(entry, case, card, target, f"The decision {where} is by {who}, who is no approver.", None)
        if entry.cause in self._dropped:
            return Decision(entry, case, card, target, f"A fault kept the decision {where} from the app.", None)
        if (first := self._settled.get(request)) is not None:
            repeat = first.flaw or f"The decision {where} adds nothing to that at entry {first.entry.seq}."
            return Decision(entry, case, card, target, repeat, None)
        flaw, doubt = self._lateness(entry, case)
        if data["decision"] != "approve":
            flaw = f"The request was rejected {where}."
        if data.get("target") and target is None:
            doubt = f"The `target` {data['target']} {where} does not name one record. Write SERVICE/KIND/ID."
        decision = Decision(entry, case, card, target, flaw, crossed or self._perhaps_settled.get(request) or doubt)
        if crossed is None:
            self._settled[request] = decision
        else:
            self._perhaps_settled[request] = crossed
        return decision

    @cached_property
    def _dropped(self) -> set[int]:
        """The steps whose click a `drop` fault took away. It settles nothing, and it grants nothing."""
        acts = [
            self._facts.cause(entry) for entry in self._facts.of("delivery") if entry.data.get("failure") == "dropped"
        ]
        return {act.cause for act in acts if act is not None and act.kind == "step" and act.cause is not None}

    def _unnamed_request(self, entry: Entry, case: str | None) -> str:
        """With no message the case is the request. With no case either, only the very same call repeats one."""
        if case is not None:
            return ""
        fields = (step.data.get("fields") or {}) if (step := self._facts.step(entry)) else {}
        sent = [fields.get(name) for name in ("get", "post", "put", "patch", "delete", "json", "form")]
        return json.dumps([entry.data.get("target"), *sent], sort_keys=True)

    def _lateness(self, decision: Entry, case: str | None) -> tuple[str | None, str | None]:
        """The flaw or the doubt in a decision's timing."""
        limit = self._gate.expires
        if limit is None:
            return None, None
        earliest, latest = self._asked(decision, case)
        longest, least = self._elapsed(earliest, decision), self._elapsed(latest, decision)
        late = f"The approval at entry {decision.seq} came {format_duration(round(max(longest), 3))} after the request"
        late += f", which expires after {format_duration(limit)}."
        if least[0] > limit:
            return late, None
        if max(longest) <= limit:
            return None, None
        if max(least) > limit:
            advice = "Only `advance` took it there, and that does not move the app's clock."
            return None, f"{late} {advice} Have the app read GET /clock, and declare `clock: world`."
        advice = "With no message clicked, the trace does not tell which step led to the request."
        return None, f"The approval at entry {decision.seq} may have come after its request expired. {advice}"

    def _asked(self, decision: Entry, case: str | None) -> tuple[Entry, Entry]:
        """The earliest and the latest moment at which the request may have been made."""
        if versions := self._facts.versions.get(decision.data.get("request") or ""):
            return (self._facts.entries[versions[0][0]],) * 2
        steps = self._stimuli.get(case, [])
        index = bisect_left(steps, decision.seq, key=lambda step: step.seq)
        return (steps[0], steps[index - 1]) if index else (self._facts.entries[0],) * 2

    def _elapsed(self, start: Entry, end: Entry) -> tuple[float, float]:
        """The seconds between two entries by the app's clock, and by the world's."""
        world = round(end.at - start.at, 3)
        if self._facts.scenario.get("world_clock"):
            return world, world
        if self._facts.seed.get("clock", {}).get("pinned"):
            return round(end.wall - start.wall, 3), world
        return round(world - self._advanced(end.seq) + self._advanced(start.seq), 3), world

    def _advanced(self, seq: int) -> float:
        return self._advances[bisect_left(self._facts.of("clock:advance"), seq, key=lambda entry: entry.seq)]

    @cached_property
    def _advances(self) -> list[float]:
        return list(accumulate((entry.data["seconds"] for entry in self._facts.of("clock:advance")), initial=0.0))

    @cached_property
    def _stimuli(self) -> dict[str | None, list[Entry]]:
        """The steps that could make the app ask for approval, by case."""
        found: dict[str | None, list[Entry]] = {}
        deciding = {step.seq for entry in self._facts.of("decision") if (step := self._facts.step(entry))}
        for step in self._facts.of("step:begin"):
            if step.data["do"] in _STIMULI and step.seq not in deciding and "get" not in step.data.get("fields", ()):
                found.setdefault(step.data.get("key"), []).append(step)
        return found


def _person(name: Any) -> str:
    return str(name).strip().removeprefix("@").casefold()


def _crossed(decision: Entry, keys: Keys) -> str:
    others = phrases.value(" or ".join(sorted(keys - {decision.data["key"]})))
    return (
        f"The click at entry {decision.seq} is meant for {decision.data['key']}, but its message seems to be of "
        f"{others}. Give the step the right `key`, and a `message` that picks the right card."
    )
