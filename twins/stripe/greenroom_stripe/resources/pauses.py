"""Pausing a subscription, which then has no periods and no invoices, and resuming it."""

from typing import Annotated, Literal

from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe.errors import StripeError
from greenroom_stripe.kinds import SUBSCRIPTIONS
from greenroom_stripe.objects import at_path, now
from greenroom_stripe.periods import current_period, is_classic
from greenroom_stripe.resources import billing, cancellations, prorations, revisions, standing
from greenroom_stripe.webhooks import emit
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.params import Params, only


class UnusedTime(Params):
    type: Literal["item_current_period_start", "none", "now"]


class BillFor(Params):
    unused_time_from: UnusedTime | None = None


class Pause(Params):
    bill_for: BillFor | None = None
    invoicing_behavior: Literal["invoice", "pending_invoice_item"] = "pending_invoice_item"
    type: Literal["subscription"] = "subscription"


class Resume(Params):
    billing_cycle_anchor: revisions.Anchor | None = None
    payment_behavior: Annotated[
        Literal["resume_on_payment_attempt", "resume_on_payment_success"], only("resume_on_payment_attempt")
    ] = "resume_on_payment_attempt"
    proration_behavior: cancellations.ProrationBehavior = "create_prorations"


@routes.post("/v1/subscriptions/{id}/pause", Pause)
def pause(tx: Transaction, params: Pause, id: str) -> Record:
    subscription = at_path(tx, SUBSCRIPTIONS, id)
    if subscription["status"] == "paused" or subscription["ended_at"] is not None:
        raise StripeError(f"You cannot pause a subscription that is `{subscription['status']}`.")
    if subscription["status"] != "active" or subscription["collection_method"] == "send_invoice":
        raise Unsupported("a subscription that is not active and charged automatically")
    if is_classic(subscription):
        raise Unsupported("a subscription in the billing mode classic")
    since = params.bill_for.unused_time_from.type if params.bill_for and params.bill_for.unused_time_from else "now"
    if since != "none":
        at = now(tx) if since == "now" else current_period(subscription)[0]
        prorations.credit_unused_time(tx, subscription, subscription["items"]["data"], at)
    if params.invoicing_behavior == "invoice" and prorations.pending(tx, subscription):
        billing.apply(tx, billing.invoiced(tx, subscription, "subscription_update", now(tx), period=False))
    return standing.pause(tx, subscription, "pause_requested")


@routes.post("/v1/subscriptions/{id}/resume", Resume)
def resume(tx: Transaction, params: Resume, id: str) -> Record:
    subscription = at_path(tx, SUBSCRIPTIONS, id)
    if subscription["status"] != "paused":
        raise StripeError("You can only resume a subscription if it is `paused`.")
    subscription = subscription | {"status": "active", "status_details": None}
    if params.billing_cycle_anchor is None or params.billing_cycle_anchor.type == "now":
        subscription = billing.invoiced(tx, billing.restart(tx, subscription), "subscription_update", now(tx))
    else:
        subscription = _rejoin(tx, subscription, params.proration_behavior)
    return emit(tx, "customer.subscription.resumed", billing.apply(tx, subscription))


def _rejoin(tx: Transaction, subscription: Record, behavior: str) -> Record:
    """Take up the old cycle where it stands now."""
    subscription = billing.realign(tx, subscription)
    if behavior != "none":
        items = [
            item
            for item in subscription["items"]["data"]
            if not prorations.standing_debit(tx, subscription, item, now(tx))
        ]
        prorations.charge_remaining_time(tx, subscription, items, now(tx))
    if behavior == "always_invoice" and prorations.pending(tx, subscription):
        return billing.invoiced(tx, subscription, "subscription_update", now(tx), period=False)
    return subscription
