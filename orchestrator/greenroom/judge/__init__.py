"""The judge: pure functions of a run's entries."""

from greenroom.judge.correlation.cases import correlate, may_belong
from greenroom.judge.definitions import (
    Check,
    DefinitionError,
    Problem,
    Reference,
    parse_check,
    parse_claim,
    parse_pattern,
    references,
)
from greenroom.judge.patterns import Pattern
from greenroom.judge.progress import awaits_progress
from greenroom.judge.results import Attribution, CheckResult, Judgement
from greenroom.judge.verdicts import judge

__all__ = [
    "Attribution",
    "Check",
    "CheckResult",
    "DefinitionError",
    "Judgement",
    "Pattern",
    "Problem",
    "Reference",
    "awaits_progress",
    "correlate",
    "judge",
    "may_belong",
    "parse_check",
    "parse_claim",
    "parse_pattern",
    "references",
]
