"""How a run's records refer to each other and to customers. What was ever so counts at all times."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from greenroom.judge.facts import Facts

MAILTO = "mailto:"


class Owners(NamedTuple):
    """Whose a record is: customer records, and `mailto:` addresses that may or may not be a customer's.

    Both are sorted. Nearly every record has owners, and a tuple of one name takes a quarter of a set's memory.
    """

    customers: tuple[str, ...] = ()
    addresses: tuple[str, ...] = ()


class Carried(NamedTuple):
    """A text in which a key may stand, and the head of the transaction that first put it in the record."""

    record: str
    text: str
    head: int
    by_app: bool


NOBODY = Owners()


def kind_of(record: str) -> str:
    return "/".join(record.split("/", 2)[:2])


class Graph:
    def __init__(self, facts: Facts) -> None:
        self.roles: dict[str, str] = {}
        self.carried: dict[tuple[str, str], Carried] = {}
        self.addresses: dict[str, Collection[str]] = {}
        self.holders: dict[str, list[str]] = defaultdict(list)
        self._parents: dict[str, dict[str, None]] = defaultdict(dict)
        self._children: dict[str, list[str]] = defaultdict(list)
        self._parties: dict[str, Collection[str]] = {}
        self._first_parties: dict[str, Collection[str]] = {}
        self._ids: dict[str, list[str]] = defaultdict(list)
        self._owners: dict[str, Owners] = {}
        self._read(facts)
        self._keep_case_links()
        self._hand_down_owners()

    def parents(self, record: str) -> Iterable[str]:
        return self._parents.get(record, ())

    def neighbours(self, record: str) -> list[str]:
        return [*self.parents(record), *self._children.get(record, ())]

    def owners(self, record: str) -> Owners:
        return self._owners.get(record, NOBODY)

    def first_owners(self, record: str) -> Owners:
        """Whose a record was when it first appeared, which the app cannot have changed since."""
        queue, seen = deque([record]), {record}
        while queue:
            current = queue.popleft()
            if self.roles.get(current) == "party":
                return self.owners(current)
            if (owners := self._as_owners(self._first_parties.get(current, ()))) != NOBODY:
                return owners
            fresh = [parent for parent in self.parents(current) if parent not in seen]
            seen.update(fresh)
            queue += fresh
        return NOBODY

    def has_customer(self, owners: Owners) -> bool:
        return bool(owners.customers) or any(address in self.holders for address in owners.addresses)

    def names(self, owners: Owners) -> set[str]:
        """The customer records and all the addresses by which these owners can be recognised."""
        return {*owners.customers, *owners.addresses}.union(*(self.addresses.get(id, ()) for id in owners.customers))

    def resolve(self, name: object, service: str | None = None) -> list[str]:
        """The records that a full name or a bare id may mean. Shared ones are left out, as they never link."""
        found = [str(name)] if name in self.roles else self._ids.get(str(name), [])
        return [each for each in found if self.roles[each] != "shared" and each.startswith(service or "")]

    def _read(self, facts: Facts) -> None:
        for item in facts.seed.get("records", ()):
            self._add(item["record"], item.get("links") or {}, 0, by_app=False)
        for change in facts.of("change"):
            record, links, head = change.data["record"], change.data.get("links") or {}, facts.cause(change)
            if head is not None and head.kind == "delivery" and head.data.get("about"):
                # A vendor's notification is of the case that it is about, whatever its subject or thread says.
                links = {"role": "case", "records": head.data["about"]}
            self._add(record, links, change.cause or 0, by_app=facts.by_app(change))
        for effect in facts.of("effect"):
            if effect.data.get("customer") is not None:
                _gather(self._parties, effect.data["record"], self.resolve(effect.data["customer"], effect.service))

    def _add(self, record: str, links: Mapping[str, Any], head: int, *, by_app: bool) -> None:
        parties = links.get("parties", ())
        if record not in self.roles:
            self._first_parties[record] = parties
            for name in _bare_ids(record):
                self._ids[name].append(record)
        role = self.roles[record] = links.get("role", "shared")
        if role == "shared":
            return
        for text in map(str, links.get("carries", ())):
            self.carried.setdefault((record, text), Carried(record, text, head, by_app))
        _gather(self._parties, record, parties)
        if role == "case":
            self._parents[record].update(dict.fromkeys(links.get("records", ())))
        elif not (by_app and self.addresses.get(record)):
            # The app may give a customer a first address, but cannot make one customer into another.
            for address in parties:
                if address.startswith(MAILTO) and address not in self.addresses.get(record, ()):
                    _gather(self.addresses, record, (address,))
                    self.holders[address].append(record)

    def _keep_case_links(self) -> None:
        for record, parents in self._parents.items():
            self._parents[record] = {name: None for name in parents if self.roles.get(name) == "case"}
            for parent in self._parents[record]:
                self._children[parent].append(record)

    def _hand_down_owners(self) -> None:
        """A record that names no customer, such as a comment, is of its parent's."""
        for record, role in self.roles.items():
            if role != "shared":
                owners = self._as_owners(self._parties.get(record, ()))
                # A party that names a customer, as a payment method does, is that customer's and is none itself.
                self._owners[record] = Owners(owners.customers or (record,)) if role == "party" else owners
        queue = deque(record for record, owners in self._owners.items() if self.has_customer(owners))
        known = set(queue)
        while queue:
            parent = queue.popleft()
            for child in self._children.get(parent, ()):
                if child not in known:
                    known.add(child)
                    self._owners[child] = self._owners[parent]
                    queue.append(child)

    def _as_owners(self, parties: Collection[str]) -> Owners:
        if not parties:
            return NOBODY
        names = sorted(set(parties))
        customers = [name for name in names if self.roles.get(name) == "party"]
        return Owners(tuple(customers), tuple([name for name in names if name.startswith(MAILTO)]))


def _bare_ids(record: str) -> Collection[str]:
    """Nobody is told the mailbox's own numbers, so a bare 1 is a ticket and not the first mail."""
    if record.startswith("mailbox/"):
        return ()
    id = record.split("/", 2)[-1]
    return {id, id.rpartition("/")[2].rpartition(":")[2]}


def _gather(index: dict[str, Collection[str]], record: str, names: Collection[str]) -> None:
    """Add to a record's names. Most records keep their first, which are then neither copied nor changed."""
    known = index.setdefault(record, names)
    if isinstance(known, set):
        known.update(names)
    elif known != names:
        index[record] = {*known, *names}
