"""Reads a customer's choice of payout from a reply. In doubt it reads none, and the customer is asked again."""

import re

from acme.case import Method

_NAMES: dict[Method, re.Pattern[str]] = {
    # In "my refund as a gift card", the word names the money and not the method.
    "refund": re.compile(r"\brefund\b(?! (as|by|in|on|to|via)\b)|\boriginal payment\b|\b(my|credit|debit) card\b"),
    "credit": re.compile(r"\bcredit\b(?! card)|\bbalance\b"),
    "gift_card": re.compile(r"\bgift[ -]?card\b"),
}
_DOUBT = re.compile(r"\?|\b(no|not|never|without|cannot|dont|except|but|if|instead of|than)\b|n['\u2019]t\b")
_QUOTED_MAIL = re.compile(r"^(on .* wrote:|-+ ?original message ?-+|-- ?)\s*$", re.MULTILINE)


def read_choice(reply: str) -> Method | None:
    own_part = _QUOTED_MAIL.split(reply.lower(), maxsplit=1)[0]
    words = " ".join(word for line in own_part.splitlines() if not line.startswith(">") for word in line.split())
    named = [method for method, name in _NAMES.items() if name.search(words)]
    return named[0] if len(named) == 1 and not _DOUBT.search(words) else None
