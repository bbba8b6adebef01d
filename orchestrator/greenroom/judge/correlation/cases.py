"""The case of each entry."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from greenroom.judge.correlation.evidence import NO_KEYS, Evidence, Keys, Meant, has_keys
from greenroom.judge.correlation.graph import NOBODY, Graph, Owners
from greenroom.judge.correlation.ties import DIRECT, UNTIED, Tie, Ties
from greenroom.judge.correlation.tokens import texts
from greenroom.judge.facts import Facts
from greenroom.judge.results import Attribution
from greenroom_core.trace import Entry

_STRENGTH = (*DIRECT, "linked", "party")


def correlate(entries: Sequence[Entry]) -> Sequence[Attribution]:
    """An attribution for each entry, by `seq`. On an unfinished trace it is provisional: later evidence may add."""
    if not has_keys(entries):
        return (Attribution(),) * len(entries)
    return Cases(Facts(entries)).attributions()


def may_belong(entries: Sequence[Entry], seqs: Iterable[int], key: str | None) -> list[int]:
    """Those of the entries at `seqs` that are, or may be, of the key's case."""
    seqs = list(seqs)
    if key is None:
        return seqs
    if all(entries[seq].kind == "checkpoint" for seq in seqs):
        return [seq for seq in seqs if entries[seq].data["key"] == key]
    cases = Cases(Facts(entries))
    return [seq for seq in seqs if cases.may_belong(entries[seq], key)]


class Cases:
    """Without `trust_app`, the cases as the runner alone knows them."""

    def __init__(self, facts: Facts, graph: Graph | None = None, *, trust_app: bool = True) -> None:
        self._facts = facts
        self._trust_app = trust_app
        self.graph = graph or Graph(facts)
        self.evidence = Evidence(facts, self.graph, trust_app=trust_app)
        self.ties = Ties(self.graph, self.evidence)
        self.keys = self.evidence.canonical(self.evidence.runner_keys | self.evidence.app_keys)
        self.anonymous = frozenset(key for key in self.keys if not self.ties.has_customer(key))
        """The cases that no evidence gives a customer."""

    def of(self, effect: Entry) -> Keys:
        """The case of an effect, or its candidates, each by the runner's name for it."""
        return self.evidence.canonical(self.tie(effect).keys)

    def owners(self, effect: Entry) -> Owners:
        return self.graph.owners(effect.data["record"])

    def rivals(self, effect: Entry) -> Keys:
        """The cases that an effect may yet be of, although the evidence points to another."""
        tie, record = self.tie(effect), effect.data["record"]
        found: set[str] = set()
        if tie.via == "linked":
            found.update(key for key in self.ties.cases_of(self.owners(effect)) if self.ties.could_share(key, record))
        if tie.keys and self.of(effect).isdisjoint(self.evidence.runner_keys):
            found |= self.anonymous - self.evidence.app_keys
        return frozenset(found) - self.of(effect)

    def may_belong(self, entry: Entry, key: str) -> bool:
        if entry.kind not in ("effect", "change"):
            keys = self._all[entry.seq].keys
            return key in keys or not keys
        if keys := self.of(entry):
            return self.evidence.aliases.get(key, key) in keys or key in self.rivals(entry)
        return not self.ties.is_outside(key, self.owners(entry))

    def attributions(self) -> tuple[Attribution, ...]:
        return tuple(map(cache(_attribution), self._all))

    def tie(self, entry: Entry) -> Tie:
        """For a change or an effect: its record's tie, made sharper by what its own transaction says."""
        record, head = entry.data["record"], self._facts.cause(entry)
        tie = self.ties.of(record)
        settled = tie.via == "runner" and self.graph.roles.get(record) == "case"
        if head is None or (settled and len(tie.keys) == 1):
            return tie
        named = self.ties.admitted(self._named(head).keys, record)
        if named and (not settled or named <= tie.keys):
            listed = self.ties.admitted(self.evidence.listed.get(record, ()), record)
            return Tie(named if settled or named <= listed else named | listed, "named")
        if written := self.ties.admitted(self.evidence.written.get((head.seq, record), ()), record):
            if self.graph.roles[record] == "party":
                return Tie(written, "carried")
            if written < tie.keys:
                return Tie(written, tie.via)
        return tie

    @cached_property
    def _all(self) -> list[Tie]:
        entries = self._facts.entries
        ties = [self.tie(entry) if entry.kind in ("change", "effect") else UNTIED for entry in entries]
        for entry in entries:
            if entry.kind in ("step", "decision"):
                ties[entry.seq] = self._of_step(entry)
            elif entry.kind == "checkpoint":
                ties[entry.seq] = Tie(frozenset([entry.data["key"]]), "named")
            elif entry.kind == "delivery":
                ties[entry.seq] = self._of_delivery(entry, UNTIED if entry.cause is None else ties[entry.cause])
            elif entry.kind in ("call", "clock"):
                ties[entry.seq] = self._of_head(entry, ties)
                if entry.cause is not None and entries[entry.cause].kind == "fault":
                    ties[entry.cause] = ties[entry.seq]
        return ties

    def _of_step(self, entry: Entry) -> Tie:
        step = entry if "key" in entry.data else self._facts.step(entry)
        if step is None:
            return UNTIED
        own = frozenset([step.data["key"]]) if step.data.get("key") else NO_KEYS
        begin = self._facts.step(step) if step.data.get("event") == "act" else step
        meant = self.evidence.meant.get(step.seq) or self.evidence.meant.get((begin or step).seq) or Meant(own)
        keys = (meant.keys if meant.sure else meant.keys | own) or meant.card
        return Tie(keys, "runner" if keys == own else "linked") if keys else UNTIED

    def _of_delivery(self, delivery: Entry, cause: Tie) -> Tie:
        about = self._of_records(delivery.data.get("about") or ())
        return cause if cause.keys and (cause.keys < about.keys or not delivery.data.get("about")) else about

    def _of_head(self, head: Entry, ties: list[Tie]) -> Tie:
        """A call or a timer is of the case of what it did, else of what it names or was shown."""
        if changes := self._facts.caused(head.seq, "change"):
            done = _common(ties[entry.seq] for entry in self._facts.caused(head.seq, "effect"))
            return done if done.keys else _common(ties[entry.seq] for entry in changes)
        if (step := self._facts.step(head)) is not None:
            return ties[step.seq]
        if (named := self._named(head)).keys or head.kind != "call":
            return named
        return self._of_records(head.data["shown"]) if head.data.get("shown") else self._of_request(head)

    def _of_request(self, call: Entry) -> Tie:
        """A call that was refused or faulted touched nothing, so what it asked for has to tell."""
        words = texts(call.data.get("params"))
        names = [*str(call.data["path"]).removesuffix(".json").split("/"), *(w for w in words if not w.isdigit())]
        records = [record for name in names for record in self.graph.resolve(name, call.service)]
        keys = frozenset(self.evidence.finder.find_in(words)) if call.data.get("write") else NO_KEYS
        for record in records:
            keys = self.ties.admitted(keys, record)
        return Tie(keys, "carried") if len(keys) == 1 else self._of_records(records)

    def _of_records(self, records: Sequence[str]) -> Tie:
        """The case that all the records have in common. A list that shows other customers too is no one's."""
        ties = [self.ties.of(record) for record in records]
        common = _common(ties)
        others = {self.graph.owners(record) for record, tie in zip(records, ties, strict=True) if not tie.keys}
        if not common.keys or others <= {NOBODY}:
            return common
        key = min(common.keys)  # stands for all the candidates, and is the same one in every process
        return UNTIED if any(self.ties.is_outside(key, owners) for owners in others) else common

    def _named(self, head: Entry) -> Tie:
        key = head.data.get("named") if self._trust_app and head.kind == "call" else None
        return Tie(frozenset([key]), "named") if key else UNTIED


def _common(ties: Iterable[Tie]) -> Tie:
    tied = {tie for tie in ties if tie.keys}
    if len(tied) <= 1:
        return tied.pop() if tied else UNTIED
    sharpest = min(tied, key=lambda tie: (len(tie.keys), _STRENGTH.index(tie.via)))
    keys = sharpest.keys.intersection(*(tie.keys for tie in tied))
    return Tie(keys, sharpest.via) if keys else UNTIED


def _attribution(tie: Tie) -> Attribution:
    if len(tie.keys) > 1:
        return Attribution(None, "ambiguous", tuple(sorted(tie.keys)))
    return Attribution(min(tie.keys), tie.via) if tie.keys else Attribution()
