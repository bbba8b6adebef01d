"""The billing cycle: a subscription's first invoice, its renewals, and the collection of both."""

from greenroom_core.errors import Invalid
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe import cards, history, timers
from greenroom_stripe.errors import StripeError
from greenroom_stripe.kinds import CUSTOMERS, INVOICES, SUBSCRIPTIONS
from greenroom_stripe.objects import now, require
from greenroom_stripe.periods import DAY, HOUR, current_period, cycle_start, full_period_end, in_period
from greenroom_stripe.resources import discounts, drafts, invoice_payments, invoices, payment_methods, standing
from greenroom_stripe.webhooks import emit, update

RETRY_DAYS = (3, 5, 7)
"""The waits between automatic attempts. At Stripe they are a setting of the account."""


def begin(tx: Transaction, subscription: Record, behavior: str | None) -> Record:
    """Bill the first period of a new subscription. `behavior` is its `payment_behavior`."""
    id = subscription["id"]
    timers.start(tx, "renew", id, current_period(subscription)[1])
    invoice = drafts.draft(tx, subscription, "subscription_create", now(tx))
    lasting = discounts.after(tx, subscription, invoice)
    subscription = tx.replace(SUBSCRIPTIONS, subscription, latest_invoice=invoice["id"], discounts=lasting)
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
        waits = (invoice_payments.intent_of(tx, invoice) or {}).get("status") == "requires_action"
        tx.replace(INVOICES, invoice, auto_advance=waits, next_payment_attempt=None)
        timers.start(tx, "expire", id, now(tx) + 23 * HOUR)
        return tx.replace(SUBSCRIPTIONS, subscription, status="incomplete")
    return require(tx, SUBSCRIPTIONS, id)


def _pay_first(tx: Transaction, invoice: Record, behavior: str | None) -> None:
    if invoice["status"] == "paid" or behavior == "default_incomplete":
        return
    method = invoices.method_for(tx, invoice)
    if method is None:
        raise invoices.no_card()
    # Stripe counts no attempt while the customer is still to authenticate.
    _insist(invoices.attempt(tx, invoice, method, attempt_count=int(not cards.card_of(method).authenticates)), behavior)


def _insist(failure: StripeError | None, behavior: str | None) -> None:
    if failure and behavior == "error_if_incomplete":
        decline = failure.error.get("decline_code")
        refusal = cards.decline_error(decline) if decline else invoices.needs_action("subscription")
        refusal.commits = False
        raise refusal


def restart(tx: Transaction, subscription: Record) -> Record:
    """Begin a new cycle now, or at the end of a trial that begins now."""
    anchor = subscription["trial_end"] if subscription["status"] == "trialing" else now(tx)
    return realign(tx, subscription | {"billing_cycle_anchor": anchor})


def realign(tx: Transaction, subscription: Record) -> Record:
    """Move a subscription to the period of its cycle that holds the present."""
    start = cycle_start(subscription, now(tx))
    end = full_period_end(subscription, start)
    if subscription["cancel_at_period_end"]:
        subscription = subscription | {"cancel_at": end}
        timers.start(tx, "cancel", subscription["id"], end)
    end = min(end, subscription["cancel_at"] or end)
    timers.start(tx, "renew", subscription["id"], end)
    return in_period(subscription, start, end)


def invoiced(tx: Transaction, subscription: Record, reason: str, since: int, *, period: bool = True) -> Record:
    """Draft an invoice, and return the subscription as that leaves it, not yet stored."""
    invoice = drafts.draft(tx, subscription, reason, since, period=period)
    return subscription | {"latest_invoice": invoice["id"], "discounts": discounts.after(tx, subscription, invoice)}


def apply(tx: Transaction, subscription: Record, behavior: str | None = None) -> Record:
    """Store a changed subscription, and collect at once the invoice that the change drafted."""
    before = require(tx, SUBSCRIPTIONS, subscription["id"])
    update(tx, SUBSCRIPTIONS, before, **subscription)
    if subscription["latest_invoice"] != before["latest_invoice"]:
        collect_now(tx, subscription, behavior)
    return require(tx, SUBSCRIPTIONS, subscription["id"])


def collect_now(tx: Transaction, subscription: Record, behavior: str | None = None) -> None:
    invoice = require(tx, INVOICES, subscription["latest_invoice"])
    if _held_back(tx, subscription, invoice):
        return
    if invoice["collection_method"] == "send_invoice" and invoice["total"] > 0:
        timers.start(tx, "collect", invoice["id"], now(tx) + HOUR)
    elif (invoice := invoices.finalize(tx, invoice))["status"] == "paid":
        return
    elif invoice["collection_method"] == "send_invoice":  # The customer's debt made it due.
        emit(tx, "invoice.sent", invoice)
    elif behavior == "default_incomplete":
        standing.stop_collecting(tx, invoice)
        update(tx, SUBSCRIPTIONS, subscription, status="past_due")
    elif invoices.method_for(tx, invoice) is None and subscription["ended_at"] is None:
        raise invoices.no_card()
    else:
        _insist(_charge(tx, invoice), behavior)


def _held_back(tx: Transaction, subscription: Record, invoice: Record) -> bool:
    """Deal with a draft as `pause_collection` says, if it is set."""
    behavior = (subscription["pause_collection"] or {}).get("behavior")
    if behavior == "keep_as_draft":
        standing.stop_collecting(tx, invoice)
    elif behavior == "void" and invoice["total"] > 0:  # The customer's credit must not pay it first.
        invoices.void(tx, invoices.open_draft(tx, invoice))
    elif behavior and (invoice := invoices.finalize(tx, invoice))["status"] == "open":
        (invoices.void if behavior == "void" else invoices.write_off)(tx, invoice)
    return behavior is not None


def trial_ends_without_card(tx: Transaction, subscription: Record) -> str | None:
    """`pause` or `cancel`, if the subscription asks for that at its trial's end and has no card."""
    wanted: str = subscription["trial_settings"]["end_behavior"]["missing_payment_method"]
    customer = require(tx, CUSTOMERS, subscription["customer"])
    method = payment_methods.default_method(tx, customer, subscription["default_payment_method"])
    return None if method or wanted == "create_invoice" else wanted


def _stops_after_trial(tx: Transaction, subscription: Record) -> bool:
    if (wanted := trial_ends_without_card(tx, subscription)) is None:
        return False
    if wanted == "pause":
        standing.pause(tx, subscription, "trial_end_without_payment_method")
    else:
        standing.end(tx, subscription, "canceled", canceled_at=now(tx))
    return True


@timers.on("renew")
def _renew(tx: Transaction, id: str) -> None:
    subscription = require(tx, SUBSCRIPTIONS, id)
    since, start = current_period(subscription)
    end = full_period_end(subscription, start)
    if subscription["cancel_at"] is not None:
        end = min(end, subscription["cancel_at"])
    if end <= start:
        return  # The cancellation's own timer is due now, and it names the write that asked for it.
    renewed = in_period(subscription, start, end)
    if subscription["status"] == "trialing":
        if _stops_after_trial(tx, subscription):
            return
        renewed["status"] = "active"
    renewed = update(tx, SUBSCRIPTIONS, subscription, **invoiced(tx, renewed, "subscription_cycle", since))
    invoice = require(tx, INVOICES, renewed["latest_invoice"])
    timers.start(tx, "renew", id, end)
    if outcome := history.status_of(tx, id, invoice["id"]):
        reach(tx, invoice, outcome)
    elif not _held_back(tx, renewed, invoice):
        timers.start(tx, "collect", invoice["id"], start + HOUR)


@timers.on("collect")
def _collect(tx: Transaction, id: str) -> None:
    invoice = require(tx, INVOICES, id)
    if tx.get(CUSTOMERS, invoice["customer"]) is None:
        standing.stop_collecting(tx, invoice)
        return
    if invoice["status"] == "draft":
        invoice = invoices.finalize(tx, invoice)
    if invoice["status"] != "open":
        return
    if invoice["collection_method"] == "send_invoice":
        emit(tx, "invoice.sent", invoice)
    else:
        _charge(tx, invoice)


def _charge(tx: Transaction, invoice: Record) -> StripeError | None:
    """Make one of the automatic attempts."""
    made = invoice["attempt_count"]
    retry = now(tx) + RETRY_DAYS[made] * DAY if made < len(RETRY_DAYS) else None
    method = invoices.method_for(tx, invoice)
    if failure := invoices.attempt(tx, invoice, method, attempt_count=made + 1, next_payment_attempt=retry):
        invoices.set_delinquent(tx, invoice, True)
        if retry is not None:
            timers.start(tx, "collect", invoice["id"], retry)
    return failure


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
    if method and cards.card_of(method).pays == pays and not cards.card_of(method).authenticates:
        return method
    return payment_methods.mint(tx, cards.GOOD if pays else cards.FAILING)
