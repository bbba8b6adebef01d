"""What every store does. tests/store/test_contract.py holds each one to it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from greenroom.errors import InputError
from greenroom.judge.results import Attribution, Verdict
from greenroom_core.trace import Entry


class StoreError(InputError):
    """The store cannot be opened, read or written. The message says what to do."""


@dataclass(frozen=True)
class Run:
    """`started` is the real time, in seconds. `verdict` is None until the run is judged."""

    id: str
    scenario: str | None
    workflow: str
    workflow_version: str | None
    started: float
    verdict: Verdict | None = None
    receipt: str | None = None


@dataclass(frozen=True)
class Query:
    """Entries that meet every condition given. An ambiguous entry has no key, so no `key` finds it."""

    run: str | None = None
    key: str | None = None
    service: str | None = None
    kind: str | None = None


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


class Store(Protocol):
    """A write is whole or not at all, and durable once it returns. Any method may raise `StoreError`."""

    async def add_run(self, run: Run) -> None: ...

    async def append(self, run: str, entries: Sequence[Entry]) -> None:
        """Add the entries that follow those stored. Raises ValueError for an unknown run, a gap or a repeat."""

    async def set_cases(self, run: str, cases: Sequence[Attribution]) -> None:
        """Replace the run's derived index with an attribution for each entry, by `seq`."""

    async def set_verdict(self, run: str, verdict: Verdict) -> None: ...

    async def add_receipt(self, receipt: Mapping[str, Any]) -> None:
        """Keep a receipt, and note it on each of its runs."""

    async def receipt(self, id: str) -> dict[str, Any] | None: ...

    async def runs(self, prefix: str = "", *, limit: int = 1000) -> list[Run]:
        """The runs whose id begins with `prefix`, the last one added first."""

    async def entries(self, query: Query, *, after: str | None = None, limit: int = 1000) -> Page:
        """Entries by run, in the order in which the runs were added, and then by `seq`."""

    async def close(self) -> None: ...
