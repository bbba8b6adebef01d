"""A twin's only way to read and change a world."""

import sys
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any

from greenroom_core import ids
from greenroom_core.errors import Invalid
from greenroom_core.outbox import COUNTERS, MAIL, OUTBOX, TIMERS, TRAILS, pack_mail
from greenroom_core.records import Actor, Change, Kind, Record
from greenroom_core.tables import Tables
from greenroom_core.wire import Mail


class Transaction:
    """Reads see the transaction's own writes. Nothing reaches the world until `World.commit`."""

    def __init__(
        self,
        tables: Tables,
        *,
        service: str,
        now: float,
        by: Actor,
        salt: str,
        subscribed: bool = False,
        seeding: bool = False,
        lag: Mapping[str, float] | None = None,
        imposed: float = 0.0,
    ) -> None:
        self.service = service
        self.now = now
        self.by = by
        self.seeding = seeding
        self.subscribed = subscribed
        """Whether the app has an endpoint for this service's webhooks."""
        self.imposed = imposed
        """`Clock.imposed`. A deadline of seconds goes by this, since a busy machine must not be what misses it."""
        self.lag = lag or {}
        """The seed's `lag`, in seconds: `search`, and how long a `refund` or a `job` takes. Any may be absent."""
        self.fails_after: float | None = None
        """Set by a fault: a refund that this makes stays pending for so many seconds, and then fails."""
        self.idempotency_key: str | None = None
        self.shown: dict[str, None] = {}
        self._tables = tables
        self._salt = salt
        self._writes: dict[Kind, dict[str, Record | None]] = {}
        self._order: list[tuple[Kind, str]] = []

    def get(self, kind: Kind, id: str | int) -> Record | None:
        id = id if type(id) is str else str(id)
        if kind in self._writes and id in (written := self._writes[kind]):
            return written[id]
        return self._tables.of(kind).records.get(id)

    def scan(self, kind: Kind, *, newest_first: bool = False, after: str | int | None = None) -> Iterator[Record]:
        """Records in order of creation, lazily, from just beyond `after`: the id of a record, deleted or not."""
        table = self._tables.of(kind)
        cursor = None if after is None else str(after)
        fresh = [id for id in self._writes.get(kind, ()) if id not in table.position]
        if newest_first:
            fresh.reverse()
        parts: list[Iterable[str]]
        if cursor in fresh:
            rest = fresh[fresh.index(cursor) + 1 :]
            parts = [rest, table.ids(newest_first=True, after=None)] if newest_first else [rest]
        elif newest_first:
            parts = [fresh if cursor is None else (), table.ids(newest_first=True, after=cursor)]
        else:
            parts = [table.ids(newest_first=False, after=cursor), fresh]
        return (record for part in parts for id in part if (record := self.get(kind, id)) is not None)

    def has_any(self, kind: Kind) -> bool:
        """Whether there is, or may be, a record of this kind."""
        return bool(self._tables.of(kind).records) or kind in self._writes

    def ever(self, kind: Kind, id: str | int) -> bool:
        """Whether a record has or once had this id, and so whether `scan` takes it as `after`."""
        return str(id) in self._tables.of(kind).position or str(id) in self._writes.get(kind, ())

    def find(self, kind: Kind, index: str, value: Hashable) -> list[Record]:
        """The records that one of the kind's indexes lists under `value`, oldest first."""
        table, written = self._tables.of(kind), self._writes.get(kind, {})
        found = [id for id in table.lookup(kind, index, value) if id not in written]
        found += [id for id, record in written.items() if record is not None and value in kind.indexes[index](record)]
        found.sort(key=lambda id: table.position.get(id, len(table.position)))
        return [record for id in found if (record := self.get(kind, id)) is not None]

    def as_searched(self, kind: Kind, record: Record) -> Record | None:
        """A record of a `searched` kind as the vendor's search still sees it: an older version, or not at all."""
        trail = self._trail(kind, kind.id_of(record))
        return trail[0]["before"] if trail else record

    def create(self, kind: Kind, record: Record) -> Record:
        """Store a new record. A seed may give ids, so one that is taken is refused."""
        id = kind.id_of(record)
        if self.get(kind, id) is not None:
            raise Invalid(f"There is already a {kind.name} with the id {id!r}.", field=("id",))
        self._write(kind, id, record)
        return record

    def put(self, kind: Kind, record: Record) -> Record:
        self._write(kind, kind.id_of(record), record)
        return record

    def replace(self, kind: Kind, record: Record, /, **fields: Any) -> Record:
        """Store the record's latest version with other values in some fields."""
        return self.put(kind, (self.get(kind, kind.id_of(record)) or record) | fields)

    def delete(self, kind: Kind, id: str | int) -> None:
        if self.get(kind, id) is not None:
            self._write(kind, str(id), None)

    def show(self, kind: Kind, id: str | int) -> None:
        """Note that the caller is shown this record. That ties a read to its case, and dates what the app knows."""
        self.shown[kind.ref(id)] = None

    def rollback(self) -> None:
        """Forget all that was written and shown so far. The transaction stays usable."""
        self._writes.clear()
        self._order.clear()
        self.shown.clear()

    def count(self, name: str) -> int:
        """The next number of a counter of this service, from 1."""
        id = sys.intern(f"{self.service}:{name}")  # the trace keeps it each time
        last = self.get(COUNTERS, id)
        value: int = last["value"] + 1 if last else 1
        self._write(COUNTERS, id, {"id": id, "value": value})
        return value

    def token(self, name: str, length: int, alphabet: str = ids.MIXED) -> str:
        """The next random-looking text of a series, for an id. It depends on the seed, the name and a counter."""
        return ids.derive(f"{self._salt}/{self.service}/{name}/{self.count(name)}", length, alphabet)

    def set_timer(self, name: str, at: float, action: str, payload: Any = None) -> None:
        """Have `Twin.on_timer` called at `at`, in place of any timer of that name.

        What the timer does is judged at the write that set it, so give each purpose a timer of its own.
        """
        timer = {"id": f"{self.service}:{name}", "service": self.service, "at": max(at, self.now)}
        self.put(TIMERS, timer | {"action": action, "payload": payload, "order": self.count("timer")})

    def cancel_timer(self, name: str) -> None:
        self.delete(TIMERS, f"{self.service}:{name}")

    def send_webhook(self, type: str, payload: Any, *, about: Iterable[str] = (), prompt: bool = False) -> str | None:
        """Queue a delivery to the app, if it has an endpoint, and return its id.

        `about` are the references of the records that it tells of. A service's deliveries go one at a time, in
        order; a `prompt` one, such as a click, waits for no other.
        """
        return self._enqueue(type, payload, about, prompt=prompt) if self.subscribed else None

    def send_mail(self, mail: Mail, *, about: Iterable[str] = ()) -> None:
        """Queue a mail from the vendor itself, such as a notification, for the mailbox."""
        if not self.seeding:
            self._enqueue(MAIL, pack_mail(mail), about, prompt=True)

    def changes(self, of: Kind | None = None) -> list[Change]:
        """What differs from the world, in order of first write: in records of one kind, or of all."""
        if of is not None and of not in self._writes:
            return []
        found = []
        for kind, id in self._order:
            if of is None or kind is of:
                before, after = self._tables.of(kind).records.get(id), self._writes[kind][id]
                if before != after:
                    found.append(Change(kind, id, before, after))
        return found

    def _enqueue(self, type: str, payload: Any, about: Iterable[str], *, prompt: bool) -> str:
        id = f"{self.service}:{self.count('outbox')}"
        item = {"id": id, "service": self.service, "type": type, "payload": payload, "about": list(about)}
        state = {"prompt": prompt, "by": self.by, "created": self.now, "due": self.now, "attempts": 0, "last": None}
        self.put(OUTBOX, item | state)
        return id

    def _write(self, kind: Kind, id: str, record: Record | None) -> None:
        written = self._writes.setdefault(kind, {})
        if id not in written:
            self._order.append((kind, id))
            if kind.searched and self.lag.get("search"):
                version = {"at": self.now, "before": self._tables.of(kind).records.get(id)}
                self.put(TRAILS, {"id": kind.ref(id), "versions": [*self._trail(kind, id), version]})
        written[id] = record

    def _trail(self, kind: Kind, id: str) -> list[Record]:
        """The writes to a record that search has not caught up with, oldest first."""
        versions = (self.get(TRAILS, kind.ref(id)) or {"versions": []})["versions"]
        return [version for version in versions if version["at"] + self.lag.get("search", 0) > self.now]
