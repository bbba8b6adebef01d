"""What judging a trace gives."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

Verdict = Literal["held", "violated", "inconclusive"]
Failure = Literal["harm", "stall"]
Basis = Literal["twin", "mailbox", "runner", "app-reported"]
Via = Literal["runner", "named", "carried", "linked", "party", "ambiguous"]


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """Violated outranks inconclusive, which outranks held. No verdict at all is no pass."""
    found = set(verdicts)
    if "violated" in found:
        return "violated"
    return "held" if found == {"held"} else "inconclusive"


@dataclass(frozen=True, slots=True)
class Attribution:
    """The case of one entry. With `via: ambiguous` there is no key, and `candidates` lists the possible ones."""

    key: str | None = None
    via: Via | None = None
    candidates: tuple[str, ...] = ()


@dataclass(frozen=True)
class CheckResult:
    """`expected` and `recorded` are short phrases for a report; `reason` is a sentence that stands alone."""

    name: str
    definition: dict[str, Any]
    verdict: Verdict
    failure: Failure | None
    basis: tuple[Basis, ...]
    evidence: tuple[int, ...]
    reason: str
    expected: str
    recorded: str


@dataclass(frozen=True)
class Judgement:
    """`checks` holds the built-in ones too, and `keys` an attribution for each entry, by `seq`.

    `may_hide_harm` says that a check which stalled, or whose window never closed, could not rule out harm.
    """

    verdict: Verdict
    checks: tuple[CheckResult, ...]
    warnings: tuple[str, ...]
    keys: tuple[Attribution, ...]
    may_hide_harm: bool = False
