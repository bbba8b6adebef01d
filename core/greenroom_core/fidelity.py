"""What a twin supplies to `greenroom fidelity`: its probes and gaps, and how to read its vendor's traffic."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Any, ClassVar, Literal
from urllib.parse import parse_qsl

from greenroom_core.clock import from_iso
from greenroom_core.errors import Invalid

Pairs = Sequence[tuple[str, str]]
Id = tuple[str, str]
"""An id's kind, and the id as text."""

CURSOR = "cursor"
"""The kind of an opaque token. It is mapped, but only its type is compared."""
LINK = "link"
"""The kind of a URL that the vendor hands out. A later call to its path goes to the URL that the twin handed out."""
CUT = "cut"
"""The kind under which `needs` names an object that a story made, but that the recording cut from a list."""


@dataclass(frozen=True)
class Ask:
    """A request, with at most one of `form`, `json` and `text`. It gets the credential unless `headers` has one."""

    method: str
    path: str
    query: Pairs = ()
    form: Pairs | None = None
    json: Any = None
    text: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Answer:
    """`body` is decoded JSON, else text, or None if empty. The names of `headers` are in lower case."""

    status: int
    body: Any = None
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Recorded:
    """One call of a recording. `raw` is its whole line, for the keys that only one vendor's recordings have."""

    cassette: str
    seq: int
    line: int
    ask: Ask
    answer: Answer
    raw: Mapping[str, Any]


@dataclass(frozen=True)
class Setup:
    """A request that is sent before a story's calls, at the time `at` if it has one, and is not judged.

    The ids in `shown` are mapped to those at the same places in its answer.
    """

    ask: Ask
    shown: Any = None
    at: float | None = None


@dataclass(frozen=True)
class Story:
    """Calls that share one fresh world, and what the account held before them.

    `seed` is as in a rehearsal file, and `ids` maps recorded ids to those of the seed.
    """

    calls: Sequence[Recorded]
    seed: Mapping[str, Any] = field(default_factory=dict)
    ids: Mapping[Id, str] = field(default_factory=dict)
    setup: Sequence[Setup] = ()


@dataclass(frozen=True)
class Account:
    """The user's own test account. `check` is a read that only a good credential passes; `secrets` are never shown.

    `handouts` are the other origins that the vendor's answers may lead to. They get no credential.
    """

    base_url: str
    headers: Mapping[str, str] = field(repr=False)
    secrets: Sequence[str] = field(repr=False)
    check: Ask
    handouts: Sequence[str] = ()


class Fidelity:
    """A field is named by its dotted path without list positions, such as `ticket.comments.author_id`.

    In a request, `a[0][b]` is the field `a.b`, and a segment of the path is the field `path.<the segment before it>`.
    A recording may hold any JSON, so no method may rely on an answer's shape.
    """

    folder: ClassVar[Path]
    """Holds `probes/*.yaml` and `gaps.yaml`."""
    encoding: ClassVar[Literal["form", "json"]] = "json"
    """How a recorded body that is an object was sent."""
    slack: ClassVar[float] = 10
    """The seconds by which two times may differ: a real call takes time, and a replayed one none."""

    def stories(self, recording: Sequence[Recorded]) -> Iterator[Story]:
        """Each call belongs to exactly one story. By default, a story is a cassette in an empty account."""
        cassettes: dict[str, list[Recorded]] = {}
        for call in recording:
            cassettes.setdefault(call.cassette, []).append(call)
        return (Story(sorted(calls, key=lambda call: call.seq)) for calls in cassettes.values())

    def unsupported(self, call: Recorded) -> str | None:
        """Why the twin does not claim to answer this call, such as an old version."""
        return None

    def request(self, call: Recorded) -> Ask:
        """What to send, still with the recorded ids."""
        return call.ask

    def kind(self, field: str, value: str | int) -> str | None:
        """The kind of id that this value is, if it is one. Ids need different kinds only where they can collide."""
        return None

    def needs(self, call: Recorded, named: Sequence[Id]) -> Iterable[Id]:
        """The objects that must exist for this call, given those that its request names."""
        return () if call.answer.status in (401, 404) else named

    def moment(self, call: Recorded, before: float | None) -> float | None:
        """When the call was made, if that shows. `before` is the story's time so far. The clock never goes back."""
        with suppress(ValueError, OverflowError):
            return parsedate_to_datetime(call.answer.headers.get("date", "")).timestamp()
        return None

    def time(self, field: str, value: str | float) -> float | None:
        """The moment that this value stands for, if it is a time. By default, ISO 8601 times are."""
        if isinstance(value, str) and value[10:11] == "T":
            with suppress(ValueError, OverflowError):
                return from_iso(value)
        return None

    def scope(self, value: Mapping[str, Any]) -> str | None:
        """A name at which the fields of this object start anew, so that they read the same wherever it is nested."""
        return None

    def error(self, answer: Answer) -> str | None:
        """The vendor's error code, or "" for a refusal without one. None for a success."""
        return "" if answer.status >= 400 else None

    def comparable(self, call: Recorded, body: Any) -> Any:
        """Applied to the recorded body and to the twin's, say to cut lists as the recording did. Changes neither."""
        return body

    def account(self, environment: Mapping[str, str]) -> Account:
        """Raises `Invalid`, without repeating it, for a credential that is missing or could touch real data."""
        raise Invalid("This twin's probes cannot run against a real account.")

    def undo(self, ask: Ask, answer: Answer) -> Sequence[Ask]:
        """The requests that remove what this call made in a real account. Later calls are undone first."""
        return ()

    def undo_next(self, ask: Ask, answer: Answer) -> Sequence[Ask]:
        """What follows a request of `undo`, such as a read of the object's state."""
        return ()

    def undone(self, answer: Answer) -> bool:
        """Whether this answer to a request of `undo` means that the object is gone."""
        return self.error(answer) is None or answer.status == 404


def pairs(value: str | Mapping[str, Any]) -> list[tuple[str, str]]:
    """A query or a form, from its encoded text or from nested values: `{"a": [{"b": 1}]}` is `a[0][b]=1`."""
    if isinstance(value, str):
        return parse_qsl(value, keep_blank_values=True)
    return [pair for name, item in value.items() for pair in _flattened(name, item)]


def _flattened(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, Mapping | list):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _flattened(f"{name}[{key}]", item)
    else:
        yield name, "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
