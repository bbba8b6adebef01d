"""The billing cycle: a subscription's first invoice, its renewals, and the collection of both."""

from greenroom_core.errors import Invalid
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe import cards, history, timers
from greenroom_stripe.kinds import INVOICES, SUBSCRIPTIONS
from greenroom_stripe.objects import now, require
from greenroom_stripe.periods import DAY, HOUR, current_period, full_period_end, items_in_period
from greenroom_stripe.resources import drafts, invoices, payment_methods, standing
from greenroom_stripe.webhooks import emit, update

RETRY_DAYS = (3, 5, 7)
"""The waits between automatic attempts. At Stripe they are a setting of the account."""


def begin(tx: Transaction, subscription: Record, behavior: str | None) -> Record:
    """Bill the first period of a new subscription. `behavior` is its `payment_behavior`."""
    id = subscription["id"]
    timers.start(tx, "renew", id, current_period(subscription)[1])
    invoice = drafts.draft(tx, subscription, "subscription_create", now(tx))
    subscription = tx.replace(SUBSCRIPTIONS, subscription, latest_invoice=invoice["id"])
    automatic = subscription["collection_method"] == "charge_automatically"
    # A seed's subscription got started, whatever has become of the customer's card since.
    outcome = history.status_of(tx, id, invoice["id"]) or (
        "paid" if tx.seeding and automatic and not behavior else None
    )
    if outcome:
        reach(tx, invoice, outcome)
    elif automatic:
        _pay_first(tx, invoices.finalize(tx, invoice), behavior)
    else:
        timers.start(tx, "collect", invoice["id"], now(tx) + HOUR)
    if automatic and require(tx, INVOICES, invoice["id"])["status"] == "open":
        tx.replace(INVOICES, invoice, auto_advance=False, next_payment_attempt=None)
        timers.start(tx, "expire", id, now(tx) + 23 * HOUR)
        return tx.replace(SUBSCRIPTIONS, subscription, status="incomplete")
    return require(tx, SUBSCRIPTIONS, id)


def _pay_first(tx: Transaction, invoice: Record, behavior: str | None) -> None:
    if invoice["status"] == "paid" or behavior == "default_incomplete":
        return
    method = invoices.method_for(tx, invoice)
    if method is None:
        raise invoices.no_card()
    failure = invoices.attempt(tx, invoice, method, attempt_count=1)
    if failure and behavior == "error_if_incomplete":
        refusal = cards.decline_error(failure.error["decline_code"])
        refusal.commits = False
        raise refusal


@timers.on("renew")
def _renew(tx: Transaction, id: str) -> None:
    subscription = require(tx, SUBSCRIPTIONS, id)
    since, start = current_period(subscription)
    end = full_period_end(subscription, start)
    if subscription["cancel_at"] is not None:
        end = min(end, subscription["cancel_at"])
    if end <= start:
        return  # The cancellation's own timer is due now, and it names the write that asked for it.
    fields = {"items": items_in_period(subscription, start, end)}
    renewed = subscription | fields | ({"status": "active"} if subscription["status"] == "trialing" else {})
    invoice = drafts.draft(tx, renewed, "subscription_cycle", since)
    update(tx, SUBSCRIPTIONS, subscription, **fields, status=renewed["status"], latest_invoice=invoice["id"])
    timers.start(tx, "renew", id, end)
    if outcome := history.status_of(tx, id, invoice["id"]):
        reach(tx, invoice, outcome)
    else:
        timers.start(tx, "collect", invoice["id"], start + HOUR)


@timers.on("collect")
def _collect(tx: Transaction, id: str) -> None:
    invoice = require(tx, INVOICES, id)
    if invoice["status"] == "draft":
        invoice = invoices.finalize(tx, invoice)
    if invoice["status"] != "open":
        return
    if invoice["collection_method"] == "send_invoice":
        emit(tx, "invoice.sent", invoice)
        return
    made = invoice["attempt_count"]
    retry = now(tx) + RETRY_DAYS[made] * DAY if made < len(RETRY_DAYS) else None
    method = invoices.method_for(tx, invoice)
    if invoices.attempt(tx, invoice, method, attempt_count=made + 1, next_payment_attempt=retry):
        invoices.set_delinquent(tx, invoice, True)
        if retry is not None:
            timers.start(tx, "collect", id, retry)


@timers.on("overdue")
def _overdue(tx: Transaction, id: str) -> None:
    invoice = require(tx, INVOICES, id)
    invoices.set_delinquent(tx, invoice, True)
    standing.review(tx, invoice)


@timers.on("expire")
def _expire(tx: Transaction, id: str) -> None:
    invoice = require(tx, INVOICES, require(tx, SUBSCRIPTIONS, id)["latest_invoice"])
    if tx.seeding and history.status_of(tx, id, invoice["id"]):
        raise Invalid(
            f"The invoice {invoice['id']} cannot stay open: it is the first of {id}, and Stripe voids that after 23 "
            "hours. Leave a later invoice open, or give the subscription collection_method: send_invoice."
        )
    invoices.void(tx, invoice)


@timers.on("trial_ending")
def _trial_ending(tx: Transaction, id: str) -> None:
    emit(tx, "customer.subscription.trial_will_end", require(tx, SUBSCRIPTIONS, id))


def reach(tx: Transaction, invoice: Record, status: str) -> None:
    """Bring a draft to the status that a seed gives it, with another card where the customer's would not."""
    invoice = invoices.finalize(tx, invoice)
    if invoice["status"] == "paid":
        if status not in ("paid", history.OUT_OF_BAND) and tx.seeding:
            raise Invalid(f"The invoice {invoice['id']} cannot be {status}: nothing is due, so Stripe marks it paid.")
    elif status == "void":
        invoices.void(tx, invoice)
    elif status == "uncollectible":
        invoices.write_off(tx, invoice)
    elif status == history.OUT_OF_BAND:
        invoices.settle(tx, invoice, amount_paid_off_stripe=invoice["amount_due"])
    elif status == "paid":
        invoices.attempt(tx, invoice, _card_that(tx, invoice, pays=True), attempt_count=1)
    elif invoice["collection_method"] == "charge_automatically" and invoice["billing_reason"] != "manual":
        invoices.attempt(tx, invoice, _card_that(tx, invoice, pays=False), attempt_count=1)
        invoices.set_delinquent(tx, standing.stop_collecting(tx, invoice), True)


def _card_that(tx: Transaction, invoice: Record, *, pays: bool) -> Record:
    method = invoices.method_for(tx, invoice)
    if method and (cards.card_of(method).decline is None) == pays:
        return method
    return payment_methods.mint(tx, cards.GOOD if pays else cards.FAILING)
