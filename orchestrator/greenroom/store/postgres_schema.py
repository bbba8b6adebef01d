"""PostgreSQL's schema, as numbered migrations. A released migration is never edited: add the next one."""

from typing import TYPE_CHECKING

from greenroom.store.protocol import StoreError

if TYPE_CHECKING:
    from asyncpg import Connection

_LOCK = int.from_bytes(b"greenrm\x00")

MIGRATIONS: tuple[str, ...] = (
    """
    CREATE TABLE seeds (sha256 text PRIMARY KEY, data bytea NOT NULL);
    CREATE TABLE receipts (id text PRIMARY KEY, created text NOT NULL, verdict text NOT NULL, body bytea NOT NULL);
    CREATE TABLE runs (
        number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        id text COLLATE "C" NOT NULL UNIQUE,
        scenario text,
        workflow text NOT NULL,
        workflow_version text,
        started float8 NOT NULL,
        verdict text,
        receipt text REFERENCES receipts,
        seed text REFERENCES seeds,
        length integer NOT NULL DEFAULT 0,
        first_wall float8,
        last_wall float8,
        lease_home text,
        lease_instance text,
        lease_port integer,
        lease_until float8,
        setup bytea
    );
    CREATE INDEX runs_by_first_wall ON runs (first_wall);
    CREATE INDEX runs_by_last_wall ON runs (last_wall);
    CREATE INDEX runs_by_home ON runs (lease_home) WHERE lease_home IS NOT NULL;
    CREATE INDEX runs_by_instance ON runs (lease_instance) WHERE lease_instance IS NOT NULL;
    CREATE INDEX runs_by_receipt ON runs (receipt);
    CREATE INDEX runs_by_seed ON runs (seed);

    -- The evidence. `data` is JSON as bytes: jsonb refuses a NUL and reorders keys. Entry 0's is its run's seed.
    CREATE TABLE entries (
        run bigint NOT NULL REFERENCES runs ON DELETE CASCADE,
        seq integer NOT NULL,
        at float8 NOT NULL,
        wall float8 NOT NULL,
        kind text COLLATE "C" NOT NULL,
        service text COLLATE "C",
        cause integer,
        data bytea,
        effect text COLLATE "C",
        record_kind text COLLATE "C",
        record_term text COLLATE "C",
        PRIMARY KEY (run, seq)
    );
    CREATE INDEX entries_by_kind ON entries (kind, run, seq);
    CREATE INDEX entries_by_service ON entries (service, run, seq) WHERE service IS NOT NULL;
    CREATE INDEX entries_by_effect ON entries (effect, run, seq) WHERE effect IS NOT NULL;
    CREATE INDEX entries_by_record ON entries (record_term, run, seq) WHERE record_term IS NOT NULL;
    CREATE INDEX entries_by_wall ON entries (run, wall, seq);

    -- Derived from the entries, and replaced whenever a run is correlated again.
    CREATE TABLE cases (
        run bigint NOT NULL REFERENCES runs ON DELETE CASCADE,
        seq integer NOT NULL,
        key text,
        via text NOT NULL,
        candidates bytea,
        key_term text COLLATE "C",
        PRIMARY KEY (run, seq)
    );
    CREATE INDEX cases_by_key ON cases (key_term, run, seq) WHERE key_term IS NOT NULL;
    """,
    """
    -- What `greenroom observe` keeps. A watch is one workflow's.
    CREATE TABLE watches (
        number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        workflow text COLLATE "C" NOT NULL UNIQUE,
        setup bytea NOT NULL
    );
    CREATE TABLE watched (
        watch bigint NOT NULL REFERENCES watches ON DELETE CASCADE,
        service text COLLATE "C" NOT NULL,
        state bytea NOT NULL,
        PRIMARY KEY (watch, service)
    );
    -- The requests still to make, which are the cursor. One without data was made, and is not made again.
    CREATE TABLE reads (
        watch bigint NOT NULL REFERENCES watches ON DELETE CASCADE,
        service text COLLATE "C" NOT NULL,
        id text COLLATE "C" NOT NULL,
        due float8 NOT NULL,
        ticket text COLLATE "C" NOT NULL,
        data bytea,
        PRIMARY KEY (watch, service, id)
    );
    CREATE INDEX reads_by_due ON reads (watch, service, due) WHERE data IS NOT NULL;
    CREATE TABLE sightings (
        watch bigint NOT NULL REFERENCES watches ON DELETE CASCADE,
        record text COLLATE "C" NOT NULL,
        name text COLLATE "C" NOT NULL,
        first_seen float8 NOT NULL,
        last_seen float8 NOT NULL,
        asked float8 NOT NULL,
        data bytea NOT NULL,
        PRIMARY KEY (watch, record, name)
    );
    CREATE TABLE reports (
        number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        watch bigint NOT NULL REFERENCES watches ON DELETE CASCADE,
        key text COLLATE "C" NOT NULL,
        identity text COLLATE "C" NOT NULL,
        at float8 NOT NULL,
        wall float8 NOT NULL,
        data bytea NOT NULL,
        UNIQUE (watch, key, identity)
    );
    -- How a record or a case is found from another.
    CREATE TABLE leads (
        watch bigint NOT NULL REFERENCES watches ON DELETE CASCADE,
        term text COLLATE "C" NOT NULL,
        node text COLLATE "C" NOT NULL,
        PRIMARY KEY (watch, term, node)
    );
    """,
)


async def migrate(connection: "Connection", place: str) -> None:
    """Bring the schema up to date, inside the caller's transaction. Other first openers wait their turn."""
    await connection.execute(f"SET LOCAL lock_timeout = 0; SELECT pg_advisory_xact_lock({_LOCK})")
    encoding = await connection.fetchval("SHOW server_encoding")
    if encoding not in ("UTF8", "SQL_ASCII"):
        raise StoreError(f"{place}: the database's encoding is {encoding}. Create one with ENCODING 'UTF8'.")
    # Asked first, because IF NOT EXISTS needs the right to create even where there is nothing to create.
    if not await connection.fetchval("SELECT 1 FROM pg_namespace WHERE nspname = 'greenroom'"):
        await connection.execute("CREATE SCHEMA greenroom")
    if not await connection.fetchval(
        "SELECT 1 FROM pg_tables WHERE (schemaname, tablename) = ('greenroom', 'migrations')"
    ):
        await connection.execute("CREATE TABLE greenroom.migrations (number integer PRIMARY KEY)")
    version = await connection.fetchval("SELECT coalesce(max(number), 0) FROM migrations")
    if version > len(MIGRATIONS):
        raise StoreError(
            f"{place}: a newer Greenroom made this store (schema {version}; this one knows {len(MIGRATIONS)}). "
            "Upgrade Greenroom, or set GREENROOM_DATABASE_URL to another database."
        )
    for number, script in enumerate(MIGRATIONS[version:], start=version + 1):
        await connection.execute(f"{script}; INSERT INTO migrations VALUES ({number})")
