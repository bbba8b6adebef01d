"""Money, times and effects as a person would write them."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from greenroom.currencies import decimals_of
from greenroom.receipts.lines import write_time
from greenroom.report.text import clip
from greenroom_core.clock import from_iso

_SYMBOLS = {"usd": "$", "eur": "€", "gbp": "£", "jpy": "¥"}

_EFFECTS = {
    "charge.made": "Charged",
    "refund.issued": "Refunded",
    "credit.issued": "Credited",
    "subscription.cancel_scheduled": "Cancellation scheduled",
    "ticket.replied": "Public reply",
    "ticket.noted": "Private note",
}
_FORMS = {"credit_note": "as a credit note", "balance": "to the balance", "gift_card": "as a gift card"}


def money(amount: int, currency: str | None) -> str:
    """From minor units. Without a currency, nothing says where the point goes."""
    if not currency:
        return f"{amount:,} minor units"
    currency = currency.lower()
    decimals = decimals_of(currency)
    whole, fraction = divmod(abs(amount), 10**decimals)
    number = f"{whole:,}.{fraction:0{decimals}}" if decimals else f"{whole:,}"
    sign = "\N{MINUS SIGN}" if amount < 0 else ""
    return f"{sign}{_SYMBOLS[currency]}{number}" if currency in _SYMBOLS else f"{sign}{number} {currency.upper()}"


def priced(reason: str) -> str:
    """A check's reason, with `of 4800 usd on` as `of $48.00 on`."""
    return re.sub(r"(?<= of )([0-9]{1,15}) ([a-z]{3})(?= on )", lambda found: money(int(found[1]), found[2]), reason)


def seconds_of(moment: object) -> float:
    """From a vendor's time: seconds, a Slack `ts`, or ISO 8601. What is none of these sorts first."""
    try:
        return from_iso(moment) if isinstance(moment, str) and "-" in moment else float(str(moment))
    except (ValueError, OverflowError):
        return 0.0


def date(moment: object, *, time: bool = True) -> str:
    """`25 Dec 2026, 10:00`, in UTC."""
    written = write_time(seconds_of(moment))
    if written.startswith("+"):
        return written
    parsed = datetime.fromisoformat(written)
    return f"{parsed.day} {parsed:%b %Y}" + (f", {parsed:%H:%M}" if time else "")


def span(seconds: float, digits: int = 1) -> str:
    """`1.2 s`, `3 min 20 s` or `8 d 2 h`."""
    for size, unit, part, lesser in ((86400, "d", 3600, "h"), (3600, "h", 60, "min"), (60, "min", 1, "s")):
        if seconds >= size:
            whole, rest = divmod(int(seconds), size)
            return f"{whole} {unit}" + (f" {rest // part} {lesser}" if rest >= part else "")
    return f"{seconds:.{digits}f} s"


def sentence(name: str) -> str:
    """`credit_note` as `Credit note`."""
    return name.replace("_", " ").replace(".", " ").capitalize()


def one_line(text: object, width: int = 160) -> str:
    return clip(" ".join(str(text or "")[: 4 * width].split()), width)


def effect_words(data: Mapping[str, Any]) -> tuple[str, str]:
    """What happened, with its amount, and to what."""
    name = data["name"]
    title = _EFFECTS.get(name) or sentence(name)
    if isinstance(data.get("amount"), int):
        title += f" {money(data['amount'], data.get('currency'))}"
    about: list[object]
    match name.partition(".")[0]:
        case "ticket":
            about = [f"#{data['ticket']}", data.get("text")]
        case "message":
            about = [f"#{data['channel']}", data.get("text")]
        case "mail":
            about = [", ".join([*data["to"], *data["cc"], *data["bcc"]]), data.get("subject")]
        case "record":
            about = [data["record"]]
        case _:
            form = _FORMS.get(data.get("form", "")) if name == "credit.issued" else None
            about = [form or data.get("charge") or data.get("subscription") or data["id"], data.get("customer")]
    return title, one_line(" · ".join(str(part) for part in about if part))
