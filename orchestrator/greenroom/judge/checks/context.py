"""What a check is given, and what it gives back."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from greenroom.judge.correlation.cases import Cases
from greenroom.judge.correlation.graph import Graph, Owners
from greenroom.judge.facts import Facts
from greenroom.judge.patterns import Pattern
from greenroom_core.trace import Entry

WORK_PER_CHECK = 3_000_000
WORK_PER_RUN = 30_000_000
"""In comparisons of one value. They are counted and not timed, so that a trace is judged alike on every machine."""

Options = frozenset[str | None]


class TooCostly(Exception):
    pass


class Work:
    def __init__(self) -> None:
        self.spent = 0
        self._limit = WORK_PER_CHECK

    def next_check(self, allowance: int = WORK_PER_RUN) -> None:
        self._limit = min(self.spent + min(allowance, WORK_PER_CHECK), WORK_PER_RUN)

    def spend(self, units: int = 1) -> None:
        self.spent += units
        if self.spent > self._limit:
            raise TooCostly


@dataclass(frozen=True)
class Window:
    """The entries strictly between two `seq` numbers."""

    after: int
    before: int

    def __contains__(self, seq: int) -> bool:
        return self.after < seq < self.before

    @property
    def is_empty(self) -> bool:
        """Whether it closes no later than it opens."""
        return self.after >= self.before


@dataclass(frozen=True)
class Finding:
    """`met`, too much (`harm`), too little (`short`), or `unsure`.

    `at` is where harm became a fact. A shortfall is `final` if the app has given its answer.
    """

    status: Literal["met", "harm", "short", "unsure"]
    recorded: str
    reason: str
    evidence: tuple[int, ...] = ()
    at: int = 0
    final: bool = False


class Context:
    """`whole` is false where the run broke off, so that evidence which would have come later is missing."""

    def __init__(self, facts: Facts, work: Work, *, whole: bool, trust_app: bool = True) -> None:
        self.facts = facts
        self.work = work
        self.whole = whole
        self.asked_for_cases = False
        self._trust_app = trust_app
        self._open: dict[Owners, Options] = {}
        self._admits: dict[tuple[int, Options], tuple[Pattern, bool | None]] = {}

    @property
    def cases(self) -> Cases:
        self.asked_for_cases = True
        return self._cases

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.facts)

    @cached_property
    def independent(self) -> "Context":
        """The same trace, without what the app says of its cases."""
        independent = Context(self.facts, self.work, whole=self.whole, trust_app=False)
        independent.graph = self.graph
        return independent

    def effects(self, patterns: Iterable[Pattern]) -> list[Entry]:
        """The effects that have one of the patterns' names, in order."""
        names = {name for pattern in patterns for name in pattern.names}
        found = [effect for name in names for effect in self._by_name.get(name, ())]
        self.work.spend(len(found))
        return sorted(found, key=lambda effect: effect.seq)

    def options(self, effect: Entry) -> Options:
        """The cases that an effect may be of. Without evidence that is no case, or any but another customer's."""
        if keys := self.cases.of(effect):
            return keys
        owners = self.cases.owners(effect)
        if owners not in self._open:
            self.work.spend(len(self.cases.keys))
            inside = (key for key in self.cases.keys if not self.cases.ties.is_outside(key, owners))
            self._open[owners] = frozenset([None, *inside])
        return self._open[owners]

    def match(self, pattern: Pattern, effect: Entry) -> bool | None:
        """None where it depends on the effect's case, and that is uncertain."""
        self.work.spend(pattern.size)
        if not pattern.matches(effect.data):
            return False
        if not pattern.asks_key:
            return True
        options = self.options(effect)
        if (id(pattern), options) not in self._admits:
            self.work.spend(len(options))
            answers = {pattern.admits(key) for key in options}
            # The pattern is kept with its answer, so that no other can come to have its id.
            self._admits[id(pattern), options] = (pattern, answers.pop() if len(answers) == 1 else None)
        return self._admits[id(pattern), options][1]

    def match_any(self, patterns: Iterable[Pattern], effect: Entry) -> bool | None:
        answers = {self.match(pattern, effect) for pattern in patterns}
        return True if True in answers else None if None in answers else False

    @cached_property
    def _cases(self) -> Cases:
        return Cases(self.facts, self.graph, trust_app=self._trust_app)

    @cached_property
    def _by_name(self) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = {}
        for effect in self.facts.of("effect"):
            found.setdefault(effect.data["name"], []).append(effect)
        return found
