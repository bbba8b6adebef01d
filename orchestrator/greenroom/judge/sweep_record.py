"""The `sweep` section of a receipt. docs/sweep.md describes each field."""

from typing import Any, Literal, TypedDict

from greenroom.judge.results import Failure

Moves = list[dict[str, Any]]
"""A schedule's faults, as a schedule file holds them."""

PointKind = Literal["call", "mail", "webhook", "checkpoint", "decision", "step"]
State = Literal["held", "excused", "violated", "inconclusive", "gap", "same", "skipped", "untried"]


class PointRecord(TypedDict):
    id: str
    scenario: str
    kind: PointKind
    label: str
    when: str
    target: str | None
    occurrence: int
    step: str | None
    service: str | None
    write: bool
    shared_with: list[str]


class Cell(TypedDict):
    """One fault on one point. `fault` names the column."""

    point: str
    fault: str
    schedule: str
    state: State
    run: str | None
    finding: str | None
    reason: str | None


class ScheduleRecord(TypedDict):
    id: str
    scenario: str
    depth: int
    faults: Moves
    state: State
    run: str
    finding: str | None


class Finding(TypedDict):
    id: str
    scenario: str
    sentence: str
    failure: Failure
    check: str
    checks: list[str]
    schedule: Moves
    run: str
    file: str
    replays: int
    reproduced: int
    flaky: bool
    schedules: list[str]


class Gap(TypedDict):
    scenario: str
    point: str
    fault: str
    reason: str


class SkipRecord(TypedDict):
    """`rule` is the file's own entry, or null where the sweep left something out by itself."""

    scenario: str | None
    rule: dict[str, Any] | None
    reason: str
    cells: int


class Coverage(TypedDict):
    points: int
    cells: int
    tried: int
    untried: int
    gaps: int
    skipped: int
    deeper: int
    deeper_untried: int


class Scope(TypedDict):
    """What the sweep set out to do, and how it ended."""

    file_sha256: str
    selected: list[str]
    depth: int
    budget: float | None
    shard: list[int] | None
    stopped: Literal["budget", "fail_fast"] | None
    resumed: bool
    notes: list[str]


class Sweep(Scope):
    coverage: Coverage
    faults: list[str]
    points: list[PointRecord]
    cells: list[Cell]
    schedules: list[ScheduleRecord]
    findings: list[Finding]
    gaps: list[Gap]
    skips: list[SkipRecord]
