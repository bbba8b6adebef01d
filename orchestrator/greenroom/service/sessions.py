"""How a browser proves that it was given the token, without holding it.

A browser sends a host's cookies to all of its ports, and the app under test is on one of them. So a session has two
halves: a random place in the path of its pages, and a cookie that is set for that path alone. The app is sent neither,
and neither opens anything without the other.
"""

import hmac
import re
import secrets
import time

COOKIE = "greenroom"
PLACE = re.compile(r"/s/[0-9a-f]{20}(?=/)")
SESSION_SECONDS = 7 * 86400
TICKET_SECONDS = 300
_SIGNED = re.compile(r"([0-9]{1,15})\.[0-9a-f]{40}")


def make_ticket(token: str) -> str:
    """For a link that signs one browser in, once and soon. It may then stand in a history or a list of processes."""
    return _signed(token, "ticket", _now())


class Sessions:
    """Nothing is stored, so sessions outlive a restart. A new token ends them all."""

    def __init__(self, token: str) -> None:
        self._token = token
        self._started = _now()
        self._redeemed: set[str] = set()

    def begin(self) -> tuple[str, str]:
        """A new session's place, and its cookie."""
        place = f"/s/{secrets.token_hex(10)}"
        return place, _signed(self._token, place, _now())

    def is_valid(self, place: str, cookie: str) -> bool:
        return self._made(place, cookie) > _now() - SESSION_SECONDS * 1000

    def redeem(self, ticket: str) -> bool:
        """One from before this start may have been used."""
        oldest = max(self._started, _now() - TICKET_SECONDS * 1000)
        if self._made("ticket", ticket) < oldest or ticket in self._redeemed:
            return False
        self._redeemed.add(ticket)
        return True

    def _made(self, purpose: str, given: str) -> int:
        """When this token signed it, or 0."""
        parts = _SIGNED.fullmatch(given)
        return (
            int(parts[1]) if parts and hmac.compare_digest(given, _signed(self._token, purpose, int(parts[1]))) else 0
        )


def _signed(token: str, purpose: str, made: int) -> str:
    return f"{made}.{hmac.new(token.encode(), f'pages {purpose} {made}'.encode(), 'sha256').hexdigest()[:40]}"


def _now() -> int:
    return time.time_ns() // 1_000_000
