"""Where a world keeps its records: a table for each kind, in order of creation."""

from collections.abc import Callable, Hashable, Iterator
from functools import cache

from greenroom_core.records import Index, Kind, Record


class Table:
    """The records of one kind. An index is built when it is first used, so loading a table needs no twin."""

    def __init__(self) -> None:
        self.records: dict[str, Record] = {}
        self.position: dict[str, int] = {}  # deleted records keep theirs, and so still work as cursors
        self._order: list[str] = []
        self._indexes: dict[str, tuple[Index, dict[Hashable, set[str]]]] = {}

    def write(self, id: str, record: Record | None) -> None:
        old = self.records.get(id)
        for values_of, ids in self._indexes.values():
            for value in values_of(old) if old is not None else ():
                ids[value].discard(id)
            for value in values_of(record) if record is not None else ():
                ids.setdefault(value, set()).add(id)
        if record is None:
            self.records.pop(id, None)
            return
        self.records[id] = record
        if id not in self.position:
            self.position[id] = len(self._order)
            self._order.append(id)

    def ids(self, *, newest_first: bool, after: str | None) -> Iterator[str]:
        """Every id that ever stood here, from just beyond `after`."""
        if newest_first:
            positions = range((len(self._order) if after is None else self.position[after]) - 1, -1, -1)
        else:
            positions = range(0 if after is None else self.position[after] + 1, len(self._order))
        return (self._order[position] for position in positions)

    def lookup(self, kind: Kind, index: str, value: Hashable) -> set[str]:
        if index not in self._indexes:
            values_of = kind.indexes[index]
            ids: dict[Hashable, set[str]] = {}
            for id, record in self.records.items():
                for indexed in values_of(record):
                    ids.setdefault(indexed, set()).add(id)
            self._indexes[index] = (values_of, ids)
        return self._indexes[index][1].get(value, set())


class Tables:
    def __init__(self) -> None:
        self._tables: dict[tuple[str, str], Table] = {}
        self.of: Callable[[Kind], Table] = cache(lambda kind: self._named(kind.service, kind.name))

    def write(self, ref: str, record: Record | None) -> None:
        service, kind, id = ref.split("/", 2)
        self._named(service, kind).write(id, record)

    def items(self) -> Iterator[tuple[str, Record]]:
        """Every record with its reference."""
        for (service, kind), table in self._tables.items():
            for id, record in table.records.items():
                yield f"{service}/{kind}/{id}", record

    def _named(self, service: str, kind: str) -> Table:
        table = self._tables.get((service, kind))
        if table is None:
            table = self._tables[service, kind] = Table()
        return table
