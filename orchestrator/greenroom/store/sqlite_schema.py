"""The SQLite schema, as numbered migrations. A released migration is never edited: add the next one."""

import sqlite3
from pathlib import Path

from greenroom.store.protocol import StoreError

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
)


def migrate(db: sqlite3.Connection, path: Path) -> None:
    """Bring the schema up to date, each migration whole or not at all. The caller holds the lock on the folder."""
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise StoreError(
            f"{path}: a newer Greenroom made this store (schema {version}; this one knows {len(MIGRATIONS)}). "
            "Upgrade Greenroom, or set GREENROOM_HOME to another folder."
        )
    for number, script in enumerate(MIGRATIONS[version:], start=version + 1):
        db.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}; COMMIT")
