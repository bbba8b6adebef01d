"""Updating a subscription, with the prorations and the invoice that a change brings."""

from typing import Annotated, Literal

from pydantic import Field, WrapValidator

from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe import timers
from greenroom_stripe.errors import BadRequest, StripeError
from greenroom_stripe.kinds import SUBSCRIPTIONS
from greenroom_stripe.objects import at_path, now, require, require_future
from greenroom_stripe.periods import DAY, billed_for, current_period, in_period, is_classic
from greenroom_stripe.resources import billing, cancellations, item_lists, prorations, subscriptions
from greenroom_stripe.webhooks import emit, update
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.params import Clearable, Listed, Moment, Params, only

_NOW = -1
TrialEnd = Annotated[Moment, WrapValidator(lambda value, read: _NOW if value == "now" else read(value))]
PaymentBehavior = Annotated[
    Literal["allow_incomplete", "default_incomplete", "error_if_incomplete", "pending_if_incomplete"],
    only("allow_incomplete", "default_incomplete", "error_if_incomplete"),
]


class Anchor(Params):
    type: Annotated[Literal["now", "timestamp", "unchanged"], only("now", "unchanged")]


class Revision(cancellations.Schedule):
    """The changes that bear on what is billed."""

    billing_cycle_anchor: Anchor | None = None
    items: Annotated[list[item_lists.ChangedItem], Field(max_length=2 * item_lists.MAX_ITEMS), Listed] = Field(
        default_factory=list
    )
    proration_date: Moment | None = None
    trial_end: TrialEnd | None = None


class PauseCollection(Params):
    behavior: Literal["keep_as_draft", "mark_uncollectible", "void"]
    resumes_at: Moment | None = None


class UpdateSubscription(subscriptions.Settings, Revision):
    cancellation_details: cancellations.Details | None = None
    pause_collection: Clearable[PauseCollection] = None
    payment_behavior: PaymentBehavior = "allow_incomplete"


@routes.post("/v1/subscriptions/{id}", UpdateSubscription)
def modify(tx: Transaction, params: UpdateSubscription, id: str) -> Record:
    before = at_path(tx, SUBSCRIPTIONS, id)
    if before["ended_at"] is not None and params.model_fields_set - {"metadata", "cancellation_details"}:
        raise StripeError(
            "A canceled subscription can only update its cancellation_details and metadata.",
            code="invalid_canceled_subscription_fields",
        )
    subscription = subscriptions.configured(tx, params, before)
    if params.sent("pause_collection"):
        subscription["pause_collection"] = _pause_collection(tx, id, params.pause_collection)
    if (
        before["status"] == "trialing"
        and params.trial_end == _NOW
        and billing.trial_ends_without_card(tx, subscription)
    ):
        raise Unsupported("trial_end=now without a card, where trial_settings would pause or cancel")
    subscription = revise(tx, subscription, params)
    subscription["cancellation_details"] = cancellations.detailed(subscription, params.cancellation_details)
    return billing.apply(tx, subscription, params.payment_behavior)


def revise(tx: Transaction, old: Record, params: Revision) -> Record:
    """The subscription after a change, not yet stored. If that bills at once, `latest_invoice` is a new draft."""
    start, end = current_period(old)
    at = now(tx) if params.proration_date is None else params.proration_date
    if params.proration_date is not None and not start <= at <= end:
        raise BadRequest("The proration date must be within the current period.", "proration_date")
    were = old["items"]["data"]
    items = item_lists.edited(tx, old["id"], were, params.items, old["currency"])
    new = in_period(item_lists.holding(old, items), start, end)
    gone = [item for item in were if billed_for(item) not in map(billed_for, items)]
    come = [item for item in items if billed_for(item) not in map(billed_for, were)]
    restarts = _restarts(old, new, params)
    realigns = not restarts and old["status"] != "trialing" and _interval(old) != _interval(new)
    if (gone or come or restarts) and old["status"] == "incomplete":
        raise StripeError(
            "You cannot update a subscription in `incomplete` status in a way that results in a new invoice "
            "or invoice items."
        )
    if (gone or come or restarts) and old["status"] == "paused":
        raise Unsupported("changing what a paused subscription bills")
    prorates = params.proration_behavior != "none" and old["status"] != "trialing"
    if prorates:
        prorations.credit_unused_time(tx, old, were if restarts else gone, at)
    if restarts:
        new = billing.restart(tx, _with_trial(tx, new, params.trial_end))
    elif realigns:
        new = billing.realign(tx, new)
    if prorates and not restarts:
        prorations.charge_remaining_time(tx, new, come, at)
    new = new | cancellations.schedule(tx, new, params)
    at_once = realigns or (params.proration_behavior == "always_invoice" and bool(gone or come))
    if restarts or (at_once and prorations.pending(tx, new)):
        return billing.invoiced(tx, new, "subscription_update", current_period(new)[0], period=restarts)
    return new


def _restarts(old: Record, new: Record, params: Revision) -> bool:
    """Whether a new period begins now."""
    anchored = params.billing_cycle_anchor is not None and params.billing_cycle_anchor.type == "now"
    if old["status"] == "trialing":
        if anchored and params.trial_end != _NOW:
            raise StripeError(
                "The billing cycle anchor cannot be before the trial's end. End the trial with trial_end=now."
            )
        return params.trial_end not in (None, old["trial_end"])
    if _interval(old) != _interval(new) and (params.proration_behavior == "none" or is_classic(old)):
        return True
    if is_classic(old) and item_lists.total(old["items"]["data"]) == 0 < item_lists.total(new["items"]["data"]):
        return True
    return anchored or params.trial_end not in (None, _NOW)


def _interval(subscription: Record) -> Record:
    return dict(subscription["items"]["data"][0]["price"]["recurring"])


def _with_trial(tx: Transaction, subscription: Record, trial_end: int | None) -> Record:
    id, trialing = subscription["id"], subscription["status"] == "trialing"
    if trial_end is None or trial_end == _NOW:
        if not trialing:
            return subscription
        timers.stop(tx, id, "trial_ending")
        ended = subscription | {"status": "active", "trial_end": now(tx)}
        return emit(tx, "customer.subscription.trial_will_end", ended)
    subscriptions.check_trial_end(tx, trial_end)
    timers.start(tx, "trial_ending", id, trial_end - 3 * DAY)
    began = subscription["trial_start"] if trialing else now(tx)
    return subscription | {"status": "trialing", "trial_end": trial_end, "trial_start": began}


def _pause_collection(tx: Transaction, id: str, pause: PauseCollection | None) -> Record | None:
    timers.stop(tx, id, "resume_collection")
    if pause and pause.resumes_at is not None:
        require_future(tx, pause.resumes_at, "pause_collection", "resumes_at")
        timers.start(tx, "resume_collection", id, pause.resumes_at)
    return pause.model_dump() if pause else None


@timers.on("resume_collection")
def _resume_collection(tx: Transaction, id: str) -> None:
    update(tx, SUBSCRIPTIONS, require(tx, SUBSCRIPTIONS, id), pause_collection=None)
