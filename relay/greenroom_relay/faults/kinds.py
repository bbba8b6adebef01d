"""What each fault does to the call that it hits."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Behaviour:
    """In this order: the call is `delayed`; the twin `commits` it; the call is `held`; the app is `killed`.

    Then the app gets an `error`, or the twin's own reply if the call is `answered`, or else a closed connection.
    """

    delayed: bool = False
    commits: bool = False
    held: bool = False
    killed: bool = False
    error: Literal["auth_error", "rate_limit", "server_error", "refuse"] | None = None
    answered: bool = False
    doomed: bool = False
    """Whether the refund that the call makes stays pending, and then fails."""


BEHAVIOURS: dict[str, Behaviour] = {
    "rate_limit": Behaviour(error="rate_limit"),
    "server_error": Behaviour(error="server_error"),
    "auth_error": Behaviour(error="auth_error"),
    "refuse": Behaviour(error="refuse"),
    "slow": Behaviour(delayed=True, commits=True, answered=True),
    "reset": Behaviour(),
    "timeout_before": Behaviour(held=True),
    "kill_before": Behaviour(killed=True),
    "lose_reply": Behaviour(commits=True),
    "error_after": Behaviour(commits=True, error="server_error"),
    "timeout_after": Behaviour(commits=True, held=True),
    "kill_after": Behaviour(commits=True, killed=True),
    "fail_later": Behaviour(commits=True, answered=True, doomed=True),
}
