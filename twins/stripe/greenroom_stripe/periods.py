"""Billing periods: calendar intervals from an anchor, in UTC."""

from datetime import UTC, datetime

from greenroom_core.months import months_after
from greenroom_core.records import Record

HOUR = 3600
DAY = 24 * HOUR
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")  # whatever the locale


def next_boundary(anchor: int, recurring: Record, after: int) -> int:
    """The first end of a period that lies beyond `after`. A day that a month lacks falls to its last."""
    if anchor > after:
        return anchor
    interval: str = recurring["interval"]
    count: int = recurring["interval_count"]
    if interval in ("day", "week"):
        length = count * DAY * (7 if interval == "week" else 1)
        return anchor + ((after - anchor) // length + 1) * length
    step = count * (12 if interval == "year" else 1)
    first, last = datetime.fromtimestamp(anchor, UTC), datetime.fromtimestamp(after, UTC)
    months = ((last.year - first.year) * 12 + last.month - first.month) // step * step
    end = int(months_after(first, months).timestamp())
    return end if end > after else int(months_after(first, months + step).timestamp())


def current_period(subscription: Record) -> tuple[int, int]:
    item = subscription["items"]["data"][0]
    return item["current_period_start"], item["current_period_end"]


def full_period_end(subscription: Record, start: int) -> int:
    """Where a period that begins at `start` ends, unless a cancellation cuts it short."""
    recurring = subscription["items"]["data"][0]["price"]["recurring"]
    return next_boundary(subscription["billing_cycle_anchor"], recurring, start)


def items_in_period(subscription: Record, start: int, end: int) -> Record:
    """The subscription's `items`, moved to another period."""
    items: Record = subscription["items"]
    period = {"current_period_start": start, "current_period_end": end}
    return items | {"data": [item | period for item in items["data"]]}


def format_day(moment: int) -> str:
    day = datetime.fromtimestamp(moment, UTC)
    return f"{day.day:02} {_MONTHS[day.month - 1]} {day.year}"


def in_period(subscription: Record, start: int, end: int) -> Record:
    return subscription | {"items": items_in_period(subscription, start, end)}


def billed_for(item: Record) -> tuple[str, str, int]:
    """What decides an item's amount."""
    return item["id"], item["price"]["id"], item["quantity"]


def cycle_start(subscription: Record, moment: int) -> int:
    """Where the period that holds `moment` begins, counting whole periods from the anchor."""
    start: int = min(subscription["billing_cycle_anchor"], moment)
    while (end := full_period_end(subscription, start)) <= moment:
        start = end
    return start


def is_classic(subscription: Record) -> bool:
    """Whether it bills as subscriptions did by default before clover."""
    return bool(subscription["billing_mode"]["type"] == "classic")
