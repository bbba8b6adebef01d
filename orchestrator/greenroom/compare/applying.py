"""Whether a scenario stands for a case: its `applies`, held against what is known of the case."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import orjson

from greenroom.judge.business import Story
from greenroom.judge.patterns import MISSING, lookup, satisfies
from greenroom.report.text import clip
from greenroom_core.records import Record

INTERVAL = "billing_interval"
DECISION = "decision"
_CADENCES = {
    "DAILY": "day",
    "WEEKLY": "week",
    "EVERY_TWO_WEEKS": "2 weeks",
    "THIRTY_DAYS": "30 days",
    "SIXTY_DAYS": "60 days",
    "NINETY_DAYS": "90 days",
    "MONTHLY": "month",
    "EVERY_TWO_MONTHS": "2 months",
    "QUARTERLY": "3 months",
    "EVERY_FOUR_MONTHS": "4 months",
    "EVERY_SIX_MONTHS": "6 months",
    "ANNUAL": "year",
    "EVERY_TWO_YEARS": "2 years",
}

Traits = Mapping[str, list[Any]]
"""Every value that a case has had under each name."""


@dataclass(frozen=True)
class Fit:
    """`against` are phrases on the conditions that the case fails. `open` names those of which nothing is known."""

    against: list[str]
    open: list[str]


def traits_of(story: Story) -> Traits:
    """What the checkpoints' `state` says, beside the decisions and the vendor's own word on the plan."""
    found = [
        item
        for report in story.reports
        if isinstance(state := report.data.get("state"), dict)
        for item in state.items()
    ]
    found += [(DECISION, decision.data["decision"]) for decision in story.decisions]
    found += [(INTERVAL, interval) for record in story.records.values() for interval in _intervals(record)]
    found += [(INTERVAL, _cadence(plan)) for plan in story.plans()]
    traits: dict[str, list[Any]] = {}
    for name, value in found:
        if value is not None:
            traits.setdefault(name, []).append(value)
    return traits


def fit(conditions: Mapping[str, Any], traits: Traits) -> Fit:
    """A name that has had several values must fit with each, so the app's word cannot overrule the vendor's."""
    against, open = [], []
    for path, wanted in conditions.items():
        name = path if path in traits else path.partition(".")[0]
        values = [value for each in traits.get(name, ()) if (value := lookup({name: each}, path)) is not MISSING]
        if wrong := [value for value in values if not satisfies(value, wanted, path)]:
            against.append(f"{path} is {_shown(wrong[0])}, not {_shown(wanted)}")
        elif not values:
            open.append(path)
    return Fit(against, open)


def _intervals(subscription: Record) -> Iterator[str]:
    items = lookup(subscription, "items.data")
    for item in items if isinstance(items, list) else ():
        if isinstance(recurring := lookup(item, "price.recurring"), dict) and recurring.get("interval"):
            every = recurring.get("interval_count") or 1
            yield recurring["interval"] if every == 1 else f"{every} {recurring['interval']}s"


def _cadence(plan: Record) -> str | None:
    """That of the last phase, since the earlier ones are trials and offers."""
    phases = lookup(plan, "subscription_plan_variation_data.phases")
    cadence = phases[-1].get("cadence") if isinstance(phases, list) and phases else None
    return None if cadence is None else _CADENCES.get(cadence, str(cadence))


def _shown(value: Any) -> str:
    if isinstance(value, dict) and list(value) == ["in"]:
        return clip(" or ".join(dict.fromkeys(map(_shown, value["in"]))), 200)
    return clip(value if isinstance(value, str) else orjson.dumps(value).decode(), 80)
