"""The points of a run: each moment at which a fault can be laid, named so that another run has it too."""

import hashlib
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import orjson

from greenroom.judge.facts import Facts
from greenroom.judge.results import Judgement
from greenroom.judge.sweep_record import PointKind
from greenroom.play.file.plan import PlannedStep, Rehearsal, Scenario
from greenroom.play.file.schedule import all_steps
from greenroom.play.file.values import leaves
from greenroom.sweep.decisions import decision_gaps
from greenroom.twins import installed_twins
from greenroom_core.trace import Entry
from greenroom_core.twin import ApiTwin
from greenroom_relay.faults.spec import OnCall, mentions

_INTERACTIONS = ("click", "submit", "command")
_FORM_FIELDS = ("effect", "exactly", "at_most", "at_least", "sum", "gate", "order", "expr")
_STIMULI = ("http", "ticket", "reply", "email", "call", "say", "advance", "together", *_INTERACTIONS)


@dataclass
class Point:
    """`nth` counts every match of `when` and `target`, as a fault does. `occurrence` leaves out repeated reads.

    `shape` is the point without its ids. `made` are the effects of a write. `traits` say which faults fit.
    """

    kind: PointKind
    when: str
    shape: str
    seq: int
    service: str | None = None
    target: str | None = None
    nth: int = 1
    occurrence: int = 1
    write: bool = True
    step: str | None = None
    made: list[str] = field(default_factory=list)
    traits: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> tuple[str, str | None, int]:
        return self.when, self.target, self.occurrence

    @property
    def label(self) -> str:
        what = f"{self.when} ({self.traits['does']})" if "does" in self.traits else self.when
        return what + f" for {self.target}" * bool(self.target) + f" #{self.occurrence}" * (self.occurrence > 1)


def short_id(*parts: object) -> str:
    return hashlib.sha256(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)).hexdigest()[:12]


def find_points(
    rehearsal: Rehearsal, scenario: Scenario, entries: Sequence[Entry], judgement: Judgement
) -> list[Point]:
    """In the order in which they came. What a fault hit is no point."""
    facts = Facts(entries)
    points = [*_calls(facts), *_webhooks(facts), *_checkpoints(facts), *_steps(facts, rehearsal, scenario)]
    begun = [entry for entry in facts.of("step:begin") if not entry.data["step"].startswith("recover")]
    judged_by: dict[int | None, set[str]] = {}
    for check in judgement.checks:
        form = short_id({name: value for name, value in check.definition.items() if name in _FORM_FIELDS})
        for seq in check.evidence:
            judged_by.setdefault(entries[seq].cause, set()).add(form)
    setting, upsets = _setting(rehearsal, scenario), list(_upsets(facts))
    for point in points:
        point.traits["setting"] = short_id(setting, sorted({what for seq, what in upsets if seq < point.seq}))
        if point.made:
            point.traits["judged_by"] = sorted(judged_by.get(point.seq, ()))
        if point.step is None and (index := bisect_left(begun, point.seq, key=lambda entry: entry.seq)):
            point.step = begun[index - 1].data["step"]
    return sorted(points, key=lambda point: point.seq)


def _setting(rehearsal: Rehearsal, scenario: Scenario) -> object:
    """How the scenario sets the app up, and what it does for it after a kill or a dropped webhook."""
    env = " ".join(rehearsal.app.env.values())
    given = {name: repr(value) for name, value in scenario.vars.items() if "${" + name in env}
    return given, [step.do for step in scenario.recover]


def _upsets(facts: Facts) -> Iterator[tuple[int, str]]:
    """The scenario's own kills and faults. After one, the app may make the same call from other code."""
    yield from ((entry.seq, "killed") for entry in facts.of("app:killed"))
    yield from ((entry.seq, f"{entry.data['do']} {entry.data['when']}") for entry in facts.of("fault:fired"))


def _calls(facts: Facts) -> Iterator[Point]:
    seeded = _seeded_names(facts)
    set_up = max((entry.seq for entry in facts.of("app:setup")), default=0)  # no fault is armed before it
    calls = [call for call in facts.of("call") if call.data["by"] == "app" and call.seq > set_up]
    by_route: dict[tuple[str | None, str, int], list[Entry]] = {}
    for call in calls:
        by_route.setdefault((call.service, call.data["method"], call.data["path"].count("/")), []).append(call)
    matching: dict[tuple[str, str | None], dict[int, int]] = {}
    occurrences = Counter[tuple[str, str | None]]()
    starting = _starting(facts)
    for call in calls:
        data, service = call.data, call.service or ""
        if data.get("repeat"):
            continue
        if data["method"] == "SMTP":
            trigger, when, shape, target = None, "smtp", "smtp", next(iter(data["params"]["to"]), None)
        else:
            route, path = _route(service, data["path"], seeded)
            trigger = OnCall(service, data["method"], path)
            when, shape = (f"{service} {data['method']} {each}" for each in (path, route))
            target = _target(data["params"], seeded) if path == route else None
        occurrences[when, target] += 1
        if "fault" in data:
            continue
        if (when, target) not in matching:
            kin = by_route[call.service, data["method"], data["path"].count("/")]
            hits = (each.seq for each in kin if _hits(trigger, target, each))
            matching[when, target] = {seq: nth for nth, seq in enumerate(hits, 1)}
        effects = [effect.data for effect in facts.caused(call.seq, "effect")]
        yield Point(
            "call" if trigger else "mail",
            when,
            shape,
            call.seq,
            service,
            target,
            nth=matching[when, target].get(call.seq, 1),
            occurrence=occurrences[when, target],
            write=data["write"],
            made=[" ".join(str(each[name]) for name in ("name", "amount") if name in each) for each in effects],
            traits={
                "code": _api(service).refusal_code(data["method"], data["path"]) if trigger else None,
                "starting": any(call.seq in stretch for stretch in starting),
            },
        )


def _hits(trigger: OnCall | None, target: str | None, call: Entry) -> bool:
    data = call.data
    on_route = trigger is None or trigger.matches(call.service or "", data["method"], data["path"])
    return on_route and (target is None or mentions(data["params"], target))


def _starting(facts: Facts) -> list[range]:
    """The stretches in which a server had been started and was not yet ready."""
    return [range(ready.cause or 0, ready.seq) for ready in facts.of("app:ready")]


def _seeded_names(facts: Facts) -> set[str]:
    """Ids and channel names that every run has."""
    names: set[str] = set()
    for item in facts.seed.get("records", ()):
        _, kind, id = item["record"].split("/", 2)
        names |= {id, item["after"].get("name") or id} if kind == "channel" else {id}
    return names | {f"#{name}" for name in names}


def _target(params: Any, seeded: set[str]) -> str | None:
    named = (leaf for _, leaf in leaves(params) if isinstance(leaf, str) and not leaf.isdecimal())
    return next((leaf for leaf in named if leaf in seeded), None)


def _route(service: str, path: str, seeded: set[str]) -> tuple[str, str]:
    """The path with a * for each id in it, and with one only for the ids that a run makes."""
    given = path.strip("/").split("/")
    fitting = [
        template
        for template in _templates(service).get(len(given), ())
        if all(part is None or part == seen for part, seen in zip(template, given, strict=True))
    ]
    best = min(fitting, key=lambda template: template.count(None), default=given)
    kept = (seen if part or seen in seeded else "*" for part, seen in zip(best, given, strict=True))
    return "/" + "/".join(part or "*" for part in best), "/" + "/".join(kept)


@cache
def _templates(service: str) -> Mapping[int, list[Sequence[str | None]]]:
    found: dict[int, list[Sequence[str | None]]] = {}
    for template in dict.fromkeys(template for _, template in _api(service).paths()):
        parts = [None if "{" in part else part for part in template.strip("/").split("/")]
        found.setdefault(len(parts), []).append(parts)
    return found


def _api(service: str) -> ApiTwin:
    twin = installed_twins()[service]
    assert isinstance(twin, ApiTwin)
    return twin


def _webhooks(facts: Facts) -> Iterator[Point]:
    attempts = (entry for entry in facts.of("delivery") if entry.data["type"] != "mail" and not entry.data.get("copy"))
    firsts = sorted((entry for entry in attempts if entry.data["attempt"] == 1), key=lambda entry: entry.cause or 0)
    sockets = {entry.service for entry in facts.of("app:socket")}
    marks = [mark.seq for mark in facts.of("step:mark")]
    counts = Counter[str]()
    for index, entry in enumerate(firsts):
        when = f"webhook {entry.service} {entry.data['type']}"
        counts[when] += 1
        if "fault" in entry.data:
            continue
        act = facts.cause(entry)
        mark = next((seq for seq in marks if seq > entry.seq), len(facts.entries))
        later = [each for each in firsts[index + 1 : index + 50] if each.service == entry.service and each.seq < mark]
        subject = entry.data["about"][:1]
        behind = max((n for n, each in enumerate(later, 1) if each.data["about"][:1] == subject), default=1)
        traits = {
            "by_person": act is not None and act.kind == "step" and act.data.get("do") in _INTERACTIONS,
            "signed": entry.service not in sockets,
            "waits": [each.wall - entry.wall for each in later[:behind]],
        }
        count = counts[when]
        yield Point("webhook", when, when, entry.cause or 0, entry.service, None, count, count, traits=traits)


def _checkpoints(facts: Facts) -> Iterator[Point]:
    """One is aimed at by its key only if a step has that key. One that the app made up may differ in the next run."""
    known = {step.data.get("key") for step in facts.of("step:begin")}
    occurrences = Counter[tuple[str, str | None]]()
    for entry in facts.of("checkpoint"):
        when, key = f"checkpoint {entry.data['name']}", entry.data["key"]
        occurrences.update([(when, None), (when, key)])
        target = key if key in known else None
        count = occurrences[when, target]
        yield Point("checkpoint", when, when, entry.seq, None, target, count, count)


def _steps(facts: Facts, rehearsal: Rehearsal, scenario: Scenario) -> Iterator[Point]:
    planned = {step.number: step for step in all_steps(scenario.steps)}
    laid_on = {move.when for move in scenario.schedule}
    for begin in facts.of("step:begin"):
        step = planned.get(begin.data["step"])
        if step is None or f"step {step.number}" in laid_on:
            continue
        can_kill = "." not in step.number and not rehearsal.app.is_job and _is_up_and_used(facts, begin)
        decision = next((entry for entry in facts.of("decision") if entry.cause == begin.seq), None)
        traits: dict[str, Any] = {"does": _does(step, begin), "kill": can_kill}
        if decision is not None:
            traits |= {"decision": decision.data["decision"], "gaps": decision_gaps(facts, scenario, step, decision)}
        if decision is not None or (can_kill and step.do in _STIMULI):
            kind: PointKind = "step" if decision is None else "decision"
            shape = f"{kind} {step.do} {traits.get('decision', '')}".strip()
            # A kill before a step comes once the app is quiet, which is after all that the earlier steps led to.
            seq = begin.seq if decision is None else decision.seq
            yield Point(kind, f"step {step.number}", shape, seq, step=step.number, traits=traits)


def _is_up_and_used(facts: Facts, begin: Entry) -> bool:
    """Whether the app has run, and has been given something to do, since it was last started."""
    lives = [entry for entry in facts.of("app") if entry.seq < begin.seq and entry.data["event"] in ("ready", "killed")]
    if not lives or lives[-1].data["event"] == "killed":
        return False
    return any(lives[-1].seq < step.seq < begin.seq and step.data["do"] != "mark" for step in facts.of("step:begin"))


def _does(step: PlannedStep, begin: Entry) -> str:
    fields = begin.data["fields"]
    if step.do == "click":
        return f"{fields['user']} clicks {fields['button']}"
    return f"{fields.get('user') or 'someone'} decides" if "decision" in fields else step.do
