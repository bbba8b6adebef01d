"""Weighs the evidence, and ties each record to its case."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from greenroom.judge.correlation.customers import Customers
from greenroom.judge.correlation.evidence import NO_KEYS, Evidence, Keys
from greenroom.judge.correlation.graph import Graph, Owners, kind_of
from greenroom.judge.results import Via

DIRECT = ("runner", "named", "carried")


class Tie(NamedTuple):
    """The keys that the strongest evidence gives. With several, the case is one of them."""

    keys: Keys = NO_KEYS
    via: Via | None = None


UNTIED = Tie()


class Ties:
    def __init__(self, graph: Graph, evidence: Evidence) -> None:
        self._graph = graph
        self._evidence = evidence
        self._ties: dict[str, Tie] = {}
        self._kinds: dict[str, set[str]] = defaultdict(set)
        self._reported = Customers(graph)
        # Many records share one customer and one set of candidates, and must not each cost a pass over that set.
        self._admitted: dict[tuple[Keys, Owners], Keys] = {}
        self._cases: dict[Owners, Keys] = {}
        for record in dict.fromkeys([*evidence.runner, *evidence.incidental, *evidence.named, *evidence.carried]):
            self._tie_directly(record)
        self._link()

    def of(self, record: str) -> Tie:
        if (tie := self._ties.get(record)) is not None:
            return tie
        keys = self.cases_of(self._graph.owners(record))
        if not keys:
            return UNTIED
        return Tie(keys, "runner" if keys == frozenset(self._evidence.runner.get(record, ())) else "party")

    def cases_of(self, owners: Owners) -> Keys:
        """The cases whose own customer this is, by the runner's word or the app's."""
        if (keys := self._cases.get(owners)) is None:
            reported = self._admit(frozenset(self._reported.cases(owners)), owners)
            keys = self._cases[owners] = self._evidence.canonical(self._evidence.customers.cases(owners) | reported)
        return keys

    def admitted(self, keys: Collection[str], record: str) -> Keys:
        """The keys, less those whose customer the runner knows to be another than the record's."""
        if not keys:
            return NO_KEYS
        owners, keys = self._graph.owners(record), frozenset(keys)
        if not any(owners):
            return keys
        if (kept := self._admitted.get((keys, owners))) is None:
            kept = self._admitted[keys, owners] = self._admit(keys, owners)
        return kept

    def has_customer(self, key: str) -> bool:
        return key in self._evidence.customers or key in self._reported

    def is_outside(self, key: str, owners: Owners) -> bool:
        """Whether any evidence gives the case a customer, and these owners are not it."""
        fit = self._evidence.customers.fit(key, owners)
        return (self._reported.fit(key, owners) if fit is None else fit) is False

    def could_share(self, key: str, record: str) -> bool:
        """Whether a record that links to one case could be another's of that customer, as a charge's second refund."""
        near = [record, *self._graph.parents(record)]
        if any(key in self._evidence.said(each) for each in near):
            return True
        return self._kinds[key].isdisjoint(map(kind_of, near))

    def _admit(self, keys: Keys, owners: Owners) -> Keys:
        kept = frozenset(key for key in keys if self._evidence.customers.fit(key, owners) is not False)
        return keys if len(kept) == len(keys) else kept

    def _tie_directly(self, record: str) -> None:
        evidence = self._evidence
        levels = [
            Tie(frozenset(evidence.runner.get(record, ())), "runner"),
            Tie(self.admitted(evidence.incidental.get(record, ()), record), "runner"),
            Tie(self.admitted(evidence.named.get(record, ()), record), "named"),
            Tie(self.admitted(evidence.carried.get(record, ()), record), "carried"),
        ]
        tie = next((level for level in levels if level.keys), UNTIED)
        if self._graph.roles[record] == "case" and tie.keys:
            self._ties[record] = tie
        for key in levels[2].keys | levels[3].keys:
            self._report_customer(key, self._graph.owners(record))
        for key in evidence.canonical(tie.keys):
            self._kinds[key].add(kind_of(record))

    def _report_customer(self, key: str, owners: Owners) -> None:
        """Only customers count: a copy to the finance team does not make all its mail this case's."""
        each = [Owners(customers=(customer,)) for customer in owners.customers]
        if not each:
            each = [Owners(addresses=(name,)) for name in owners.addresses if name in self._graph.holders]
        for owner in each:
            if self._evidence.customers.fit(key, owner) is not False:
                self._reported.add(self._evidence.aliases.get(key, key), owner)

    def _link(self) -> None:
        """Spread the ties outwards, so that each record takes those of the nearest tied ones."""
        frontier = list(self._ties)
        while frontier:
            reached: dict[str, set[Keys]] = defaultdict(set)
            for record in frontier:
                for neighbour in self._graph.neighbours(record):
                    if neighbour not in self._ties:
                        reached[neighbour].add(self._ties[record].keys)
            frontier = []
            for record, offers in reached.items():
                if keys := self.admitted(offers.pop() if len(offers) == 1 else NO_KEYS.union(*offers), record):
                    self._ties[record] = Tie(keys, "linked")
                    frontier.append(record)
