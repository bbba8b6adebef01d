"""From scenarios to the plays that their `trials` ask for."""

from collections.abc import Iterable
from dataclasses import replace

from greenroom.play.file.app_parts import Trials
from greenroom.play.file.plan import Scenario


def with_count(scenarios: Iterable[Scenario], count: int | None) -> list[Scenario]:
    """The scenarios with that many trials each, and the `pass` that they have."""
    if count is None:
        return list(scenarios)
    shares = ((scenario, scenario.trials.share if scenario.trials else 1.0) for scenario in scenarios)
    return [replace(each, trials=Trials.model_validate({"count": count, "pass": share})) for each, share in shares]


def plays(scenarios: Iterable[Scenario]) -> list[Scenario]:
    return [
        replace(scenario, trial=number) if scenario.trials else scenario
        for scenario in scenarios
        for number in range(1, 1 + (scenario.trials.count if scenario.trials else 1))
    ]
