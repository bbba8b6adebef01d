"""The SQLite schema, as numbered migrations. A released migration is never edited: add the next one."""

import sqlite3
from pathlib import Path

import orjson

from greenroom.store.protocol import StoreError
from greenroom.store.terms import subject, term

MIGRATIONS: tuple[str, ...] = (
    """
    CREATE TABLE seeds (sha256 TEXT PRIMARY KEY, data BLOB NOT NULL);
    CREATE TABLE receipts (id TEXT PRIMARY KEY, created TEXT NOT NULL, verdict TEXT NOT NULL, body BLOB NOT NULL);
    CREATE TABLE runs (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        scenario TEXT,
        workflow TEXT NOT NULL,
        workflow_version TEXT,
        started REAL NOT NULL,
        verdict TEXT,
        receipt TEXT REFERENCES receipts,
        seed TEXT REFERENCES seeds
    );
    -- The evidence. Entry 0 has no data of its own: that is its run's seed.
    CREATE TABLE entries (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        seq INTEGER NOT NULL,
        at REAL NOT NULL,
        wall REAL NOT NULL,
        kind TEXT NOT NULL,
        service TEXT,
        cause INTEGER,
        data BLOB,
        PRIMARY KEY (run, seq)
    );
    -- Derived from the entries, and replaced whenever a run is correlated again.
    CREATE TABLE cases (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        seq INTEGER NOT NULL,
        key TEXT,
        via TEXT NOT NULL,
        candidates BLOB,
        PRIMARY KEY (run, seq)
    ) WITHOUT ROWID;
    CREATE INDEX cases_by_key ON cases (key, run, seq);
    """,
    """
    ALTER TABLE runs ADD COLUMN length INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE runs ADD COLUMN first_wall REAL;
    ALTER TABLE runs ADD COLUMN last_wall REAL;
    ALTER TABLE runs ADD COLUMN lease_home TEXT;
    ALTER TABLE runs ADD COLUMN lease_instance TEXT;
    ALTER TABLE runs ADD COLUMN lease_port INTEGER;
    ALTER TABLE runs ADD COLUMN lease_until REAL;
    ALTER TABLE runs ADD COLUMN setup BLOB;
    UPDATE runs SET (length, first_wall, last_wall) =
        (SELECT count(*), min(wall), max(wall) FROM entries WHERE run = number);
    CREATE INDEX runs_by_first_wall ON runs (first_wall);
    CREATE INDEX runs_by_last_wall ON runs (last_wall);
    CREATE INDEX runs_by_home ON runs (lease_home) WHERE lease_home IS NOT NULL;
    CREATE INDEX runs_by_instance ON runs (lease_instance) WHERE lease_instance IS NOT NULL;
    CREATE INDEX runs_by_receipt ON runs (receipt);
    CREATE INDEX runs_by_seed ON runs (seed);

    ALTER TABLE entries ADD COLUMN effect TEXT;
    ALTER TABLE entries ADD COLUMN record_kind TEXT;
    ALTER TABLE entries ADD COLUMN record_term TEXT;
    UPDATE entries
        SET effect = subject(kind, data, 0), record_kind = subject(kind, data, 1), record_term = subject(kind, data, 2)
        WHERE kind IN ('change', 'effect');
    CREATE INDEX entries_by_kind ON entries (kind, run, seq);
    CREATE INDEX entries_by_service ON entries (service, run, seq) WHERE service IS NOT NULL;
    CREATE INDEX entries_by_effect ON entries (effect, run, seq) WHERE effect IS NOT NULL;
    CREATE INDEX entries_by_record ON entries (record_term, run, seq) WHERE record_term IS NOT NULL;
    CREATE INDEX entries_by_wall ON entries (run, wall, seq);

    DROP INDEX cases_by_key;
    ALTER TABLE cases ADD COLUMN key_term TEXT;
    UPDATE cases SET key_term = term(CAST(key AS BLOB)) WHERE key IS NOT NULL;
    CREATE INDEX cases_by_key ON cases (key_term, run, seq) WHERE key_term IS NOT NULL;
    """,
    """
    -- What `greenroom observe` keeps. A watch is one workflow's.
    CREATE TABLE watches (number INTEGER PRIMARY KEY AUTOINCREMENT, workflow TEXT NOT NULL UNIQUE, setup BLOB NOT NULL);
    CREATE TABLE watched (
        watch INTEGER NOT NULL REFERENCES watches ON DELETE CASCADE,
        service TEXT NOT NULL,
        state BLOB NOT NULL,
        PRIMARY KEY (watch, service)
    );
    -- The requests still to make, which are the cursor. One without data was made, and is not made again.
    CREATE TABLE reads (
        watch INTEGER NOT NULL REFERENCES watches ON DELETE CASCADE,
        service TEXT NOT NULL,
        id TEXT NOT NULL,
        due REAL NOT NULL,
        ticket TEXT NOT NULL,
        data BLOB,
        PRIMARY KEY (watch, service, id)
    );
    CREATE INDEX reads_by_due ON reads (watch, service, due) WHERE data IS NOT NULL;
    CREATE TABLE sightings (
        watch INTEGER NOT NULL REFERENCES watches ON DELETE CASCADE,
        record TEXT NOT NULL,
        name TEXT NOT NULL,
        first_seen REAL NOT NULL,
        last_seen REAL NOT NULL,
        asked REAL NOT NULL,
        data BLOB NOT NULL,
        PRIMARY KEY (watch, record, name)
    );
    CREATE TABLE reports (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        watch INTEGER NOT NULL REFERENCES watches ON DELETE CASCADE,
        key TEXT NOT NULL,
        identity TEXT NOT NULL,
        at REAL NOT NULL,
        wall REAL NOT NULL,
        data BLOB NOT NULL,
        UNIQUE (watch, key, identity)
    );
    -- How a record or a case is found from another.
    CREATE TABLE leads (
        watch INTEGER NOT NULL REFERENCES watches ON DELETE CASCADE,
        term TEXT NOT NULL,
        node TEXT NOT NULL,
        PRIMARY KEY (watch, term, node)
    ) WITHOUT ROWID;
    """,
)


def migrate(db: sqlite3.Connection, path: Path) -> None:
    """Bring the schema up to date, each migration whole or not at all. The caller holds the lock on the folder."""
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise StoreError(
            f"{path}: a newer Greenroom made this store (schema {version}; this one knows {len(MIGRATIONS)}). "
            "Upgrade Greenroom, or set GREENROOM_HOME to another folder."
        )
    # SQLite's own functions for text and JSON stop at a NUL.
    db.create_function("term", 1, lambda text: term(text.decode()))
    db.create_function("subject", 3, lambda kind, data, part: subject(kind, orjson.loads(data))[part])
    for number, script in enumerate(MIGRATIONS[version:], start=version + 1):
        db.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}; COMMIT")
