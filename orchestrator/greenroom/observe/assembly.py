"""Makes a trace of sightings and checkpoints. Histories come from the observers, and effects from the twins."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from greenroom.observe.capture import Gap, Span
from greenroom.store.observations import Report, Sighted
from greenroom.twins import installed_observers, installed_twins
from greenroom_core.observing import MALFORMED, Seen, Version
from greenroom_core.records import Change, Kind, Record
from greenroom_core.tables import Tables
from greenroom_core.trace import Entry, EntryKind
from greenroom_core.transaction import Transaction
from greenroom_core.world import effect_data


@dataclass(frozen=True)
class _Step:
    """One version of one record. `place` sorts it, never before the version that it follows."""

    change: Change
    version: Version
    place: tuple[float, int, int]
    seen: float


class Assembly:
    """`starts` is when each service was first observed, and `errors` its clock error."""

    def __init__(self, starts: Mapping[str, float], errors: Mapping[str, float], app_error: float) -> None:
        self._starts = starts
        self._errors = errors
        self._app_error = app_error
        self._tables = Tables()
        # Links count at all times, and a record's owner may have been read after it: so the view is of the end.
        self._view = Transaction(self._tables, service="", now=0, by="app", salt="")
        self._seed: dict[str, _Step] = {}
        self._batches: dict[object, list[_Step]] = defaultdict(list)
        self.entries: list[Entry] = []
        self.spans: list[Span] = []
        self.gaps: list[Gap] = []
        self.records: dict[str, Record | None] = {}

    def add_record(self, record: str, sightings: Sequence[Sighted]) -> None:
        service, name, id = record.split("/", 2)
        observer = installed_observers().get(service)
        kind = next((kind for kind in observer.kinds if kind.name == name), None) if observer else None
        if observer is None or kind is None or service not in self._starts:
            return
        try:
            versions = observer.history(kind, [Seen(s.name, s.data["seen"], s.first, s.last) for s in sightings])
        except MALFORMED:
            self._unreadable(kind, id)
            return
        before, place, seen = None, (0.0, -(2**31)), max(each.first for each in sightings)
        for index, version in enumerate(versions):
            place = max(place, (version.at, version.order))
            step = _Step(Change(kind, id, before, version.after), version, (*place, index), seen)
            if place[0] + observer.precision <= self._starts[service]:
                self._seed[record] = step
            else:
                self._batches[(service, version.batch) if version.batch else (record, index)].append(step)
            before = self.records[record] = version.after
            if before is not None:
                self._tables.write(record, before)

    def finish(self, reports: Sequence[Report]) -> None:
        start = min(self._starts.values(), default=0.0)
        seeded = (self._record(step) for _, step in sorted(self._seed.items()) if step.change.after is not None)
        seed = {"records": list(filter(None, seeded)), "history": [], "clock": {"start": start, "pinned": False}}
        self._add("seed", None, start, start, Span(start, start), None, seed | {"internal": {}, "salt": ""})
        happenings: list[tuple[tuple[Any, ...], Report | list[_Step]]] = [
            *(((*max(step.place for step in steps), steps[0].change.ref), steps) for steps in self._batches.values()),
            *(((report.at, 2**31, report.number, ""), report) for report in reports),
        ]
        for _, happening in sorted(happenings, key=lambda each: each[0]):
            if isinstance(happening, Report):
                self._checkpoint(happening)
            else:
                self._transaction(happening)

    def _checkpoint(self, report: Report) -> None:
        error = self._app_error if "at" in report.data else 0.0
        when = (report.at, report.wall, Span(report.at - error, report.at + error))
        seq = self._add("checkpoint", None, *when, None, report.data)
        if decided := report.data.get("decision"):
            person = [decided["user"]] if decided["user"] else []
            about = {"person": person, "key": report.key, "request": None, "reject_button": None}
            self._add("decision", None, *when, seq, decided | about)

    def _transaction(self, steps: list[_Step]) -> None:
        changes, service = [step.change for step in steps], steps[0].change.kind.service
        records = [self._record(step) for step in steps]
        try:
            found = installed_twins()[service].effects(changes, self._view)
            effects = [effect_data(each, self._view) for each in found if each.name != "record.changed"]
        except MALFORMED:
            effects = []
            self._unreadable(changes[0].kind, changes[0].id)
        at, error = max(step.place[0] for step in steps), self._errors[service]
        earliest = min(step.version.at if step.version.earliest is None else step.version.earliest for step in steps)
        span = Span(earliest - error, at + installed_observers()[service].precision + error)
        when = (at, max(step.seen for step in steps), span)
        call = {"method": "OBSERVED", "path": changes[0].ref, "params": {}, "write": True, "idempotency_key": None}
        head = self._add("call", service, *when, None, call | {"by": None, "status": None, "response": None})
        for change, record in zip(changes, records, strict=True):
            op = "create" if change.before is None else "delete" if change.after is None else "update"
            if record is not None:
                self._add("change", service, *when, head, record | {"op": op, "by": None})
        for effect in effects if all(records) else ():
            self._add("effect", service, *when, head, effect | {"by": None})

    def _record(self, step: _Step) -> dict[str, Any] | None:
        change = step.change
        try:
            links = change.kind.links(change.record, self._view).to_json()
        except MALFORMED:
            self._unreadable(change.kind, change.id)
            return None
        unknown = {"unknown": list(step.version.unknown)} if step.version.unknown else {}
        return {"record": change.ref, "after": change.after, "links": links} | unknown

    def _add(
        self, kind: EntryKind, service: str | None, at: float, wall: float, span: Span, cause: int | None, data: Record
    ) -> int:
        self.entries.append(Entry(len(self.entries), round(at, 3), round(wall, 3), kind, service, cause, data))
        self.spans.append(span)
        return len(self.entries) - 1

    def _unreadable(self, kind: Kind, id: str) -> None:
        what = f"{kind.ref(id)} has a shape that Greenroom does not know, or belongs to a record that was not found."
        self.gaps.append(Gap(kind.service, what, "Look at that record in the vendor's dashboard."))
