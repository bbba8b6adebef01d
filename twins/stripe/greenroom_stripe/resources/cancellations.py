"""Ending a subscription: now, or at a date."""

from typing import Annotated, Literal

from pydantic import WrapValidator

from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe import timers
from greenroom_stripe.errors import only_one
from greenroom_stripe.kinds import INVOICES, SUBSCRIPTIONS, subscription_of
from greenroom_stripe.objects import at_path, no_such, now, nulls, require, require_future
from greenroom_stripe.periods import HOUR, current_period, full_period_end, items_in_period
from greenroom_stripe.resources import billing, drafts, invoice_items, invoices, prorations, standing
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.params import Bool, Clearable, Moment, Params, Text

Feedback = Literal[
    "customer_service",
    "low_quality",
    "missing_features",
    "other",
    "switched_service",
    "too_complex",
    "too_expensive",
    "unused",
]
ProrationBehavior = Literal["always_invoice", "create_prorations", "none"]

# All of a subscription's items share one period, so each of Stripe's names for a date means its end.
_PERIOD_END = -1
_NAMED_DATES = ("max_billed_until", "max_period_end", "min_period_end")
CancelAt = Annotated[Moment, WrapValidator(lambda value, read: _PERIOD_END if value in _NAMED_DATES else read(value))]


class Details(Params):
    comment: Clearable[Text] = None
    feedback: Clearable[Feedback] = None


class Cancel(Params):
    cancellation_details: Details | None = None
    invoice_now: Bool = False
    prorate: Bool = False


class Schedule(Params):
    cancel_at: Clearable[CancelAt] = None
    cancel_at_period_end: Bool | None = None
    proration_behavior: ProrationBehavior = "create_prorations"


@routes.delete("/v1/subscriptions/{id}", Cancel)
def delete(tx: Transaction, params: Cancel, id: str) -> Record:
    subscription = at_path(tx, SUBSCRIPTIONS, id)
    if subscription["ended_at"] is not None:
        raise no_such(SUBSCRIPTIONS, id, "id", status=404)
    if params.prorate and subscription["status"] != "trialing":
        if require(tx, INVOICES, subscription["latest_invoice"])["status"] != "paid":
            raise Unsupported("prorate for a period that is not paid for")
        prorations.credit_unused_time(tx, subscription, subscription["items"]["data"], now(tx))
    elif not params.invoice_now:
        for item in prorations.pending(tx, subscription):
            invoice_items.discard(tx, item)
    if params.invoice_now and subscription["status"] == "incomplete":
        raise Unsupported("invoice_now for a subscription that is incomplete")
    ended = cancel_now(tx, subscription, params.cancellation_details)
    if params.invoice_now and any(
        subscription_of(item) in (None, id) for item in drafts.pending(tx, ended["customer"])
    ):
        ended = tx.put(SUBSCRIPTIONS, billing.invoiced(tx, ended, "subscription_update", now(tx), period=False))
        billing.collect_now(tx, ended)
    return ended


def cancel_now(tx: Transaction, subscription: Record, details: Details | None = None) -> Record:
    fields = {
        "cancel_at": None,
        "cancel_at_period_end": False,
        "canceled_at": subscription["canceled_at"] or now(tx),
        "cancellation_details": detailed(subscription, details) | {"reason": "cancellation_requested"},
    }
    if subscription["status"] != "incomplete":
        return standing.end(tx, subscription, "canceled", **fields)
    ended = standing.end(tx, subscription, "incomplete_expired", **fields)
    invoices.void(tx, require(tx, INVOICES, subscription["latest_invoice"]))
    return ended


def detailed(subscription: Record, details: Details | None) -> Record:
    old: Record = subscription["cancellation_details"]
    return old | (details.given("comment feedback") if details else {})


def schedule(tx: Transaction, subscription: Record, params: Schedule) -> Record:
    """Set, move or undo a cancellation's timer, and return the fields that change with it."""
    wanted = _wanted_date(tx, subscription, params)
    at_period_end = bool(params.cancel_at_period_end)
    if wanted == subscription["cancel_at"]:
        return {"cancel_at_period_end": True} if at_period_end else {}
    start, end = current_period(subscription)
    if end < full_period_end(subscription, start):
        raise Unsupported("changing the cancellation date of a subscription that is cut short")
    if subscription["status"] == "incomplete" and wanted is not None and wanted < end:
        raise Unsupported("a cancel_at within the current period of a subscription that is incomplete")
    fields: Record = {"cancel_at": wanted, "cancel_at_period_end": at_period_end}
    if wanted is None:
        timers.stop(tx, subscription["id"], "cancel")
        return fields | {"canceled_at": None, "cancellation_details": nulls("comment feedback feedback_option reason")}
    if wanted < end:
        if params.proration_behavior != "none" and subscription["status"] != "trialing":
            raise Unsupported("a cancel_at within the current period without proration_behavior=none")
        fields["items"] = items_in_period(subscription, start, wanted)
    timers.start(tx, "cancel", subscription["id"], wanted)
    details = subscription["cancellation_details"] | {"reason": "cancellation_requested"}
    return fields | {"canceled_at": now(tx), "cancellation_details": details}


def _wanted_date(tx: Transaction, subscription: Record, params: Schedule) -> int | None:
    standing_date: int | None = subscription["cancel_at"]
    if params.cancel_at is not None and params.cancel_at_period_end is not None:
        raise only_one("cancel_at_period_end", "cancel_at")
    if params.cancel_at_period_end or params.cancel_at == _PERIOD_END:
        return current_period(subscription)[1]
    if params.sent("cancel_at"):
        if params.cancel_at is not None:
            require_future(tx, params.cancel_at, "cancel_at")
        return params.cancel_at
    if params.cancel_at_period_end is None:
        return standing_date
    if standing_date is not None and not subscription["cancel_at_period_end"]:
        raise Unsupported("cancel_at_period_end=false for a cancellation that cancel_at set")
    return None


@timers.on("cancel")
def _cancel_as_scheduled(tx: Transaction, id: str) -> None:
    ended = standing.end(tx, require(tx, SUBSCRIPTIONS, id), "canceled")
    if prorations.pending(tx, ended):  # No renewal is left to bill them.
        ended = tx.put(SUBSCRIPTIONS, billing.invoiced(tx, ended, "subscription_cycle", now(tx), period=False))
        timers.start(tx, "collect", ended["latest_invoice"], now(tx) + HOUR)
