"""The judge: pure functions of a run's entries."""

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
from greenroom.judge.results import Attribution, CheckResult, Judgement

__all__ = [
    "Attribution",
    "Check",
    "CheckResult",
    "DefinitionError",
    "Judgement",
    "Pattern",
    "Problem",
    "Reference",
    "parse_check",
    "parse_claim",
    "parse_pattern",
    "references",
]
