"""Judges each credit alone, and never looks at the earlier ones."""

from bugs import replaces
from desk import plans


@replaces(plans)
def recent_credits(customer: str, now: float) -> int:
    return 0
