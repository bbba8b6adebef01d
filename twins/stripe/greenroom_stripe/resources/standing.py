"""How the fate of its invoices shows in a subscription's status."""

from typing import Any

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe import timers
from greenroom_stripe.kinds import INVOICES, SUBSCRIPTIONS, subscription_of
from greenroom_stripe.objects import now
from greenroom_stripe.webhooks import emit, update


def owner(tx: Transaction, invoice: Record) -> Record | None:
    return tx.get(SUBSCRIPTIONS, subscription_of(invoice) or "")


def review(tx: Transaction, invoice: Record) -> None:
    """Follow a change to an invoice. The newest invoice whose outcome is known decides."""
    subscription = owner(tx, invoice)
    if subscription is None or invoice["billing_reason"] == "manual":
        return
    status = subscription["status"]
    if status == "incomplete":
        if invoice["status"] == "void":
            end(tx, subscription, "incomplete_expired")
        elif invoice["status"] != "open":
            timers.stop(tx, subscription["id"], "expire")
            update(tx, SUBSCRIPTIONS, subscription, status="active")
    elif status == "past_due" or (status == "active" and _behind(tx, invoice)):
        billed = reversed(tx.find(INVOICES, "subscription", subscription["id"]))
        invoices = (each for each in billed if each["billing_reason"] != "manual")
        newest = next(
            (each for each in invoices if each["status"] in ("paid", "uncollectible") or _behind(tx, each)), None
        )
        update(tx, SUBSCRIPTIONS, subscription, status="past_due" if newest and _behind(tx, newest) else "active")


def end(tx: Transaction, subscription: Record, status: str, **fields: Any) -> Record:
    """End a subscription. Its unpaid invoices can still be paid, but Stripe stops collecting them."""
    timers.stop(tx, subscription["id"], "renew", "cancel", "expire", "trial_ending", "resume_collection")
    for invoice in tx.find(INVOICES, "subscription", subscription["id"]):
        if invoice["auto_advance"]:
            stop_collecting(tx, invoice)
    fields |= {"status": status, "ended_at": now(tx)}
    if status == "incomplete_expired":
        return update(tx, SUBSCRIPTIONS, subscription, **fields)
    return emit(tx, "customer.subscription.deleted", tx.replace(SUBSCRIPTIONS, subscription, **fields))


def pause(tx: Transaction, subscription: Record, reason: str) -> Record:
    timers.stop(tx, subscription["id"], "renew")
    paused = {"subscription": {"type": reason}, "transitioned_at": now(tx), "type": "subscription"}
    subscription = update(tx, SUBSCRIPTIONS, subscription, status="paused", status_details={"paused": paused})
    return emit(tx, "customer.subscription.paused", subscription)


def stop_collecting(tx: Transaction, invoice: Record) -> Record:
    timers.stop(tx, invoice["id"], "collect")
    return update(tx, INVOICES, invoice, auto_advance=False, next_payment_attempt=None, automatically_finalizes_at=None)


def _behind(tx: Transaction, invoice: Record) -> bool:
    if invoice["status"] != "open":
        return False
    if invoice["due_date"] is not None:
        return bool(invoice["due_date"] <= now(tx))
    # A first payment that fails leaves a subscription incomplete, which its creation sees to.
    return bool(invoice["attempt_count"] and invoice["billing_reason"] != "subscription_create")
