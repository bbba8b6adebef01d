"""Judging and correlation, at ten times the entries."""

import time
from collections.abc import Iterator
from functools import partial

from benchmarks.speed.target import alternating, report
from greenroom.cli.memory import collect_seldom
from greenroom.judge import judge
from greenroom_core.trace import Entry
from tests.judge.test_properties import many_cases, one_customer_with_many_cases, one_long_case

CASES = 120


def judging(rounds: int) -> Iterator[bool]:
    collect_seldom()
    for build in (many_cases, one_long_case, one_customer_with_many_cases):
        small, large = build(CASES), build(CASES * 10)
        took = alternating({"small": partial(_seconds, small), "large": partial(_seconds, large)}, rounds * 2 + 1)
        shape = f"judging {build.__name__.replace('_', ' ')}, {len(large):,} entries over {len(small):,}"
        yield report(shape, took["large"] / took["small"], most=12)


def _seconds(entries: list[Entry]) -> float:
    began = time.process_time()
    assert judge(entries).verdict == "held"
    return time.process_time() - began
