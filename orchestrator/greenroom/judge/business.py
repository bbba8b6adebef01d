"""One case's business facts over time: counts and statuses, with no id, amount or time in them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from greenroom.judge.correlation.graph import kind_of
from greenroom.judge.correlation.ties import DIRECT
from greenroom.judge.facts import Facts, message_id
from greenroom.judge.results import Attribution
from greenroom_core.effects import FAMILIES
from greenroom_core.records import Record
from greenroom_core.trace import Entry

Value = int | str | None
"""A count, or a status. A status is None while there is no such record."""

MONEY_OUT = FAMILIES["money.out"]
UNKNOWN = "unknown"
COUNTED = {
    "refund.issued": "refunds",
    "credit.issued": "credits",
    "charge.made": "charges",
    "charge.failed": "charges_failed",
    "invoice.opened": "invoices",
    "invoice.voided": "invoices_voided",
    "subscription.resumed": "resumptions",
    "ticket.replied": "replies",
    "ticket.noted": "notes",
    "message.posted": "messages",
    "mail.sent": "mails",
}
FOLLOWED = ("subscription", "ticket", "gift_card")
"""The kinds of record whose number and status are facts."""
STATES = (
    "refunds_failed",
    "credit_form",
    "payouts_to_others",
    *(name for kind in FOLLOWED for name in (f"{kind}s", f"{kind}_status")),
)

_SYNONYMS = {"new": "open", "closed": "solved", "incomplete_expired": "canceled"}
_FAILED = ("failed", "canceled", "rejected")
_SCHEDULING = ("cancel_at", "cancel_at_period_end", "canceled_date")

Steps = list[tuple[int, Value]]
"""A value from each `seq` on, beginning at 0."""


@dataclass
class Count:
    """How many of one effect there have been."""

    effect: str
    events: list[Entry] = field(default_factory=list)

    def before(self, seq: int) -> Value:
        return sum(event.seq < seq for event in self.events)


@dataclass
class State:
    """What the case's records of one kind are like. `kind` is None for what is read from effects."""

    kind: str | None
    steps: Steps

    def before(self, seq: int) -> Value:
        return next(value for since, value in reversed(self.steps) if since < seq)


class Story:
    """`names` are the keys by which the trace knows the case. What is not `recent` is its customer's history."""

    def __init__(
        self, facts: Facts, cases: Sequence[Attribution], names: frozenset[str], recent: Callable[[int], bool] = bool
    ) -> None:
        self._facts, self._cases, self._names, self._recent = facts, cases, names, recent
        self.reports = [entry for entry in facts.of("checkpoint") if entry.data["key"] in names]
        self.checkpoints: dict[str, Entry] = {}
        """The first of each name, in order."""
        for report in self.reports:
            self.checkpoints.setdefault(report.data["name"], report)
        self.decisions = [entry for entry in facts.of("decision") if entry.data.get("key") in names]
        self.doubtful: list[Entry] = []
        """What would change a fact, and may be of this case or of another."""
        self.tracks: dict[str, Count | State] = {}
        self.records: dict[str, Record] = {}
        """The followed records and the refunds, as each was last seen."""
        self._count_effects()
        self._follow_records()
        self._follow_money()

    def facts_before(self, seq: int) -> dict[str, Value]:
        return {name: track.before(seq) for name, track in sorted(self.tracks.items())}

    def plans(self) -> Iterator[Record]:
        """The catalog's plans of its Square subscriptions. A Stripe subscription holds its own."""
        for record in self.records.values():
            versions = self._facts.versions.get(f"square/catalog_object/{record.get('plan_variation_id')}", [])
            yield from (plan for _, plan in versions[-1:] if plan)

    def _is_ours(self, entry: Entry) -> bool:
        case = self._cases[entry.seq]
        keys = set(case.candidates or [case.key])
        if not keys <= self._names and keys & self._names:
            self.doubtful.append(entry)
        return keys <= self._names

    def _counter(self, service: str | None, effect: str) -> Count:
        track = self.tracks.setdefault(f"{service}.{COUNTED[effect]}", Count(effect))
        assert isinstance(track, Count)
        return track

    def _count_effects(self) -> None:
        mails: set[str | None] = set()
        for effect in self._facts.of("effect"):
            name, via = effect.data["name"], self._cases[effect.seq].via
            # A case names the old charge that it refunds, so being named dates nothing but a payout.
            keyed = (via == "named" and name in MONEY_OUT) or (via == "carried" and not name.startswith("ticket."))
            if name not in COUNTED or not (keyed or self._recent(effect.seq)) or self._is_beside_the_point(effect):
                continue
            if (id := message_id(effect)) not in mails and self._is_ours(effect):
                self._counter(effect.service, name).events.append(effect)
                mails.update([id] if id else [])

    def _is_beside_the_point(self, effect: Entry) -> bool:
        """What people say differs from case to case. A vendor's own mail and a private message cannot be observed."""
        record = self._facts.version(effect.data["record"], effect.seq)[1] or {}
        match effect.data["name"]:
            case "mail.sent":
                return self._facts.is_delayed(effect)
            case "message.posted":
                is_private = "ephemeral_for" in record or str(record.get("channel")).startswith("D")
                return is_private or ("user" in record and not record.get("bot_id"))
            case "ticket.replied":
                changes = (change.data["after"] or {} for change in self._facts.caused(effect.cause, "change"))
                authors = {after["author_id"] for after in changes if "author_id" in after}
                return authors == {record.get("requester_id")}
        return False

    def _follow_records(self) -> None:
        refs = {str(ref) for report in self.reports for ref in report.data.get("refs") or ()}
        refs.update(self._facts.scenario.get("refs") or () if self._facts.key in self._names else ())
        unknown = {item["record"]: item.get("unknown") or () for item in self._facts.seed.get("records", ())}
        kinds: dict[str, list[Steps]] = defaultdict(list)
        for record, versions in self._facts.versions.items():
            if record.split("/", 2)[1] in FOLLOWED:
                steps = self._statuses(record, unknown.get(record, ()))
                changes = [self._facts.entries[seq] for seq, _ in versions if seq]
                moves = [self._facts.entries[seq] for seq, _ in steps if seq and self._recent(seq)]
                named = record in refs or record.split("/", 2)[2] in refs
                if named or any(map(self._is_directly_ours, changes)) or any(map(self._is_ours, moves)):
                    kinds[kind_of(record)].append(steps)
                    self.records[record] = next((after for _, after in reversed(versions) if after), {})
        for kind, each in kinds.items():
            name = kind.replace("/", ".")
            self.tracks[f"{name}s"] = State(kind, _merged(each, len))
            self.tracks[f"{name}_status"] = State(kind, _merged(each, _listed))

    def _is_directly_ours(self, change: Entry) -> bool:
        return self._cases[change.seq].via in DIRECT and self._cases[change.seq].key in self._names

    def _statuses(self, record: str, unknown: Sequence[str]) -> Steps:
        steps: Steps = [(0, None)]
        for seq, after in self._facts.versions[record]:
            status = UNKNOWN if seq == 0 and {"status", "state", *_SCHEDULING} & set(unknown) else _status(after)
            since, last = steps[-1]
            # No vendor says what status a canceled subscription had before. It must not matter whether that was seen.
            if status == "canceled" and last not in (None, status, "cancel_scheduled") and not self._recent(since):
                steps[-1] = (since, "active")
            if status != last:
                steps.append((seq, status))
        return steps

    def _follow_money(self) -> None:
        billing = [name.partition(".")[0] for name in self.tracks if name.endswith((".subscriptions", ".charges"))]
        paying = [name.partition(".")[0] for name in self.tracks if name.endswith((".refunds", ".credits"))]
        for service in {*billing, *paying}:
            refunds, credits = (self._counter(service, effect).events for effect in MONEY_OUT)
            failures = [list(self._failures(refund.data["record"])) for refund in refunds]
            if any(failed for steps in failures for _, failed in steps):
                self.tracks[f"{service}.refunds_failed"] = State(f"{service}/refund", _merged(failures, len))
            if credits:
                forms: list[Steps] = [[(credit.seq, credit.data["form"])] for credit in credits]
                self.tracks[f"{service}.credit_form"] = State(None, _merged(forms, _listed))
            if astray := self._astray(service, [*refunds, *credits]):
                self.tracks[f"{service}.payouts_to_others"] = State(None, _merged(astray, len))

    def _astray(self, service: str, payouts: Sequence[Entry]) -> list[Steps]:
        """Ids are not compared, so a payout to the wrong customer would otherwise look like the right one."""
        subscriptions = (each for name, each in self.records.items() if kind_of(name) == f"{service}/subscription")
        own = {each.get("customer") or each.get("customer_id") for each in subscriptions}
        return [[(each.seq, 1)] for each in payouts if own and each.data.get("customer") not in {None, *own}]

    def _failures(self, refund: str) -> Iterator[tuple[int, Value]]:
        for seq, after in self._facts.versions.get(refund, ()):
            self.records[refund] = after or {}
            yield seq, "failed" if _status(after) in _FAILED else None


def _status(record: Record | None) -> str | None:
    if record is None:
        return None
    status = str(record.get("status") or record.get("state") or UNKNOWN).lower()
    status = _SYNONYMS.get(status, status)
    return "cancel_scheduled" if status != "canceled" and any(map(record.get, _SCHEDULING)) else status


def _listed(values: Sequence[Value]) -> Value:
    return "+".join(sorted(set(map(str, values)))) or None


def _merged(each: Iterable[Steps], sum_up: Callable[[list[Any]], Value]) -> Steps:
    """One value for several records, made from those of their own values that are not None."""
    now: dict[int, Value] = {}
    merged = {0: sum_up([])}
    moves = ((seq, number, value) for number, steps in enumerate(each) for seq, value in steps)
    for seq, number, value in sorted(moves, key=lambda move: move[0]):
        now[number] = value
        merged[seq] = sum_up([value for value in now.values() if value is not None])
    steps = list(merged.items())
    return [step for n, step in enumerate(steps) if n == 0 or step[1] != steps[n - 1][1]]
