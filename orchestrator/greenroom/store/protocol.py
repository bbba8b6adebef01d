"""What every store does. tests/store/test_contract.py holds each one to it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from greenroom.errors import InputError
from greenroom.judge.results import Attribution, Verdict
from greenroom.store.observations import Observations
from greenroom_core.trace import Entry

if TYPE_CHECKING:
    from greenroom.store.browsing import Browser


class StoreError(InputError):
    """The store cannot be opened, read or written. The message says what to do."""


class StoreUnavailable(StoreError):
    """The database cannot be reached, and a write may or may not have been stored.

    The same store works again once the database is back, and whatever it reads then shows that write's final fate.
    """


class QueryError(InputError):
    """A query's `field` cannot be understood."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


@dataclass(frozen=True)
class Run:
    """`started` is the real time, in seconds. `verdict` is None until the run is judged. A run with a lease is open."""

    id: str
    scenario: str | None
    workflow: str
    workflow_version: str | None
    started: float
    verdict: Verdict | None = None
    receipt: str | None = None
    open: bool = False


@dataclass(frozen=True)
class Lease:
    """Who holds an open run, until a real time.

    `home` is a home's fingerprint, `instance` one process's id, and `port` the relay's port as it was asked for.
    """

    home: str
    instance: str
    port: int
    until: float


@dataclass(frozen=True)
class OpenRun:
    """`setup` is the JSON that the run's owner needs, beside the trace, to go on with it."""

    run: Run
    lease: Lease
    setup: dict[str, Any]


@dataclass(frozen=True)
class Query:
    """Entries that meet every condition given. An ambiguous entry has no key, so no `key` finds it.

    `effect` is an effect or a family. `record` is a full name or a bare id, and finds the record's changes and effects.
    `since` and `until` are real times: `since <= wall < until`. `after_seq` leaves out each run's entries up to it.
    """

    run: str | None = None
    key: str | None = None
    service: str | None = None
    kind: str | None = None
    effect: str | None = None
    record: str | None = None
    since: float | None = None
    until: float | None = None
    after_seq: int | None = None


@dataclass(frozen=True, slots=True)
class Row:
    """An entry, joined with its place in the derived index."""

    run: str
    entry: Entry
    case: Attribution


@dataclass(frozen=True)
class Page:
    """`next` is the `after` of the following page, or None on the last one."""

    rows: list[Row]
    next: str | None


@dataclass(frozen=True)
class RunPage:
    """`next` is the `after` of the following page, or None on the last one."""

    runs: list[Run]
    next: str | None


class Store(Protocol):
    """A write is whole or not at all, and durable once it returns. Any method may raise `StoreError`."""

    observations: Observations
    browse: "Browser"

    async def add_run(
        self,
        run: Run,
        *,
        lease: Lease | None = None,
        setup: Mapping[str, Any] | None = None,
        entries: Sequence[Entry] = (),
    ) -> None:
        """Add a run with its first entries. With a lease it is open. Raises ValueError if its id is taken."""

    async def append(self, run: str, entries: Sequence[Entry]) -> None:
        """Add the entries that follow those stored. Raises ValueError for an unknown run, a gap or a repeat."""

    async def append_open(self, instance: str, batches: Mapping[str, Sequence[Entry]]) -> set[str]:
        """Append to many runs in one commit. Returns those left out because `instance` no longer holds them.

        A gap or a repeat in a run that it holds raises ValueError, and nothing is stored.
        """

    async def open_runs(self, home: str) -> list[OpenRun]:
        """The open runs of a home, oldest first, whether their leases have run out or not."""

    async def take_over(self, run: str, instance: str, lease: Lease) -> bool:
        """Give the run a new lease, if `instance` still holds it."""

    async def renew(self, instance: str, until: float) -> None:
        """Move the end of every lease that `instance` holds."""

    async def close_run(self, run: str) -> None:
        """Drop the run's lease and set-up, if it has them."""

    async def set_cases(self, run: str, cases: Sequence[Attribution]) -> None:
        """Replace the run's derived index with an attribution for each entry, by `seq`."""

    async def update_cases(self, run: str, changed: Mapping[int, Attribution]) -> None:
        """Replace the attributions of some entries, by `seq`."""

    async def set_verdict(self, run: str, verdict: Verdict) -> None: ...

    async def add_receipt(self, receipt: Mapping[str, Any]) -> None:
        """Keep a receipt, and note it on each of its runs that is still stored."""

    async def receipt(self, id: str) -> dict[str, Any] | None: ...

    async def run(self, id: str) -> Run | None: ...

    async def runs(self, prefix: str = "", *, limit: int = 1000) -> list[Run]:
        """The runs whose id begins with `prefix`, the last one added first."""

    async def run_page(self, *, after: str | None = None, limit: int = 1000) -> RunPage:
        """All runs, the last one added first. Raises `QueryError` for a bad `after`."""

    async def trace(self, run: str) -> list[Entry]:
        """All of a run's entries. An unknown run has none."""

    async def entries(self, query: Query, *, after: str | None = None, limit: int = 1000) -> Page:
        """Entries by run, in the order in which the runs were added, and then by `seq`.

        Raises `QueryError` for a bad `after`.
        """

    async def delete_run(self, run: str, *, unless_held_at: float | None = None) -> bool:
        """Remove a run and its trace, unless it has a lease that lasts beyond that time. Says whether it did."""

    async def old_runs(self, *, before: float | None, keep: int, now: float) -> list[Run]:
        """Oldest first, the runs with no entry since `before` and no lease beyond `now`, less the last `keep` added."""

    async def receipt_uses(self) -> dict[str, int]:
        """For each receipt, how many stored runs it is noted on."""

    async def delete_unused(self, receipts: Sequence[str]) -> int:
        """Remove the seeds, and those of these receipts, that no run has. Returns the number of seeds."""

    async def ping(self) -> None:
        """Return if the database answers."""

    async def close(self) -> None: ...
