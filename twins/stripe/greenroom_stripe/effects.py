"""The business facts in a transaction's changes."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from greenroom_core.effects import Effect, with_record_changes
from greenroom_core.records import Change, Kind, Record
from greenroom_stripe.kinds import (
    BALANCE_ROWS,
    CHARGES,
    CREDIT_NOTES,
    INVOICE_ITEMS,
    INVOICES,
    REFUNDS,
    SUBSCRIPTIONS,
    subscription_of,
)
from greenroom_stripe.periods import billed_for

# A renewal moves these, and its invoice tells of it.
_RENEWAL_FIELDS = {"items", "latest_invoice"}
# These bear on what is paid, so a cancellation date that moves in the same write must not hide them.
_TERMS = ("billing_cycle_anchor", "collection_method", "days_until_due", "discounts", "pause_collection", "trial_end")


def effects(changes: Sequence[Change]) -> list[Effect]:
    found = (effect for change in changes if change.kind in _RULES for effect in _RULES[change.kind](change))
    return with_record_changes(found, changes)


def _money(record: Record, amount: int) -> Record:
    return {"customer": record["customer"], "amount": amount, "currency": record["currency"]}


def _credit(change: Change, amount: int, form: str) -> Iterator[Effect]:
    """Credit that is granted or, if the amount is negative, taken back."""
    if amount:
        name = "credit.issued" if amount > 0 else "credit.voided"
        yield Effect(name, change, _money(change.record, abs(amount)) | {"form": form})


def _charge(change: Change) -> Iterator[Effect]:
    if change.became("captured", True):
        yield Effect("charge.made", change, _money(change.record, change.record["amount_captured"]))
    if change.became("status", "failed"):
        yield Effect("charge.failed", change, _money(change.record, change.record["amount"]))


def _refund(change: Change) -> Iterator[Effect]:
    fields = _money(change.record, change.record["amount"]) | {"charge": change.record["charge"]}
    if change.before is None:
        yield Effect("refund.issued", change, fields)
    for status, name in (("succeeded", "refund.completed"), ("failed", "refund.failed")):
        if change.became("status", status):
            yield Effect(name, change, fields)


def _balance_row(change: Change) -> Iterator[Effect]:
    # Rows of the other types are a credit note's, or only move credit between the balance and an invoice.
    row = change.record
    if change.before is not None or row["type"] not in ("adjustment", "initial"):
        return
    # A debit takes credit back only as far as the balance held some.
    held = max(row["amount"] - row["ending_balance"], 0)
    yield from _credit(change, -min(row["amount"], held), "balance")


def _credit_note(change: Change) -> Iterator[Effect]:
    # What is refunded counts as its refund, and what is paid out of band counts wherever it is paid.
    note = change.record
    elsewhere = note["out_of_band_amount"] or 0
    granted = max(note["amount"] - sum(part["amount_refunded"] for part in note["refunds"]) - elsewhere, 0)
    if change.before is None:
        yield from _credit(change, granted, "credit_note")
        if elsewhere:
            yield Effect("credit.out_of_band", change, _money(note, elsewhere))
    if change.became("status", "void"):
        yield from _credit(change, -granted, "credit_note")


def _invoice_item(change: Change) -> Iterator[Effect]:
    # A negative item is credit that the next invoice is bound to honour, so it counts from when it is written.
    return _credit(change, _credit_in(change.after) - _credit_in(change.before), "balance")


def _credit_in(item: Record | None) -> int:
    return max(-int(item["amount"]), 0) if item and not item["proration"] else 0


def _prorated_credit(invoice: Record) -> int:
    """What a negative invoice adds to the balance, beyond the negative items that have counted already."""
    written = (line for line in invoice["lines"]["data"] if line["parent"]["type"] == "invoice_item_details")
    return int(-invoice["total"] + sum(min(line["amount"], 0) for line in written))


def _invoice(change: Change) -> Iterator[Effect]:
    invoice = change.record
    fields = _money(invoice, invoice["total"]) | {"subscription": subscription_of(invoice)}
    if change.became("status", "open", "paid", "void", "uncollectible"):
        yield Effect("invoice.opened", change, fields)
        yield from _credit(change, max(_prorated_credit(invoice), 0), "balance")
    for status, name in (
        ("paid", "invoice.paid"),
        ("void", "invoice.voided"),
        ("uncollectible", "invoice.written_off"),
    ):
        if change.became("status", status):
            yield Effect(name, change, fields)


def _subscription(change: Change) -> Iterator[Effect]:
    before, after = change.before, change.record
    names = ["created"] if before is None else []
    if change.became("status", "canceled", "incomplete_expired"):
        names.append("canceled")
    elif after["cancel_at"] != (before["cancel_at"] if before else None):
        names.append("resumed" if after["cancel_at"] is None else "cancel_scheduled")
    if before and (_repriced(before, after) or (not names and _changed(before, after))):
        names.append("changed")
    for name in names:
        yield Effect(f"subscription.{name}", change, {"customer": after["customer"], "subscription": after["id"]})


def _repriced(before: Record, after: Record) -> bool:
    terms = _TERMS if after["ended_at"] is None else ()  # An observed record has only some of them.
    return _billed(before) != _billed(after) or any(before.get(name) != after.get(name) for name in terms)


def _billed(subscription: Record) -> list[tuple[str, str, int]]:
    return [billed_for(item) for item in subscription["items"]["data"]]


def _changed(before: Record, after: Record) -> bool:
    renewed = before["latest_invoice"] != after["latest_invoice"]
    return any(before.get(name) != after[name] for name in after.keys() - (_RENEWAL_FIELDS if renewed else set()))


_RULES: dict[Kind, Callable[[Change], Iterable[Effect]]] = {
    BALANCE_ROWS: _balance_row,
    CHARGES: _charge,
    CREDIT_NOTES: _credit_note,
    INVOICE_ITEMS: _invoice_item,
    INVOICES: _invoice,
    REFUNDS: _refund,
    SUBSCRIPTIONS: _subscription,
}
