"""Finding things in Stripe's requests and answers, whatever JSON they turn out to hold."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from greenroom_core import jsontree
from greenroom_core.fidelity import Answer, Ask

CATALOGUE = ("product", "price", "plan", "coupon")
LONGEST_CALL = 10
"""Seconds. What was created longer than this before a cassette's first answer is older than the cassette."""
STOCK = "stock"
"""The kind of a product's, price's or coupon's id, which may be any text."""

# A random part has a capital or a digit, which tells it from an enum's value and from a test name like pm_card_visa.
_ID = re.compile(r"([a-z]{2,8})_(?:test_|tmp_|in_)?(?=[a-z]*[A-Z0-9])[A-Za-z0-9]{14,}")
_NOT_OBJECTS = ("tok", "sk", "pk", "rk", "whsec", "req")
_STOCK_FIELD = re.compile(
    r"(^|\.)(product|price|plan|coupon)(\.id)?$|^path\.(products|prices|plans|coupons)$|^product\.default_price$"
)


def id_kind(field: str, value: str) -> str | None:
    """An id's prefix, so that a twin's id of the wrong sort is a difference."""
    if "metadata." in field:
        return None
    if _STOCK_FIELD.search(field) and not (field.startswith("path.") and value == "search"):
        return STOCK
    match = _ID.fullmatch(value)
    if match is None or match[1] in _NOT_OBJECTS:
        return None
    return STOCK if match[1] in ("prod", "price", "plan") else match[1]


def params(ask: Ask) -> list[tuple[str, str]]:
    return [*ask.query, *(ask.form or ())]


def part(value: Any, key: str) -> Mapping[str, Any]:
    found = value.get(key) if isinstance(value, dict) else None
    return found if isinstance(found, dict) else {}


def error(answer: Answer) -> Mapping[str, Any]:
    return part(answer.body, "error")


def was_missing(answer: Answer, id: str) -> bool:
    """Whether Stripe said that it has no such object."""
    return error(answer).get("code") == "resource_missing" and id in str(error(answer).get("message"))


def created(value: Any) -> int | None:
    moment = value.get("created") if isinstance(value, dict) else None
    return moment if type(moment) is int else None


def id_of(value: Any) -> str | None:
    """The id in a field that may have been expanded."""
    id = value.get("id") if isinstance(value, dict) else value
    return id if isinstance(id, str) else None


def objects(value: Any) -> Iterator[dict[str, Any]]:
    """Each object with an id, however deep."""
    return (each for each in jsontree.objects(value) if isinstance(each.get("object"), str) and id_of(each) is not None)
