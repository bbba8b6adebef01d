"""Discounts: coupons at work on a subscription, an invoice or an invoice item.

A discount's record outlives its use, since old invoices name it. It keeps the terms that its coupon had.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Annotated

from pydantic import Field

from greenroom_core.errors import Unsupported
from greenroom_core.records import Record, View
from greenroom_core.transaction import Transaction
from greenroom_stripe.errors import BadRequest, Path
from greenroom_stripe.kinds import DISCOUNT_TERMS, DISCOUNTS, SUBSCRIPTIONS
from greenroom_stripe.objects import at_path, new_id, no_such, now, nulls, require
from greenroom_stripe.periods import next_boundary
from greenroom_stripe.resources import coupons, promotion_codes
from greenroom_stripe.webhooks import emit, update
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.params import Clearable, Listed, Params


class Wanted(Params):
    coupon: str | None = None
    discount: str | None = None
    promotion_code: str | None = None


class Discounted(Params):
    discounts: Clearable[Annotated[list[Wanted], Field(max_length=20), Listed]] = None


@routes.delete("/v1/subscriptions/{id}/discount")
def delete(tx: Transaction, params: Params, id: str) -> Record:
    subscription = at_path(tx, SUBSCRIPTIONS, id)
    if not subscription["discounts"]:
        raise BadRequest(f"No active discount for subscription: {id}", code="resource_missing", status=404)
    if len(subscription["discounts"]) > 1:
        raise Unsupported("a subscription with several discounts")
    update(tx, SUBSCRIPTIONS, subscription, discounts=_keep(tx, subscription["discounts"], []))
    return require(tx, DISCOUNTS, subscription["discounts"][0]) | {"deleted": True}


def grant(tx: Transaction, params: Discounted, holder: Record) -> list[str]:
    """The discounts of `holder` after this request."""
    if not params.sent("discounts"):
        return list(holder["discounts"])
    wanted = params.discounts or ()
    ids = [_granted(tx, each, holder, place) for place, each in enumerate(wanted)]
    if len({terms(tx, id)["id"] for id in ids}) < len(ids):
        raise BadRequest("The same coupon cannot be applied more than once.", "discounts")
    return _keep(tx, holder["discounts"], ids)


def terms(view: View, discount: str) -> Record:
    """The coupon as it stood when it was redeemed."""
    coupon: Record = require(view, DISCOUNT_TERMS, discount)["coupon"]
    return coupon


def in_force(tx: Transaction, ids: Sequence[str]) -> list[str]:
    return [id for id in ids if (end := require(tx, DISCOUNTS, id)["end"]) is None or end > now(tx)]


def after(tx: Transaction, subscription: Record, invoice: Record) -> list[str]:
    """The discounts that a subscription still has once it made this invoice. A free one uses none up."""
    used = {part["discount"] for part in invoice["total_discount_amounts"] if part["amount"]}
    ids = in_force(tx, subscription["discounts"])
    lasting = [id for id in ids if id not in used or terms(tx, id)["duration"] != "once"]
    return _keep(tx, subscription["discounts"], lasting)


def reductions(coupon: Record, amounts: Sequence[int]) -> list[int]:
    """What a coupon takes off each of some amounts. The parts add up to what it takes off their sum."""
    total = sum(amounts)
    if total == 0:
        return [0] * len(amounts)
    off = min(coupon["amount_off"] or (total * round(coupon["percent_off"] * 100) + 5000) // 10_000, total)
    reached = [off * running // total for running in accumulate(amounts, initial=0)]
    return [high - low for low, high in pairwise(reached)]


def spread(tx: Transaction, lines: Sequence[Record], shared: Sequence[str]) -> list[Record]:
    """Lines with their `discount_amounts`: first of their own discounts, then of those that all share."""
    left = [max(line["amount"], 0) if line["discountable"] else 0 for line in lines]
    parts: list[list[Record]] = [[] for _ in lines]
    own = [(id, [place]) for place, line in enumerate(lines) for id in line["discounts"]]
    discountable = [place for place, line in enumerate(lines) if line["discountable"]]
    for id, places in own + [(id, discountable) for id in shared]:
        for place, off in zip(places, reductions(terms(tx, id), [left[each] for each in places]), strict=True):
            left[place] -= off
            parts[place].append({"amount": off, "discount": id})
    return [
        line | {"discount_amounts": each, "pretax_credit_amounts": as_credits(each)}
        for line, each in zip(lines, parts, strict=True)
    ]


def summed(lines: Sequence[Record]) -> list[Record]:
    totals: dict[str, int] = {}
    for part in (part for line in lines for part in line["discount_amounts"]):
        totals[part["discount"]] = totals.get(part["discount"], 0) + part["amount"]
    return [{"amount": amount, "discount": id} for id, amount in totals.items()]


def as_credits(parts: Sequence[Record]) -> list[Record]:
    return [part | {"type": "discount"} for part in parts]


def net(line: Record) -> int:
    return int(line["amount"] - sum(part["amount"] for part in line["discount_amounts"]))


def _granted(tx: Transaction, wanted: Wanted, holder: Record, place: int) -> str:
    if len(wanted.model_fields_set) != 1:
        raise BadRequest("A discount takes exactly one of coupon, discount and promotion_code.", "discounts", place)
    field: Path = ("discounts", place, *wanted.model_fields_set)
    if wanted.discount:
        if require(tx, DISCOUNTS, wanted.discount, *field)["customer"] != holder["customer"]:
            raise no_such(DISCOUNTS, wanted.discount, *field)
        return wanted.discount
    name = wanted.coupon or promotion_codes.redeem(tx, wanted.promotion_code or "", holder["customer"], *field)
    coupon = coupons.redeem(tx, name, holder["currency"], *field)
    months = {"interval": "month", "interval_count": coupon["duration_in_months"]}
    discount = nulls("checkout_session customer_account invoice invoice_item subscription subscription_item") | {
        "id": new_id(tx, "di"),
        "object": "discount",
        "customer": holder["customer"],
        "end": next_boundary(now(tx), months, now(tx)) if coupon["duration_in_months"] else None,
        "promotion_code": wanted.promotion_code,
        "source": {"coupon": coupon["id"], "type": "coupon"},
        "start": now(tx),
        holder["object"].replace("invoiceitem", "invoice_item"): holder["id"],
    }
    tx.put(DISCOUNT_TERMS, {"id": discount["id"], "coupon": coupon})
    return str(emit(tx, "customer.discount.created", tx.create(DISCOUNTS, discount))["id"])


def _keep(tx: Transaction, old: Sequence[str], kept: list[str]) -> list[str]:
    for id in old:
        if id not in kept:
            emit(tx, "customer.discount.deleted", require(tx, DISCOUNTS, id))
    return kept
