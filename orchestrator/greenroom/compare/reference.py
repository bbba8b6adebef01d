"""What a receipt offers to compare with: each scenario's case, as its trace tells it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from greenroom.compare.applying import INTERVAL, Traits, traits_of
from greenroom.judge.business import Count, Story, Value
from greenroom.judge.facts import Facts
from greenroom.judge.results import Attribution
from greenroom.judge.snapshots import case_names
from greenroom_core.trace import Entry

UNOBSERVABLE = "mailbox"


@dataclass(frozen=True)
class Baseline:
    """One scenario's case. `flaw` says why nothing can be compared with it, if that is so."""

    scenario: str
    run: str
    flaw: str | None
    applies: Mapping[str, Any] | None
    traits: Traits
    versions: frozenset[str | None]
    checkpoints: Mapping[str, Mapping[str, Value]]
    end: Mapping[str, Value]
    needs: Mapping[str, str]
    """For each fact, the effect or the kind of record that it is read from."""
    given: frozenset[str]
    """The counts of the records that the case was given, and did not make."""
    channels: frozenset[str]
    pending: bool
    watched: float

    @property
    def conditions(self) -> Mapping[str, Any]:
        """A scenario that says nothing of itself still stands only for plans that are billed as its own is."""
        if self.applies is None:
            return {INTERVAL: {"in": self.traits[INTERVAL]}} if INTERVAL in self.traits else {}
        return self.applies


@dataclass(frozen=True)
class Reference:
    """`services` are those that the app called in any scenario. A case may go wrong in any of them."""

    receipt: str
    workflow: str
    version: str | None
    baselines: Mapping[str, Baseline]
    services: frozenset[str]


class Scenarios:
    """Gathers a reference from a receipt's traces, one at a time. So it serves for one that states no facts too."""

    def __init__(self) -> None:
        self._baselines: dict[str, Baseline] = {}
        self._services: set[str] = set()

    def add(self, run: Mapping[str, Any], entries: Sequence[Entry], cases: Sequence[Attribution]) -> None:
        """A scenario's first run with no faults laid over it counts, unless another did not hold.

        Some of its trials may fail, and then the first that held counts.
        """
        if run["schedule"]:
            return
        facts, earlier = Facts(entries), self._baselines.get(run["scenario"])
        self._services.update(call.service for call in facts.of("call") if call.service and call.data["by"] == "app")
        if earlier is None or (earlier.flaw if "trial" in run else run["verdict"] != "held"):
            self._baselines[run["scenario"]] = _baseline(run, facts, cases)

    def of(self, receipt: Mapping[str, Any]) -> Reference:
        name, version = receipt["workflow"]["name"], receipt["workflow"].get("version")
        failed = {
            trials["scenario"]: replace(self._baselines[trials["scenario"]], flaw=_not_held(trials["verdict"]))
            for trials in receipt.get("trials", ())
            if trials["verdict"] != "held"
        }
        return Reference(receipt["id"], name, version, self._baselines | failed, frozenset(self._services))


def sources(story: Story) -> dict[str, str]:
    return {
        name: track.effect if isinstance(track, Count) else track.kind or "credit.issued"
        for name, track in story.tracks.items()
    }


def has_pending_refund(story: Story) -> bool:
    refunds = (record for name, record in story.records.items() if name.split("/")[1] == "refund")
    return any(str(refund.get("status")).lower() in ("pending", "requires_action") for refund in refunds)


def _baseline(run: Mapping[str, Any], facts: Facts, cases: Sequence[Attribution]) -> Baseline:
    names = case_names(facts)
    key = facts.key or (next(iter(names)) if len(names) == 1 else None)
    story = Story(facts, cases, names[key] if key else frozenset())
    start = story.facts_before(1)
    given = {name for name, value in start.items() if isinstance(value, int) and value}
    given.update(
        f"{e.service}.tickets"
        for e in facts.of("effect")
        if _opened_by_a_person(e) and e.data["record"] in story.records
    )
    posted = [event for track in story.tracks.values() if isinstance(track, Count) for event in track.events]
    return Baseline(
        scenario=run["scenario"],
        run=run["id"],
        flaw=_flaw(run, key, story),
        applies=facts.scenario.get("applies"),
        traits=traits_of(story),
        versions=frozenset(report.data.get("workflow_version") for report in story.reports),
        checkpoints={name: story.facts_before(entry.seq) for name, entry in story.checkpoints.items()},
        end=story.facts_before(len(facts.entries)),
        needs=sources(story),
        given=frozenset(given),
        channels=frozenset(event.data["channel"] for event in posted if event.data.get("channel")),
        pending=has_pending_refund(story),
        watched=run["watched"],
    )


def _opened_by_a_person(effect: Entry) -> bool:
    return bool(effect.data["name"] == "ticket.opened" and effect.data["by"] == "person")


def _not_held(verdict: str) -> str:
    return f"was {verdict} in the rehearsal. Compare with a receipt in which it held."


def _flaw(run: Mapping[str, Any], key: str | None, story: Story) -> str | None:
    if run["verdict"] != "held":
        return _not_held(run["verdict"])
    if key is None:
        return "is not about one case. Give it a 'key', and rehearse again."
    if not story.checkpoints:
        return "has no checkpoint, so no case can be lined up with it. Have the app report some, and rehearse again."
    if story.doubtful:
        seq = story.doubtful[0].seq
        return f"has an entry that may be of two cases (entry {seq}). Have the app name its case, and rehearse again."
    return None
