"""A twin's `gaps.yaml`: what a replay leaves out, and the differences that are known."""

import re
from collections.abc import Iterable
from fnmatch import translate
from functools import cache

from greenroom.fidelity.files import OneOrMore, read_yaml
from greenroom_core.fidelity import Fidelity
from greenroom_core.values import Model


class LeftOut(Model):
    field: OneOrMore
    why: str


class Gap(Model):
    name: str
    route: OneOrMore
    field: OneOrMore
    why: str


class Gaps(Model):
    volatile: list[LeftOut] = []
    """Must be present and of the same type."""
    account: list[LeftOut] = []
    """Not compared at all."""
    gaps: list[Gap] = []

    def covering(self, route: str, field: str) -> Gap | None:
        return next(
            (gap for gap in self.gaps if any_of(gap.route).match(route) and any_of(gap.field).match(field)), None
        )


def load_gaps(vendor: Fidelity) -> Gaps:
    return read_yaml(vendor.folder / "gaps.yaml", Gaps)


def any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    """One expression for these shell patterns."""
    return _compiled(tuple(patterns))


@cache
def _compiled(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns)) or "(?!)")
