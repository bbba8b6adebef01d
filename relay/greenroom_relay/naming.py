"""What the app says of a call or a mail in its headers: the business key, and the span that made it."""

import re
from collections.abc import Mapping
from urllib.parse import unquote

_HEADERS = frozenset(["greenroom-key", "baggage", "traceparent"])
_TRACEPARENT = re.compile(r"(?!ff)[0-9a-f]{2}-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}")


def naming(headers: Mapping[str, str]) -> dict[str, str]:
    """Both of the below, quickly where there is neither."""
    return {} if _HEADERS.isdisjoint(headers) else named_key(headers) | traceparent(headers)


def traceparent(headers: Mapping[str, str]) -> dict[str, str]:
    """A valid W3C `traceparent`, for an entry's data; empty where there is none."""
    found = _TRACEPARENT.match(headers.get("traceparent", "").strip())
    return {"traceparent": found[0]} if found else {}


def named_key(headers: Mapping[str, str]) -> dict[str, str]:
    """`{"named": key}` from `Greenroom-Key` or W3C `baggage`, for an entry's data; empty where there is none."""
    if key := headers.get("greenroom-key", "").strip():
        return {"named": key}
    for member in headers.get("baggage", "").split(","):
        name, _, value = member.partition(";")[0].partition("=")
        if name.strip() == "business_key" and value.strip():
            return {"named": unquote(value.strip())}
    return {}
