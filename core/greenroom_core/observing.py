"""What `greenroom observe` needs to know of a vendor. Like a twin, an observer does no I/O and keeps no state.

It says what to read, cuts each answer down to sightings, and later tells a record's history from its sightings. So
pages may be read in any order, and any number of times. Effects and links then come from the twin's own functions.
"""

import hmac
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal, NamedTuple

from greenroom_core.records import Kind, Record
from greenroom_core.values import Model

LONGEST_LABEL = 255
WEBHOOK_TOLERANCE = 300
MALFORMED = (LookupError, TypeError, ValueError, AttributeError, OverflowError)
"""What an observer raises on an answer of a shape that it does not expect."""


@dataclass(frozen=True)
class Read:
    """One request, as JSON that can be stored. With a `body` it is a search, which some vendors take as a POST.

    `cursor` holds the parameters that ask for a later page, and `place` what the observer keeps from page to page.
    A read `by_id` is current, and may find nothing. One to make `once` is not made again for a week.
    """

    path: str
    query: Mapping[str, str] = field(default_factory=dict)
    body: Record | None = None
    by_id: bool = False
    once: bool = False
    cursor: Mapping[str, str] = field(default_factory=dict)
    place: Record = field(default_factory=dict)

    def then(self, name: str, cursor: str | None, **place: Any) -> "Read | None":
        """The next page, if there is a cursor."""
        return replace(self, cursor={name: cursor}, place=place) if cursor else None


@dataclass(frozen=True)
class Sighting:
    """Something that was seen of the record `id`. A later one with the same `name` takes its place.

    `at` is the vendor's latest time stamp in it. `refers` are the records and `mailto:` addresses that it points to,
    and `carries` the texts in which a key may stand. Nothing is found by way of a `shared` record.
    """

    kind: Kind
    id: str
    name: str
    data: Record
    at: float = 0.0
    refers: Sequence[str] = ()
    carries: Sequence[str] = ()
    shared: bool = False


class Seen(NamedTuple):
    """A stored sighting's `data`. It was so by `first`, and still so at `last`."""

    name: str
    data: Record
    first: float
    last: float


@dataclass(frozen=True)
class Version:
    """A state that a record took `at` a time, or else at some moment from `earliest` to then. None is a deletion.

    `order` sorts those of one time stamp. Versions of one `batch` are one transaction. `unknown` fields are a guess.
    """

    after: Record | None
    at: float
    earliest: float | None = None
    order: int = 0
    batch: str | None = None
    unknown: Sequence[str] = ()


@dataclass(frozen=True)
class Page:
    """What one answer gave. `channels` are all the names and ids of those that this pass covers."""

    sightings: Sequence[Sighting] = ()
    reads: Sequence[Read] = ()
    next: Read | None = None
    channels: Sequence[str] | None = None


@dataclass(frozen=True)
class Watch:
    """A pass reads what changed from `since` on, in the `chosen` channels.

    The coverage began at `start`, and before this pass had the `covered` ones.
    """

    since: float
    start: float
    options: Any = None
    bodies: bool = False
    covered: Sequence[str] = ()
    chosen: Sequence[str] = ()


class Failure(NamedTuple):
    """A `passing` one is tried again. `code` is the vendor's word for it."""

    kind: Literal["passing", "denied", "missing", "refused"]
    code: str


class Unobservable(Exception):
    """The account cannot be observed as it was asked. The message says what to do."""


class NoOptions(Model):
    pass


class Observer(ABC):
    routes: ClassVar[Sequence[str]]
    """All that it may ask, as `GET /path/{id}`. The client sends nothing else."""
    kinds: ClassVar[Sequence[Kind]]
    effects: ClassVar[Sequence[str]]
    """The effects of which it sees every one."""
    origin_variable: ClassVar[str]
    origin: ClassVar[str | None] = None
    """The vendor's own, where all accounts share one."""
    token_variable: ClassVar[str]
    secret_variable: ClassVar[str]
    """It holds the secret that signs webhooks."""
    options: ClassVar[type[Model]] = NoOptions
    """Its own keys in the file's `production` section."""
    lag: ClassVar[float]
    rate: ClassVar[float]
    """Requests a second: well below the vendor's limit, which the app shares."""
    precision: ClassVar[float] = 1.0
    """The seconds by which a time stamp may be early, for being cut short."""
    retention: ClassVar[float | None] = None
    """How far back the vendor's lists go."""

    def headers(self, token: str, env: Mapping[str, str]) -> dict[str, str]:
        return {"Authorization": f"Bearer {token}"}

    def failure(self, status: int, body: Any) -> Failure | None:
        if status == 200:
            return None
        if status in (408, 409, 429) or (status >= 500 and status != 501):
            return Failure("passing", str(status))
        return Failure("denied" if status in (401, 403) else "missing" if status == 404 else "refused", str(status))

    @abstractmethod
    def begin(self, watch: Watch) -> Iterable[Read]:
        """The first reads of a pass."""

    @abstractmethod
    def fetch(self, name: str) -> Read | None:
        """How to read a record, by its full name or by a bare id that can only be this vendor's."""

    @abstractmethod
    def digest(self, read: Read, body: Record, watch: Watch) -> Page:
        """Keep no names, and no message bodies unless the watch asks. The caller hides e-mail addresses."""

    @abstractmethod
    def history(self, kind: Kind, seen: Sequence[Seen]) -> Sequence[Version]:
        """A record's states from its creation on, in the twin's shape, as far as its sightings tell."""

    @abstractmethod
    def is_signed(
        self, headers: Mapping[str, str], body: bytes, secret: str, env: Mapping[str, str], now: float
    ) -> bool:
        """Whether the vendor sent this webhook, and lately. `headers` have lower-case names."""

    @abstractmethod
    def hinted(self, payload: Record) -> Iterable[str]:
        """The full names of the records that a webhook tells of. Nothing else of it is believed."""

    def reply(self, payload: Record) -> Record:
        """The answer to a webhook."""
        return {}


def pick(record: Mapping[str, Any], names: str) -> Record:
    """Those fields, with None for any that is absent."""
    return {name: record.get(name) for name in names.split()}


def is_label(value: object) -> bool:
    """Whether a value that users fill freely is short enough to be a key or a setting, and so no message."""
    return not isinstance(value, str) or (len(value) <= LONGEST_LABEL and "\n" not in value)


def labels(values: Mapping[str, Any] | None) -> Record:
    return {name: value for name, value in (values or {}).items() if is_label(value)}


def same_signature(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())


def is_recent(stamp: str, now: float) -> bool:
    """Of a webhook's time, in whole seconds since the epoch."""
    return stamp.isascii() and stamp.isdigit() and len(stamp) < 15 and abs(now - int(stamp)) <= WEBHOOK_TOLERANCE
