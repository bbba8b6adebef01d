"""The business key that the app names in a header of a call or a mail."""

from collections.abc import Mapping
from urllib.parse import unquote


def named_key(headers: Mapping[str, str]) -> dict[str, str]:
    """`{"named": key}` from `Greenroom-Key` or W3C `baggage`, for an entry's data; empty where there is none."""
    if key := headers.get("greenroom-key", "").strip():
        return {"named": key}
    for member in headers.get("baggage", "").split(","):
        name, _, value = member.partition(";")[0].partition("=")
        if name.strip() == "business_key" and value.strip():
            return {"named": unquote(value.strip())}
    return {}
