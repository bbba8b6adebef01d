"""What was observed of one production case. These types are pure; `greenroom.observe.reading` reads them from a store.

All times are seconds since the epoch. `Entry.at` is on the vendor's clock. Every other time here is on the observer's,
with the clock error already allowed for, so any two of them can be compared as they are.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from greenroom.judge.results import Attribution
from greenroom_core.records import Record
from greenroom_core.trace import Entry


class Span(NamedTuple):
    """When something happened: at some moment from `earliest` to `latest`."""

    earliest: float
    latest: float

    def precedes(self, other: "Span") -> bool:
        """Whether it surely came first. Where neither precedes the other, either order is possible."""
        return self.latest < other.earliest


@dataclass(frozen=True)
class Coverage:
    """What was read of one service. Absence counts only from `since` to `until`, and only of `effects` and `kinds`."""

    service: str
    since: float | None = None
    until: float | None = None
    """Both are None until a pass has ended. `until` is when the last whole pass began, less lag and clock error."""
    lag: float = 0.0
    """How long the vendor may take to list a write."""
    clock_error: float = 0.0
    """How far the vendor's clock may be from the observer's: as declared, or more if more was measured."""
    problem: str | None = None
    """Why the last pass failed, and what to do. `since` and `until` are then those of the last pass that did not."""
    effects: frozenset[str] = frozenset()
    """The effects of which every one is seen. Others may appear, but their count means nothing."""
    kinds: frozenset[str] = frozenset()
    """The kinds of record that are read, such as `stripe/refund`."""
    channels: frozenset[str] | None = None
    """For a chat service, the names and ids of the channels that are read. None where there is no such bound."""


@dataclass(frozen=True)
class Gap:
    """Something of this case that is missing although the coverage may be whole. Both texts are sentences."""

    service: str | None
    what: str
    remedy: str


@dataclass(frozen=True)
class Capture:
    """One case as a trace in the format of docs/trace.md, on which the judge's `Facts` and `correlate` work.

    Like a rehearsal's trace it holds more than the case: all that was seen of the records that the case's checkpoints
    name or that carry its key, of the records linked to those, and of their customers, with the checkpoints of any
    other case among them. So a refund that the app never reported is there, and `cases` says whose each entry is.

    - Entry 0 is a `seed`. Its `records` are those made before their service was first observed, each in the earliest
      state that is known. An item's `unknown` lists the fields, if any, whose value before the record's first `change`
      cannot be known, such as the `status` that a subscription had before it was canceled. A `change` whose state
      had to be guessed has `unknown` too. The seed has no `history`: what happened to the customer within the coverage
      but before the case began stands as entries before its checkpoints.
    - A transaction's head is a `call` with `method: OBSERVED`, `by: None` and `write: True`. Its `change` and `effect`
      entries have `by: None` too, since vendors do not say who acted. No `record.changed` or `mail.sent` is made.
    - Records have the vendor's shape, cut down to ids, statuses, amounts, times, plans and metadata. Unless the file
      asks to keep them, an effect's `text` is None, and each e-mail address is a stable pseudonym.
    - A `checkpoint` has the relay's fields, with no `claims`. One that was resent with its `id` stands once, at its
      first arrival. Its `at` is the `at` that the app gave, or else its arrival. One that had a `decision` is followed
      by a `decision` entry, which is app-reported.

    Entries stand in the likeliest order, and one record's changes in their true order. Across records and checkpoints
    only `spans` tell the order: vendors stamp whole seconds, and some changes are known only to lie between two reads.
    """

    workflow: str
    key: str
    """As it stands in `entries` and `cases`. It differs from the key asked for only if that holds an address."""
    entries: tuple[Entry, ...] = ()
    cases: tuple[Attribution, ...] = ()
    """By `seq`, as `correlate(entries)` gives them."""
    spans: tuple[Span, ...] = ()
    """By `seq`. A transaction's entries share one."""
    records: Mapping[str, Record] = field(default_factory=dict)
    """By full name, the last state seen of each record that is or may be of this case, less those deleted."""
    coverage: Mapping[str, Coverage] = field(default_factory=dict)
    """By service, for each in the `production` section, read or not. It is empty if nothing was ever observed."""
    gaps: tuple[Gap, ...] = ()
    """A capture with a gap is not whole: a record that a checkpoint names has not been read, say."""

    @property
    def checkpoints(self) -> list[Entry]:
        """The case's own, oldest first. An unknown key has none."""
        return [entry for entry in self.entries if entry.kind == "checkpoint" and entry.data["key"] == self.key]

    @property
    def versions(self) -> frozenset[str | None]:
        """The checkpoints' `workflow_version`s, with None if one gave none. A deploy in mid-case gives two."""
        return frozenset(entry.data["workflow_version"] for entry in self.checkpoints)
