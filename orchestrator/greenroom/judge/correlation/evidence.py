"""What the runner and the app each say about records and keys, before it is weighed."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from greenroom.judge.correlation.customers import Customers
from greenroom.judge.correlation.graph import MAILTO, Graph, Owners
from greenroom.judge.correlation.tokens import KeyFinder, texts
from greenroom.judge.facts import Facts
from greenroom_core.trace import Entry

Keys = frozenset[str]
NO_KEYS: Keys = frozenset()

_OPENING = ("ticket", "reply", "email")


class Meant(NamedTuple):
    """The case that a step acted for. Unless it is `sure`, it may be any of `keys`, or none.

    A step without a key has no `keys`. `card` is what the app says of the message that was clicked.
    """

    keys: Keys = NO_KEYS
    sure: bool = True
    card: Keys = NO_KEYS


def has_keys(entries: Iterable[Entry]) -> bool:
    """Whether the runner or the app names any key. Only keys that one of them names are looked for in records."""
    return any(
        entry.kind == "checkpoint" or entry.data.get("named" if entry.kind == "call" else "key") is not None
        for entry in entries
        if entry.kind in ("step", "decision", "checkpoint", "call")
    )


class Evidence:
    """Without `trust_app`, only what the app cannot have chosen."""

    def __init__(self, facts: Facts, graph: Graph, *, trust_app: bool) -> None:
        self._facts = facts
        self._graph = graph
        steps = [*facts.of("step:scenario"), *facts.of("step:begin"), *facts.of("decision")]
        self.runner_keys = frozenset(entry.data["key"] for entry in steps if entry.data.get("key"))
        self.app_keys: set[str] = set()
        self.customers = Customers(graph)
        self.runner: dict[str, set[str]] = defaultdict(set)
        self.incidental: dict[str, set[str]] = defaultdict(set)
        """What a `call` step created. It may well be another customer's, so it does not say whose the case is."""
        self.named: dict[str, set[str]] = defaultdict(set)
        self.listed: dict[str, set[str]] = defaultdict(set)
        """The part of `named` that comes from checkpoints."""
        self.carried: dict[str, set[str]] = defaultdict(set)
        self.written: dict[tuple[int, str], set[str]] = defaultdict(set)
        """The keys that one transaction put into one record."""
        self.meant: dict[int, Meant] = {}
        """By the `seq` of a step's `begin`, and of a decision."""
        self.aliases: dict[str, str] = {}
        """The runner's key for each name that the app has of its own. `canonical` may be asked once it is filled."""
        self._canonical: dict[Keys, Keys] = {}
        self._clicked: dict[str, str] = {}
        self._written_on: dict[str, set[str]] = {}
        self._trust_app = trust_app

        self._read_refs()
        self._read_steps()
        if trust_app:
            self._read_names()
        self.finder = KeyFinder(self.runner_keys | self.app_keys)
        self._read_carried()
        self._find_aliases()
        self._read_clicks()
        self._read_targets()

    def canonical(self, keys: Keys | set[str]) -> Keys:
        """The runner's names for these keys. Equal answers are one object, so comparing them takes no pass."""
        keys = frozenset(keys)
        if (found := self._canonical.get(keys)) is None:
            found = frozenset(self.aliases.get(key, key) for key in keys) if self.aliases else keys
            found = self._canonical[keys] = self._canonical.setdefault(found, found)
        return found

    def said(self, record: str) -> set[str]:
        """The keys that are named for a record or carried in it."""
        return self.named.get(record, set()) | self.carried.get(record, set())

    def _read_refs(self) -> None:
        if (key := self._facts.key) is not None:
            for name in self._facts.scenario.get("refs") or ():
                for record in self._graph.resolve(name):
                    self.runner[record].add(key)
                    self.customers.add(key, self._graph.first_owners(record))

    def _read_steps(self) -> None:
        heads = [*self._facts.of("step:act"), *self._facts.of("call")]
        for head in sorted(heads, key=lambda entry: entry.seq):
            step = self._facts.step(head)
            if step is None or not step.data.get("key"):
                continue
            changes = self._facts.caused(head.seq, "change")
            made = [change.data["record"] for change in changes if change.data["op"] == "create"]
            made = [record for record in made if self._graph.roles[record] == "case"]
            if step.data["do"] in _OPENING and head.service != "mailbox":
                self._read_opening(step, head.data.get("target"), made)
            else:
                for record in made:
                    self.incidental[record].add(step.data["key"])

    def _read_opening(self, step: Entry, ticket: str | None, made: list[str]) -> None:
        """A reply is of its ticket's case, unless the step gives a key itself. The customer is the requester."""
        key = step.data["key"]
        if (earlier := self.runner.get(ticket or "")) and not self._is_explicit(step):
            key = min(earlier)
        self.meant[step.seq] = Meant(frozenset([key]))
        for record in [*made, *self._graph.resolve(ticket)]:
            if not self.runner[record]:
                self.runner[record].add(key)
        owners = self._graph.first_owners(ticket or next(iter(made), ""))
        if not any(owners) and (sender := (step.data.get("fields") or {}).get("from")):
            owners = Owners(addresses=(MAILTO + str(sender).strip().casefold(),))
        self.customers.add(key, owners)

    def _read_names(self) -> None:
        for checkpoint in self._facts.of("checkpoint"):
            key = checkpoint.data["key"]
            self.app_keys.add(key)
            for name in checkpoint.data.get("refs") or ():
                records = self._graph.resolve(name)
                for record in records:
                    if len(records) == 1 or self.customers.fit(key, self._graph.owners(record)):
                        self.named[record].add(key)
                        self.listed[record].add(key)
        for call in self._facts.of("call"):
            if key := call.data.get("named"):
                self.app_keys.add(key)
                for change in self._facts.caused(call.seq, "change"):
                    if self._graph.roles[change.data["record"]] != "shared":
                        self.named[change.data["record"]].add(key)

    def _read_carried(self) -> None:
        for item in self._graph.carried.values():
            if (self._trust_app or not item.by_app) and (keys := self.finder.find(item.text)):
                self.carried[item.record] |= keys
                self.written[item.head, item.record] |= keys
                if item.by_app:
                    self.app_keys |= keys

    def _find_aliases(self) -> None:
        """An app that never uses a case's key may have a name of its own for that case, known by the customer."""
        unused = {key for key in self.runner_keys - self.app_keys if key in self.customers}
        owners: dict[str, set[Owners]] = {key: set() for key in self.app_keys - self.runner_keys}
        if not unused or not owners:
            return
        for record in {*self.named, *self.carried}:
            for key in owners.keys() & self.said(record):
                owners[key].add(self._graph.owners(record))
        alone = len(owners) == 1 and len(self.runner_keys) == 1
        for key, seen in owners.items():
            near = unused if alone else unused & set().union(*map(self.customers.cases, seen))
            fitting = [case for case in near if all(self.customers.fit(case, each) is not False for each in seen)]
            if len(fitting) == 1:
                self.aliases[key] = fitting[0]

    def _read_clicks(self) -> None:
        acts = [act for act in self._facts.of("step:act") if act.data["do"] not in _OPENING]
        for entry in sorted([*acts, *self._facts.of("decision")], key=lambda entry: entry.seq):
            step = self._facts.step(entry)
            card = entry.data.get("request" if entry.kind == "decision" else "target")
            meant = self.meant[entry.seq] = self._whose(entry.data.get("key"), card, step)
            if step is not None:
                self.meant[step.seq] = meant
            if card and meant.sure and meant.keys == {entry.data.get("key")} and card not in self._clicked:
                self._clicked[card] = entry.data["key"]
                if self._graph.roles.get(card) == "case" and len(meant.card) <= 1 and not self.runner.get(card):
                    self.runner[card] = set(meant.keys)

    def _whose(self, key: str | None, card: str | None, step: Entry | None) -> Meant:
        """A click lands on the newest button, which may be another case's. It is then never the step's own."""
        said = self.canonical(self.said(card)) if card else NO_KEYS
        if not key:
            return Meant(card=said)
        if not card or key in said:
            return Meant(frozenset([key]), card=said)
        hints = self._hints(card)
        if said:
            # Where the runner has reason to mean this very card, the app may have put the wrong key on it.
            return Meant(said, len(said) == 1 and key not in hints and not self._is_explicit(step), said)
        if hints and key not in hints:
            return Meant(hints | {key}, sure=False)
        return Meant(frozenset([key]))

    def _hints(self, card: str) -> Keys:
        """Weaker signs of a card's case: its text, its thread, and an earlier click."""
        keys = {self._clicked[card]} if card in self._clicked else set()
        if self._trust_app and (versions := self._facts.versions.get(card)):
            if card not in self._written_on:
                self._written_on[card] = self.finder.find_in(texts(versions[0][1]))
            keys.update(self._written_on[card], *map(self.said, self._graph.parents(card)))
        return self.canonical(keys)

    def _is_explicit(self, step: Entry | None) -> bool:
        """Whether a step has a key of its own, and not merely the scenario's."""
        return step is not None and (step.data["key"] != self._facts.key or "key" in (step.data.get("fields") or {}))

    def _read_targets(self) -> None:
        taken = {record for record, keys in self.runner.items() if keys}
        for decision in self._facts.of("decision"):
            meant, records = self.meant[decision.seq], self._graph.resolve(decision.data.get("target"))
            if meant.sure and meant.keys and len(records) == 1:
                key, owners = min(meant.keys), self._graph.first_owners(records[0])
                if records[0] not in taken:
                    self.runner[records[0]].add(key)
                if self.customers.fit(key, owners) is not False:
                    self.customers.add(key, owners)
