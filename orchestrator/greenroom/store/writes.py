"""Writing a run's entries and cases, inside a transaction."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import orjson

from greenroom.judge.results import Attribution
from greenroom.store.database import Session
from greenroom.store.protocol import StoreError
from greenroom.store.terms import subject, term
from greenroom_core.seeding import seed_digest
from greenroom_core.trace import Entry

_ROWS_A_STATEMENT = 64
"""Few enough for the oldest SQLite's 999 values, and for a connection to keep the statement of each length."""


class NoSuchRun(StoreError, ValueError):
    """The caller's mistake, or else the run was pruned while it was being written."""


class Tail(NamedTuple):
    """Where a run's trace ends."""

    id: str
    number: int
    length: int
    first_wall: float | None
    last_wall: float | None


async def lock_runs(session: Session, condition: str, *values: object) -> list[Tail]:
    """Every writer locks its runs first, and in one order, so that no two wait for each other."""
    sql = f"SELECT {', '.join(Tail._fields)} FROM runs WHERE {condition} ORDER BY number + 0 {session.for_update}"
    return [Tail(*found) for found in await session.run(sql, *values)]


async def lock_run(session: Session, run: str) -> Tail:
    found = await lock_runs(session, "id = ?", run)
    if not found:
        raise NoSuchRun(f"There is no run {run!r} in the store. It may have been pruned just now.")
    return found[0]


async def add_entries(session: Session, batches: Iterable[tuple[Tail, Sequence[Entry]]]) -> None:
    rows: list[Sequence[object]] = []
    tails: list[Sequence[object]] = []
    for tail, entries in batches:
        if not entries:
            continue
        if any(entry.seq != seq for seq, entry in enumerate(entries, tail.length)):
            raise ValueError(f"The entries of run {tail.id} must go on from {tail.length}, one by one.")
        if tail.length == 0:
            await _keep_seed(session, tail.number, entries[0])
        rows += (_columns(tail.number, entry) for entry in entries)
        walls = [entry.wall for entry in entries] + [w for w in (tail.first_wall, tail.last_wall) if w is not None]
        tails.append((tail.length + len(entries), min(walls), max(walls), tail.number))
    await _insert(session, "entries", rows)
    await session.many("UPDATE runs SET length = ?, first_wall = ?, last_wall = ? WHERE number = ?", tails)


async def add_cases(session: Session, number: int, cases: Mapping[int, Attribution]) -> None:
    rows = [
        (number, seq, case.key, case.via, candidates, None if case.key is None else term(case.key))
        for seq, case in cases.items()
        if case.via is not None
        for candidates in [orjson.dumps(case.candidates) if case.candidates else None]
    ]
    await _insert(session, "cases", rows)


async def _insert(session: Session, table: str, rows: Sequence[Sequence[object]]) -> None:
    """SQLite's thread has to win back the interpreter after each statement, so one takes many rows."""
    for start in range(0, len(rows), _ROWS_A_STATEMENT):
        some = rows[start : start + _ROWS_A_STATEMENT]
        await session.run(_insertion(table, len(some), len(some[0])), *chain.from_iterable(some))


@cache
def _insertion(table: str, rows: int, columns: int) -> str:
    row = f"({', '.join('?' * columns)})"
    return f"INSERT INTO {table} VALUES {', '.join([row] * rows)}"


def _columns(number: int, entry: Entry) -> Sequence[object]:
    data = orjson.dumps(entry.data) if entry.seq else None
    evidence = (entry.seq, entry.at, entry.wall, entry.kind, entry.service, entry.cause, data)
    return number, *evidence, *subject(entry.kind, entry.data)


async def _keep_seed(session: Session, number: int, seed: Entry) -> None:
    digest = seed_digest(seed.data)
    if not await session.run("SELECT 1 FROM seeds WHERE sha256 = ?", digest):
        await session.run("INSERT INTO seeds VALUES (?, ?) ON CONFLICT DO NOTHING", digest, orjson.dumps(seed.data))
    await session.run("UPDATE runs SET seed = ? WHERE number = ?", digest, number)
