"""Scenarios that are played many times: their pass rates, and what they make of a rehearsal's verdict."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from statistics import NormalDist
from typing import Any, Literal, TypedDict

from greenroom.judge.results import CheckResult, Judgement, Verdict
from greenroom.judge.verdicts import UNFINISHED, UNREACHED

Outcome = Literal["held", "stalled", "harmed", "inconclusive"]

CONFIDENCE = 0.95

TrialsRecord = TypedDict(
    "TrialsRecord",
    {
        "scenario": str,
        "count": int,
        "pass": float,
        "held": int,
        "stalled": int,
        "harmed": int,
        "inconclusive": int,
        "rate": float,
        "interval": list[float],
        "verdict": Verdict,
        "reason": str,
    },
)


@dataclass(frozen=True)
class Trial:
    """One play of a scenario, of `count`, of which `share` must hold."""

    scenario: str
    number: int
    count: int
    share: float
    outcome: Outcome


def trial_of(scenario: Mapping[str, Any], judgement: Judgement) -> Trial | None:
    """From the data of a trace's `scenario` entry."""
    if (trial := scenario.get("trial")) is None:
        return None
    number, count, share = trial["number"], trial["count"], trial["pass"]
    if not (type(number) is int and type(count) is int and 1 <= number <= count < 2**32 and 0 < share <= 1):
        raise ValueError("its trial is out of range")
    return Trial(str(scenario["name"]), number, count, share, _outcome(judgement))


def _outcome(judgement: Judgement) -> Outcome:
    if judgement.verdict != "violated":
        return judgement.verdict
    if any(check.failure == "harm" for check in judgement.checks):
        return "harmed"
    return "inconclusive" if judgement.may_hide_harm or any(map(_may_hide_harm, judgement.checks)) else "stalled"


def _may_hide_harm(check: CheckResult) -> bool:
    """Whether a check was left open for another reason than that the scenario stalled."""
    if check.verdict != "inconclusive" or check.definition.keys() & {"saved", "checkpoint", "has"}:
        return False
    return check.reason != UNFINISHED and ("any" in check.definition or not check.recorded.endswith(UNREACHED))


def summarize(trials: Iterable[Trial]) -> list[TrialsRecord]:
    groups: dict[str, list[Trial]] = {}
    for trial in trials:
        groups.setdefault(trial.scenario, []).append(trial)
    return [_summary(group) for group in groups.values()]


def _summary(trials: list[Trial]) -> TrialsRecord:
    """A trial that is missing counts as inconclusive, and one that is there twice as the worse of the two."""
    count, share = max(trial.count for trial in trials), max(trial.share for trial in trials)
    ranked = sorted(trials, key=lambda trial: ("held", "stalled", "inconclusive", "harmed").index(trial.outcome))
    outcomes = Counter({trial.number: trial.outcome for trial in ranked}.values())
    held, stalled, harmed = outcomes["held"], outcomes["stalled"], outcomes["harmed"]
    unknown = count - held - stalled - harmed
    needed = math.ceil(Fraction(str(share)) * count)
    low, high = interval(held, count)
    verdict: Verdict
    if harmed:
        verdict, why = "violated", f"{harmed} did harm, which is never tolerated"
    elif held + unknown < needed:
        verdict, why = "violated", f"{needed} had to hold"
    elif unknown:
        verdict, why = "inconclusive", f"{unknown} could not be judged, and may have done harm"
    else:
        verdict, why = "held", f"{needed} had to hold, and none did harm"
    rate = f"{_percent(held / count)}; {CONFIDENCE:.0%} interval {_percent(low)} to {_percent(high)}"
    return {
        "scenario": trials[0].scenario,
        "count": count,
        "pass": share,
        "held": held,
        "stalled": stalled,
        "harmed": harmed,
        "inconclusive": unknown,
        "rate": round(held / count, 4),
        "interval": [round(low, 4), round(high, 4)],
        "verdict": verdict,
        "reason": f"{held} of {count} trials held ({rate}). {why}.",
    }


def interval(held: int, count: int) -> tuple[float, float]:
    """Wilson's score interval, which stays honest at 0% and 100%, where the usual one has no width."""
    z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    middle = held + z * z / 2
    spread = z * math.sqrt(held * (count - held) / count + z * z / 4)
    low, high = (middle - spread) / (count + z * z), (middle + spread) / (count + z * z)
    return 0.0 if held == 0 else low, 1.0 if held == count else high


def _percent(share: float) -> str:
    return f"{100 * share:.1f}".removesuffix(".0") + "%"
