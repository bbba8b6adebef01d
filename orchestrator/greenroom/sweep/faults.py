"""Which faults fit a point, and the order in which they are tried."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from greenroom.play.file.plan import App
from greenroom.sweep.points import Point

RETRIES = "+retries"
"""Ends the name of a fault that also hits all the retries of its call."""
OUTAGE = 5.0
"""The least number of seconds for which such a fault lasts."""
_LONGEST_REORDER = 30

_DECISIONS = ("withhold", "twice", "reject", "stranger", "twice_at_once", "early")
_AFTER_COMMIT = ("lose_reply", "kill_after", "error_after", "timeout_after")
_BEFORE_COMMIT = (
    "refuse",
    "rate_limit",
    "kill_before",
    "slow",
    "server_error",
    "reset",
    "auth_error",
    "timeout_before",
)
_ONCE_ONLY = ("kill_before", "kill_after", "slow", "fail_later")
_MAIL = ("lose_reply", "kill_after", "defer", "reject")
_ORDER = (
    *("withhold", "twice", "lose_reply", "kill_after", "stranger", "reject", "refuse", "duplicate", "kill_before"),
    *("rate_limit", "fail_later", "bad_signature", "reorder_last", "reorder", "drop", "slow", "twice_at_once"),
    *("duplicate_at_once", "early", "defer", "error_after", "server_error", "reset", "auth_error", "delay"),
    *("timeout_after", "timeout_before"),
)
COLUMNS = tuple(name + end for name in _ORDER for end in ("", RETRIES))
"""Every fault's name, with those that have found most first."""


@dataclass(frozen=True)
class Fitting:
    """`move` is the fault as a schedule holds it. With a `gap` it cannot be played, for that reason."""

    name: str
    move: dict[str, Any]
    gap: str | None = None


def fitting(point: Point, app: App) -> Iterator[Fitting]:
    aim: dict[str, Any] = {"when": point.when}
    aim |= {"target": point.target} if point.target else {}
    aim |= {"nth": point.nth} if point.nth > 1 else {}
    for name, more, gap in _faults(point):
        move = {"when": point.when, "do": name} | aim | more
        yield Fitting(name, move, gap)
        if point.kind in ("call", "mail") and name not in _ONCE_ONLY:
            yield Fitting(name + RETRIES, move | {"times": "retries", "lasts": f"{max(OUTAGE, app.patience):g}s"})


def _faults(point: Point) -> Iterator[tuple[str, dict[str, Any], str | None]]:
    traits = point.traits
    match point.kind:
        case "call":
            yield from ((name, more, None) for name, more in _on_call(point))
        case "mail":
            yield from ((name, {}, None) for name in _MAIL)
        case "webhook":
            yield from ((name, more, None) for name, more in _on_webhook(traits))
        case "checkpoint":  # to the app, a kill before the checkpoint is recorded is the very same kill
            yield "kill_after", {}, None
        case "decision" | "step":
            gaps = traits.get("gaps", dict.fromkeys(_DECISIONS))
            yield from ((name, {}, gaps.get(name)) for name in _DECISIONS if gaps.get(name, "") is not None)
            if traits["kill"]:
                yield "kill_before", {}, None


def _on_call(point: Point) -> Iterator[tuple[str, dict[str, Any]]]:
    """A read changes nothing, so to fail it after its answer is to fail it before."""
    for name in (*_BEFORE_COMMIT, *(_AFTER_COMMIT if point.write else ())):
        if point.traits["starting"] and not name.startswith("kill"):
            continue  # to refuse to start is a fair answer to an error, and nothing here would start the app again
        if name != "refuse":
            yield name, {}
        elif point.traits["code"] is not None:
            yield name, {"code": point.traits["code"]}
    if any(made.startswith("refund.issued") for made in point.made):
        yield "fail_later", {}


def _on_webhook(traits: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    if traits["signed"]:
        yield "bad_signature", {}
    if traits["by_person"]:  # the vendor sends a click once; what a person may do is laid on the step
        return
    yield from ((name, {}) for name in ("duplicate", "duplicate_at_once", "drop", "delay"))
    if waits := traits["waits"]:
        yield "reorder", _hold(waits[0])
    if len(waits) > 1:
        yield "reorder_last", {"do": "reorder", "behind": len(waits)} | _hold(waits[-1])


def _hold(wait: float) -> dict[str, str]:
    """Long enough for a webhook that came so much later in the clean play, on a busier machine too."""
    return {"hold": f"{min(5 * math.ceil((2 * wait + 2) / 5), _LONGEST_REORDER)}s"}
