"""Records, their kinds, and how they refer to each other."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

Record = dict[str, Any]
"""One vendor object in the vendor's JSON shape. It is replaced on change and never mutated, at any depth."""

Actor = Literal["app", "person", "clock"]
Index = Callable[[Record], Iterable[Hashable]]


def by(name: str) -> Index:
    """An index on one top-level field. A record without a value there is left out."""
    return lambda record: () if record.get(name) is None else (record[name],)


def mailto(address: str) -> str:
    """An e-mail address as a party, which joins one customer across services."""
    return f"mailto:{address.strip().casefold()}"


@dataclass(slots=True)
class Links:
    """What a record offers to correlation.

    `role` is `case` for a record of one piece of business (a ticket, a refund, a message), `party` for a customer,
    and `shared` for what never links (a price, a channel, an agent).
    `records` are the references of the case records that it belongs to: a refund's charge, a reply's thread.
    `parties` say whose it is: references of customer records, and `mailto` addresses. A customer lists its address.
    `carries` are the texts in which a business key may stand, such as metadata values.
    """

    role: Literal["case", "party", "shared"] = "shared"
    records: tuple[str, ...] = ()
    parties: tuple[str, ...] = ()
    carries: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        links: dict[str, Any] = {"role": self.role}
        for name, values in (("records", self.records), ("parties", self.parties), ("carries", self.carries)):
            if values:
                links[name] = list(values)
        return links


@dataclass(frozen=True, eq=False)
class Kind:
    """A collection of records. An `internal` kind is the twin's own book-keeping: it makes no effect or `change`.

    For a `searched` kind the world remembers recent versions, so that the vendor's search can trail its writes.
    """

    service: str
    name: str
    id_of: Callable[[Record], str] = lambda record: str(record["id"])
    indexes: Mapping[str, Index] = field(default_factory=dict)
    links: Callable[[Record, "View"], Links] = lambda record, view: Links()
    internal: bool = False
    searched: bool = False

    def ref(self, id: str | int) -> str:
        """`service/kind/id`, the name of a record in traces and checks."""
        return f"{self.service}/{self.name}/{id}"

    def __repr__(self) -> str:
        return f"{self.service}/{self.name}"


@dataclass(slots=True)
class Change:
    """What one transaction did to one record. `before` is None for a creation, `after` for a deletion."""

    kind: Kind
    id: str
    before: Record | None
    after: Record | None

    @property
    def ref(self) -> str:
        return self.kind.ref(self.id)

    @property
    def record(self) -> Record:
        """The record as it was last seen."""
        return self.after if self.after is not None else self.before or {}

    def became(self, name: str, *values: object) -> bool:
        """Whether a field now has one of these values and did not before."""
        now = self.after is not None and self.after.get(name) in values
        return now and (self.before is None or self.before.get(name) not in values)


class View(Protocol):
    """Read access to a world's records."""

    def get(self, kind: Kind, id: str | int) -> Record | None: ...

    def scan(self, kind: Kind, *, newest_first: bool = False, after: str | int | None = None) -> Iterator[Record]: ...

    def find(self, kind: Kind, index: str, value: Hashable) -> list[Record]: ...
