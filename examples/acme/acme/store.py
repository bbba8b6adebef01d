"""Acme's SQLite database: the cases, the events that await the worker, and the steps taken."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from threading import Condition
from typing import Any, Literal

from acme.case import FINAL_STAGES, Case, Stage

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
BEGIN;
CREATE TABLE IF NOT EXISTS cases (
    key TEXT PRIMARY KEY, request TEXT NOT NULL, ticket INTEGER UNIQUE, subscription TEXT, state TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS cases_by_subscription ON cases (subscription);
CREATE TABLE IF NOT EXISTS events (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, key TEXT NOT NULL, kind TEXT NOT NULL, data TEXT NOT NULL,
    due REAL DEFAULT 0  -- null once handled
);
CREATE INDEX IF NOT EXISTS events_waiting ON events (key, number) WHERE due IS NOT NULL;
CREATE TABLE IF NOT EXISTS steps (
    key TEXT NOT NULL, name TEXT NOT NULL, attempts INTEGER NOT NULL, outcome TEXT, PRIMARY KEY (key, name)
);
COMMIT;
"""


class Conflict(Exception):
    """The key or the ticket belongs to another request."""


@dataclass(frozen=True)
class Event:
    """Something that a case must deal with. One `id` is stored once, however often it arrives."""

    id: str
    key: str
    kind: Literal["request", "click", "comment"]
    data: dict[str, Any]


class Store:
    """Each method is one transaction. Safe to share between threads."""

    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path, check_same_thread=False)
        self._db.executescript(_SCHEMA)
        self._changed = Condition()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._changed, self._db:
            yield self._db

    def open_case(self, key: str, request: dict[str, Any]) -> bool:
        """Store a request together with its first event. False if this very request was stored before."""
        wanted, case = json.dumps(request, sort_keys=True), Case(key, request.get("ticket"))
        with self._transaction() as db:
            row = db.execute(
                "SELECT key, request FROM cases WHERE key = ? OR ticket = ?", (key, case.ticket)
            ).fetchone()
            if row == (key, wanted):
                return False
            if row:
                raise Conflict(f"the case {row[0]} already has this key or this ticket")
            db.execute("INSERT INTO cases VALUES (?, ?, ?, NULL, ?)", (key, wanted, case.ticket, _dump(case)))
            self._insert(Event(f"request {key}", key, "request", request))
        return True

    def case(self, key: str) -> Case | None:
        with self._transaction() as db:
            row = db.execute("SELECT state FROM cases WHERE key = ?", (key,)).fetchone()
        return Case(**json.loads(row[0])) if row else None

    def key_of_ticket(self, ticket: int) -> str | None:
        with self._transaction() as db:
            row = db.execute("SELECT key FROM cases WHERE ticket = ?", (ticket,)).fetchone()
        return row[0] if row else None

    def keys_at(self, stage: Stage) -> list[str]:
        with self._transaction() as db:
            return [
                key for (key,) in db.execute("SELECT key FROM cases WHERE json_extract(state, '$.stage') = ?", (stage,))
            ]

    def link_ticket(self, key: str, ticket: int) -> None:
        with self._transaction() as db:
            db.execute("UPDATE cases SET ticket = ? WHERE key = ?", (ticket, key))

    def reserve(self, key: str, subscription: str) -> Case | None:
        """Take a subscription for this case, or give the open case that has it."""
        with self._transaction() as db:
            others = db.execute("SELECT state FROM cases WHERE subscription = ? AND key != ?", (subscription, key))
            for (state,) in others.fetchall():
                if (other := Case(**json.loads(state))).stage not in FINAL_STAGES:
                    return other
            db.execute("UPDATE cases SET subscription = ? WHERE key = ?", (subscription, key))
        return None

    def add_event(self, event: Event) -> None:
        with self._transaction():
            self._insert(event)

    def _insert(self, event: Event) -> None:
        row = (event.id, event.key, event.kind, json.dumps(event.data))
        self._db.execute("INSERT OR IGNORE INTO events (id, key, kind, data) VALUES (?, ?, ?, ?)", row)
        self._changed.notify()

    def next_event(self, until: float) -> Event | None:
        """Wait for an event that is due, until that time at most. Each case's events come in the order they arrived."""
        with self._changed:
            while (now := time.time()) < until:
                row = self._db.execute(
                    "SELECT due, id, key, kind, data FROM events WHERE number IN "
                    "(SELECT min(number) FROM events WHERE due IS NOT NULL GROUP BY key) ORDER BY due, number"
                ).fetchone()
                if row and row[0] <= now:
                    return Event(row[1], row[2], row[3], json.loads(row[4]))
                self._changed.wait(min(until, row[0] if row else until) - now)
        return None

    def postpone(self, event: Event, seconds: float) -> None:
        with self._transaction() as db:
            db.execute("UPDATE events SET due = ? WHERE id = ?", (time.time() + seconds, event.id))

    def finish(self, event: Event, case: Case) -> None:
        """A case moves only together with its event, so an event that is cut short starts again from the same case."""
        with self._transaction() as db:
            db.execute("UPDATE cases SET state = ? WHERE key = ?", (_dump(case), case.key))
            db.execute("UPDATE events SET due = NULL WHERE id = ?", (event.id,))

    def begin_step(self, key: str, name: str) -> tuple[int, dict[str, Any] | None]:
        """Count an attempt at a step, unless it has ended. Gives the attempts so far, and the outcome if it has one."""
        with self._transaction() as db:
            db.execute(
                "INSERT INTO steps VALUES (?, ?, 1, NULL) "
                "ON CONFLICT (key, name) DO UPDATE SET attempts = attempts + 1 WHERE outcome IS NULL",
                (key, name),
            )
            row = db.execute("SELECT attempts, outcome FROM steps WHERE key = ? AND name = ?", (key, name)).fetchone()
        return row[0], json.loads(row[1] or "null")

    def end_step(self, key: str, name: str, outcome: dict[str, Any]) -> None:
        with self._transaction() as db:
            db.execute("UPDATE steps SET outcome = ? WHERE key = ? AND name = ?", (json.dumps(outcome), key, name))

    def reopen_step(self, key: str, name: str) -> None:
        with self._transaction() as db:
            db.execute("UPDATE steps SET outcome = NULL WHERE key = ? AND name = ?", (key, name))


def _dump(case: Case) -> str:
    return json.dumps(asdict(case))
