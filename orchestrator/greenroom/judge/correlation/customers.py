"""Whose each case is."""

from collections import defaultdict
from dataclasses import dataclass, field

from greenroom.judge.correlation.graph import Graph, Owners


@dataclass
class _Known:
    customers: set[str] = field(default_factory=set)
    services: set[str] = field(default_factory=set)
    addresses: set[str] = field(default_factory=set)


class Customers:
    """The customers of each case, by one standard of evidence."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._known: dict[str, _Known] = {}
        self._keys: dict[str, set[str]] = defaultdict(set)

    def __contains__(self, key: str) -> bool:
        return key in self._known

    def add(self, key: str, owners: Owners) -> None:
        names = self._graph.names(owners)
        if names:
            known = self._known.setdefault(key, _Known())
            known.customers.update(owners.customers)
            known.services.update(_service(customer) for customer in owners.customers)
            known.addresses |= names.difference(owners.customers)
            for name in names:
                self._keys[name].add(key)

    def fit(self, key: str, owners: Owners) -> bool | None:
        """True for the case's own customer, False for another, and None where nothing tells."""
        known = self._known.get(key)
        if known is None:
            return None
        fits = {self._fit(known, customer) for customer in owners.customers} - {None}
        if fits:
            return True in fits
        if not known.addresses.isdisjoint(owners.addresses):
            return True
        fits = {self._fit(known, holder) for name in owners.addresses for holder in self._graph.holders.get(name, ())}
        return True in fits if fits - {None} else None

    def cases(self, owners: Owners) -> set[str]:
        """The cases whose own customer this is."""
        if not self._known:
            return set()
        near: set[str] = set().union(*(self._keys.get(name, ()) for name in self._graph.names(owners)))
        return {key for key in near if self.fit(key, owners)}

    def _fit(self, known: _Known, customer: str) -> bool | None:
        if customer in known.customers:
            return True
        if _service(customer) in known.services:
            return False
        addresses = self._graph.addresses.get(customer)
        return not known.addresses.isdisjoint(addresses) if addresses and known.addresses else None


def _service(record: str) -> str:
    return record.partition("/")[0]
