"""Calendar days, as `YYYY-MM-DD` in a seller's time zone, and the cadences by which they are billed."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

from greenroom_core.months import months_after

_DAYS = {"DAILY": 1, "WEEKLY": 7, "EVERY_TWO_WEEKS": 14, "THIRTY_DAYS": 30, "SIXTY_DAYS": 60, "NINETY_DAYS": 90}
MONTHS = {
    "MONTHLY": 1,
    "EVERY_TWO_MONTHS": 2,
    "QUARTERLY": 3,
    "EVERY_FOUR_MONTHS": 4,
    "EVERY_SIX_MONTHS": 6,
    "ANNUAL": 12,
    "EVERY_TWO_YEARS": 24,
}


def zone(name: str) -> tzinfo:
    return UTC if name == "UTC" else ZoneInfo(name)


def day_at(moment: float, timezone: str) -> str:
    return datetime.fromtimestamp(moment, zone(timezone)).date().isoformat()


def midnight(day: str, timezone: str) -> float:
    return datetime.combine(date.fromisoformat(day), time(), zone(timezone)).timestamp()


def days_between(first: str, second: str) -> int:
    return (date.fromisoformat(second) - date.fromisoformat(first)).days


def after_cycles(anchor: str, cadence: str, cycles: int) -> str:
    """Counted from the anchor, so that the 31st comes back after a shorter month."""
    start = date.fromisoformat(anchor)
    if cadence in _DAYS:
        return (start + timedelta(_DAYS[cadence] * cycles)).isoformat()
    return months_after(start, MONTHS[cadence] * cycles).isoformat()


def cycles_until(anchor: str, cadence: str, day: str) -> int:
    """The number of the first cycle that begins on or after a day."""
    cycles = max(days_between(anchor, day), 0) // (_DAYS.get(cadence) or 31 * MONTHS[cadence])
    while after_cycles(anchor, cadence, cycles) < day:
        cycles += 1
    return cycles
