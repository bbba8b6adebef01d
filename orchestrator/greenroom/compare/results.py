"""What a comparison gives. As JSON, these are what `greenroom compare --json` and the control API answer."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from greenroom.judge.business import Value

Result = Literal["same", "different", "inconclusive"]
Outcome = Literal["agrees", "differs", "accepted", "not judged"]

END = "end"
RESULTS: tuple[Result, ...] = ("same", "different", "inconclusive")
NO_CASES = "No case has a checkpoint in this period. Run `greenroom observe`, or give an earlier --since."


@dataclass(frozen=True)
class Row:
    """One fact at one boundary. `note` says why it was not judged, or gives the reason for which it was accepted.

    Where it was not judged, `production` is null if nothing is known, and otherwise one of its possible values.
    """

    fact: str
    rehearsal: Value
    production: Value
    outcome: Outcome
    note: str | None = None


@dataclass(frozen=True)
class Point:
    """A boundary: one of the rehearsal's checkpoints or, last, `end`. `at` is null if production has not reached it."""

    name: str
    at: str | None
    facts: list[Row]


@dataclass(frozen=True)
class Boundary:
    """`last_agreed` is null if the very first boundary differs."""

    last_agreed: str | None
    first_different: str


@dataclass(frozen=True)
class Difference:
    """A fact, at the first boundary where it has these two values. `accepted` is the reason, if it was accepted."""

    boundary: str
    fact: str
    rehearsal: Value
    production: Value
    accepted: str | None = None


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """`reasons` say what decided the result and, if it is inconclusive, how to get what is missing.

    `table` has every fact at every boundary, side by side. It is empty if no scenario could be chosen, or the capture
    is not fresh and whole. `as_of` is the time up to which every service was read.
    """

    result: Result
    reasons: list[str]
    boundary: Boundary | None = None
    differences: list[Difference] = field(default_factory=list)
    key: str
    receipt: str
    scenario: str | None = None
    run: str | None = None
    as_of: str | None = None
    judged: int = 0
    not_judged: int = 0
    table: list[Point] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def overall(results: Iterable[Result]) -> Result:
    """Different outranks inconclusive, which outranks same. No case at all is not same."""
    found = set(results)
    return "different" if "different" in found else "same" if found == {"same"} else "inconclusive"
