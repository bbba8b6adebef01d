"""The business facts in a transaction's changes."""

from collections.abc import Iterator, Sequence

from greenroom_core.effects import Effect, with_record_changes
from greenroom_core.records import Change, Record, View
from greenroom_square.gift_card_ledger import ADDING
from greenroom_square.kinds import (
    ACTIVITIES,
    ENDED,
    GIFT_CARDS,
    INVOICES,
    PAYMENTS,
    REFUNDS,
    SUBSCRIPTIONS,
    details_of,
    payer,
    total,
)

# A renewal moves these, and its invoice tells of it.
_RENEWAL_FIELDS = {"version", "invoice_ids", "charged_through_date"}
# These bear on what is paid, so a cancellation that the same write undoes must not hide them.
_TERMS = ("card_id", "price_override_money", "tax_percentage")


def effects(changes: Sequence[Change], view: View) -> list[Effect]:
    return with_record_changes(_facts(changes, view), changes)


def _facts(changes: Sequence[Change], view: View) -> Iterator[Effect]:
    cards = {change.id: change for change in changes if change.kind is GIFT_CARDS}
    for change in changes:
        if change.kind is PAYMENTS:
            yield from _payment(change, view)
        elif change.kind is INVOICES:
            yield from _invoice(change)
        elif change.kind is SUBSCRIPTIONS:
            yield from _subscription(change)
        elif change.kind is REFUNDS:
            yield from _refund(change, view)
        elif change.kind is ACTIVITIES and change.before is None:
            yield from _credit(change.record, cards)


def _money(money: Record, customer: str | None) -> Record:
    return {"customer": customer, "amount": money["amount"], "currency": money["currency"].lower()}


def _payment(change: Change, view: View) -> Iterator[Effect]:
    fields = _money(change.record["total_money"], payer(view, change.record))
    if change.became("status", "COMPLETED"):
        yield Effect("charge.made", change, fields)
    if change.became("status", "FAILED"):
        yield Effect("charge.failed", change, fields)


def _refund(change: Change, view: View) -> Iterator[Effect]:
    refund = change.record
    payment = view.get(PAYMENTS, refund["payment_id"]) or {}
    fields = _money(refund["amount_money"], payer(view, payment)) | {"charge": refund["payment_id"]}
    if change.before is None:
        yield Effect("refund.issued", change, fields)
    if change.became("status", "COMPLETED"):
        yield Effect("refund.completed", change, fields)
    if change.became("status", "FAILED", "REJECTED"):
        yield Effect("refund.failed", change, fields)


def _invoice(change: Change) -> Iterator[Effect]:
    invoice, requests = change.record, change.record["payment_requests"]
    amount = requests[0]["computed_amount_money"] | {"amount": total(requests, "computed_amount_money")}
    fields = _money(amount, invoice.get("primary_recipient", {}).get("customer_id"))
    fields["subscription"] = invoice.get("subscription_id")
    was_unsent = change.before is None or change.before["status"] in ("DRAFT", "SCHEDULED")
    if was_unsent and change.became("status", "UNPAID", "PARTIALLY_PAID", "PAID"):
        yield Effect("invoice.opened", change, fields)
    for status, name in (("PAID", "invoice.paid"), ("CANCELED", "invoice.voided")):
        if change.became("status", status):
            yield Effect(name, change, fields)


def _subscription(change: Change) -> Iterator[Effect]:
    before, after = change.before or {}, change.record
    names = [] if before else ["created"]
    if change.became("status", *ENDED):
        names.append("canceled")
    elif after.get("canceled_date") != before.get("canceled_date"):
        names.append("cancel_scheduled" if "canceled_date" in after else "resumed")
    elif before.get("status") in ("PAUSED", "DEACTIVATED") and after["status"] == "ACTIVE":
        names.append("resumed")
    telling = _TERMS if names else (before.keys() | after) - _RENEWAL_FIELDS
    if before and any(before.get(name) != after.get(name) for name in telling):
        names.append("changed")
    for name in names:
        yield Effect(f"subscription.{name}", change, {"customer": after["customer_id"], "subscription": after["id"]})


def _credit(activity: Record, cards: dict[str, Change]) -> Iterator[Effect]:
    details = details_of(activity)
    # An activity with a payment is that payment's refund arriving, which `refund.issued` has counted.
    if activity["type"] in ADDING and "payment_id" not in details:
        yield _on_card("credit.issued", cards[activity["gift_card_id"]], details["amount_money"])
    elif (card := cards.get(activity["gift_card_id"])) and (lost := _taken(activity, card)) and lost["amount"]:
        yield _on_card("credit.voided", card, lost)


def _taken(activity: Record, card: Change) -> Record | None:
    """What the seller takes off a card. A deactivated one keeps its balance, but nobody can spend it."""
    taken: dict[str, Record | None] = {
        "ADJUST_DECREMENT": details_of(activity).get("amount_money"),
        "CLEAR_BALANCE": (card.before or {}).get("balance_money"),
        "DEACTIVATE": activity["gift_card_balance_money"],
    }
    return taken.get(activity["type"])


def _on_card(name: str, card: Change, money: Record) -> Effect:
    customer = next(iter(card.record.get("customer_ids", ())), None)
    return Effect(name, card, _money(money, customer) | {"form": "gift_card"})
