"""The products, prices and coupons that the recorded account held before a cassette began."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from greenroom_core.fidelity import Ask, Recorded, Setup, pairs
from greenroom_stripe.fidelity import shapes

Key = tuple[str, str]
"""An object's type and id."""
Shelf = dict[Key, Mapping[str, Any]]

_CREATE = {
    "product": ("id", "name", "active", "description", "unit_label", "metadata"),
    "price": (
        "product",
        "currency",
        "unit_amount",
        "active",
        "nickname",
        "lookup_key",
        "metadata",
        "tiers",
        "tiers_mode",
    ),
    "coupon": ("id", "name", "amount_off", "percent_off", "currency", "duration", "duration_in_months", "metadata"),
}
_DEFAULTS = {"billing_scheme": "per_unit", "tax_behavior": "unspecified", "usage_type": "licensed", "interval_count": 1}
_LINE = re.compile(
    r"(?:Trial period for|(?:Free trial for )?\d+ (?:(?P<unit_label>[^×]{1,12}) )?×) (?P<name>.+)"  # noqa: RUF001
)


class Stock:
    """`calls` are in order of trust: what a later one shows of an object stands."""

    def __init__(self, calls: Sequence[Recorded]) -> None:
        self._shown = _shown(calls)
        self._implied = dict(pair for call in calls for pair in _implied(call))

    def setup(self, calls: Sequence[Recorded], began: float) -> list[Setup]:
        """The requests that create what these calls use and do not make themselves, the oldest first."""
        own = _shown(calls[::-1])
        found = {key: each for key in _held_before(calls, began) if (each := own.get(key) or self._find(key))}
        for (type, _), price in list(found.items()):
            if type == "price" and (id := shapes.id_of(price.get("product"))):
                product = ("product", id)
                found.setdefault(product, own.get(product) or self._find(product) or {"id": id, "name": id})
        times = {key: min(shapes.created(each) or began, began) for key, each in found.items()}
        for key, each in found.items():
            if key[0] == "price" and (product := ("product", shapes.id_of(each.get("product")) or "")) in times:
                times[product] = min(times[product], times[key])
        ordered = sorted(found, key=lambda key: (times[key], key[0] != "product"))
        return [_creation(key, found[key], times[key]) for key in ordered]

    def _find(self, key: Key) -> Mapping[str, Any] | None:
        return self._shown.get(key) or self._implied.get(key)


def _shown(calls: Iterable[Recorded]) -> Shelf:
    return {
        (each["object"], each["id"]): each
        for call in calls
        for each in shapes.objects(call.answer.body)
        if each["object"] in _CREATE and not each.get("deleted")
    }


def _implied(call: Recorded) -> Iterator[tuple[Key, Mapping[str, Any]]]:
    """What a plan or an invoice's line tells of a price or a product that no answer shows whole."""
    for each in shapes.objects(call.answer.body):
        if each["object"] == "plan":
            yield ("price", each["id"]), each | {"unit_amount": each.get("amount"), "recurring": each}
        elif each["object"] == "line_item":
            yield from _of_line(each)


def _of_line(line: Mapping[str, Any]) -> Iterator[tuple[Key, Mapping[str, Any]]]:
    pricing, text = shapes.part(line, "pricing"), line.get("description")
    details = shapes.part(pricing, "price_details") or shapes.part(line, "price")
    price, product = shapes.id_of(details.get("price", details)), shapes.id_of(details.get("product"))
    if not (price and product and isinstance(text, str)):
        return
    if match := _LINE.fullmatch(text.rpartition(" (at ")[0] or text):
        yield ("product", product), {"id": product, **match.groupdict()}
    elif shapes.part(shapes.part(line, "parent"), "invoice_item_details").get("proration") is False:
        yield ("product", product), {"id": product, "name": text}
        amount = pricing.get("unit_amount_decimal")
        yield ("price", price), {"product": product, "currency": line.get("currency"), "unit_amount": amount}


def _held_before(calls: Sequence[Recorded], began: float) -> list[Key]:
    """What a request names before any answer has shown it, and what an answer shows to be older than the story."""
    older: dict[Key, bool] = {}
    for call in calls:
        for key in _named(call.ask):
            older.setdefault(key, not shapes.was_missing(call.answer, key[1]))
        for key, each in _shown([call]).items():
            just_made = call.ask.method == "POST" and each is call.answer.body
            is_old = (shapes.created(each) or began) < began - shapes.LONGEST_CALL
            # For a bare amount Stripe makes an inactive price, or takes one that it made before: that is no stock.
            ad_hoc = each.get("active") is False and not call.ask.path.startswith(f"/v1/{key[0]}s")
            older.setdefault(key, is_old and not just_made and not ad_hoc)
        for key, _ in _implied(call):
            if key[0] == "price":
                older.setdefault(key, False)
    return [key for key, held in older.items() if held]


def _named(ask: Ask) -> Iterator[Key]:
    parts = ask.path.split("/")
    in_path = [(parts[2].removesuffix("s"), parts[3])] if len(parts) > 3 else []
    for name, value in [*in_path, *shapes.params(ask)]:
        last = name.rstrip("]").rpartition("[")[2]
        if last in shapes.CATALOGUE and value:
            yield "price" if last == "plan" else last, value


def _creation(key: Key, shown: Mapping[str, Any], at: float) -> Setup:
    type, id = key
    form = _given(shown, (*_CREATE[type], "billing_scheme", "tax_behavior", "transform_quantity"))
    if type == "price":
        form["product"] = shapes.id_of(shown.get("product"))
        form["recurring"] = _given(shapes.part(shown, "recurring"), ("interval", "interval_count", "usage_type"))
        if "unit_amount" not in form:
            form |= _given(shown, ("unit_amount_decimal",))
    elif type == "coupon":
        form |= _given(shown, ("max_redemptions", "redeem_by", "applies_to"))
    return Setup(Ask("POST", f"/v1/{type}s", form=pairs(form)), {"object": type, "id": id}, at)


def _given(shown: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: shown[name] for name in names if shown.get(name) not in (None, _DEFAULTS.get(name))}
