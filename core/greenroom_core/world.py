"""The twins, their records, a clock and a trace. `World.commit` makes every change."""

import heapq
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

import orjson

from greenroom_core import replay
from greenroom_core.clock import Clock, to_millisecond
from greenroom_core.effects import Effect
from greenroom_core.errors import CapReached
from greenroom_core.outbox import COUNTERS, MAIL, OUTBOX, TIMERS, WORLD, Timer, pack_mail, unpack_mail
from greenroom_core.records import Actor, Change, Record
from greenroom_core.scrub import Scrubber
from greenroom_core.tables import Tables
from greenroom_core.trace import ENTRY_KINDS, Entry, EntryKind
from greenroom_core.transaction import Transaction
from greenroom_core.twin import Twin

_CHANGE: list[EntryKind] = ["change"]
_EFFECT: list[EntryKind] = ["effect"]
_counter_ref = lru_cache(maxsize=1024)(COUNTERS.ref)
"""Nearly every call's entry names a counter, so they share the text."""


@dataclass(frozen=True)
class Caps:
    """How large a world may grow. Its callers are refused beyond that; the runner's own entries never are."""

    entries: int = 100_000
    bytes: int = 128 * 2**20
    timers: int = 20_000


class World:
    """`seed` is the data of entry 0, as `greenroom_core.seeding` makes it. Worlds share it and never change it."""

    def __init__(
        self,
        twins: Mapping[str, Twin],
        seed: dict[str, Any],
        *,
        subscribed: Collection[str] = (),
        caps: Caps | None = None,
    ) -> None:
        self.twins = twins
        self.clock = Clock(seed["clock"]["start"] if seed["clock"]["pinned"] else None)
        self.tables = Tables()
        self.caps = caps or Caps()
        self.scrub = Scrubber()
        self.entries = [Entry(0, self.clock.now(), round(time.time(), 3), "seed", None, None, seed)]
        self.subscribed = set(subscribed)
        """The services whose webhooks the app takes."""
        self._lag: dict[str, float] = seed.get("lag", {})
        self._salt: str = seed["salt"]
        self._listeners: dict[str, list[Callable[[Entry], None]]] = {kind: [] for kind in ENTRY_KINDS}
        self._timers: list[tuple[float, int, str]] = []
        self._timers_fired = 0
        self._bytes = 0
        for item in seed["records"]:
            self.tables.write(item["record"], item["after"])
        for ref, record in seed["internal"].items():
            self.tables.write(ref, record)
        for timer in self.tables.of(TIMERS).records.values():
            self._schedule(timer)

    @classmethod
    def restore(
        cls,
        twins: Mapping[str, Twin],
        entries: Sequence[Entry],
        *,
        subscribed: Collection[str] = (),
        caps: Caps | None = None,
    ) -> Self:
        """The world as it stood after the last of `entries`, which are its trace from entry 0."""
        world = cls(twins, entries[0].data, subscribed=subscribed, caps=caps)
        world.entries = list(entries)
        for entry in entries[1:]:
            for ref, record in replay.writes(entry):
                world.tables.write(ref, record)
            world.clock.jump(replay.clock_jump(entry))
            world._timers_fired += replay.is_timer(entry)
            world._bytes += len(orjson.dumps(entry.data))
        world._timers.clear()
        for timer in world.tables.of(TIMERS).records.values():
            world._schedule(timer)
        return world

    def listen(self, listener: Callable[[Entry], None], *kinds: EntryKind) -> None:
        """Have `listener` told of each new entry, or each of those kinds, once the whole commit stands.

        It must not write.
        """
        for kind in kinds or ENTRY_KINDS:
            self._listeners[kind].append(listener)

    def begin(self, service: str, by: Actor, *, now: float | None = None) -> Transaction:
        """Start a transaction. Commit it, or drop it, before the next `await`."""
        return Transaction(
            self.tables,
            service=service,
            now=self.clock.now() if now is None else now,
            by=by,
            salt=self._salt,
            subscribed=service in self.subscribed,
            lag=self._lag,
            imposed=self.clock.imposed,
        )

    def effects(self, tx: Transaction) -> list[Effect]:
        """The effects that committing `tx` would make."""
        return self._effects(tx, [change for change in tx.changes() if not change.kind.internal])

    def commit(self, tx: Transaction, kind: EntryKind, data: dict[str, Any], *, cause: int | None = None) -> Entry:
        """Apply `tx`, and record the entry that tells why, then its changes, then their effects. Returns the first."""
        seq = len(self.entries)
        public: list[Change] = []
        traced: dict[str, Record | None] = {}
        changes = tx.changes()
        for change in changes:
            if change.kind is COUNTERS:
                traced[_counter_ref(change.id)] = change.after
            elif not change.kind.internal:
                public.append(change)
            elif change.kind is TIMERS or change.kind is OUTBOX:
                change.after = _stamped(change.after, seq)
                traced[change.ref] = self._traced(change)
            else:
                traced[change.ref] = change.after
        head = dict(data)
        if tx.shown:
            head["shown"] = list(tx.shown)
        if traced:
            head["internal"] = traced
        drafts, kinds = [head], [kind]
        if public:
            drafts += [_change_data(change, tx) for change in public]
            drafts += [effect_data(effect, tx) for effect in self._effects(tx, public)]
            kinds += _CHANGE * len(public) + _EFFECT * (len(drafts) - len(public) - 1)
        read = self._as_stored(drafts)
        # Where that changed nothing, the trace shares the records, which are never mutated, and takes far less memory.
        kept = drafts if kind == "call" and read == drafts else read
        entries = self._entries(kinds, kept, tx.now, None if tx.service == WORLD else tx.service, cause)
        # Nothing below can fail, so a transaction stands whole or not at all.
        for change in changes:
            self.tables.of(change.kind).write(change.id, change.after)
            if change.kind is TIMERS and change.after is not None:
                self._schedule(change.after)
        self._append(entries)
        return entries[0]

    def record(
        self, kind: EntryKind, data: dict[str, Any], *, service: str | None = None, cause: int | None = None
    ) -> Entry:
        """Record an entry that changes no record."""
        entries = self._entries([kind], self._as_stored([data]), self.clock.now(), service, cause)
        self._append(entries)
        return entries[0]

    def require_room(self) -> None:
        """Raise `CapReached` if the trace may take no more work."""
        if len(self.entries) >= self.caps.entries:
            raise CapReached("entries", self.caps.entries)
        if self._bytes >= self.caps.bytes:
            raise CapReached("bytes", self.caps.bytes)

    def next_timer(self) -> Record | None:
        timers = self.tables.of(TIMERS).records
        while self._timers:
            _, order, id = self._timers[0]
            if id in timers and timers[id]["order"] == order:
                return timers[id]
            heapq.heappop(self._timers)  # it fired, or was canceled or replaced
        return None

    def fire_timers(self, until: float | None = None) -> None:
        """Fire, in order and each at its own time, the timers that are due by `until` or by now."""
        if not self._timers:
            return
        until = self.clock.now() if until is None else until
        while (timer := self.next_timer()) is not None and timer["at"] <= until:
            self.require_room()
            if self._timers_fired >= self.caps.timers:
                raise CapReached("timers", self.caps.timers)
            self._timers_fired += 1
            tx = self.begin(timer["service"], "clock", now=timer["at"])
            tx.delete(TIMERS, timer["id"])
            self.twins[tx.service].on_timer(tx, Timer(timer["action"], timer["payload"]))
            data = {"event": "timer", "timer": timer["id"], "action": timer["action"]}
            self.commit(tx, "clock", data, cause=timer["cause"])

    def advance(self, seconds: float, *, cause: int | None = None) -> None:
        """Jump the clock, and fire the timers on the way."""
        self.fire_timers()
        self.record("clock", {"event": "advance", "seconds": seconds}, cause=cause)
        self.clock.jump(seconds)
        self.fire_timers()

    def _effects(self, tx: Transaction, changes: list[Change]) -> list[Effect]:
        if not changes:
            return []
        effects = list(self.twins[tx.service].effects(changes, tx))
        return effects or [Effect("record.changed", change, {"kind": change.kind.name}) for change in changes]

    def _traced(self, change: Change) -> Record | None:
        """A queued mail is encoded, so the scrubbing of its entry would not see a credential in it."""
        record = change.after
        if change.kind is OUTBOX and record is not None and record["type"] == MAIL:
            mail = unpack_mail(record["payload"])
            return record | {"payload": pack_mail(replace(mail, content=self.scrub.mail(mail.content)))}
        return record

    def _schedule(self, timer: Record) -> None:
        heapq.heappush(self._timers, (timer["at"], timer["order"], timer["id"]))

    def _as_stored(self, drafts: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """By way of JSON, so that the judge sees here exactly what it would read from a stored trace."""
        encoded = self.scrub(orjson.dumps(drafts))
        self._bytes += len(encoded) - len(drafts) - 1
        read: list[dict[str, Any]] = orjson.loads(encoded)
        return read

    def _entries(
        self, kinds: list[EntryKind], datas: list[dict[str, Any]], at: float, service: str | None, cause: int | None
    ) -> list[Entry]:
        """The next entries, of which the first has the `cause` and is the cause of the rest."""
        first, at, wall = len(self.entries), to_millisecond(at), to_millisecond(time.time())
        entries = [Entry(first, at, wall, kinds[0], service, cause, datas[0])]
        for offset in range(1, len(datas)):
            entries.append(Entry(first + offset, at, wall, kinds[offset], service, first, datas[offset]))
        return entries

    def _append(self, entries: list[Entry]) -> None:
        self.entries += entries
        for entry in entries:
            for listener in self._listeners[entry.kind]:
                listener(entry)


def _stamped(record: Record | None, seq: int) -> Record | None:
    """A timer or a delivery remembers the entry that led to it."""
    return record if record is None or "cause" in record else record | {"cause": seq}


def _change_data(change: Change, tx: Transaction) -> dict[str, Any]:
    op = "create" if change.before is None else "delete" if change.after is None else "update"
    links = change.kind.links(change.record, tx).to_json()
    return {"record": change.ref, "op": op, "after": change.after, "by": tx.by, "links": links}


def effect_data(effect: Effect, tx: Transaction) -> dict[str, Any]:
    change = effect.change
    about = {"name": effect.name, "service": change.kind.service, "id": change.id, "record": change.ref}
    return {**about, "idempotency_key": tx.idempotency_key, "by": tx.by, **effect.fields}
