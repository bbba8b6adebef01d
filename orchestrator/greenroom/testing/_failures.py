"""How a verdict, or a mistake, fails a test."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import pytest
from rich.console import Console

from greenroom.errors import InputError
from greenroom.report.findings import Findings
from greenroom.report.terminal import print_advice, print_findings
from greenroom.report.text import printable


class NotHeld(AssertionError):
    def __init__(self, verdict: str, message: str) -> None:
        super().__init__(f"{verdict}: {message}")
        self.greenroom_verdict = verdict


def not_held(verdict: str, found: Findings, more: Mapping[str, str], advice: Sequence[str] = ()) -> NotHeld:
    """The first line stands alone, since pytest's summary shows no more."""
    reasons = [*(f"{v.check.name}: {v.check.reason}" for v in found.violations), *(d.reason for d in found.doubts)]
    text = io.StringIO()
    console = Console(file=text, force_terminal=False, color_system=None)
    print_findings(console, found, more)
    print_advice(console, advice)
    return NotHeld(verdict, f"{printable(next(iter(reasons), ''))}\n{text.getvalue().rstrip()}")


def failure(message: str, verdict: str = "inconclusive") -> BaseException:
    """For where no line of the test is at fault."""
    failed = pytest.fail.Exception(message, pytrace=False)
    vars(failed)["greenroom_verdict"] = verdict
    return failed


def unjudged() -> BaseException:
    return failure("inconclusive: the mark's checks were never judged. Have the test ask for Greenroom's `world`.")


def shows_nothing(error: BaseException) -> bool:
    return isinstance(error, InputError) or getattr(error, "greenroom_verdict", None) == "inconclusive"


@contextmanager
def mistakes_shown() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise failure(str(error)) from None
