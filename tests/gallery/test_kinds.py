import asyncio

import pytest

from tests.gallery.kinds import PINS
from tests.gallery.support import rehearse

SAMPLE = ("crash-repeats-effect", "double-click-executes-twice", "first-page-only", "old-webhook-overwrites-new")


@pytest.mark.parametrize(
    "kind", [pytest.param(kind, marks=[] if kind in SAMPLE else pytest.mark.slow) for kind in PINS]
)
async def test_the_bug_is_caught_for_its_own_cause_where_the_correct_desk_holds(kind):
    pin = PINS[kind]
    faulty, correct = await asyncio.gather(
        rehearse(pin.scenario, *pin.schedule, bug=kind), rehearse(pin.scenario, *pin.schedule)
    )
    check = faulty.checks[pin.check]
    assert (check.verdict, check.failure) == ("violated", pin.failure), check.reason
    assert "app-reported" not in check.basis
    assert pin.betrayed(faulty)
    correct.assert_held()
    assert not pin.betrayed(correct)
